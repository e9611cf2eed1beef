"""One engine in a process of its own: reader.py leleka|mbert|rasa MODEL. It also runs on Rasa's Python 3.10.

A line in is a JSON list of texts. A line out has, for each text, the milliseconds taken and the parse.
"""

import asyncio
import json
import sys
import time


async def time_awaitable(work):
    start_time = time.perf_counter()
    result = await work
    return (time.perf_counter() - start_time) * 1e3, result


def load_leleka(_):
    from nlu_engine.interpret import build_frame
    from nlu_engine.rasa_response import build_rasa_response
    from nlu_engine.recognizer import Recognizer

    recognizer = Recognizer.from_bundle(device="cpu")

    async def predict_frame(text):
        prediction = recognizer.predict_text(text)
        build_frame(prediction)
        return prediction

    async def parse_text(text):
        milliseconds, prediction = await time_awaitable(predict_frame(text))
        return milliseconds, build_rasa_response(prediction)

    return parse_text


def load_mbert(name):
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    async def forward(pieces):
        with torch.inference_mode():
            model(**pieces)

    return lambda text: time_awaitable(forward(tokenizer(text, return_tensors="pt")))


def load_rasa(model):
    import logging

    from rasa.core.agent import Agent
    from rasa.utils.log_utils import configure_structlog

    configure_structlog(logging.ERROR)  # Unless told, it prints every parse.
    agent = Agent.load(model)
    return lambda text: time_awaitable(agent.parse_message(text))


async def serve_requests(parse_text, answers):
    for line in sys.stdin:
        print(json.dumps([await parse_text(text) for text in json.loads(line)]), file=answers, flush=True)


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    asyncio.run(
        serve_requests(
            {"leleka": load_leleka, "mbert": load_mbert, "rasa": load_rasa}[sys.argv[1]](sys.argv[2]), answers
        )
    )
