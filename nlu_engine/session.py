"""Running a bundle's graph on ONNX Runtime."""

import contextlib
import ctypes
import logging
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from common.errors import InputError
from nlu_engine.bundle import CPU_GRAPH_FILE, CUDA_GRAPH_FILE
from nlu_engine.cuda_graphs import BATCH_BUCKETS, Arrays, CudaGraphRunner
from nlu_engine.labels import Logits
from nlu_engine.windows import InputRow, pad_rows

Device = Literal["auto", "cpu", "cuda"]

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
MAX_BATCH_SIZE = max(BATCH_BUCKETS)

logger = logging.getLogger(__name__)


class Session(Protocol):
    provider: str

    def compute_logits(self, rows: list[InputRow]) -> list[Logits]:
        """The logits of each of `rows`. `Logits.words` has a row for each subword."""


class IntegerSession:
    """The int8 graph. It scales activations by the whole input, so each row runs alone and no other can change it."""

    def __init__(self, bundle_directory: Path) -> None:
        self._graph = open_graph(bundle_directory / CPU_GRAPH_FILE, CPU)
        self.provider = CPU

    def compute_logits(self, rows: list[InputRow]) -> list[Logits]:
        outputs = (self._graph.run(Logits._fields, self._build_inputs(row)) for row in rows)
        return [Logits(sentence[0], words[0]) for sentence, words in outputs]

    def _build_inputs(self, row: InputRow) -> dict[str, NDArray[np.generic]]:
        inputs: dict[str, NDArray[np.generic]] = {"pieces": np.array([row.token_ids], np.int32)}
        if row.context:
            inputs |= {"shapes": np.array([row.shapes], np.int32), "context": np.array([row.context], np.float32)}
        return inputs


class HalfSession:
    """The fp16 graph, which takes padded batches."""

    def __init__(self, bundle_directory: Path, provider: str, uses_cuda_graphs: bool = False) -> None:
        provider_options = {"enable_cuda_graph": "1"} if uses_cuda_graphs else {}
        self._graph = open_graph(bundle_directory / CUDA_GRAPH_FILE, provider, provider_options)
        self.provider: str = self._graph.get_providers()[0]
        self._run_graph: Callable[[Arrays], list[NDArray[np.float32]]] = partial(self._graph.run, Logits._fields)
        if uses_cuda_graphs and self.provider == CUDA:
            self._run_graph = CudaGraphRunner(self._graph).run_graph

    def compute_logits(self, rows: list[InputRow]) -> list[Logits]:
        return [logits for batch in batched(rows, MAX_BATCH_SIZE, strict=False) for logits in self._encode_batch(batch)]

    def build_probe_row(self) -> InputRow:
        """A minimal valid input, for checking that the provider runs the graph."""
        input_shapes = {graph_input.name: graph_input.shape for graph_input in self._graph.get_inputs()}
        return InputRow([0, 0], [0, 0], [False] * input_shapes.get("context", [0])[-1])

    def _encode_batch(self, rows: Sequence[InputRow]) -> list[Logits]:
        inputs = pad_rows(rows)
        if not rows[0].context:
            del inputs["shapes"], inputs["context"]
        sentences, words = self._run_graph(inputs)
        return [Logits(sentences[index], words[index, : len(row.token_ids)]) for index, row in enumerate(rows)]


def open_session(bundle_directory: Path, device: Device) -> Session:
    if device == "cpu":
        return IntegerSession(bundle_directory)
    try:
        return _open_cuda(bundle_directory)
    except InputError as error:
        if device == "cuda":
            raise InputError(f"LELEKA_DEVICE is cuda, but {error}") from None
        logger.info("Reading messages on the CPU: %s", error)
        return IntegerSession(bundle_directory)


def _open_cuda(bundle_directory: Path) -> Session:
    # The GPU wheel lists CUDA on any machine, and takes long to find out otherwise. Asking the driver takes no time.
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        raise InputError("no NVIDIA driver is installed") from None
    if status := driver.cuInit(0):
        raise InputError(f"the NVIDIA driver has no GPU to offer (CUDA error {status})")
    if CUDA not in onnxruntime.get_available_providers():
        raise InputError("this ONNX Runtime has no CUDA: uninstall onnxruntime, then pip install '.[cuda]'")
    try:
        # ONNX Runtime prints its complaints to stdout, where `parse` and `chat --json` answer.
        with contextlib.redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
            session = HalfSession(bundle_directory, CUDA, uses_cuda_graphs=True)
        works = (
            session.provider == CUDA and np.isfinite(session.compute_logits([session.build_probe_row()])[0].words).all()
        )
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise InputError(f"the model does not run on CUDA: {' '.join(str(error).split())}") from None
    if not works:
        raise InputError("ONNX Runtime could not start CUDA. Install its libraries: pip install '.[cuda]'")
    return session


def open_graph(
    file: Path, provider: str, provider_options: dict[str, str] | None = None
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One message is too little work to share, and a pool's idle threads would spin against the event loop.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # On a CPU, the fused SkipLayerNormalization takes three times as long as the two operators it replaces.
    skipped = ["SkipLayerNormFusion"] if provider == CPU else []
    graph = onnxruntime.InferenceSession(
        file, options, providers=[(provider, provider_options or {})], disabled_optimizers=skipped
    )
    graph.disable_fallback()
    return graph
