"""A model in training or trained, with its tokenizer and its record, stored in one directory."""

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
from nlu_engine.knowledge.enrichment import build_context
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.packing import Row, encode_question
from nlu_engine.knowledge.questions import Question
from nlu_engine.labels import Floats
from nlu_engine.tokenizer import HUB_FILE, Tokenizer
from training.fitting import ATTENTION, BERT_LIKE, WEIGHTS_FILE, has_bfloat16, load_encoder_config, load_hub_tokenizer
from training.qa.model import ChoiceModel
from training.qa.run import RUN_FILE, Run, read_run
from training.run_files import write_record

SCORING_BATCH_SIZE = 32


@dataclass
class Checkpoint:
    directory: Path
    run: Run
    model: ChoiceModel
    tokenizer: Tokenizer

    @classmethod
    def from_hub(cls, run_directory: Path, run: Run) -> Self:
        name = run.config.encoder
        config = load_encoder_config(name, run.config.layers, run.config.dropout)
        if config.model_type not in BERT_LIKE:
            raise InputError(f"{name} is a {config.model_type} encoder, and these work: {', '.join(BERT_LIKE)}")
        encoder = AutoModel.from_pretrained(name, config=config, attn_implementation=ATTENTION, dtype=torch.float32)
        run_directory.mkdir(parents=True, exist_ok=True)
        (run_directory / RUN_FILE).unlink(missing_ok=True)
        config.save_pretrained(run_directory)
        load_hub_tokenizer(name).save(str(run_directory / HUB_FILE))
        return cls(run_directory, run, ChoiceModel(encoder), Tokenizer(run_directory))

    @classmethod
    def from_directory(cls, run_directory: Path) -> Self:
        run = read_run(run_directory)
        try:
            config = AutoConfig.from_pretrained(run_directory)
            model = ChoiceModel(AutoModel.from_config(config, attn_implementation=ATTENTION, dtype=torch.float32))
            model.load_state_dict(load_file(run_directory / WEIGHTS_FILE))
            return cls(run_directory, run, model, Tokenizer(run_directory))
        except (SafetensorError, RuntimeError, ValueError) as error:
            raise InputError(f"{run_directory}: the training run is corrupt: {str(error).splitlines()[0]}") from None

    def save_state(self) -> None:
        write_atomically(self.directory / WEIGHTS_FILE, save(self.model.state_dict()))
        write_record(self.directory / RUN_FILE, self.run)

    def encode_questions(self, questions: Sequence[Question], index: Index) -> list[Row]:
        training_config = self.run.config
        return [
            encode_question(
                question, build_context(question, index, training_config.method), self.tokenizer, training_config.facts
            )
            for question in questions
        ]

    @torch.no_grad()
    def score_rows(self, rows: Sequence[Row]) -> list[Floats]:
        """The logits of each row's choices."""
        self.model.eval()
        order = sorted(range(len(rows)), key=lambda row_index: len(rows[row_index].token_ids))
        scores: dict[int, Floats] = {}
        for start in range(0, len(order), SCORING_BATCH_SIZE):
            batch = order[start : start + SCORING_BATCH_SIZE]
            logits = self.model([rows[row_index] for row_index in batch], has_bfloat16(self.model.head.device))
            scores.update(zip(batch, logits.cpu().numpy(), strict=True))
        return [scores[row_index][: len(row.spans)] for row_index, row in enumerate(rows)]
