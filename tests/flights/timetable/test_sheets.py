import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flights.timetable.sheets import load_sheets

CELLS = st.sampled_from(["Рейс", "Flight", "KRK", "", "«Ціна» — 5 €", "№1", "ґїє", "ЯЯЯ"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1251", "utf-16"])
@settings(derandomize=True, max_examples=40, deadline=None)
@given(rows=st.lists(st.lists(CELLS, min_size=2, max_size=6), min_size=1, max_size=8))
def test_csv_text_is_decoded_exactly(tmp_path_factory, encoding, rows):
    path = tmp_path_factory.getbasetemp() / "encoded.csv"
    path.write_bytes("\r\n".join(map(";".join, rows)).encode(encoding))
    assert load_sheets(path)[0].rows == rows
