"""Leleka beside mBERT and Rasa 3.6.21, each pinned to one core. Linux only; docs/speed.md has the method.

    python benchmarks/speed.py

The first run installs Rasa with micromamba and trains it. Both are kept in runs/rasa.
"""

import argparse
import asyncio
import json
import os
import random
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import clients
import rasa_bot
import speed_reading
import speed_serving
from harness import find_free_port
from speed_serving import CHATS, EARLY_TURN, measure_server, open_empty_redis
from timing import CLIENT_CORES, CORES, SERVER_CORES, format_number, pin_to_cores, print_table

from training.nlu import markdown
from training.nlu.dataset import TrainingDataset

PARTS = ("reading", "workers", "serving")


async def report_parsing(options, directory, corpus, model):
    """Each run takes other test messages, in the same processes."""
    examples = random.Random(1).sample(corpus.test, len(corpus.test))
    with speed_reading.open_engines(directory, options.mbert, model, corpus.train) as readers:
        for run in range(options.runs):
            await report_parsing_run(options, directory, readers, examples[run :: options.runs][: options.messages])


async def report_parsing_run(options, directory, readers, examples):
    spreads, verdicts = speed_reading.measure_parsing(readers, examples, len(examples))
    turns = await speed_reading.measure_chat_turns(
        Path(mkdtemp(dir=directory)), readers["mBERT"], options.messages // 2
    )
    print_table(
        ["Understanding one message", "p50 / p99", "Against Leleka"],
        [[name, spread, spread.format_ratio(spreads["Leleka"])] for name, spread in spreads.items()],
    )
    print_table(
        [f"Accuracy on {len(examples)} test messages", "Intent", "Slot F1", "Sentence"],
        [[name, *markdown.format_headline(of_engine)] for name, of_engine in verdicts.items()],
    )
    print_table(
        ["Turns of `leleka chat --json`", "Whole turn", "mBERT's pass", "Ratio", "Replies with offers"],
        [[kind, turn, forward, forward.format_ratio(turn), offers] for kind, (turn, forward, offers) in turns.items()],
    )


async def report_workers(options, directory):
    one, two = [
        await speed_serving.measure_workers(directory, cores, options.seconds, options.fsync)
        for cores in (SERVER_CORES, CORES[:2])
    ]
    print_table(
        ["Workers, with Redis and the clients on their cores", "Turns a second", "p50 / p99", "Against one"],
        [
            [name, format_number(turns.per_second), turns.percentiles, f"{turns.per_second / one.per_second:.2f}×"]
            for name, turns in {"One on one core": one, "Two on two cores": two}.items()
        ],
    )


async def report_serving(options, directory, model):
    with open_empty_redis(directory, options.fsync) as url:
        ours = await measure_server(clients.open_http(directory, {"REDIS_URL": url}), options.seconds, options.turns)
    with open_empty_redis(directory, options.fsync) as url:
        server = rasa_bot.create_server(directory, model, port := find_free_port(), url)
        theirs = await measure_server(clients.open_rest_channel(server, port), options.seconds, options.turns)

    def format_row(title, value, unit="", more_is_better=False):
        ratio = value(ours) / value(theirs) if more_is_better else value(theirs) / value(ours)
        return [title, *(f"{format_number(value(bot))}{unit}" for bot in (ours, theirs)), f"{format_number(ratio)}×"]

    def count_completed(bot, mark):
        """A bot that misread the chats would be timed on easier turns."""
        texts = [json.dumps(json.loads(reply), ensure_ascii=False) for reply in bot.load.replies]
        return f"{sum(mark in text for text in texts):,} of {len(texts):,}"

    waits = ours.load.percentiles, theirs.load.percentiles
    print_table(
        ["Over HTTP with Redis", "Leleka", "Rasa", "Ratio"],
        [
            format_row(f"Turns a second, {CHATS} chats", lambda bot: bot.load.per_second, more_is_better=True),
            ["Their wait, p50 / p99", *waits, waits[1].format_ratio(waits[0])],
            [
                "Replies with offers, or a filled form",
                count_completed(ours, clients.OFFER),
                count_completed(theirs, "Шукаю"),
                "",
            ],
            format_row(f"Turn {EARLY_TURN} of a chat", lambda bot: bot.get_turn_latency(EARLY_TURN), " ms"),
            format_row(f"Turn {options.turns}", lambda bot: bot.get_turn_latency(options.turns), " ms"),
            format_row("Start to first answer", lambda bot: bot.first_answer, " s"),
            format_row("Memory", lambda bot: bot.mib, " MiB"),
        ],
    )


async def run_benchmark(options, directory):
    corpus = TrainingDataset.from_path(None).corpus
    train, test = ([example for example in split if not example.context] for split in (corpus.train, corpus.test))
    corpus = replace(corpus, train=train, test=test)  # Rasa's model takes no dialogue context.
    sample = random.Random(1).sample(train, min(options.sentences, len(train)))
    model, training = rasa_bot.ensure_model(sample, options.epochs)
    print(f"Rasa was trained with {training}. The training split has {len(train)} single messages.\n")
    with pin_to_cores(CLIENT_CORES):
        if "reading" in options.only:
            await report_parsing(options, directory, corpus, model)
        if "workers" in options.only and len(CORES) > 1:
            await report_workers(options, directory)
        if "serving" in options.only:
            await report_serving(options, directory, model)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--runs", type=int, default=3, help="of the reading part")
    parser.add_argument("--messages", type=int, default=100, help="test messages to time in each run")
    parser.add_argument("--seconds", type=float, default=8, help="of load on each server")
    parser.add_argument("--turns", type=int, default=300, choices=range(EARLY_TURN, 301), metavar="10..300")
    parser.add_argument("--epochs", type=int, default=6, help="of Rasa's training")
    parser.add_argument("--sentences", type=int, default=3000, help="the most that Rasa trains on")
    parser.add_argument("--mbert", default="google-bert/bert-base-multilingual-cased")
    parser.add_argument("--fsync", choices=["always", "everysec"], default="everysec", help="Redis's appendfsync")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program starts from compiled files.
    with TemporaryDirectory() as directory_name:
        asyncio.run(run_benchmark(parser.parse_args(), Path(directory_name)))
