"""A semantic NLU error model. Its confidences and n-best lists are resampled from the shipped model's."""

from dataclasses import dataclass
from random import Random
from typing import Protocol

from msgspec.structs import replace

from nlu_engine.alternatives import is_tracked_value
from nlu_engine.context import NluContext
from nlu_engine.decoder import MIN_ALTERNATIVE_PROBABILITY
from nlu_engine.frame import Act, EntityCandidates, Mention, People, SemanticFrame, Slot, Value
from nlu_engine.grammars.dates import DatePhrase
from training.policy.goals import AIRLINES, CITIES, sample_date
from training.policy.nbest_samples import Relation, load_nbest_samples

ACT_ERRORS_PER_VALUE_ERROR = 1 / 3
DELETED, WRONG_SLOT, AMBIGUOUS = 0.25, 0.2, 0.1  # Fractions of the value errors. The rest are substitutions.
OTHER_SLOT = {
    Slot.ORIGIN: Slot.DESTINATION,
    Slot.DESTINATION: Slot.ORIGIN,
    Slot.DATE: Slot.RETURN_DATE,
    Slot.RETURN_DATE: Slot.DATE,
}
SUBSTITUTE_ACTS = (Act.INFORM, Act.VALUE, Act.YES, Act.NO, Act.OUT_OF_SCOPE)


class ErrorModel(Protocol):
    """Maps the user's intended frame to the frame that the tracker receives."""

    def corrupt_frame(
        self, intended_frame: SemanticFrame, rng: Random, context: NluContext | None = None
    ) -> SemanticFrame: ...


@dataclass(frozen=True, slots=True)
class SemanticErrorModel:
    error_rate: float  # The fraction of values that are corrupted.
    has_alternatives: bool = True  # False leaves only the top hypotheses, for an ablation.

    def corrupt_frame(
        self, intended_frame: SemanticFrame, rng: Random, context: NluContext | None = None
    ) -> SemanticFrame:
        samples = load_nbest_samples()
        act, rival = (
            intended_frame.act,
            rng.choice([each for each in SUBSTITUTE_ACTS if each is not intended_frame.act]),
        )
        is_wrong = rng.random() < self.error_rate * ACT_ERRORS_PER_VALUE_ERROR
        act, rival = (rival, act) if is_wrong else (act, rival)
        act_sample = rng.choice(
            samples.wrong_acts if is_wrong else samples.correct_acts.get(act, samples.correct_acts[Act.VALUE])
        )
        has_rival = self.has_alternatives and act_sample.rival_probability >= MIN_ALTERNATIVE_PROBABILITY

        mentions, missed = [], list[Mention]()
        for intended in intended_frame.mentions:
            relation, top = (
                _corrupt_mention(intended, rng) if rng.random() < self.error_rate else (Relation.CORRECT, intended)
            )
            sample = rng.choice(samples.values[relation])
            hypotheses = [_build_hypothesis(intended, *each, rng) for each in sample.alternatives]
            alternatives = tuple(
                each for each in hypotheses if each and is_tracked_value(each) and self.has_alternatives
            )
            if top:
                mentions.append(replace(top, confidence=sample.confidence, alternatives=alternatives))
            else:
                missed += alternatives
        if act is Act.OUT_OF_SCOPE:  # As in `build_frame`, the values of a rejected message are only alternatives.
            tracked = filter(is_tracked_value, mentions if self.has_alternatives else ())
            missed = [replace(each, confidence=1 - act_sample.confidence, alternatives=()) for each in tracked]
            mentions = []
        return SemanticFrame(
            act,
            tuple(mentions),
            act_sample.confidence,
            intended_frame.intent,
            missed_mentions=tuple(missed),
            act_alternatives=((rival, act_sample.rival_probability),) * has_rival,
        )


def _corrupt_mention(mention: Mention, rng: Random) -> tuple[Relation, Mention | None]:
    kind = rng.random()
    other = _sample_other_value(mention, rng)
    if kind < DELETED or other is None:
        return Relation.DELETED, None
    if kind < DELETED + WRONG_SLOT and mention.slot in OTHER_SLOT:
        return Relation.WRONG_SLOT, replace(mention, slot=OTHER_SLOT[mention.slot])
    if kind > 1 - AMBIGUOUS and isinstance(mention.value, EntityCandidates) and isinstance(other, EntityCandidates):
        other = EntityCandidates(other.options + mention.value.options)
    return Relation.WRONG_VALUE, replace(mention, value=other)


def _build_hypothesis(intended: Mention, relation: Relation, probability: float, rng: Random) -> Mention | None:
    """Return None where `intended` has no reading with that `relation`."""
    hypothesis = replace(intended, confidence=probability)
    if relation is Relation.WRONG_SLOT:
        return replace(hypothesis, slot=OTHER_SLOT[intended.slot]) if intended.slot in OTHER_SLOT else None
    return hypothesis if relation is Relation.CORRECT else replace(hypothesis, value=_sample_other_value(intended, rng))


def _sample_other_value(mention: Mention, rng: Random) -> Value | None:
    """Return None for a value that can only be deleted."""
    match mention.value:
        case EntityCandidates(options):
            codes = AIRLINES if mention.slot is Slot.AIRLINE else CITIES
            return EntityCandidates((rng.choice([code for code in codes if code not in options]),))
        case DatePhrase():
            return DatePhrase.from_date(sample_date(rng))
        case People(adults=int(adults)) as people:
            return replace(people, adults=(adults + rng.randrange(3)) % 4 + 1)
    return None
