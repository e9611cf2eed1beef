"""Sampling a dialogue context in which an example's labels hold."""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from nlu_engine.context import NluContext, Phase, Prompt
from nlu_engine.prediction import Polarity, Scope
from training.nlu.example import Example

SINGLE_MESSAGE_DROPOUT, TURN_DROPOUT = 0.35, 0.04  # The probability of training without a context.
TURN_RESAMPLING = 0.35
FILLED_FLIP_PROBABILITIES = {"passengers": 0.25, "return_date": 0.1, "booking": 0.05}

_EARLY_PHASES = frozenset({Phase.NO_TRIP, Phase.COLLECTING})
_OFFER_PHASES = frozenset({Phase.OFFERS, Phase.FORM, Phase.FINAL})
_ALL_PHASES, _ALL_PROMPTS = frozenset(Phase), frozenset(Prompt)
# These prompts change the label of a date, a number or a route.
_REINTERPRETING_PROMPTS = frozenset(
    {Prompt.RETURN_DATE, Prompt.BIRTH, Prompt.CHILD_AGES, Prompt.BOOKING, Prompt.CANCELLATION}
)
_NEUTRAL_PROMPTS = _ALL_PROMPTS - _REINTERPRETING_PROMPTS
_YES_NO_PROMPTS = frozenset({Prompt.CONFIRMATION, Prompt.RELAXATION, Prompt.PERSON, Prompt.HOLD})

_CONTEXT_FREE_ACTS = frozenset({
    "greet", "thank", "bye", "help", "human", "repeat", "pause", "resume", "emergency", "complaint", "out_of_scope",
    "list_holds", "list_watches",
})  # fmt: skip
_COMMAND_ACTS = frozenset({"start_over", "swap", "watch", "unwatch", "cancel_hold", "explore", "multi_city"})
_INTENTS_UNRELATED_TO_OFFERS = ("ground_", "abbreviation")
# Beside offers, a time or an airline alone may pick one. These slots change the trip in any phase.
_TRIP_SLOTS = ("fromloc.city", "toloc.city", "depart_date", "return_date", "party", "class_type", "round_trip")
# Beside offers, a question with one of these stems may be an `ask_*` act.
_OFFER_TOPIC = re.compile(
    "багаж|валіз|чемодан|покла|ручн|рюкзак|сумк|кіло|кг|поверн|верн|возвр|зда[тм]|обмін|змін|помін|брон|ціну|цін[аі]|"
    "місц|годув|харч|їж|вай|wi|термінал|розет|пересад|стик|борту",
    re.IGNORECASE,
)
_MIN_CONTEXT_FREE_REMARK_WORDS = 5
_AMBIGUOUS_STATEMENT_ACTS = frozenset({"out_of_scope", "remark"})


class Constraint(NamedTuple):
    phases: frozenset[Phase] = _ALL_PHASES
    prompts: frozenset[Prompt] = _NEUTRAL_PROMPTS


class ContextSampler:
    """Samples from the contexts of the dialogue turns in `examples`."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._contexts: dict[tuple[Phase, Prompt], list[NluContext]] = defaultdict(list)
        for example in examples:
            if context := example.context:
                self._contexts[context.phase, context.prompt].append(context)

    def vary_context(self, example: Example, rng: random.Random) -> Example:
        """Give a single message a context, and a dialogue turn another compatible one. Sometimes give none."""
        context = example.context
        if rng.random() < (TURN_DROPOUT if context else SINGLE_MESSAGE_DROPOUT):
            return example if context and context.prompt in _REINTERPRETING_PROMPTS else replace(example, context=None)
        if (not context or rng.random() < TURN_RESAMPLING) and (constraint := find_constraint(example)):
            context = self._sample_context(constraint, rng) or context
        if not context:
            return example
        flipped = {name for name, probability in FILLED_FLIP_PROBABILITIES.items() if rng.random() < probability}
        # Single messages do not tell a statement from an out-of-scope request.
        is_ambiguous = not example.context and example.act == "out_of_scope" and "?" not in example.text
        return replace(
            example,
            context=NluContext(context.phase, context.prompt, context.filled ^ flipped),
            masked_acts=_AMBIGUOUS_STATEMENT_ACTS if is_ambiguous else frozenset(),
        )

    def _sample_context(self, constraint: Constraint, rng: random.Random) -> NluContext | None:
        groups = [
            contexts
            for (phase, prompt), contexts in self._contexts.items()
            if phase in constraint.phases and prompt in constraint.prompts
        ]
        # The square root gives rare prompts more than their share.
        return rng.choice(rng.choices(groups, [len(group) ** 0.5 for group in groups])[0]) if groups else None


def find_constraint(example: Example) -> Constraint | None:
    """The contexts in which the labels of `example` hold, or None if only its own is known to be one."""
    acts, word_count = example.acts, len(example.text.split())
    if acts <= _CONTEXT_FREE_ACTS or (acts == {"remark"} and word_count >= _MIN_CONTEXT_FREE_REMARK_WORDS):
        return Constraint(prompts=_ALL_PROMPTS)
    if example.context and example.context.prompt in _REINTERPRETING_PROMPTS:
        return None
    if acts <= _COMMAND_ACTS and not (example.context and "cancel_hold" in acts):
        return Constraint()
    if acts == {"question"}:
        if not _OFFER_TOPIC.search(example.text):
            return None if example.context and word_count < _MIN_CONTEXT_FREE_REMARK_WORDS else Constraint()
        return None if example.context else Constraint(_EARLY_PHASES)
    if acts == {"inform"}:
        return _constrain_request(example)
    return _constrain_turn(example) if example.context else _constrain_single_message(example)


def _constrain_request(example: Example) -> Constraint | None:
    has_route = _has_slot(example, ("fromloc",)) and _has_slot(example, ("toloc",))
    if has_route or example.intent.startswith(_INTENTS_UNRELATED_TO_OFFERS):
        return Constraint()
    return None if example.context else Constraint(_EARLY_PHASES)


def _constrain_turn(example: Example) -> Constraint | None:
    scopes = {mark.scope for mark in example.marks}
    if all(act.startswith("ask_") for act in example.acts) and not example.acts & {"ask_status", "ask_passengers"}:
        return None if Scope.BOOKING in scopes else Constraint(_OFFER_PHASES | (set() if scopes else {Phase.BOOKED}))
    is_in_offer_phase = example.context is not None and example.context.phase in _OFFER_PHASES
    if example.act == "value" and is_in_offer_phase and _has_slot(example, _TRIP_SLOTS):
        return Constraint(_OFFER_PHASES)
    return None


def _constrain_single_message(example: Example) -> Constraint:
    if example.act in ("choose", "book", "more"):
        return Constraint(frozenset({Phase.OFFERS}), frozenset({Prompt.OFFER}))
    if example.act == "yes" or (example.act == "no" and not example.marks):
        is_one_word = " " not in example.text
        return Constraint(prompts=_YES_NO_PROMPTS | ({Prompt.CANCELLATION} if is_one_word else set()))
    if _has_slot(example, ("given_name", "surname", "phone", "email")):
        return Constraint(frozenset({Phase.FORM}), frozenset({Prompt.NAME, Prompt.PHONE}))
    has_correction = any(mark.polarity is not Polarity.AFFIRMED for mark in example.marks)
    if has_correction or _has_slot(example, _TRIP_SLOTS):
        return Constraint(_EARLY_PHASES | _OFFER_PHASES)
    return Constraint(_EARLY_PHASES)


def _has_slot(example: Example, prefixes: Collection[str]) -> bool:
    return any(mark.scope is Scope.TRIP and mark.slot.startswith(tuple(prefixes)) for mark in example.marks)
