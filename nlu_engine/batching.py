"""Inference from an event loop."""

import asyncio
import time

from common.batcher import Batcher
from nlu_engine.context import NluContext
from nlu_engine.prediction import NluPrediction
from nlu_engine.recognizer import Recognizer, check_length
from nlu_engine.session import CPU

TIME_SLICE_SECONDS = 0.025

type Request = tuple[str, NluContext | None]


class BatchPredictor:
    """Micro-batches concurrent requests.

    A GPU takes a batch in one call. A CPU takes its messages in sequence, which is still faster: the model's weights
    evict all other code from the cache, and this way they do it once a batch.
    """

    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer = recognizer
        self._batcher = Batcher[Request, NluPrediction](self._run_batch)

    async def predict_text(self, text: str, context: NluContext | None = None) -> NluPrediction:
        check_length(text)
        return await self._batcher.submit_item((text, context))

    async def _run_batch(self, requests: list[Request]) -> list[NluPrediction | Exception]:
        if self.recognizer.provider != CPU:
            return await asyncio.to_thread(self._predict_requests, requests)
        # Inline is faster than a thread handoff. Yielding between time slices lets leases be renewed.
        results: list[NluPrediction | Exception] = []
        slice_start = time.monotonic()
        for request in requests:
            if time.monotonic() - slice_start > TIME_SLICE_SECONDS:
                await asyncio.sleep(0)
                slice_start = time.monotonic()
            results += self._predict_requests([request])
        return results

    def _predict_requests(self, requests: list[Request]) -> list[NluPrediction | Exception]:
        """A request that raises does not fail the others."""
        texts, contexts = zip(*requests, strict=True)
        try:
            return [*self.recognizer.predict_batch(texts, contexts)]
        except Exception as error:
            return [error] if len(requests) == 1 else [self._predict_requests([request])[0] for request in requests]
