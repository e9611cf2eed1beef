"""Composing two dialogue turns into one message: an answer and a remark, a choice and a question."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from nlu_engine.context import Phase
from training.nlu.example import Example
from training.nlu.segments import TextSegment, join_segments, split_example

COMPOSITION_PROBABILITY = 0.15
MAX_TURN_LENGTH = 110  # Characters.
MIN_REMARK_WORDS = 4  # A shorter remark may read as an answer.

_WEAK_ACTS = frozenset({"inform", "value", "no", "remark"})  # Left out when another act applies.
_ACTS_WITH_REMARKS = frozenset({"inform", "value", "choose", "book", "change_booking", "edit_passenger", "undo"})
_ANSWER_WORDS = frozenset({"так", "да", "ні", "нет", "не", "ок", "добре", "ну", "та"})


class Role(Enum):
    """What a turn adds to another."""

    REMARK = auto()
    OFFER_QUESTION = auto()
    SIDE_QUESTION = auto()
    PHONE = auto()
    RESUME = auto()


class TurnComposer:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._turns: dict[Role, list[Example]] = defaultdict(list)
        for example in examples:
            if example.context and len(example.text) <= MAX_TURN_LENGTH and (role := _find_role(example)):
                self._turns[role].append(example)

    def compose_turns(self, example: Example, rng: random.Random) -> Example:
        """With `COMPOSITION_PROBABILITY`, join `example` and a turn that leaves its spans valid."""
        if not example.context or len(example.text) > MAX_TURN_LENGTH or rng.random() >= COMPOSITION_PROBABILITY:
            return example
        if not (roles := [role for role in _find_addable_roles(example, example.context.phase) if self._turns[role]]):
            return example
        role = rng.choice(roles)
        other = rng.choice(self._turns[role])
        is_prefix = role is Role.RESUME or (role is Role.REMARK and rng.random() < 0.4)
        first, second = map(split_example, (other, example) if is_prefix else (example, other))
        ending = first[-1].text.rstrip()
        separator = " " if ending.endswith((".", "?", "!", ",")) else rng.choice((", ", ", ", ". ", ". ", " ", "\n"))
        acts = (example.acts | other.acts) - _WEAK_ACTS or example.acts
        segments = [*first[:-1], TextSegment(ending + separator + second[0].text), *second[1:]]
        return join_segments(segments, replace(example, act="+".join(sorted(acts))))


def _find_role(turn: Example) -> Role | None:
    words = turn.text.lower().replace(",", " ").split()
    if turn.act == "remark":
        return Role.REMARK if len(words) >= MIN_REMARK_WORDS and words[0] not in _ANSWER_WORDS else None
    if turn.marks:
        return Role.PHONE if turn.act == "value" and {mark.slot for mark in turn.marks} == {"phone"} else None
    if _is_offer_question(turn) and len(words) > 1:
        return Role.OFFER_QUESTION
    return {"question": Role.SIDE_QUESTION, "resume": Role.RESUME}.get(turn.act)


def _find_addable_roles(turn: Example, phase: Phase) -> list[Role]:
    is_question = _is_offer_question(turn)
    slots = {mark.slot for mark in turn.marks}
    has_value = turn.act == "value" and bool(slots)
    conditions = {
        Role.REMARK: is_question or turn.act in _ACTS_WITH_REMARKS,
        Role.OFFER_QUESTION: phase not in (Phase.NO_TRIP, Phase.COLLECTING)
        and (is_question or has_value or turn.act in ("choose", "yes")),
        Role.SIDE_QUESTION: has_value or turn.act in ("choose", "yes"),
        Role.PHONE: has_value and "surname" in slots and "phone" not in slots,
        Role.RESUME: turn.act in ("choose", "yes"),
    }
    return [role for role, is_addable in conditions.items() if is_addable]


def _is_offer_question(turn: Example) -> bool:
    return all(act.startswith("ask_") and act != "ask_same" for act in turn.acts)
