"""From a Ukrainian place name in the nominative to its other cases, by rule."""

import re
from typing import NamedTuple


class CaseForms(NamedTuple):
    genitive: str
    accusative: str
    locative: str
    instrumental: str
    dative: str


# A pattern of the nominative's ending, and its replacement in each case. `~` leaves the word unchanged.
_ADJECTIVE_RULES = (
    ("ий", "ого ~ ому им ому"),
    ("ій", "ього ~ ьому ім ьому"),
    ("(?<=н)є", "ього ~ ьому ім ьому"),
    ("(?<=[внкл])е", "ого ~ ому им ому"),
    ("(?<=[сзц]ьк)а", "ої у ій ою ій"),
)
# Before a noun, these endings are an adjective's too.
_MODIFIER_RULES = (*_ADJECTIVE_RULES, ("а", "ої у ій ою ій"), ("я", "ьої ю ій ьою ій"), ("і", "их ~ их ими им"))
_NOUN_RULES = (
    ("лець", "льця ~ льці льцем льцю"),
    ("єць", "йця ~ йці йцем йцю"),
    ("ець?", "ця ~ ці цем цю"),
    ("(?<=...)ок", "ка ~ ку ком ку"),
    ("ів", "ова ~ ові овом ову"),
    ("їв", "єва ~ єві євом єву"),
    ("піль", "поля ~ полі полем полю"),
    ("ко", "ка ~ ку ком ку"),
    ("(?<![аеиіоу])о", "а ~ і ом у"),
    ("(?<=[аеиіоу'ʼ’])є", "я ~ ї єм ю"),
    ("ьє", "ья ~ ьї ьєм ью"),
    ("є", "я ~ і ем ю"),
    ("(?<=[жчшщ])е", "а ~ і ем у"),
    ("(?<=[цр])е", "я ~ і ем ю"),
    ("ка", "ки ку ці кою ці"),
    ("га", "ги гу зі гою зі"),
    ("ха", "хи ху сі хою сі"),
    ("(?<=[жчшщ])а", "і у і ею і"),
    ("а", "и у і ою і"),
    ("(?<=[аеиіоуʼ'’ь])я", "ї ю ї єю ї"),
    ("я", "і ю і ею і"),
    ("и", "ів ~ ах ами ам"),
    ("вці", "вців ~ вцях вцями вцям"),
    ("ь", "я ~ і ем ю"),
    ("й", "я ~ ї єм ю"),
    ("г", "га ~ зі гом гу"),
    ("(?<=[кх])", "а ~ у ом у"),
    ("(?<=[жчшщц])", "а ~ і ем у"),
    ("(?<=[бвґдзлмнпрстф])", "а ~ і ом у"),
)
# Foreign names such as «Коста Дорада» and «Льорет де Мар» decline only their last word.
FOREIGN_PREFIXES = frozenset({"коста", "санта", "плая", "пунта", "кала", "віла", "вілла", "ла", "марса"})


def decline_name(name: str) -> CaseForms:
    """`name` is in lower case. A word that fits no rule, such as «Сочі», stays unchanged."""
    *modifiers, head = name.split()
    words = [_decline_word(word, () if word in FOREIGN_PREFIXES else _MODIFIER_RULES) for word in modifiers]
    words.append(_decline_word(head, (*_ADJECTIVE_RULES, *_NOUN_RULES)))
    return CaseForms(*map(" ".join, zip(*words, strict=True)))


def _decline_word(word: str, rules: tuple[tuple[str, str], ...]) -> list[str]:
    for pattern, endings in rules:
        if match := re.search(f"{pattern}$", word):
            return [word if ending == "~" else word[: match.start()] + ending for ending in endings.split()]
    return [word] * len(CaseForms._fields)
