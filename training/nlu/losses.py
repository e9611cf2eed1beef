"""The training losses: on the corpus's labels and, when distilling, on the teacher's outputs."""

import math

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, cross_entropy

from training.nlu.batches import Targets
from training.nlu.config import TrainingConfig
from training.nlu.encoding import NO_TARGET
from training.nlu.model import JointModel, Outputs

TEMPERATURE = 2.0
STATE_WEIGHT = 3.0
MATCHED_DEPTHS = (0.25, 0.5, 0.75, 1.0)


def compute_label_loss(
    model: JointModel, outputs: Outputs, targets: Targets, training_config: TrainingConfig
) -> Tensor:
    sentence = cross_entropy(outputs.intents, targets.intents, reduction="sum")
    if model.labels.multi_label_acts:
        sentence += binary_cross_entropy_with_logits(outputs.acts, targets.acts, targets.act_mask, reduction="sum")
    else:
        sentence += cross_entropy(outputs.acts, targets.acts, reduction="sum")
    tags, *attributes = _pair_word_heads(outputs, targets)
    words = (
        -model.crf(outputs.tags, targets.tags, targets.word_mask) if training_config.crf else _sum_cross_entropy(*tags)
    )
    for logits, labels in attributes:
        words = words + _sum_cross_entropy(logits, labels)
    return torch.lerp(words, sentence, training_config.intent_weight) / len(targets.intents)


def compute_distillation_loss(
    model: JointModel, student: Outputs, teacher: Outputs, targets: Targets, training_config: TrainingConfig
) -> Tensor:
    """Both models score the same words, so the teacher may have any tokenizer."""
    sentence = _compute_soft_loss(student.intents, teacher.intents, targets.intents)
    if model.labels.multi_label_acts:
        weights = ((teacher.acts > 0) == targets.acts.bool()) * targets.act_mask
        soft_targets = (teacher.acts / TEMPERATURE).sigmoid()
        soft_loss = binary_cross_entropy_with_logits(student.acts / TEMPERATURE, soft_targets, weights, reduction="sum")
        sentence += TEMPERATURE * soft_loss
    else:
        sentence += _compute_soft_loss(student.acts, teacher.acts, targets.acts.argmax(dim=-1))
    heads = zip(_pair_word_heads(student, targets), _pair_word_heads(teacher, targets), strict=True)
    words = torch.stack([_compute_soft_loss(logits, *teacher_head) for (logits, _), teacher_head in heads]).sum()
    return torch.lerp(words, sentence, training_config.intent_weight) / len(targets.intents)


def compute_state_loss(student: Outputs, teacher: Outputs, targets: Targets, token_mask: Tensor) -> Tensor:
    """A student pruned from its teacher can match its hidden states too, which carry far more than labels do."""
    weights = token_mask & _is_correct(teacher, targets)[:, None]
    loss = torch.zeros((), device=token_mask.device)
    for depth in MATCHED_DEPTHS:
        states = (layers[math.ceil(depth * (len(layers) - 1))] for layers in (student.layers, teacher.layers))
        loss = loss + ((1 - cosine_similarity(next(states), next(states), dim=-1)) * weights).sum()
    return STATE_WEIGHT * loss / len(MATCHED_DEPTHS) / len(token_mask)


def _pair_word_heads(outputs: Outputs, targets: Targets) -> list[tuple[Tensor, Tensor]]:
    """The logits and the labels of each word-level head that the model has, tags first."""
    tags = targets.tags.masked_fill(~targets.word_mask, NO_TARGET)
    heads = [(outputs.tags, tags), (outputs.polarities, targets.polarities), (outputs.scopes, targets.scopes)]
    return [(logits, labels) for logits, labels in heads if logits.shape[-1]]


def _sum_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=NO_TARGET, reduction="sum")


def _is_correct(teacher: Outputs, targets: Targets) -> Tensor:
    """For each message. The states behind a wrong prediction would pull against its labels."""
    words = (teacher.tags.argmax(dim=-1) == targets.tags) | ~targets.word_mask
    top_act_is_labelled = targets.acts.gather(1, teacher.acts.argmax(dim=-1, keepdim=True))[:, 0].bool()
    return (teacher.intents.argmax(dim=-1) == targets.intents) & top_act_is_labelled & words.all(dim=-1)


def _compute_soft_loss(student: Tensor, teacher: Tensor, labels: Tensor) -> Tensor:
    """Only where the teacher is correct, so that lines added to the corpus after its training still count."""
    losses = -((teacher / TEMPERATURE).softmax(dim=-1) * (student / TEMPERATURE).log_softmax(dim=-1)).sum(dim=-1)
    return TEMPERATURE * (losses * (teacher.argmax(dim=-1) == labels)).sum()
