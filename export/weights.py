"""One file of weights that both graphs point into."""

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from nlu_engine.bundle import WEIGHTS_FILE
from nlu_engine.labels import Floats

ALIGNMENT = 64
# A CPU without VNNI adds two products of a weight and an unsigned byte in 16 bits. With 7-bit weights that cannot
# overflow, so every CPU computes the same integers.
MATRIX_LIMIT = 63
TABLE_LIMIT = 127


def quantize_weights(weights: Floats, limit: int, axis: int) -> tuple[NDArray[np.int8], Floats]:
    """Integers within ±limit, and the scale of each line along `axis`."""
    scales = np.maximum(np.abs(weights).max(axis=axis, keepdims=True), 1e-12) / limit
    return np.rint(weights / scales).astype(np.int8), scales.astype(np.float32)


class WeightFile:
    def __init__(self) -> None:
        self.content = bytearray()
        self._offsets: dict[bytes, int] = {}

    def add_tensor(self, name: str, array: NDArray[np.generic]) -> TensorProto:
        """A reference to the array, which is stored only the first time."""
        raw = array.tobytes()
        if raw not in self._offsets:
            self.content += bytes(-len(self.content) % ALIGNMENT)
            self._offsets[raw] = len(self.content)
            self.content += raw
        tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in (("location", WEIGHTS_FILE), ("offset", self._offsets[raw]), ("length", len(raw))):
            tensor.external_data.add(key=key, value=str(value))
        return tensor
