"""JointBERT: one encoder under a head for the sentence and a head for its words."""

import math
import re
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from nlu_engine.features import SHAPE_COUNT, Shape
from nlu_engine.labels import Labels
from training.dropout import use_byte_dropout
from training.nlu.batches import Inputs
from training.nlu.config import SlotInput, TrainingConfig
from training.nlu.crf import Crf

# Attention sums to 1 over about ten tokens. Scaling cᵢ back lets the head above it learn at the usual rate.
CONTEXT_GAIN = 10.0


class Outputs(NamedTuple):
    intents: Tensor
    acts: Tensor
    tags: Tensor
    polarities: Tensor
    scopes: Tensor  # Its last dimension is 0 without a scope head.
    layers: tuple[Tensor, ...]  # Hidden states: the embeddings', then each layer's.


class JointModel(nn.Module):
    sentence_parts: Tensor
    tag_parts: Tensor
    shape_flags: Tensor

    def __init__(self, encoder: PreTrainedModel, labels: Labels, training_config: TrainingConfig) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        word_width = 2 * width if training_config.slot_input is SlotInput.INTENT_CONCAT else width
        self.labels = labels
        self.slot_input = training_config.slot_input
        self.mean_pooling = training_config.mean_pooling
        self.encoder = encoder
        # Frozen, so that a word the corpus lacks stays beside the words it resembles.
        encoder.get_input_embeddings().requires_grad_(False)
        self.dropout = nn.Dropout(training_config.dropout)
        self.register_buffer(
            "sentence_parts", _build_sentence_parts(labels, training_config.share_intent_parts), persistent=False
        )
        self.sentence_head = nn.Linear(width, self.sentence_parts.shape[1])
        # Ones make attention even and cᵢ ⊙ hᵢ close to hᵢ, which is where learning starts best.
        self.intent_vectors = nn.Parameter(torch.ones(len(labels.intents), width))
        # Unscaled, one token takes all the attention and leaves the others with no features.
        self.affinity_scale = width**-0.5
        self.register_buffer("tag_parts", _build_tag_parts(labels, training_config.share_slot_parts))
        self.word_head = nn.Linear(word_width, self.tag_parts.shape[1])
        self.crf = Crf(len(labels.tags))
        self.crf.requires_grad_(training_config.crf)
        self.feature_embeddings = nn.ParameterDict()
        if labels.context_features:
            # Zeros leave the pretrained encoder's input as it was.
            embedding_size = encoder.get_input_embeddings().get_parameter("weight").shape[1]
            self.feature_embeddings["context"] = nn.Parameter(torch.zeros(len(labels.context_features), embedding_size))
            self.feature_embeddings["shape"] = nn.Parameter(torch.zeros(len(Shape), embedding_size))
        flags = [[bool(shape & flag.value) for flag in Shape] for shape in range(SHAPE_COUNT)]
        self.register_buffer("shape_flags", torch.tensor(flags, dtype=torch.float32), persistent=False)
        if labels.multi_label_acts:
            # Start at the prior, or the negatives of every other act would dominate the first updates.
            nn.init.constant_(self.sentence_head.bias[-len(labels.acts) :], -math.log(len(labels.acts)))
        use_byte_dropout(self)

    def compute_sentence_weights(self) -> tuple[Tensor, Tensor]:
        """The sentence head as one plain linear layer."""
        return self.sentence_parts @ self.sentence_head.weight, self.sentence_parts @ self.sentence_head.bias

    def compute_word_weights(self) -> tuple[Tensor, Tensor]:
        """The word head as one plain linear layer."""
        return self.tag_parts @ self.word_head.weight, self.tag_parts @ self.word_head.bias

    def forward(self, inputs: Inputs, half_precision: bool = False) -> Outputs:
        with torch.autocast(inputs.token_ids.device.type, torch.bfloat16, enabled=half_precision):
            layers = self.encoder(**self._embed_inputs(inputs), output_hidden_states=True).hidden_states
        states = layers[-1].float()
        summary = self._pool_sentence(states, inputs.token_mask)
        sentence = nn.functional.linear(self.dropout(summary[:, 0]), *self.compute_sentence_weights())
        intents, acts = sentence.split([len(self.labels.intents), len(self.labels.acts)], dim=-1)
        features = inputs.pooling @ self._compute_slot_features(states, summary, intents, inputs.token_mask)
        words = nn.functional.linear(self.dropout(features), *self.compute_word_weights())
        tags, polarities, scopes = words.split(self.labels.word_head_sizes, dim=-1)
        return Outputs(intents, acts, tags, polarities, scopes, layers)

    def _embed_inputs(self, inputs: Inputs) -> dict[str, Tensor]:
        """The encoder's arguments. Context and shapes are added to the subword embeddings, so offsets stay put."""
        if not self.labels.context_features:
            return {"input_ids": inputs.token_ids, "attention_mask": inputs.token_mask}
        features = self.feature_embeddings
        embeddings = self.encoder.get_input_embeddings()(inputs.token_ids)
        embeddings = embeddings + self.shape_flags[inputs.shapes] @ features["shape"]
        embeddings = embeddings + (inputs.context @ features["context"])[:, None]
        return {"inputs_embeds": embeddings, "attention_mask": inputs.token_mask}

    def _pool_sentence(self, states: Tensor, mask: Tensor) -> Tensor:
        """h₀, the vector that stands for the sentence."""
        if not self.mean_pooling:
            return states[:, :1]
        return (mask / mask.sum(dim=1, keepdim=True))[:, None] @ states

    def _compute_slot_features(self, states: Tensor, summary: Tensor, intents: Tensor, mask: Tensor) -> Tensor:
        if self.slot_input is SlotInput.TOKEN:
            return states
        if self.slot_input is SlotInput.SENTENCE_PRODUCT:
            return summary * states
        intent = (intents.softmax(dim=-1) @ self.intent_vectors)[:, None]
        affinity = (intent * states).sum(dim=-1) * self.affinity_scale
        attention = affinity.masked_fill(~mask, -torch.inf).softmax(dim=-1)
        context = CONTEXT_GAIN * attention[..., None] * intent
        return context * states if self.slot_input is SlotInput.INTENT_PRODUCT else torch.cat([context, states], dim=-1)


def _build_sentence_parts(labels: Labels, share: bool) -> Tensor:
    """Which outputs of the sentence head add up to each intent and each act."""
    rows = [{intent, *intent.split("+")} if share else {intent} for intent in labels.intents]
    rows += [{f"act {act}"} for act in labels.acts]
    return _build_membership_matrix(rows)


def _build_tag_parts(labels: Labels, share: bool) -> Tensor:
    """Which outputs of the word head add up to each tag, polarity and scope."""
    rows = [{tag, *re.split(r"[-.|]", tag), tag[2:]} if share else {tag} for tag in labels.tags]
    rows += [{f"stance {polarity}"} for polarity in labels.polarities]
    rows += [{f"scope {scope}"} for scope in labels.scopes]
    return _build_membership_matrix(rows)


def _build_membership_matrix(rows: list[set[str]]) -> Tensor:
    parts = dict.fromkeys(part for row in rows for part in sorted(row))
    return torch.tensor([[part in row for part in parts] for row in rows], dtype=torch.float32)
