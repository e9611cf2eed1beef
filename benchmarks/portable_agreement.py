"""How often the portable NLU model's example script agrees with Leleka's own parser, on the dev split.

python benchmarks/portable_agreement.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from export.portable.nlu import export_portable_nlu
from export.portable.parse import Model
from nlu_engine.bundle import SHIPPED
from nlu_engine.recognizer import Recognizer
from training.nlu.dataset import PACKAGED_CORPUS
from training.nlu.formats import read_corpus


def main() -> None:
    with TemporaryDirectory() as directory:
        export_portable_nlu(SHIPPED, Path(directory))
        model = Model(Path(directory))
    recognizer = Recognizer.from_bundle(device="cpu")
    examples = read_corpus(PACKAGED_CORPUS / "dev").train
    rows: dict[str, list[tuple[object, ...]]] = {"gold": [], "parser": [], "script": []}
    for example in examples:
        prediction = recognizer.predict_text(example.text, example.context)
        result = model.parse_text(example.text, example.context.features if example.context else ())
        rows["gold"].append((example.intent, [(span.start, span.end, span.slot) for span in example.marks]))
        rows["parser"].append((prediction.intent, [(span.start, span.end, span.slot) for span in prediction.spans]))
        spans = [(span["start"], span["end"], span["slot"]) for span in result["spans"]]
        rows["script"].append((result["intent"], spans))

    print(f"{len(examples)} texts")
    for first, second in (("script", "parser"), ("script", "gold"), ("parser", "gold")):
        pairs = list(zip(rows[first], rows[second], strict=True))
        same_intent = sum(left[0] == right[0] for left, right in pairs) / len(pairs)
        same_sentence = sum(left == right for left, right in pairs) / len(pairs)
        print(f"{first} and {second}: intent {same_intent:.1%}, intent and every span {same_sentence:.1%}")


if __name__ == "__main__":
    main()
