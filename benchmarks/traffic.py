"""Seeded messages for the benchmarks. No route comes twice, so no search finds its flights already planned."""

import random
import string
from datetime import date, timedelta
from itertools import permutations

from flights.airspace import load_shipped_airspace
from nlu_engine.gazetteer import load_gazetteer
from nlu_engine.gazetteer.tables import read_popular_cities
from nlu_engine.recognizer import MAX_TEXT_LENGTH

MONTHS = "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня".split()  # noqa: SIM905
DAYS_AHEAD = range(2, 340)
LETTERS = "абвгдежзиіклмнопрстуфхцчшюя"


class Traffic:
    """Each method gives the messages of one chat."""

    def __init__(self, seed=1):
        self._rng = random.Random(seed)
        places, is_closed = load_gazetteer().places, load_shipped_airspace().is_closed
        cities = [places[code] for code in sorted(read_popular_cities())]
        self._open = [city.genitive for city in cities if not is_closed(city)]
        self._closed = [city.genitive for city in cities if is_closed(city) and city.country == "UA"]
        self._routes = list(permutations(self._open, 2))
        self._rng.shuffle(self._routes)

    def generate_form_chat(self):
        """What a form with three slots can also answer. The fourth turn searches."""
        origin, destination = self._routes.pop()
        return ["привіт", f"хочу полетіти з {origin}", f"до {destination}", f"{self._sample_day()}, нас двоє", "дякую"]

    def generate_request(self):
        """A whole trip in one message, which leads straight to a search."""
        return [self._format_request(*self._routes.pop())]

    def generate_long_chat(self, turns):
        """A trip whose date changes on every turn."""
        return self.generate_request() + [
            f"краще {_format_day(ahead)}" for ahead in self._rng.sample(DAYS_AHEAD, turns - 1)
        ]

    def generate_single_word(self):
        return [self._rng.choice(self._open)]

    def generate_typos(self):
        """Names with three wrong letters, which is beyond the gazetteer's edit-distance limit."""
        return [self._format_request(*map(self._misspell_name, self._routes.pop()))]

    def generate_closed_airport_month(self):
        origin, (_, destination) = self._rng.choice(self._closed), self._routes.pop()
        month = MONTHS[(date.today().month + self._rng.randrange(9)) % 12]
        return [f"найдешевший рейс з {origin} до {destination} протягом {month}, один дорослий"]

    def generate_max_length(self):
        return [_fill_to_max_length(lambda: self._format_request(*self._rng.sample(self._open, 2)))]

    def generate_max_length_nonsense(self):
        """Every word is tried as a transliteration and in two keyboard layouts, and none has been seen before."""
        return [
            _fill_to_max_length(lambda: "".join(self._rng.choices(string.ascii_lowercase, k=self._rng.randint(3, 12))))
        ]

    def _format_request(self, origin, destination):
        return f"потрібен рейс з {origin} до {destination} на {self._sample_day()}, один дорослий"

    def _sample_day(self):
        return _format_day(self._rng.choice(DAYS_AHEAD))

    def _misspell_name(self, name):
        letters = list(name)
        for index in self._rng.sample(range(len(name)), 3):
            letters[index] = self._rng.choice(LETTERS)
        return "".join(letters)


def _format_day(ahead):
    day = date.today() + timedelta(ahead)
    return f"{day.day} {MONTHS[day.month - 1]}"


def _fill_to_max_length(piece):
    text = ""
    while len(text) < MAX_TEXT_LENGTH:
        text += f"{piece()} "
    return text[:MAX_TEXT_LENGTH]
