import pytest
from charters import HEADER, INBOUND_ROW, OUTBOUND_ROW, hold_first, import_rows


async def send_sheet(site, mode, *rows, header=HEADER, **options):
    content = "\r\n".join((header, *rows)).encode("cp1251")
    return await site.post_file(f"timetable/{mode}", "Літо 2027.csv", content, **options)


def list_fixes(preview):
    return [(part["option"], part["value"]) for error in preview["errors"] for part in error if isinstance(part, dict)]


async def test_unknown_headings_are_mapped_and_remembered(site):
    titles = [f"Графа {letter}'" for letter in "абвгдежзикл"]
    preview = await send_sheet(site, "preview", OUTBOUND_ROW, header=";".join(titles))
    assert preview["errors"][0][0].startswith("Літо 2027.csv: немає рейсів") and "leleka" not in preview["errors"][0][0]
    assert preview["sheets"][0]["columns"][1] == {
        "name": titles[1],
        "letters": "B",
        "title": titles[1],
        "sample": "Кишинів",
        "field_title": None,
    }

    columns = dict(zip(titles, HEADER.split(";"), strict=True))
    preview = await send_sheet(site, "preview", OUTBOUND_ROW, header=";".join(titles), columns=columns)
    assert (preview["flights"][0]["price"], (await site.get_json("timetable"))["flights"]) == ("189.50", [])
    await send_sheet(site, "import", OUTBOUND_ROW, header=";".join(titles), columns=columns, etag=preview["etag"])
    timetable = await site.get_json("timetable")
    assert (timetable["flights"], timetable["columns"]) == (preview["flights"], columns)
    assert (await send_sheet(site, "preview", INBOUND_ROW, columns=columns))["errors"] == []
    for field_title in timetable["field_titles"]:
        await send_sheet(site, "preview", OUTBOUND_ROW, columns={"K": field_title})


async def test_errors_offer_buttons_in_place_of_options(site):
    header, note = f"{HEADER.replace('Ціна', 'Ціна нетто')};Примітка", "доплата 20 євро, об'єднано"
    preview = await send_sheet(site, "import", f"{OUTBOUND_ROW};{note}", header=header)
    assert ("column", "Ціна нетто=Ціна") in list_fixes(preview)
    options = {"header": header, "columns": {"Ціна нетто": "Ціна"}}
    preview = await send_sheet(site, "preview", f"{OUTBOUND_ROW};{note}", **options)
    ((option, value),) = list_fixes(preview)
    assert option == "ignore"
    assert (await send_sheet(site, "preview", f"{OUTBOUND_ROW};{note}", ignored=[value], **options))["errors"] == []
    missing = await send_sheet(site, "preview", OUTBOUND_ROW, header=HEADER.replace("Місць", "Крісла"))
    assert missing["errors"] and "--" not in str(missing["errors"]) and not list_fixes(missing)


async def test_import_changes_only_the_bookings_that_its_preview_showed(site, tmp_path):
    await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW)
    first = await hold_first(site.booking_services, "a", now=site.dialogue.now)
    preview = await send_sheet(site, "preview", INBOUND_ROW)
    assert ([each["code"] for each in preview["bookings"]], preview["cancellation_count"]) == ([first.code], 1)
    await hold_first(site.booking_services, "b", now=site.dialogue.now)
    preview = await send_sheet(site, "import", INBOUND_ROW, etag=preview["etag"])
    assert (preview["is_imported"], preview["cancellation_count"]) == (False, 2)
    assert {hold["status"] for hold in (await site.get_json("holds"))["holds"]} == {"held"}
    assert (await send_sheet(site, "import", INBOUND_ROW, etag=preview["etag"]))["is_imported"]
    assert {hold["status"] for hold in (await site.get_json("holds"))["holds"]} == {"cancelled"}
    assert (await site.get_json("audit"))["records"][0]["text"].endswith("Літо 2027.csv. Рядків: 1, змінено броней: 2")


async def test_ambiguous_flight_is_resolved_by_a_choice(site, tmp_path):
    await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW)
    await hold_first(site.booking_services, "a", now=site.dialogue.now)
    rows = [OUTBOUND_ROW.replace("7101", number) for number in ("7103", "7105")]
    (flight,) = (await send_sheet(site, "preview", *rows))["ambiguities"]
    preview = await send_sheet(site, "preview", *rows, matches={flight["id"]: flight["candidates"][1][0]})
    assert "стало PQ 7105" in preview["bookings"][0]["notes"][0]


@pytest.mark.parametrize(
    ("name", "content", "expected"), [("a.xlsx", b"PK", "пошкоджений"), ("../a.pdf", b"%PDF", "a.pdf: збережіть")]
)
async def test_invalid_file_is_named(site, name, content, expected):
    assert expected in (await site.post_file("timetable/preview", name, content))["errors"][0][0]
    assert (await site.post_file("timetable/preview", name, b"", 400))["error"] == "Файл порожній."
    assert "multipart" in (await site.post_json("timetable/preview", 400))["error"]
