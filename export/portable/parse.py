"""Print the intent, act and spans of each TEXT as a JSON line, using an exported Leleka model.

pip install onnxruntime sentencepiece
python parse.py MODEL_DIRECTORY TEXT...
"""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import sentencepiece


class Model:
    def __init__(self, directory: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # One text is too little work to share between threads.
        self.session = onnxruntime.InferenceSession(directory / "model.onnx", options, ["CPUExecutionProvider"])
        self.metadata = {
            key: json.loads(text) for key, text in self.session.get_modelmeta().custom_metadata_map.items()
        }
        tokenizer_path = directory / self.metadata["tokenizer"]["file"]
        self.encode_word: Callable[[str], list[int]]
        if tokenizer_path.suffix == ".model":
            self.encode_word = sentencepiece.SentencePieceProcessor(model_proto=tokenizer_path.read_bytes()).encode
        else:
            import tokenizers  # Only for a model retrained from an encoder that does not use SentencePiece.

            tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_path))
            self.encode_word = lambda word: tokenizer.encode(f" {word}", add_special_tokens=False).ids

    def parse_text(self, text: str, context: tuple[str, ...] = ()) -> dict[str, Any]:
        """`context` lists active items of `context_features`, such as "phase=collecting" and "prompt=origin"."""
        words = list(re.finditer(self.metadata["word_pattern"], text))
        names = ["intent_probabilities", "act_probabilities", "tags"]
        intents, acts, tags = (output[0] for output in self.session.run(names, self.build_inputs(words, context)))
        labels = self.metadata["labels"]
        spans: list[dict[str, Any]] = []
        for word, tag in zip(words, tags, strict=True):
            prefix, _, slot = labels["tags"][tag].partition("-")
            if prefix == "B":
                spans.append({"slot": slot, "start": word.start()})
            if prefix != "O":
                spans[-1] |= {"end": word.end(), "text": text[spans[-1]["start"] : word.end()]}
        return {
            "intent": labels["intents"][intents.argmax()],
            "confidence": round(float(intents.max()), 4),
            "act": labels["acts"][acts.argmax()],
            "spans": spans,
        }

    def build_inputs(self, words: list[re.Match[str]], context: tuple[str, ...]) -> dict[str, Any]:
        rows = [(self.metadata["tokenizer"]["bos_id"], 1, -1, 0)]
        for index, word in enumerate(words):
            typed, is_attached = word[0], index > 0 and words[index - 1].end() == word.start()
            is_uppercase = len(typed) > 1 and typed.isupper()
            flags = {
                "capitalized": typed[0].isupper() and not is_uppercase,
                "uppercase": is_uppercase,
                "latin": typed[0].isalpha() and typed[0] < "\u0250",
                "attached": is_attached,
            }
            shape_id = sum(self.metadata["shape_flags"][name] for name, is_set in flags.items() if is_set)
            token_ids = self.encode_word(re.sub("[’ʼ]", "'", typed.lower())) or self.encode_word(".")
            rows += [(token_id, 1, index, shape_id) for token_id in token_ids]
        rows.append((self.metadata["tokenizer"]["eos_id"], 1, -1, 0))
        if len(rows) > self.metadata["max_length"]:
            raise ValueError(f"the text has {len(rows)} subwords, and max_length is {self.metadata['max_length']}")
        columns = np.array(rows, np.int64).T[:, None]
        inputs = dict(zip(["input_ids", "attention_mask", "word_ids", "shape_ids"], columns, strict=True))
        active_features = [name in context for name in self.metadata["context_features"]]
        return {**inputs, "context": np.array([active_features], np.float32)}


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    model = Model(Path(sys.argv[1]))
    for argument in sys.argv[2:]:
        print(json.dumps(model.parse_text(argument), ensure_ascii=False))
