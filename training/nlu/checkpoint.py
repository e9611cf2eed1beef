"""A model in training or trained, with all that is needed to use it, kept in one directory."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from transformers import AutoConfig, AutoModel

from common.errors import InputError
from common.files import write_atomically
from nlu_engine.context import Contexts
from nlu_engine.decoder import Calibration, Decoder
from nlu_engine.labels import Logits
from nlu_engine.prediction import NluPrediction
from nlu_engine.splitters import get_splitter
from nlu_engine.tokenizer import Tokenizer
from training.fitting import ATTENTION, WEIGHTS_FILE, load_encoder_config, split_chunks
from training.nlu.batches import load_inputs
from training.nlu.encoding import Message, encode_inputs, truncate_words
from training.nlu.model import JointModel
from training.nlu.pruning import resize_parameters
from training.nlu.run import RUN_FILE, Run, read_run
from training.nlu.vocabulary import write_tokenizer
from training.nlu.warm_start import load_bundle_model
from training.run_files import write_record

INFERENCE_BATCH_SIZE = 64


@dataclass
class Checkpoint:
    directory: Path
    run: Run
    model: JointModel
    tokenizer: Tokenizer

    @classmethod
    def from_hub(cls, directory: Path, run: Run, words: Counter[str]) -> Self:
        config = load_encoder_config(run.config.encoder, run.config.layers, run.config.dropout)
        encoder = AutoModel.from_pretrained(
            run.config.encoder, config=config, attn_implementation=ATTENTION, dtype=torch.float32
        )
        if rows := write_tokenizer(run.config.encoder, words, run.config.vocabulary, directory):
            encoder.set_input_embeddings(
                torch.nn.Embedding.from_pretrained(encoder.get_input_embeddings().get_parameter("weight")[rows])
            )
            encoder.config.vocab_size = len(rows)
        return cls(directory, run, JointModel(encoder, run.labels, run.config), Tokenizer(directory))

    @classmethod
    def from_teacher(cls, directory: Path, run: Run, teacher: Checkpoint) -> Self:
        """Start as a copy of the layers and heads of a teacher that grew from the same encoder."""
        shutil.copy(teacher.tokenizer.file, directory)
        config = load_encoder_config(str(teacher.directory), run.config.layers, run.config.dropout)
        model = JointModel(AutoModel.from_config(config, attn_implementation=ATTENTION), run.labels, run.config)
        resize_parameters(model, teacher.model.state_dict())
        expected = {name: tensor.shape for name, tensor in model.state_dict().items() if name != "tag_parts"}
        if not run.config.crf:
            expected = {name: shape for name, shape in expected.items() if not name.startswith("crf.")}
        teacher_state = teacher.model.state_dict().items()
        model.load_state_dict(
            {name: tensor for name, tensor in teacher_state if expected.get(name) == tensor.shape}, strict=False
        )
        return cls(directory, run, model, Tokenizer(directory))

    @classmethod
    def from_bundle(cls, directory: Path, run: Run, bundle_directory: Path) -> Self:
        model = load_bundle_model(bundle_directory, run.labels, run.config)
        shutil.copy(Tokenizer(bundle_directory).file, directory)
        return cls(directory, run, model, Tokenizer(directory))

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        run = read_run(directory)
        try:
            encoder = AutoModel.from_config(AutoConfig.from_pretrained(directory), attn_implementation=ATTENTION)
            model = JointModel(encoder, run.labels, run.config)
            weights = load_file(directory / WEIGHTS_FILE)
            resize_parameters(model, weights)
            model.load_state_dict(weights)
            return cls(directory, run, model, Tokenizer(directory))
        except (SafetensorError, RuntimeError, ValueError) as error:
            raise InputError(f"{directory}: the training run is corrupt: {str(error).splitlines()[0]}") from None

    def save_state(self) -> None:
        self.model.encoder.config.save_pretrained(self.directory)
        write_atomically(self.directory / WEIGHTS_FILE, save(self.model.state_dict()))
        write_record(self.directory / RUN_FILE, self.run)

    @torch.no_grad()
    def predict_batch(
        self, texts: Sequence[str], contexts: Contexts | None = None, half_precision: bool = False
    ) -> list[NluPrediction]:
        """Predict as a bundle would, but through torch, uncalibrated, and on the first window of a long text."""
        self.model.eval()
        labels, split = self.run.labels, get_splitter(self.run.language)
        decoder = Decoder(labels, self.model.crf.build_transition_table(), Calibration())
        messages = [
            Message(text, truncate_words(split(text), self.tokenizer), context)
            for text, context in zip(texts, contexts or [None] * len(texts), strict=True)
        ]
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        predictions = {}
        for indices in split_chunks(order, max(INFERENCE_BATCH_SIZE, self.run.config.batch_size)):
            arrays = encode_inputs([messages[index] for index in indices], self.tokenizer, labels)
            outputs = self.model(load_inputs(arrays, self.model.encoder.device), half_precision)
            sentences = torch.cat([outputs.intents, outputs.acts], dim=-1).cpu().numpy()
            rows = torch.cat([outputs.tags, outputs.polarities, outputs.scopes], dim=-1).cpu().numpy()
            for index, sentence, row in zip(indices, sentences, rows, strict=True):
                text, words, context = messages[index]
                predictions[index] = decoder.decode_logits(text, words, Logits(sentence, row[: len(words)]), context)
        return [predictions[index] for index in range(len(texts))]
