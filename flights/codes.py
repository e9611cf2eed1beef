"""Codes for the holds that Leleka makes itself."""

from hashlib import blake2b

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # No 0, O, 1 or I: codes are read out over the phone.


def generate_hold_code(prefix: str, key: str) -> str:
    """Depends only on the key, so every process gives the same one."""
    return prefix + "".join(_LETTERS[byte % len(_LETTERS)] for byte in blake2b(key.encode(), digest_size=8).digest())
