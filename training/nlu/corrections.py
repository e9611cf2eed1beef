"""The corrections made in the admin console: as training examples, and as a check on a retrained model."""

from collections.abc import Iterable, Sequence

from bot.admin.review import Correction
from bot.registry.models import Comparison, Score
from nlu_engine.recognizer import Recognizer
from training.nlu.example import Example, SpanAnnotation
from training.nlu.metrics import score_examples


def convert_corrections(corrections: Iterable[Correction]) -> list[Example]:
    return [
        Example(
            text=correction.text,
            intent=correction.intent,
            marks=tuple(
                SpanAnnotation(span.start, span.end, span.slot, span.polarity, span.scope) for span in correction.spans
            ),
            act=correction.act,
            source="corrections",
            context=correction.context,
        )
        for correction in corrections
    ]


def compare_models(
    current: Recognizer, candidate: Recognizer, dev: Sequence[Example], corrections: Sequence[Example]
) -> Comparison:
    """A dev text that staff have relabelled counts only as a correction."""

    def compute_score(examples: Sequence[Example]) -> Score:
        return Score(len(examples), _count_correct(current, examples), _count_correct(candidate, examples))

    corrected_texts = {example.text for example in corrections}
    return Comparison(
        compute_score([example for example in dev if example.text not in corrected_texts]), compute_score(corrections)
    )


def _count_correct(model: Recognizer, examples: Sequence[Example]) -> int:
    # One at a time, as the bot reads them.
    return sum(
        example_score.complete
        for example_score in score_examples(examples, [model.predict_text(one.text, one.context) for one in examples])
    )
