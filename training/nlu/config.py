"""Every setting of a training run."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

SMALL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LARGE_ENCODER = "FacebookAI/xlm-roberta-base"
MIN_STEP_COUNT = 600
MIN_BATCH_COUNT, MIN_BATCH_SIZE = 100, 32


class SlotInput(StrEnum):
    """What the slot head sees of token i. h₀ is the sentence, and cᵢ the intent as token i attends to it."""

    TOKEN = "token"  # hᵢ
    SENTENCE_PRODUCT = "sentence-product"  # h₀ ⊙ hᵢ
    INTENT_PRODUCT = "intent-product"  # cᵢ ⊙ hᵢ
    INTENT_CONCAT = "intent-concat"  # cᵢ and hᵢ side by side, as in JointIDSF


class TrainingConfig(Struct, frozen=True):
    encoder: str = SMALL_ENCODER  # A hub name or a directory.
    initial_bundle: str | None = None  # An exported model to fine-tune, in place of the pretrained encoder.
    layers: int = 0  # Keep this many, or all when 0.
    width: float = 1.0  # The share of attention heads and feed-forward neurons to keep.
    vocabulary: int = 28_000  # Pieces kept of a SentencePiece vocabulary.
    slot_input: SlotInput = SlotInput.TOKEN
    mean_pooling: bool = True  # h₀ is the mean of all tokens instead of the first.
    crf: bool = True
    share_slot_parts: bool = True  # `toloc.city_name` also learns from every `toloc` and every `city_name`.
    share_intent_parts: bool = False  # `flight+airfare` also learns from every `flight` and every `airfare`.
    intent_weight: float = 0.5  # λ in λ·intent + (1 − λ)·slots.
    epochs: int = 10
    passes: float = 1  # Augmented passes over the corpus in one epoch. A fraction samples that share of it.
    batch_size: int = 32
    learning_rate: float = field(default=2e-4, name="rate")
    head_learning_rate: float = field(default=2e-3, name="head_rate")
    dropout: float = 0.1
    augment: bool = True
    seed: int = 0

    def scale_to_corpus(self, examples: int) -> TrainingConfig:
        """A small corpus needs smaller batches and more epochs to get the same number of updates."""
        batch_size = min(self.batch_size, max(examples // MIN_BATCH_COUNT, MIN_BATCH_SIZE))
        epochs = MIN_STEP_COUNT * batch_size // max(int(examples * self.passes), 10 * batch_size)
        return replace(self, batch_size=batch_size, epochs=max(self.epochs, epochs))


class Preset(NamedTuple):
    teacher: TrainingConfig
    student: TrainingConfig
    quick: TrainingConfig


_CPU_TEACHER = TrainingConfig(share_intent_parts=True, epochs=6)
CPU_PRESET = Preset(
    teacher=_CPU_TEACHER,
    student=replace(_CPU_TEACHER, width=0.25, epochs=9, learning_rate=4e-4),
    quick=replace(_CPU_TEACHER, layers=4, epochs=3, learning_rate=3e-4),
)
FINE_TUNING = replace(_CPU_TEACHER, epochs=11, passes=0.3, batch_size=48, learning_rate=4e-4, head_learning_rate=3e-3)
# A GPU takes about as long over a batch of 256 as over a batch of 32.
_CUDA_TEACHER = replace(_CPU_TEACHER, encoder=LARGE_ENCODER, batch_size=256, passes=2, epochs=4, learning_rate=1.5e-4)
CUDA_PRESET = Preset(
    teacher=_CUDA_TEACHER,
    student=replace(_CUDA_TEACHER, encoder=SMALL_ENCODER, layers=8, width=0.5, epochs=10, learning_rate=5e-4),
    quick=CPU_PRESET.quick,
)
