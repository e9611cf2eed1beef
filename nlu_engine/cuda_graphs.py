"""Replaying the fp16 graph as CUDA graphs, one for each bucket of input shapes."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from nlu_engine.labels import Logits
from nlu_engine.windows import WINDOW

BATCH_BUCKETS = (1, 4, 16, 64)
LENGTH_BUCKETS = (24, 48, WINDOW + 2)
CAPTURE_RUN_COUNT = 3  # ONNX Runtime allocates in the first runs, and captures after them.

type Arrays = Mapping[str, NDArray[np.generic]]


class Bucket:
    """Device buffers of one fixed shape, and the CUDA graph that is bound to them."""

    def __init__(self, graph: onnxruntime.InferenceSession, graph_id: int, inputs: Arrays) -> None:
        self._graph = graph
        self._host_inputs = inputs
        self._options = onnxruntime.RunOptions()
        self._options.add_run_config_entry("gpu_graph_id", "-1")  # Runs without capturing.
        outputs = graph.run(Logits._fields, dict(inputs), self._options)
        self._options = onnxruntime.RunOptions()
        self._options.add_run_config_entry("gpu_graph_id", str(graph_id))
        self._binding = graph.io_binding()
        self._inputs = {name: _copy_to_device(array) for name, array in inputs.items()}
        self._outputs = dict(zip(Logits._fields, map(_copy_to_device, outputs), strict=True))
        for name, value in self._inputs.items():
            self._binding.bind_ortvalue_input(name, value)
        for name, value in self._outputs.items():
            self._binding.bind_ortvalue_output(name, value)
        for _ in range(CAPTURE_RUN_COUNT):
            graph.run_with_iobinding(self._binding, self._options)

    def run_graph(self, inputs: Arrays) -> list[NDArray[np.float32]]:
        """Rows past those of `inputs` keep earlier values, and their outputs are padding."""
        for name, array in inputs.items():
            padded, (row_count, column_count) = self._host_inputs[name], array.shape
            padded[:row_count, :column_count] = array
            padded[:row_count, column_count:] = 0
            self._inputs[name].update_inplace(padded)
        self._graph.run_with_iobinding(self._binding, self._options)
        return [value.numpy() for value in self._outputs.values()]


class CudaGraphRunner:
    """A replay is one launch in place of hundreds. Captures belong to a thread, so a single one runs them all."""

    def __init__(self, graph: onnxruntime.InferenceSession) -> None:
        self._thread = ThreadPoolExecutor(1, "cuda")
        self._buckets = self._thread.submit(_capture_buckets, graph).result()

    def run_graph(self, inputs: Arrays) -> list[NDArray[np.float32]]:
        row_count, length = inputs["pieces"].shape
        bucket = next(bucket for shape, bucket in self._buckets.items() if shape[0] >= row_count and shape[1] >= length)
        return self._thread.submit(bucket.run_graph, inputs).result()


def _capture_buckets(graph: onnxruntime.InferenceSession) -> dict[tuple[int, int], Bucket]:
    buckets = {}
    for graph_id, (row_count, length) in enumerate(product(BATCH_BUCKETS, LENGTH_BUCKETS), 1):
        inputs: Arrays = {
            graph_input.name: np.zeros((row_count, graph_input.shape[1]), np.float32)
            if graph_input.name == "context"
            else np.ones((row_count, length), np.int32)
            for graph_input in graph.get_inputs()
        }
        buckets[row_count, length] = Bucket(graph, graph_id, inputs)
    return buckets


def _copy_to_device(array: NDArray[np.generic]) -> onnxruntime.OrtValue:
    return onnxruntime.OrtValue.ortvalue_from_numpy(array, "cuda", 0)
