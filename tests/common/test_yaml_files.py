import pytest
from msgspec import Struct

from common.errors import InputError
from common.yaml_files import MAX_BYTES, read_yaml


class Sample(Struct, forbid_unknown_fields=True):
    words: tuple[str, ...] = ()
    count: int = 0
    shown: bool = False


def read_sample(tmp_path, content):
    path = tmp_path / "sample.yaml"
    path.write_bytes(content)
    return read_yaml(path, Sample)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_target_type_decides_what_a_scalar_is(tmp_path, encoding):
    text = "words: [NO, 737, 10:30, так]\ncount: 12\nshown: true"
    assert read_sample(tmp_path, text.encode(encoding)) == Sample(("NO", "737", "10:30", "так"), 12, True)


def test_a_file_of_comments_gives_the_defaults(tmp_path):
    assert read_sample(tmp_path, b"# nothing yet\n") == Sample()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"count: many", "Expected `int`, got `str` - at `count`"),
        (b"cuont: 1", "unknown field `cuont`"),
        (b"count: 1\ncount: 2", "line 2: `count` is given twice"),
        (b"count: 1\n\twords: []", "line 2: found a tab"),
        ("words: [так]".encode("cp1251"), "save it as UTF-8"),
        pytest.param(b"#" * (MAX_BYTES + 1), "larger than the limit", id="too large"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=r"\A.*sample\.yaml.*\Z") as raised:
        read_sample(tmp_path, content)
    assert cause in str(raised.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml: No such file"):
        read_yaml(tmp_path / "absent.yaml", Sample)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("a:\n\tb: c", "not tabs"),
        ("a:\u00a0b\nc: d", "no-break space"),
        ("```yaml\na: b\n```", "backticks"),
        ("a: Адреса: Львів", "quotes around text"),
    ],
)
def test_syntax_error_gets_a_hint(tmp_path, text, hint):
    (tmp_path / "file.yaml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=hint):
        read_yaml(tmp_path / "file.yaml", dict)


ALIAS_CHAIN = "l0: &l0 {a: x}\n" + "".join(f"l{n}: &l{n} {{<<: [*l{n - 1}, *l{n - 1}]}}\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ALIAS_CHAIN, "aliases expand too far"),
        ("a: &a [*a]", "aliases expand too far"),
        ("a: &a [x]\n? *a\n: b", "a key must be plain text"),
        ("[" * 100_000, "nesting depth"),
    ],
    ids=["merge keys", "cycle", "collection as a key", "nesting"],
)
def test_structure_that_is_expensive_to_load_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_sample(tmp_path, text.encode())


def test_alias_is_expanded(tmp_path):
    assert read_sample(tmp_path, b"words: [&word a, *word]").words == ("a", "a")
