"""Pinning, percentiles and load, for any way of sending a message."""

import asyncio
import os
import time
import uuid
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from training.nlu import markdown

CORES = sorted(os.sched_getaffinity(0))
# The measured server gets the first core. Clients and Redis get the second.
SERVER_CORES, CLIENT_CORES = CORES[:1], CORES[1:2] or CORES


class Percentiles(NamedTuple):
    p50: float
    p99: float

    @classmethod
    def from_samples(cls, milliseconds):
        return cls(*np.percentile(milliseconds, [50, 99]))

    def __str__(self):
        return f"{format_number(self.p50)} / {format_number(self.p99)} ms"

    def format_ratio(self, other):
        return f"{format_number(self.p50 / other.p50)}× / {format_number(self.p99 / other.p99)}×"


class LoadResult(NamedTuple):
    milliseconds: list[float]
    seconds: float
    replies: list[str]

    @property
    def per_second(self):
        return len(self.milliseconds) / self.seconds

    @property
    def percentiles(self):
        return Percentiles.from_samples(self.milliseconds)


def format_number(number):
    return f"{number:,.{2 if number < 10 else 1 if number < 100 else 0}f}"


def print_table(header, rows):
    print(markdown.format_table(header, rows), end="\n\n", flush=True)


@contextmanager
def pin_to_cores(cores):
    """A process started inside the block stays on these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


async def run_load(send, conversations, clients=1, seconds=float("inf")):
    """Each client holds one conversation after another, in a new chat, until they or the seconds run out."""
    milliseconds, replies, conversations, start_time = [], [], iter(conversations), time.perf_counter()

    async def run_client():
        while time.perf_counter() - start_time < seconds and (conversation := next(conversations, None)):
            chat = uuid.uuid4().int % 2**48
            for text in conversation:
                sent = time.perf_counter()
                replies.append(await send(chat, text))
                milliseconds.append((time.perf_counter() - sent) * 1e3)

    await asyncio.gather(*(run_client() for _ in range(clients)))
    return LoadResult(milliseconds, time.perf_counter() - start_time, replies)
