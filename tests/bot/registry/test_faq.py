import shutil
from copy import copy

import pytest

from bot.registry.faq import Faq
from common.errors import InputError
from nlu_engine.faq.entries import Entry
from nlu_engine.faq.model import SHIPPED_DIRECTORY, TABLE_FILE, load_faq_model
from nlu_engine.ukrainian import read_words

INSTALMENTS = Entry(examples=["Чи є розстрочка?", "Можна платити частинами?"], answer="До шести платежів.")
ADDRESS = Entry(examples=["Де ваш офіс?", "Яка у вас адреса?"], keywords="офіс, адрес", answer="Площа Ринок, 1.")
PETS = Entry(examples=["Чи берете тварин у літак?"], answer="Лише котів до 8 кг.")
CLUB = Entry(keywords=["Журавлик", "клуб мандрівник"], answer="Збираємося щосереди.")


def create_faq(home, *entries):
    faq = Faq(home)
    faq.set_staff_entries(entries)
    return faq


def match_text(faq, text):
    return faq.match_words(read_words(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("а в кредит квиток оформите", INSTALMENTS),
        ("рассрочка есть?", INSTALMENTS),
        ("підкажіть, де ви розташовані", ADDRESS),
        ("de vash ofis", ADDRESS),
        ("чи можна з собакою?", PETS),
    ],
)
def test_a_rewording_gets_the_agencys_entry_and_not_the_shipped_one(tmp_path, text, expected):
    assert match_text(create_faq(tmp_path, INSTALMENTS, ADDRESS, PETS), text).entry == expected


@pytest.mark.parametrize("text", ["як зварити борщ", "з Кракова до Рима завтра", "", "???", "qwrtp 12345", "я" * 4096])
def test_an_unrelated_message_gets_no_answer(tmp_path, text):
    assert match_text(create_faq(tmp_path, INSTALMENTS, ADDRESS, CLUB), text).entry is None


def test_a_replaced_shipped_entry_keeps_its_topic_and_is_never_suggested(tmp_path):
    faq = create_faq(tmp_path, PETS)
    assert match_text(faq, "чи можна з собакою?").topic == "pets"
    match = match_text(faq, "Які документи потрібні улюбленцю?")
    assert {entry.topic for entry in (match.entry, *match.suggestions) if entry} == {""}


def test_an_entry_without_examples_answers_by_the_starts_of_words(tmp_path):
    faq = create_faq(tmp_path, ADDRESS, CLUB)
    assert match_text(faq, "моя сусідка вчора казала щось про журавлика").entry == CLUB
    assert match_text(faq, "є клуб мандрівників?").entry == CLUB
    assert match_text(faq, "хто виграв кубок, який клуб").entry is None


def test_a_keyword_of_an_entry_with_examples_at_least_suggests_it(tmp_path):
    entry = Entry(examples=["Де ваш офіс?"], keywords="журавлик", answer="Площа Ринок, 1.")
    match = match_text(create_faq(tmp_path, entry), "чи можна здати квиток на потяг журавлик")
    assert entry in (match.entry, *match.suggestions)


def test_each_example_gets_its_own_entry_among_near_duplicates(tmp_path):
    entries = [Entry(examples=[f"Скільки коштує тур номер {number}?"], answer=str(number)) for number in range(30)]
    faq = create_faq(tmp_path, *entries)
    assert [match_text(faq, entry.title.lower()).entry for entry in entries] == entries
    match = match_text(faq, "скільки коштує тур")
    assert (match.entry, len(match.suggestions)) == (None, 3)


def test_each_shipped_example_gets_its_entry(tmp_path):
    faq = Faq(tmp_path)
    entries = faq.list_entries()
    assert len({entry.topic for entry in entries} - {""}) == len(entries)
    assert all(match_text(faq, example).entry == entry for entry in entries for example in entry.list_examples())


def test_a_staff_entry_adds_examples_to_the_files_entry_with_the_same_title(tmp_path):
    (tmp_path / "faq.yaml").write_text("questions:\n- examples: Де, власне, ваш офіс?\n  answer: Ринок\n", "utf-8")
    faq = create_faq(tmp_path, Entry(examples=["Де, власне, ваш офіс?", "де гніздо лелеки"], answer="Стара"))
    assert match_text(faq, "де гніздо лелеки").entry.answer == "Ринок"


def test_a_copy_takes_other_entries_and_leaves_the_original_unchanged(tmp_path):
    faq = create_faq(tmp_path, ADDRESS)
    assert match_text(faq, "де ваш офіс").entry == ADDRESS
    copy(faq).set_staff_entries([CLUB])
    assert [match.entry for match in faq.preview_matches([CLUB], ["журавлик", "де ваш офіс"])] == [CLUB, None]
    assert match_text(faq, "де ваш офіс").entry == ADDRESS


def test_an_entry_with_neither_examples_nor_keywords_is_refused(tmp_path):
    (tmp_path / "faq.yaml").write_text("questions:\n- {keywords: [], answer: a}\n- answer: b\n", "utf-8")
    with pytest.raises(InputError, match=r"questions\[1\]` needs `examples`"):
        Faq(tmp_path)


def test_a_corrupt_model_is_refused_by_file_name(tmp_path):
    shutil.copytree(SHIPPED_DIRECTORY, tmp_path / "model")
    (tmp_path / "model" / TABLE_FILE).write_bytes(b"\0")
    with pytest.raises(InputError, match=r"table\.bin has changed"):
        load_faq_model(tmp_path / "model")
