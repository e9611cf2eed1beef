"""Smirnov and Ilvovsky's comparison: `BertForMultipleChoice` with one row for each choice, on linked questions only.

    python benchmarks/knowledge_paper.py TRAIN DEV --index knowledge.db [--out runs/paper] [--seeds 3]

Each finished run is saved in --out and is not repeated. Gains are paired by question, after averaging over the seeds.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer, BertForMultipleChoice

from nlu_engine.knowledge.enrichment import build_context, find_concept_edges
from nlu_engine.knowledge.evidence import Method
from nlu_engine.knowledge.index import Index
from nlu_engine.knowledge.question_files import read_labelled_questions
from training.fitting import batch_by_length, console, has_bfloat16, select_device, set_learning_rates, split_chunks
from training.nlu.markdown import format_table
from training.qa.evaluation import format_percentage

METHODS = (Method.PLAIN, Method.PAPER, Method.FLAGS)
BATCH_SIZE = 16
LEARNING_RATE = 2e-5
MAX_TOKEN_COUNT = 128
LINK_FLAG = " #"  # Follows a linked choice in the control.


def encode_questions(questions, index, method, tokenizer):
    """For each question, its padded rows of `[CLS] context question [SEP] choice [SEP]`, and its answer."""
    examples = []
    for question in questions:
        context = build_context(question, index, method)
        prompts = [" ".join([*context.shared, question.text])] * len(question.choices)
        pairs = zip(question.choices, context.choices, strict=True)
        choices = [choice + LINK_FLAG * bool(evidence.support.linked) for choice, evidence in pairs]
        rows = tokenizer(prompts, choices, padding=True, truncation="only_first", max_length=MAX_TOKEN_COUNT)
        examples.append(({name: torch.tensor(values).T for name, values in rows.items()}, question.answer))
    return examples


def compute_outputs(model, batch):
    padded = {name: torch.nn.utils.rnn.pad_sequence([rows[name] for rows, _ in batch]) for name in batch[0][0]}
    inputs = {name: tensor.permute(1, 2, 0).contiguous().to(model.device) for name, tensor in padded.items()}
    labels = torch.tensor([answer for _, answer in batch], device=model.device)
    with torch.autocast(model.device.type, torch.bfloat16, enabled=has_bfloat16(model.device)):
        outputs = model(**inputs, labels=labels)
    return outputs.loss, outputs.logits.argmax(dim=-1) == labels


def train_and_score(options, train, dev, seed):
    """Whether each of `dev` is answered correctly after the last epoch."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    model = BertForMultipleChoice.from_pretrained(options.encoder).to(select_device()).train()
    optimizer = torch.optim.AdamW([{"params": model.parameters(), "peak": LEARNING_RATE}], fused=True)
    batches = [
        batch
        for _ in range(options.epochs)
        for batch in batch_by_length(train, lambda example: len(example[0]["input_ids"]), BATCH_SIZE, rng)
    ]
    for step, batch in enumerate(batches):
        set_learning_rates(optimizer, (step + 0.5) / len(batches))
        compute_outputs(model, batch)[0].backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    model.eval()
    with torch.no_grad():
        return torch.cat([compute_outputs(model, batch)[1] for batch in split_chunks(dev, BATCH_SIZE)]).cpu().numpy()


def compare_methods(options):
    index, tokenizer = Index(options.index), AutoTokenizer.from_pretrained(options.encoder, truncation_side="left")
    splits = [
        [question for question in read_labelled_questions(path) if any(find_concept_edges(question, index))]
        for path in (options.train, options.dev)
    ]
    options.out.mkdir(parents=True, exist_ok=True)
    encoded, results = {}, {method: [] for method in METHODS}
    for seed in range(options.seeds):
        for method in METHODS:
            if not (file := options.out / f"{method}-{seed}.npy").exists():
                if method not in encoded:
                    encoded[method] = [encode_questions(split, index, method, tokenizer) for split in splits]
                np.save(file, train_and_score(options, *encoded[method], seed))
            results[method].append(np.load(file))
            console.print(f"{method}, seed {seed}: {results[method][-1].mean():.1%}")
    means = {method: np.mean(runs, axis=0) for method, runs in results.items()}
    rows = [
        [
            method,
            " / ".join(f"{100 * run.mean():.1f}" for run in results[method]),
            format_percentage(means[method]),
            *(
                format_percentage(means[method] - means[baseline], "+") if method is not baseline else ""
                for baseline in (Method.PLAIN, Method.FLAGS)
            ),
        ]
        for method in METHODS
    ]
    return format_table(
        ["Method", "By seed", f"Linked {len(splits[1]):,}", "Gain over plain", "Over the control"], rows
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--index", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("runs/paper"))
    parser.add_argument("--encoder", default="google-bert/bert-base-uncased")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=3)
    print(compare_methods(parser.parse_args()))
