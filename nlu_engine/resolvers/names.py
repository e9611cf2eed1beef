"""Groups name words into passengers, and gives each a nominative, romanized given name and surname."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from nlu_engine.frame import PassengerName
from nlu_engine.phrases import Phrases
from nlu_engine.prediction import Span
from nlu_engine.resolvers import name_forms
from nlu_engine.resolvers.name_forms import Case, GivenNameForm, find_given_name_forms, load_word_list
from nlu_engine.resolvers.passport import romanize_name
from nlu_engine.ukrainian.lexicon import load_lexicon

NAME_LABELS = GIVEN_NAME, SURNAME, PATRONYMIC = "given_name", "surname", "patronymic"
MAX_TEXT_LENGTH = 500
MAX_NAME_WORDS = 4
MAX_MARKER_LENGTH = 20

_WORD = re.compile(r"[^\W\d_]{1,30}(?:['’ʼ‘`´\u0300-\u036f-]+[^\W\d_]{1,30}){0,3}")
_APOSTROPHES = str.maketrans("'’‘`´", "ʼʼʼʼʼ")
_CONJUNCTIONS = frozenset({"і", "й", "та", "и", "а", "and", "з", "із"})
# Unlike «-ович», these never end a surname.
_FEMALE_PATRONYMIC_ENDINGS = ("івна", "ївна", "овна", "евна", "ivna", "ovna")
_PARTICLES = frozenset(
    [
        "де",
        "ван",
        "фон",
        "дер",
        "ле",
        "ла",
        "да",
        "ді",
        "аль",
        "ель",
        "de",
        "van",
        "von",
        "der",
        "den",
        "le",
        "la",
        "da",
        "di",
        "del",
        "al",
        "el",
    ]
)
_PREPOSITION = re.compile(
    r"\b(?:(?:на|для|у|в|від|замість|вместо|крім|без|за) (?:\w+ )?|(?:пана|брата|сина|чоловіка|мужа|друга|онука),? )$",
    re.IGNORECASE,
)
# «Міша, тобто Михайло» names one person twice.
_RESTATEMENT = re.compile(
    r"тобто|себто|то ?[їіе]сть|значит|в (?:смисл|смысл)|по (?:паспорт|документ)|паспорт[іе]"
    r"|офіційно|повне|він же|вона ж",
    re.IGNORECASE,
)
_SURNAME_LABEL = re.compile(r"(?:прізвищ|фам[иі]л)\w*\W*$", re.IGNORECASE)
_SAME_SURNAME = re.compile(
    r"(?:прізвищ|фам[иі]л)\w* (?:\w+ ){0,3}?(?:т[еаі] (?:сам|ж)|так[еа]я? (?:сам|ж)|одн|спільн|общ|мо[єя])"
    r"|(?:т[еиа]м?|так[еиа][мя]?|одн\w+) (?:сам\w+ |же? )?(?:прізвищ|фам[иі]л)"
    r"|(?:прізвищ|фам[иі]л)\w* (?:як|как) [ув]|наш\w+ (?:прізвищ|фам[иі]л)"
    r"|однофам|same (?:sur|last )name",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class _NamePart:
    start: int
    end: int
    role: str
    text: str  # Lower case.


@dataclass(slots=True)
class _Person:
    parts: dict[str, _NamePart] = field(default_factory=dict)  # By role, in text order.
    given_name: str = ""
    surname: str = ""
    gender: str = "m"
    family_surname: str = ""  # The romanized singular, if the surname is typed in the plural.

    @property
    def is_surname_first(self) -> bool:
        return next(iter(self.parts)) == SURNAME

    @property
    def start(self) -> int:
        return min(part.start for part in self.parts.values())

    @property
    def end(self) -> int:
        return max(part.end for part in self.parts.values())


def resolve_names(spans: Sequence[Span], phrases: Phrases) -> list[tuple[int, int, PassengerName]]:
    """The passengers that the name `spans` describe, each with its start and end offsets."""
    text = phrases.text
    parts = [_build_part(text, span.start, span.end, span.slot) for span in spans]
    if len(spans) == len(phrases.spans):
        parts = _add_untagged_words(parts, text)
    people = _resolve_people(parts, text)
    return [(person.start, person.end, PassengerName(person.given_name, person.surname)) for person in people]


def parse_names(text: str) -> tuple[PassengerName, ...]:
    """The passengers in `text`, for a model without name labels. Empty unless `text` is names and lead-in words."""
    if len(text) > MAX_TEXT_LENGTH or "?" in text:
        return ()
    capitalizes_names = sum(word.istitle() for word in _WORD.findall(text)) > 1
    parts: list[_NamePart] = []
    for match in _WORD.finditer(_SAME_SURNAME.sub(lambda found: " " * len(found[0]), text)):
        part = _build_part(text, *match.span(), SURNAME)
        if part.text in load_word_list("non_names") and not (parts and match[0].istitle()):
            return ()
        is_description = capitalizes_names and match[0].islower() and part.text not in _PARTICLES  # «водій Іван Коваль»
        is_skipped = is_description or part.text in load_word_list("lead_ins") or part.text in _CONJUNCTIONS
        if len(part.text) > 1 and not is_skipped:
            parts.append(part)
    runs = _split_runs(parts, text)
    if not all(_is_name_run(run, text) for run in runs):
        return ()
    people = _resolve_people([part for run in runs for part in _assign_roles(run)], text)
    return tuple(PassengerName(person.given_name, person.surname) for person in people)


def _build_part(text: str, start: int, end: int, role: str) -> _NamePart:
    words = _WORD.findall(unicodedata.normalize("NFC", text[start:end]))
    separator = "" if len(words) > 2 and all(len(word) == 1 for word in words) else " "  # «С А В Ч У К»
    return _NamePart(start, end, role, separator.join(words).lower().translate(_APOSTROPHES))


def _is_name_run(run: Sequence[_NamePart], text: str) -> bool:
    """Adjacent words are names when each is one, or when a given name or capitals vouch for one unknown word."""
    unknown = [part for part in run if not _is_known_name(part) and not name_forms.is_patronymic(part.text)]
    if not unknown:
        return True
    if not 2 <= len(run) <= MAX_NAME_WORDS:
        return False
    is_title_case = all(text[part.start : part.start + 2].istitle() for part in run)
    if len(unknown) < len(run):
        has_given_name = any(find_given_name_forms(part.text) for part in run)
        return is_title_case or (has_given_name and len(unknown) == 1)
    return is_title_case and not any(map(_is_common_word, run))


def _split_runs(parts: Sequence[_NamePart], text: str) -> list[list[_NamePart]]:
    """Split `parts` wherever anything but spaces separates them."""
    runs: list[list[_NamePart]] = []
    for part in parts:
        if not runs or text[runs[-1][-1].end : part.start].strip(" \u00a0"):
            runs.append([])
        runs[-1].append(part)
    return runs


def _assign_roles(run: Sequence[_NamePart]) -> list[_NamePart]:
    """Label adjacent words by the lexicon. Without evidence, the given name comes first."""
    run = [part for part in run if not part.text.endswith(_FEMALE_PATRONYMIC_ENDINGS)]
    roles = [GIVEN_NAME if _score_as_given_name(part) == 1 else SURNAME for part in run]
    if len(run) > 2:
        for index in range(1, len(run)):
            if roles[index - 1] == GIVEN_NAME and name_forms.is_patronymic(run[index].text):
                roles[index] = PATRONYMIC if SURNAME in roles[:index] + roles[index + 1 :] else SURNAME
    if len(run) > 1 and SURNAME not in roles:
        roles[-1] = SURNAME
    elif len(run) > 1 and GIVEN_NAME not in roles:
        is_surname_first = name_forms.is_surname(run[0].text) and not name_forms.is_surname(run[1].text)
        roles[is_surname_first] = GIVEN_NAME
    return [replace(part, role=role) for part, role in zip(run, roles, strict=True)]


def _add_untagged_words(parts: list[_NamePart], text: str) -> list[_NamePart]:
    """In a message of two or three capitalized words, a word that the model left untagged is a name too."""
    words = list(_WORD.finditer(text[:MAX_TEXT_LENGTH]))
    if not 2 <= len(words) <= 3 or not all(word[0][0].isupper() for word in words):
        return parts
    run = [_build_part(text, *word.span(), SURNAME) for word in words]
    untagged = [word for word in run if not any(part.start <= word.start < part.end for part in parts)]
    if len(untagged) != 1 or len(_split_runs(run, text)) > 1 or _is_stop_word(untagged[0]):
        return parts
    word = untagged[0]
    lacks_role = not {GIVEN_NAME, SURNAME} <= {part.role for part in parts}
    # A capital proves nothing on the first word or in an upper-case message.
    is_proper_noun = not _is_common_word(word) or (word != run[0] and not text.isupper())
    return _assign_roles(run) if _is_known_name(word) or (lacks_role and is_proper_noun) else parts


def _is_stop_word(part: _NamePart) -> bool:
    return part.text in load_word_list("lead_ins") or part.text in load_word_list("non_names")


def _is_common_word(part: _NamePart) -> bool:
    return part.text in load_lexicon().counts


def _is_known_name(part: _NamePart) -> bool:
    """Surname suffixes also end ordinary words, such as «пішов» and «дорого»."""
    is_surname = name_forms.is_surname(part.text) and not _is_common_word(part)
    return bool(find_given_name_forms(part.text)) or is_surname or part.text in load_word_list("surnames")


def _repair_roles(run: list[_NamePart]) -> list[_NamePart]:
    """Relabel a run whose words are all tagged alike, or whose given name and surname are swapped."""
    named = [part for part in run if part.role != PATRONYMIC]
    if len({part.role for part in named}) == 1:
        words = [
            replace(part, start=part.start + word.start(), end=part.start + word.end(), text=word[0])
            for part in named
            for word in re.finditer(r"\S+", part.text)
        ]
        if len(words) < 2 or any(word.text in _PARTICLES for word in words):
            return named
        scores = {_score_as_given_name(word) for word in words}
        is_mixed = len(scores) > 1 or (len(named) > 1 and scores != {1})
        return _assign_roles(words) if is_mixed else named
    if len(named) == 2:
        given, surname = sorted(named, key=lambda part: part.role)
        if " " not in surname.text and _score_as_given_name(surname) > _score_as_given_name(given):
            return [replace(named[0], role=named[1].role), replace(named[1], role=named[0].role)]
    return named


def _score_as_given_name(part: _NamePart) -> int:
    """1 for a listed given name, -1 for a word that looks like a surname, 0 for any other."""
    words = part.text.replace("-", " ").split()
    if all(map(find_given_name_forms, words)):
        return 1
    return -1 if any(map(name_forms.is_surname, words)) else 0


def _resolve_people(parts: Sequence[_NamePart], text: str) -> list[_Person]:
    people = _merge_restatements(_group_people([part for part in parts if len(part.text) > 1], text), text)
    for person in people:
        _normalize_person(person, has_preposition=bool(_PREPOSITION.search(text[: person.start][-30:])))
    _share_surnames(people, text)
    return people


def _group_people(parts: Sequence[_NamePart], text: str) -> list[_Person]:
    runs = _split_runs(parts, text)
    # With both roles present elsewhere, a run of one role is a multi-word name and needs no repair.
    has_both_roles = {GIVEN_NAME, SURNAME} <= {part.role for part in parts}
    people: list[_Person] = []
    for run in runs:
        is_multi_word = len(run) == 1 and ((has_both_roles and len(runs) == 2) or _follows_field_label(run[0], text))
        repaired = [part for part in (run if is_multi_word else _repair_roles(run)) if part.role != PATRONYMIC]
        merged = _merge_same_role(repaired)
        for index, part in enumerate(merged):
            starts_full_name = index == 0 and len(merged) > 1
            if not people or starts_full_name or part.role in people[-1].parts:
                people.append(_Person())
            people[-1].parts[part.role] = part
    return people


def _follows_field_label(part: _NamePart, text: str) -> bool:
    """In «прізвище Коваль Мюллер» the user has stated the role."""
    return part.role == SURNAME and bool(_SURNAME_LABEL.search(text[: part.start][-MAX_MARKER_LENGTH:]))


def _merge_restatements(people: Sequence[_Person], text: str) -> list[_Person]:
    """Replace a familiar given name with the official one that follows it."""
    merged = list(people[:1])
    for person in people[1:]:
        previous = merged[-1]
        is_one_person = not (SURNAME in previous.parts and SURNAME in person.parts) and GIVEN_NAME in person.parts
        following_word = text[person.end :].lstrip()[:MAX_MARKER_LENGTH]
        is_marked = _RESTATEMENT.search(text, previous.end, person.start) or _RESTATEMENT.match(following_word)
        if is_one_person and is_marked:
            previous.parts |= person.parts
        else:
            merged.append(person)
    return merged


def _merge_same_role(run: Sequence[_NamePart]) -> list[_NamePart]:
    """Join «Анна Марія» or «де Лука». In «Іван Коваль Шевчук Олена» the adjacent surnames are two people's."""
    merged = list(run[:1])
    for index, (previous, part) in enumerate(pairwise(run), start=1):
        is_between_people = 1 < index < len(run) - 1 and run[index - 2].role == run[index + 1].role != part.role
        if part.role == previous.role and not is_between_people:
            merged[-1] = replace(merged[-1], end=part.end, text=f"{merged[-1].text} {part.text}")
        else:
            merged.append(part)
    return merged


def _select_form(given_name: str, surname: str, *, has_preposition: bool) -> GivenNameForm:
    """The gender and case of a name. «Олександра» is a woman, unless a preposition or the surname shows a genitive."""
    is_oblique = name_forms.is_oblique_surname(surname)
    forms = find_given_name_forms(given_name)
    if not forms:
        has_case_ending = (is_oblique or has_preposition) and given_name.endswith(("и", "у", "ю", "ї"))
        if has_case_ending or (is_oblique and (not given_name or given_name.endswith(("а", "я", "і")))):
            is_female = (given_name or surname).endswith(("и", "у", "ю", "і", "ї"))
            return GivenNameForm(given_name, "f" if is_female else "m", Case.GENITIVE)
        return GivenNameForm(given_name, "f" if given_name.endswith(("а", "я", "a")) else "m", Case.NOMINATIVE)
    nominative = next((form for form in forms if form.case is Case.NOMINATIVE), None)
    obliques = sorted((form for form in forms if form.case is not Case.NOMINATIVE), key=lambda form: form.case.value)
    may_be_genitive = not surname or (surname.endswith(("а", "я")) and not name_forms.is_nominative_surname(surname))
    is_declined = is_oblique or (has_preposition and may_be_genitive)
    return nominative if nominative and not (obliques and is_declined) else obliques[0]


def _normalize_person(person: _Person, *, has_preposition: bool) -> None:
    given_name, surname = (person.parts[role].text if role in person.parts else "" for role in (GIVEN_NAME, SURNAME))
    form = _select_form(given_name, surname, has_preposition=has_preposition)

    def restore_given_name(match: re.Match[str]) -> str:
        forms = [found for found in find_given_name_forms(match[0]) if found.gender == form.gender]
        listed = next((found.nominative for found in forms if found.case is form.case), match[0])
        return listed if forms else restore_word(match)

    def restore_word(match: re.Match[str]) -> str:
        return match[0] if match[0] in _PARTICLES else name_forms.restore_nominative(match[0], form.gender, form.case)

    person.gender = form.gender
    if form.case is Case.NOMINATIVE or surname.endswith(("их", "ых", "ів")):
        person.family_surname = romanize_name(name_forms.restore_singular(surname) or "")
    person.given_name = romanize_name(re.sub("[^ -]+", restore_given_name, given_name))
    person.surname = romanize_name(re.sub("[^ -]+", restore_word, surname))


def _share_surnames(people: list[_Person], text: str) -> None:
    """«Марія та Петро Коваль», «Ковалі Марія і Петро», «Іван Коваль і Олена, прізвище те саме»."""
    owners = [(index, person) for index, person in enumerate(people) if person.surname]
    recipients = [(index, person) for index, person in enumerate(people) if not person.surname]
    for index, recipient in recipients:
        following = next((person for position, person in owners if position > index), None)
        preceding = next((person for position, person in reversed(owners) if position < index), None)
        if following and not following.is_surname_first and not _SAME_SURNAME.search(text, 0, following.start):
            owner = following
        elif preceding and (preceding.is_surname_first or preceding.family_surname or _SAME_SURNAME.search(text)):
            owner = preceding
        else:
            continue
        owner.surname = owner.family_surname or owner.surname
        recipient.surname = name_forms.inflect_for_gender(owner.surname, recipient.gender)
        owner.surname = name_forms.inflect_for_gender(owner.surname, owner.gender)
