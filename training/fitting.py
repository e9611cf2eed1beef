"""What every run that fine-tunes an encoder needs."""

import ctypes
import io
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig
from transformers.utils import logging as hub_logging

from common.errors import InputError
from common.files import write_atomically

BERT_LIKE = ("bert", "camembert", "roberta", "xlm-roberta")
OPTIMIZER_FILE = "optimizer.pt"
WEIGHTS_FILE = "weights.safetensors"
WARMUP_FRACTION = 0.06  # Share of the run.
ATTENTION = "eager"  # On texts this short, it trains faster on a CPU than the fused kind.

PREFETCH_COUNT = 4  # Batches differ in length, so one of slack would leave a core waiting.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # From glibc's malloc.h.


console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)

hub_logging.set_verbosity_error()
hub_logging.disable_progress_bar()


def load_encoder_config(encoder: str, layers: int, dropout: float) -> PreTrainedConfig:
    """Keep the lowest `layers` layers, or all when it is 0."""
    try:
        config: PreTrainedConfig = AutoConfig.from_pretrained(encoder)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the encoder {encoder}: {str(error).splitlines()[0]}") from None
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    config.hidden_dropout_prob = config.attention_probs_dropout_prob = dropout
    return config


def load_hub_tokenizer(encoder: str) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(encoder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def keep_freed_memory() -> None:
    """glibc hands each step's tensors back to the kernel, and faulting them in again costs a fifth of the next step."""
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, -1)


def select_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, bfloat16 is emulated and far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def split_chunks[T](items: list[T], size: int) -> list[list[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def batch_by_length[T](items: Sequence[T], length: Callable[[T], int], size: int, rng: random.Random) -> list[list[T]]:
    """Shuffled batches of about equal length, which halves the work spent on padding."""
    ordered = sorted(items, key=lambda item: length(item) + rng.uniform(0, 3))
    batches = split_chunks(ordered, size)
    rng.shuffle(batches)
    return batches


def prefetch_results[T, R](work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Each item's result, worked out ahead on half the cores. Small models gain far less from sharing them all."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(threads // 2, 1))
    try:
        with ThreadPoolExecutor(1) as pool:
            pending = deque(pool.submit(work, item) for item in items[:PREFETCH_COUNT])
            for item in items[PREFETCH_COUNT:]:
                pending.append(pool.submit(work, item))
                yield pending.popleft().result()
            yield from (future.result() for future in pending)
    finally:
        torch.set_num_threads(threads)


def set_learning_rates(optimizer: torch.optim.Optimizer, done: float) -> None:
    """Each group's rate climbs to its `peak`, and falls to 0 as `done` reaches 1."""
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * min(done / WARMUP_FRACTION, (1 - done) / (1 - WARMUP_FRACTION))


def save_optimizer(optimizer: torch.optim.Optimizer, directory: Path) -> None:
    state = io.BytesIO()
    torch.save(optimizer.state_dict(), state)
    write_atomically(directory / OPTIMIZER_FILE, state.getvalue())


def get_first_position(embeddings: torch.nn.Module) -> int:
    """RoBERTa numbers its positions from after the padding index."""
    return getattr(embeddings, "padding_idx", -1) + 1
