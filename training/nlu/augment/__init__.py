"""Varying training examples, so that the model learns contexts and not the values that happen to be in them."""

import random
from collections.abc import Mapping, Sequence

from training.nlu.augment.composition import TurnComposer
from training.nlu.augment.contexts import ContextSampler
from training.nlu.augment.framing import Framer
from training.nlu.augment.mistyping import apply_mistyping
from training.nlu.augment.passengers import PassengerSwapper
from training.nlu.augment.places import PlaceSwapper
from training.nlu.augment.surface import add_typos, scramble_words, toggle_initial_case, vary_case, vary_punctuation
from training.nlu.augment.swaps import SpanSwapper
from training.nlu.augment.values import reword_values
from training.nlu.example import Example
from training.nlu.segments import join_segments, split_example

__all__ = ["Augmenter"]

UNCHANGED_PROBABILITY = 0.2
_SWAP, _REWORD, _PLACE = 0.35, 0.5, 0.65  # For each span.
_SCRAMBLE = 0.05  # For each word.
_SURFACE_EDITS = ((add_typos, 0.18), (vary_case, 0.3), (toggle_initial_case, 0.3), (vary_punctuation, 0.3))


class Augmenter:
    """Every edit works on pieces, which carry their labels with them. `lookups` are more values for some slots."""

    def __init__(
        self, train_examples: Sequence[Example], ukrainian: bool, lookups: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self._spans = SpanSwapper(train_examples, ukrainian, lookups or {})
        self._ukrainian = (PlaceSwapper(train_examples), Framer(train_examples)) if ukrainian else None
        self._passengers = PassengerSwapper(train_examples)
        has_turns = any(example.context for example in train_examples)
        self._dialogue = (ContextSampler(train_examples), TurnComposer(train_examples)) if has_turns else None

    def augment_example(self, example: Example, rng: random.Random) -> Example:
        if self._dialogue:
            sampler, composer = self._dialogue
            example = composer.compose_turns(sampler.vary_context(example, rng), rng)
        if rng.random() < UNCHANGED_PROBABILITY:
            return example
        segments = split_example(example)
        if self._ukrainian:
            places, framer = self._ukrainian
            segments = framer.append_detail(segments, example, rng)
            segments = places.swap_places(segments, example, _PLACE, rng)
            segments = reword_values(segments, _REWORD, rng)
            segments = self._passengers.swap_details(segments, rng)
            segments = framer.add_framing(segments, example, rng)
        segments = self._spans.swap_values(segments, example.intent, _SWAP, rng)
        for edit, probability in _SURFACE_EDITS:
            if rng.random() < probability:
                segments = edit(segments, rng)
        if self._ukrainian:
            return apply_mistyping(segments, example, rng)
        return join_segments(scramble_words(segments, _SCRAMBLE, rng), example)
