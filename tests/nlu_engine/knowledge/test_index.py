import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_graph import TABLE, import_table

from common.errors import InputError
from nlu_engine.knowledge.dumps import read_edges
from nlu_engine.knowledge.edges import Edge
from nlu_engine.knowledge.index import Index, write_index
from nlu_engine.knowledge.languages import Language

BOTH = list(Language)


def build_assertion(relation, start, end, **details):
    return f"/a/[/r/{relation}/,{start}/,{end}/]\t/r/{relation}\t{start}\t{end}\t{json.dumps(details)}\n"


DUMP = (
    build_assertion(
        "AtLocation", "/c/en/ice_cream/n/wn/food", "/c/en/freezer", weight=2.5, surfaceText="[[Ice]] is [[cold]]"
    )
    + build_assertion("ExternalURL", "/c/en/freezer", "http://example.org/freezer", weight=1)
    + build_assertion("Synonym", "/c/uk/морозиво/n", "/c/en/ice_cream", weight=1)
    + build_assertion("Synonym", "/c/ru/мороженое", "/c/en/ice_cream", weight=1)
).encode()


def read_file_edges(directory, content, languages=BOTH, name="edges"):
    (directory / name).write_bytes(content)
    return list(read_edges(directory / name, languages))


def test_the_dump_gives_the_edges_of_the_chosen_languages(tmp_path):
    english = Edge("AtLocation", "ice cream", "freezer", 2.5, "[[Ice]] is [[cold]]")
    assert read_file_edges(tmp_path, DUMP, [Language.ENGLISH]) == [english]
    both = read_file_edges(tmp_path, gzip.compress(DUMP), name="edges.csv.gz")
    assert both == [english, Edge("Synonym", "морозиво", "ice cream", 1, "")]


def test_a_table_from_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    saved = '\ufeffEnd\t Start\tRelation\tWeight\t\r\n\t\t\t\r\n"5"" nail"\thammer \tUsedFor\t1,5\t\r\n\r\n'
    assert read_file_edges(tmp_path, saved.encode()) == [Edge("UsedFor", "hammer", '5" nail', 1.5, "")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("dump.gz", gzip.compress(DUMP)[:-20], "cut off"),
        ("dump.gz", gzip.compress(DUMP)[:-4], "cut off"),
        ("dump.gz", DUMP, "not a whole gzip file"),
        ("dump.csv", DUMP[:-5], "line 4: .* cut off"),
        ("table.tsv", TABLE.encode()[:-6], "cut off"),
        ("table.tsv", TABLE.encode("utf-16"), "not UTF-8"),
        ("table.tsv", TABLE.replace("\t2\t", "\tnan\t").encode(), "line 2: the weight «nan»"),
        ("table.tsv", TABLE.replace("\t", ",").encode(), "tab-separated table"),
        ("table.tsv", b"relation\tstart\tend\n", "no edges"),
        ("table.tsv", b"", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_the_old_index_stays_whole(tmp_path, name, content, message):
    import_table(tmp_path / "home")
    before = {file: file.read_bytes() for file in (tmp_path / "home").iterdir()}
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        write_index(read_edges(tmp_path / name, BOTH), tmp_path / "home/knowledge.db")
    assert {file: file.read_bytes() for file in (tmp_path / "home").iterdir()} == before


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, len(DUMP) - 1))
def test_a_dump_cut_anywhere_inside_a_line_is_refused(tmp_path_factory, length):
    if not DUMP[:length].rstrip(b"\n").endswith(b"}"):
        with pytest.raises(InputError):
            read_file_edges(tmp_path_factory.getbasetemp(), DUMP[:length])


def test_an_open_index_outlives_an_import(tmp_path):
    old = import_table(tmp_path)
    new = import_table(tmp_path, "relation\tstart\tend\nIsA\tfish\tanimal\n")
    assert "river" in old.get_neighbours("fish")
    assert "animal" in new.get_neighbours("fish")
    assert "animal" not in old.get_neighbours("fish")


def test_an_import_adds_edges_and_updates_repeated_ones(tmp_path):
    import_table(tmp_path)
    index = import_table(tmp_path, "relation\tstart\tend\tweight\nAtLocation\tfish\triver\t5\nIsA\tриба\tтварина\t1\n")
    assert [edge.weight for edge in index.get_neighbours("fish")["river"]] == [5]
    assert "market" in index.get_neighbours("fish")
    assert len(index.get_neighbours("риб")) == 2


def test_replacing_one_language_keeps_the_other(tmp_path):
    import_table(tmp_path)
    counts = write_index([Edge("IsA", "fish", "animal", 1, "")], tmp_path / "knowledge.db", [Language.ENGLISH])
    index = Index(tmp_path / "knowledge.db")
    assert counts == (1, 1)
    assert list(index.get_neighbours("fish")) == ["animal"]
    assert index.get_neighbours("риб")


def test_a_corrupt_index_is_rebuilt_only_on_request(tmp_path):
    import_table(tmp_path)
    path, edges = tmp_path / "knowledge.db", [Edge("IsA", "fish", "animal", 1, "")]
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="--replace"):
        write_index(edges, path)
    assert write_index(edges, path, BOTH) == (1, 0)


def test_terms_without_a_key_do_not_meet(tmp_path):
    index = import_table(tmp_path, "relation\tstart\tend\nIsA\ta\tletter\nIsA\tthe\tarticle\n")
    assert index.get_neighbours("") == index.get_neighbours("letter") == {}


def test_another_file_is_neither_read_nor_replaced(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    with pytest.raises(InputError, match="no knowledge index"):
        Index(notes)
    with pytest.raises(InputError, match="was not replaced"):
        write_index([Edge("IsA", "fish", "animal", 1, "")], notes)
    assert notes.read_text() == "mine"


def test_an_index_of_another_format_is_refused(tmp_path):
    import_table(tmp_path)
    with closing(sqlite3.connect(tmp_path / "knowledge.db")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="has format 99"):
        Index(tmp_path / "knowledge.db")
