"""Python's garbage collector, set up for a process that serves turns."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_GENERATION_THRESHOLD = 10_000  # A few in-flight turns exceed the default, and create few cycles.


@contextmanager
def defer_garbage_collection() -> Iterator[None]:
    """Collect nothing until `tune_garbage_collector` or the block's end. Start-up leaves little garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def tune_garbage_collector() -> None:
    """Call once the models and the gazetteer are loaded. They are never freed, so collections skip them."""
    gc.freeze()
    gc.set_threshold(YOUNG_GENERATION_THRESHOLD)
    gc.enable()
