"""Hashing that is stable across processes, as the source of pseudo-random values."""

from hashlib import blake2b


def compute_stable_hash(*names: str) -> int:
    """Return a 64-bit integer that depends only on `names`."""
    return int.from_bytes(blake2b(" ".join(names).encode(), digest_size=8).digest())
