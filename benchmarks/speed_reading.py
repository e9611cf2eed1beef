"""Understanding one message, and a whole turn in the terminal, beside the other engines."""

import json
import random
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import clients
import rasa_bot
from timing import Percentiles, run_load
from traffic import Traffic

from nlu_engine.prediction import DEFAULT_ACT, NluPrediction, Span
from training.nlu.example import Example
from training.nlu.metrics import score_example

READER = Path(__file__).resolve().with_name("reader.py")
QUIET_HUB = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "TRANSFORMERS_VERBOSITY": "error"}
WARM_UP = 20
BLOCK = 50  # Engines take turns after so many messages, so that a busy moment slows them all.


@contextmanager
def open_engines(directory, mbert, rasa_model, warm_up):
    """For each engine, a function from texts to their times and parses."""
    launches = {
        "Leleka": (["leleka", ""], {}),
        "mBERT": (["mbert", mbert], {"settings": QUIET_HUB}),
        "Rasa": (["rasa", rasa_model], {"settings": rasa_bot.ENVIRONMENT, "python": rasa_bot.PYTHON}),
    }
    with ExitStack() as running:
        readers = {}
        for name, (arguments, options) in launches.items():
            _, ask = running.enter_context(clients.open_pipe(directory, [READER, *arguments], **options))
            readers[name] = lambda texts, ask=ask: json.loads(ask(json.dumps(texts)))
        for read in readers.values():
            read([example.text for example in random.Random(1).sample(warm_up, WARM_UP)])
        yield readers


def measure_parsing(readers, examples, timed):
    """Each engine's times on a sample of the examples, and the verdicts on all. No engine reads a text twice."""
    examples = random.Random(1).sample(examples, len(examples))
    texts, results = [example.text for example in examples], defaultdict(list)
    for block in _split_blocks(texts[:timed]):
        for name, read in readers.items():
            results[name] += read(block)
    spreads = {name: Percentiles.from_samples([time for time, _ in of_engine]) for name, of_engine in results.items()}
    verdicts = {
        name: list(
            map(
                _score_parse,
                examples,
                (parse for _, parse in results[name] + readers[name](texts[timed:])),
                strict=False,
            )
        )
        for name in ("Leleka", "Rasa")
    }
    return spreads, verdicts


async def measure_chat_turns(directory, forward, timed):
    """By kind of chat: whole turns, mBERT's passes over the same messages, and the replies with offers."""
    traffic, rows = Traffic(), {}
    async with clients.open_chat(directory) as chat:
        await run_load(chat.send, [traffic.generate_form_chat() for _ in range(WARM_UP)])
        for kind, generate_messages in {
            "a search in each": traffic.generate_request,
            "a search in one of five": traffic.generate_form_chat,
        }.items():
            turns, passes, offers = [], [], 0
            while len(turns) < timed:
                conversations = [generate_messages() for _ in range(BLOCK // len(generate_messages()))]
                result = await run_load(chat.send, conversations)
                turns += result.milliseconds
                offers += sum(clients.OFFER in reply for reply in result.replies)
                passes += [time for time, _ in forward([text for texts in conversations for text in texts])]
            rows[kind] = Percentiles.from_samples(turns), Percentiles.from_samples(passes), f"{offers} of {len(turns)}"
    return rows


def _split_blocks(texts):
    return [texts[start : start + BLOCK] for start in range(0, len(texts), BLOCK)]


def _score_parse(example, parse):
    """Both engines are scored by their `/model/parse` answers."""
    spans = tuple(
        Span(entity["start"], entity["end"], ".".join(filter(None, (entity.get("role"), entity["entity"]))), "")
        for entity in parse["entities"]
    )
    prediction = NluPrediction(example.text, (), ((parse["intent"]["name"] or "", 1.0),), ((DEFAULT_ACT, 1.0),), spans)
    return score_example(Example(example.text, rasa_bot.get_intent(example), example.marks), prediction)
