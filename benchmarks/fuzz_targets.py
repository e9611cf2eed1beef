"""Each target makes a case from a generator, and checks one. A file may be refused; a message must be read."""

import asyncio
import io
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import harness  # noqa: F401  Puts the tests' support on the path.
import xlsxwriter
from dialogue_client import REQUEST, WEDNESDAY_NOON
from fuzz_mutations import corrupt_bytes, mutate_archive, mutate_text
from grammars import run_all_parsers
from phrase_tables import TABLES

from bot.assistant import Assistant
from bot.dialogue.session import decode_session
from bot.messages import ButtonCallback, Text
from bot.settings import Settings
from common.errors import InputError
from flights.timetable.reading import read_timetable
from flights.timetable.schedule import Departure, encode_schedule
from flights.timetable.template import build_template_rows
from flights.timetable.writing import encode_table
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.recognizer import MAX_TEXT_LENGTH
from nlu_engine.ukrainian import read_words
from nlu_engine.ukrainian.keyboard import UKRAINIAN_KEYS, US_KEYS
from policies.flows import FLOWS
from training.nlu.formats import read_corpus

TODAY = WEDNESDAY_NOON.date()
CHATS = Path(__file__).resolve().parents[1] / "training" / "corpus" / "train" / "chat_requests.tsv"
RASA = """version: "3.1"
nlu:
- intent: flight
  examples: |
    - з [Риги](city) до [Рима]{"entity": "city", "role": "to", "value": "ROM", "group": 1}
    - [завтра][{"entity": "day"}, {"entity": "date"}] до [Осло](city:OSL)
- intent: greet
  examples:
  - text: "привіт"
    metadata: {mood: [calm, 1]}
- synonym: ROM
  examples: |
    - Рим
- lookup: city
  examples: |
    - Відень
"""
TAGGED = {"seq.in": "to new york\nhi\n", "seq.out": "O B-to I-to\nO\n", "label": "atis_flight#atis_airfare\ngreet\n"}


class Target(NamedTuple):
    generate_case: Callable
    check_case: Callable


def _create_text_generator(seeds):
    return lambda rng: mutate_text(rng, rng.choice(seeds), seeds)[:MAX_TEXT_LENGTH]


def _create_grammar_target(*tables):
    lines = [line for table in tables for line in (TABLES / f"{table}.txt").read_text("utf-8").splitlines()]
    text = _create_text_generator(
        [phrase for line in lines for phrase in line.partition(": ")[2].split(" | ") if phrase]
    )
    return Target(
        lambda rng: (text(rng), TODAY + timedelta(rng.randrange(3000)), rng.randrange(400)),
        lambda case: run_all_parsers(*case),
    )


def create_dates_target(_):
    return _create_grammar_target("departures", "returns", "shifts")


def create_times_target(_):
    return _create_grammar_target("hours", "clocks")


def create_numbers_target(_):
    return _create_grammar_target("numbers", "money", "people", "ages", "offers")


def create_places_target(_):
    gazetteer = load_gazetteer()

    def check_case(text):
        assert set(gazetteer.find_place(text).codes) <= gazetteer.places.keys()
        assert set(gazetteer.find_airline(text).codes) <= gazetteer.airlines.keys()
        gazetteer.find_country(text)

    records = [*gazetteer.places.values(), *gazetteer.countries.values(), *gazetteer.airlines.values()]
    return Target(
        _create_text_generator([text for record in records for text in (record.code, record.name.lower())]), check_case
    )


def create_spelling_target(_):
    def check_case(text):
        words = read_words(text)
        assert all(word.text and 0 <= word.start < word.end <= len(text) for word in words)
        assert all(earlier.end <= later.start for earlier, later in pairwise(words))

    seeds = [example.text for example in read_corpus(CHATS).train]
    wrong_layout = str.maketrans(UKRAINIAN_KEYS, US_KEYS)
    seeds += [text.translate(wrong_layout) for text in seeds[::3]] + [text.replace(" ", "") for text in seeds[::9]]
    return Target(
        _create_text_generator(seeds + ["z Krakova doRymu 5 travnia, ho4u kwytok na p'iatnytsiu"] * 200), check_case
    )


def _create_file_target(directory, seeds, read_path):
    """`seeds` are sets of files, by name. One file of a set is changed."""

    def generate_case(rng):
        files = dict(rng.choice(seeds))
        name = rng.choice(sorted(files))
        if rng.random() < 0.2:
            files[name] = corrupt_bytes(rng, files[name])
        elif name.endswith(".xlsx"):
            files[name] = mutate_archive(rng, files[name])
        else:
            files[name] = mutate_text(rng, text := files[name].decode(), text.splitlines()).encode()
        return files

    def check_case(files):
        for name, content in files.items():
            (directory / name).write_bytes(content)
        try:
            with suppress(InputError):
                read_path(directory / name if len(files) == 1 else directory)
        finally:
            for name in files:
                (directory / name).unlink()

    return Target(generate_case, check_case)


def create_corpora_target(directory):
    def read_path(path):
        for example in read_corpus(path).train:
            assert all(0 <= mark.start < mark.end <= len(example.text) for mark in example.marks)

    tsv = b"".join(CHATS.read_bytes().splitlines(keepends=True)[:4])
    tagged = {name: text.encode() for name, text in TAGGED.items()}
    return _create_file_target(directory, [{"nlu.tsv": tsv}, {"nlu.yml": RASA.encode()}, tagged], read_path)


def create_timetables_target(directory):
    def read_path(path):
        flights = [row.flight for row in read_timetable(path).rows]
        encode_schedule(flights)
        for flight in flights:
            assert flight.first <= flight.last and flight.price > 0 and flight.origin != flight.destination
            Departure(flight, flight.last).build_leg()

    rows = build_template_rows(TODAY)
    return _create_file_target(
        directory,
        [{"flights.csv": encode_table(rows, ".csv")}, {"flights.xlsx": _build_typed_workbook(rows)}],
        read_path,
    )


def _build_typed_workbook(rows):
    """With real dates, times and a merged cell, as Excel would save them."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": WEDNESDAY_NOON})
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        sheet.write_datetime("G2", date(2027, 4, 1), book.add_format({"num_format": "dd.mm.yyyy"}))
        sheet.write("D2", 0.25, book.add_format({"num_format": "h:mm"}))
        sheet.write("E2", 0.5, book.add_format({"num_format": "[h]:mm"}))
        sheet.merge_range("K2:K3", "EUR")
    return content.getvalue()


def create_payloads_target(directory):
    """Presses at each step of a booking, made from the buttons that the bot has shown."""
    assistant, loop = (
        Assistant.from_settings(Settings(_env_file=None, home=directory, REDIS_URL=None)),
        asyncio.new_event_loop(),
    )

    def run_turn(state, event):
        return loop.run_until_complete(assistant.process_event("chat", state, event, WEDNESDAY_NOON))

    states, seeds = (
        [None],
        [f"0:{kind}:1" for flow in FLOWS for kind in sorted(flow.callback_types)]
        + ["0:set:hours=evening", "0:set:gender=f", "0:set:via=VIE"],
    )
    for text in ("до Рима", "зі Львова", "з Кракова", "завтра", REQUEST, "перший", "Olena Koval", "+380670000000"):
        result = run_turn(states[-1], Text(text))
        states.append(result.state)
        seeds += [button.payload for message in result.messages for row in message.buttons for button in row]
    generate_payload = _create_text_generator(seeds)

    def generate_case(rng):
        """A stale revision would reject most callbacks early, so `check_case` inserts the current one."""
        return rng.randrange(len(states)), re.sub(r"^\d+:", "", generate_payload(rng))

    def check_case(case):
        state, payload = states[case[0]], case[1]
        result = run_turn(state, ButtonCallback(f"{decode_session(state, WEDNESDAY_NOON).dialogue.revision}:{payload}"))
        assert result.messages or result.effects
        run_turn(result.state, Text("/help"))  # The state must still open.

    return Target(generate_case, check_case)


TARGETS = {
    "dates": create_dates_target,
    "times": create_times_target,
    "numbers": create_numbers_target,
    "places": create_places_target,
    "spelling": create_spelling_target,
    "corpora": create_corpora_target,
    "timetables": create_timetables_target,
    "payloads": create_payloads_target,
}
