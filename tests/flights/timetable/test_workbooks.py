from datetime import time

import pytest
import xlsxwriter
from agency_sheets import (
    ALL_DAYS,
    OTHER_SEASON,
    SEASON,
    get_suggested_argument,
    read_departures,
    read_error,
    replace_in_worksheet,
    write_workbook,
)

from common.errors import InputError
from flights.timetable.reading import read_timetable
from flights.timetable.sheets import load_sheets

STRUCK = {"font_strikeout": True}


def write_formatted(directory, address, cells, cell_format, rows=(SEASON, OTHER_SEASON)):
    return write_workbook(
        directory,
        *rows,
        edit_workbook=lambda workbook, sheet: sheet.write_row(address, cells, workbook.add_format(cell_format)),
    )


@pytest.mark.parametrize("cells", [list(OTHER_SEASON.values()), ["7W 413"]])
def test_struck_row_is_not_sold(tmp_path, cells):
    assert list(read_departures(write_formatted(tmp_path, "A3", cells, STRUCK))) == ALL_DAYS


def test_struck_row_is_replaced_by_a_row_for_the_same_dates(tmp_path):
    path = write_formatted(tmp_path, "A2", SEASON.values(), STRUCK, rows=(SEASON, SEASON | {"Ціна, EUR": 280}))
    assert {flight.price for flight in read_departures(path).values()} == {280}


def test_struck_date_within_a_season_is_ambiguous(tmp_path):
    path = write_formatted(tmp_path, "A3", (SEASON | {"Період": "08.06.2027"}).values(), STRUCK)
    assert "«крім 08.06.2027»" in read_error(path)


def test_struck_price_is_refused(tmp_path):
    assert "H3 «Ціна, EUR»: закреслено лише частину" in read_error(write_formatted(tmp_path, "H3", [300], STRUCK))


def test_partly_struck_text_is_refused(tmp_path):
    def edit_workbook(workbook, sheet):
        sheet.write_rich_string("F2", "вт, ", workbook.add_format(STRUCK), "сб")

    assert "F2 «Дні»: закреслено" in read_error(write_workbook(tmp_path, SEASON, edit_workbook=edit_workbook))


@pytest.mark.parametrize("cell_format", [{"font_color": "red"}, {"bg_color": "#FFC7CE"}])
def test_red_row_is_refused_until_color_is_ignored(tmp_path, cell_format):
    path = write_formatted(tmp_path, "A3", OTHER_SEASON.values(), cell_format)
    error = read_error(path)
    assert "A3 «Рейс»: виділено червоним" in error
    assert len(read_departures(path, ignored_names=[get_suggested_argument(error, "--ignore")])) == 5


def test_decorative_colors_are_left_out(tmp_path):
    def edit_workbook(workbook, sheet):
        sheet.write_row("A3", OTHER_SEASON.values(), workbook.add_format({"bg_color": "#DDEBF7"}))
        sheet.write_column("H1", ["Ціна, EUR", 300, 300], workbook.add_format({"font_color": "red"}))

    assert len(read_departures(write_workbook(tmp_path, SEASON, OTHER_SEASON, edit_workbook=edit_workbook))) == 5


def test_hidden_row_needs_a_decision(tmp_path):
    path = write_workbook(
        tmp_path, SEASON, OTHER_SEASON, edit_workbook=lambda _, sheet: sheet.set_row(2, options={"hidden": 1})
    )
    assert "рядок 3: рядок із рейсом приховано" in read_error(path)
    assert list(read_departures(path, hidden_rows="skip")) == ALL_DAYS
    assert len(read_departures(path, hidden_rows="import")) == 5


def test_filtered_row_and_hidden_column_are_read(tmp_path):
    def edit_workbook(_, sheet):
        sheet.autofilter("A1:J3")
        sheet.filter_column_list("F", ["вт"])
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column("J:J", options={"hidden": True})

    assert (
        read_departures(write_workbook(tmp_path, SEASON, OTHER_SEASON | {"Продано": 5}, edit_workbook=edit_workbook))[
            "04.06"
        ].seats
        == 15
    )


def test_comment_is_read_as_a_note(tmp_path):
    path = write_workbook(
        tmp_path, SEASON, edit_workbook=lambda _, sheet: sheet.write_comment("G2", "Ірина:\nкрім 15.06")
    )
    assert list(read_departures(path)) == ["01.06", "08.06", "22.06"]


@pytest.mark.parametrize(
    "edit_workbook",
    [
        lambda _, sheet: sheet.write_comment("H2", "з 10.06 буде 340"),
        lambda _, sheet: sheet.write_comment("H1", "без зборів"),
        lambda _, sheet: sheet.write_comment("Z40", "усе скасовано"),
        lambda _, sheet: sheet.insert_textbox("L2", "До всіх цін +20 €"),
        lambda workbook, _: workbook.add_worksheet("Умови").write("B3", "Паливний збір 20 €"),
        lambda workbook, _: workbook.add_worksheet("Зміни").write_row("A1", ["7W 411", "15.06.2027", "11:00"]),
    ],
)
def test_text_outside_the_table_is_refused_until_ignored(tmp_path, edit_workbook):
    path = write_workbook(tmp_path, SEASON, edit_workbook=edit_workbook)
    name = get_suggested_argument(read_error(path), "--ignore")
    assert list(read_departures(path, ignored_names=[name])) == ALL_DAYS


@pytest.mark.parametrize("is_hidden", [False, True])
def test_archived_sheet_is_not_sold(tmp_path, is_hidden):
    def edit_workbook(workbook, _):
        sheet = workbook.add_worksheet("Старі ціни")
        sheet.write_row("A1", OTHER_SEASON)
        sheet.write_row("A2", OTHER_SEASON.values())
        if is_hidden:
            sheet.hide()

    path = write_workbook(tmp_path, SEASON, edit_workbook=edit_workbook)
    ignored_names = [] if is_hidden else [get_suggested_argument(read_error(path), "--ignore")]
    assert list(read_departures(path, ignored_names=ignored_names)) == ALL_DAYS


@pytest.mark.parametrize(
    ("result", "cause"), [("#N/A", "помилка у формулі"), (0, "без обчисленого"), ("", "без обчисленого")]
)
def test_formula_without_a_result_is_refused(tmp_path, result, cause):
    def edit_workbook(_, sheet):
        sheet.write_formula("J2", "=H2*0.8", None, result)

    error = read_error(write_workbook(tmp_path, SEASON | {"Дитина": None}, edit_workbook=edit_workbook))
    assert "J2 «Дитина»" in error and cause in error


def test_formula_gives_its_stored_result(tmp_path):
    path = write_workbook(
        tmp_path, SEASON, edit_workbook=lambda _, sheet: sheet.write_formula("H2", "=250*1.1", None, 275)
    )
    assert read_departures(path)["01.06"].price == 275


@pytest.mark.parametrize(
    ("address", "number", "number_format", "field", "expected"),
    [
        ("J2", -0.1, "0%", "child_price", 270),
        ("H2", 14000, '#,##0\\ "грн."', "currency", "UAH"),
        ("H2", 320, "_-[$$-409]* #,##0.00_ ;-#,##0.00", "currency", "USD"),
        ("H2", 320, "#,##0.00_);[Red](#,##0.00)", "price", 320),
        ("E2", 1 + 20 / 1440, "h:mm", "arrives", time(0, 20)),
        ("E2", 1, "h:mm", "days_later", 1),
    ],
)
def test_number_is_read_as_its_format_displays_it(tmp_path, address, number, number_format, field, expected):
    path = write_formatted(tmp_path, address, [number], {"num_format": number_format}, [SEASON | {"Дитина": None}])
    assert getattr(read_departures(path)["01.06"], field) == expected


def test_price_merged_across_fares_applies_to_each(tmp_path):
    row = SEASON | {"Дитина": None, "Немовля": None}
    path = write_workbook(tmp_path, row, edit_workbook=lambda _, sheet: sheet.merge_range("J2:K2", 90))
    assert read_departures(path)["01.06"].infant_price == 90


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ('<row><c s="0" t="n" r="XA90000"><v>1</v></c></row></sheetData>', "XA90000"),
        ("<row r='900000'><c><v>1</v></c></row></sheetData>", "A900000"),
        ('<row r="150000"><c r="CZ150000"><v>1</v></c></row></sheetData>', "CZ150000"),
        ("</sheetData><mergeCells>" + '<mergeCell ref="A2:A99999"/>' * 30_000 + "</mergeCells>", "A2:A99999"),
        ("<row>" + "<c/>" * 2_000_000 + "</row></sheetData>", "завеликий"),
    ],
    ids=["reordered attributes", "no address", "large area", "repeated merges", "compression bomb"],
)
def test_small_file_that_expands_to_a_huge_sheet_is_refused(tmp_path, markup, cause):
    with pytest.raises(InputError, match=cause):
        read_timetable(replace_in_worksheet(write_workbook(tmp_path, SEASON), "</sheetData>", markup))


@pytest.mark.parametrize("chunk_bytes", [7, 4096])
def test_formatting_is_read_across_chunk_boundaries(tmp_path, monkeypatch, chunk_bytes):
    monkeypatch.setattr("flights.timetable.markup.CHUNK_BYTES", chunk_bytes)
    row_indexes = range(200)
    with xlsxwriter.Workbook(tmp_path / "long.xlsx") as workbook:
        worksheet, struck = workbook.add_worksheet(), workbook.add_format({"font_strikeout": True})
        for row_index in row_indexes:
            worksheet.set_row(row_index, options={"hidden": row_index % 2})
            worksheet.merge_range(row_index, 0, row_index, 1, "merged")
            worksheet.write(row_index, 2, row_index, struck)
    (sheet,) = load_sheets(tmp_path / "long.xlsx")
    assert sheet.hidden_rows == set(row_indexes[1::2])
    assert sheet.struck_cells == {row_index: {2} for row_index in row_indexes}
    assert sheet.merge_anchors == {row_index: {1: 0} for row_index in row_indexes}
