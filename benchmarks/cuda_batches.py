"""Checks the CUDA path on a GPU, and times it by batch size beside mBERT in PyTorch on the same card.

    python benchmarks/cuda_batches.py [--model DIR] [--sizes 1 8 64] [--without-gpu]

It exits with 1 if an operator falls back to the CPU, or if labels depend on the batch or differ from the CPU's in more
messages than the limits below. --without-gpu runs everything on the CPU, which checks the answers and no more.
"""

import argparse
import json
import random
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from common.errors import InputError
from nlu_engine.bundle import CUDA_GRAPH_FILE, SHIPPED, read_manifest
from nlu_engine.recognizer import Recognizer
from nlu_engine.session import CPU, CUDA, HalfSession, onnxruntime, open_session
from nlu_engine.windows import pad_rows
from training.fitting import split_chunks
from training.nlu.dataset import TrainingDataset
from training.nlu.markdown import format_table

# Rounding moves a message whose two best labels are nearly tied.
MIN_CPU_AGREEMENT = 0.98
MIN_BATCH_AGREEMENT = 0.995


class TimedSession:
    """A session that adds up its own time, copies to and from the device included."""

    def __init__(self, session):
        self.provider, self.seconds, self._session = session.provider, 0.0, session

    def compute_logits(self, rows):
        start_time = time.perf_counter()
        scores = self._session.compute_logits(rows)
        self.seconds += time.perf_counter() - start_time
        return scores


def count_operators(directory, provider, row):
    """How many nodes of each kind each provider ran, from ONNX Runtime's profile of one call."""
    with TemporaryDirectory() as profile_directory:
        options = onnxruntime.SessionOptions()
        options.enable_profiling, options.profile_file_prefix = True, f"{profile_directory}/profile"
        graph = onnxruntime.InferenceSession(directory / CUDA_GRAPH_FILE, options, providers=[provider])
        inputs = pad_rows([row])
        graph.run(None, {graph_input.name: inputs[graph_input.name] for graph_input in graph.get_inputs()})
        events = [event.get("args", {}) for event in json.loads(Path(graph.end_profiling()).read_text())]
    return Counter((event["provider"], event["op_name"]) for event in events if "provider" in event)


def predict_in_batches(recognizer, examples, size):
    """Each example's labels, and each batch's seconds from text to decoded spans."""
    labels, seconds = [], []
    for batch in split_chunks(examples, size):
        start_time = time.perf_counter()
        predictions = recognizer.predict_batch([item.text for item in batch], [item.context for item in batch])
        seconds.append(time.perf_counter() - start_time)
        labels += [(p.intent, p.act, [(s.start, s.end, s.slot, s.polarity) for s in p.spans]) for p in predictions]
    return labels, seconds


def time_mbert(name, texts, sizes, device):
    """Messages a second for each of `sizes`: the forward pass alone, in fp16 on a GPU. Its weights are random."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_config(AutoConfig.from_pretrained(name))
    model.to(device, torch.float16 if device == "cuda" else torch.float32).eval()
    rates = {}
    for size in sizes:
        chunks = split_chunks(texts, size)[:200]
        batches = [tokenizer(chunk, padding=True, truncation=True, return_tensors="pt") for chunk in chunks]
        for _ in ("warm-up", "timed"):
            start_time = time.perf_counter()
            with torch.inference_mode():
                for batch in batches:
                    model(**{key: value.to(device) for key, value in batch.items()}).pooler_output.cpu()
            rates[size] = sum(map(len, chunks)) / (time.perf_counter() - start_time)
    return rates


def compute_agreement(labels, reference):
    return float(np.mean([one == other for one, other in zip(labels, reference, strict=True)]))


def check_device(options):
    """Print the report, and return the failed checks."""
    directory, manifest, provider = options.model, read_manifest(options.model), CPU if options.without_gpu else CUDA
    half = HalfSession(directory, CPU) if options.without_gpu else open_session(directory, "cuda")
    operators = count_operators(directory, provider, half.build_probe_row())
    fallbacks = sorted({kind for owner, kind in operators if owner != provider or kind.startswith("Memcpy")})
    print(f"{operators.total()} nodes ran. On another provider than {provider}: {', '.join(fallbacks) or 'none'}\n")
    failures = [f"{kind} falls back to the CPU" for kind in fallbacks]

    examples = random.Random(1).sample(TrainingDataset.from_path(None).corpus.train, options.messages)
    device = "cpu" if options.without_gpu else "cuda"
    mbert_rates = time_mbert(options.mbert, [example.text for example in examples], options.sizes, device)
    sessions = [("int8, CPU", open_session(directory, "cpu"), [1]), (f"fp16, {device}", half, options.sizes)]
    if not options.without_gpu:
        sessions.append(("fp16, no CUDA graphs", HalfSession(directory, CUDA), options.sizes))
    rows, cpu_labels = [], None
    for name, session, sizes in sessions:
        timed = TimedSession(session)
        recognizer = Recognizer(directory, manifest, timed)
        single_labels, _ = predict_in_batches(recognizer, examples, 1)  # Also fills the caches of words for every row.
        cpu_labels = cpu_labels or single_labels
        for size in sizes:
            predict_in_batches(recognizer, examples[:size], size)
            timed.seconds = 0.0
            labels, seconds = predict_in_batches(recognizer, examples, size)
            agreements = compute_agreement(labels, cpu_labels), compute_agreement(labels, single_labels)
            if agreements[0] < MIN_CPU_AGREEMENT or agreements[1] < MIN_BATCH_AGREEMENT:
                failures.append(f"{name}: too many labels differ at batch size {size}")
            rates = len(examples) / sum(seconds), len(examples) / timed.seconds
            mbert = f"{mbert_rates[size]:,.0f}" if session.provider == provider else ""
            latency = "{:.2f} / {:.2f} ms".format(*np.percentile(seconds, [50, 99]) * 1e3)
            rows.append([name, size, *map("{:,.0f}".format, rates), mbert, latency, *map("{:.2%}".format, agreements)])
    header = ["Graph", "Batch", "Messages a second", "In the graph alone", "mBERT", "A batch, p50 / p99"]
    print(format_table([*header, "Labels as on the CPU", "As at batch 1"], rows))
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, default=SHIPPED)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 4, 16, 64, 256, 1024])
    parser.add_argument("--messages", type=int, default=2048)
    parser.add_argument("--mbert", default="google-bert/bert-base-multilingual-cased")
    parser.add_argument("--without-gpu", action="store_true")
    try:
        sys.exit("\n".join(check_device(parser.parse_args())) or None)
    except InputError as error:
        sys.exit(str(error))
