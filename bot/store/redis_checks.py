"""Checks of a Redis server's version, mode and persistence settings. None needs more than an ordinary ACL user."""

from contextlib import suppress
from itertools import batched
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from bot.store.base import DurabilityReport
from common.errors import InputError

MIN_VERSION = (7, 0)
REQUIRED_SETTINGS = {
    "appendonly": ("yes", "a restart loses chats and bookings"),
    "appendfsync": ("always", "a power cut loses the latest bookings"),
    "maxmemory-policy": ("noeviction", "it drops chats and bookings when it is full"),
}


async def check_server(redis: Redis) -> None:
    """Raise `InputError` for a cluster, or a version below `MIN_VERSION`. No ACL can deny HELLO, unlike INFO."""
    requirement = f"Leleka needs Redis {'.'.join(map(str, MIN_VERSION))} or later"
    try:
        server = dict(batched(await redis.execute_command("HELLO", 2), 2, strict=True))
    except ResponseError as error:
        raise InputError(f"{requirement}, and the server at REDIS_URL rejects HELLO: {error}") from None
    version = server[b"version"].decode()
    if tuple(map(int, version.split(".")[:2])) < MIN_VERSION:
        raise InputError(f"{requirement}, and the server at REDIS_URL is version {version}.")
    if server[b"mode"] == b"cluster":
        raise InputError("REDIS_URL points at a Redis Cluster. A commit spans keys, so use a single primary.")


async def inspect_durability(redis: Redis) -> DurabilityReport:
    """Hosted servers often deny CONFIG, and INFO discloses two of the three settings."""
    actual: dict[Any, Any] = {}
    with suppress(ResponseError):
        info = await redis.info()
        actual["appendonly"] = "yes" if info.get("aof_enabled") else "no"
        actual["maxmemory-policy"] = info.get("maxmemory_policy", "noeviction")
    with suppress(ResponseError):
        actual |= await redis.config_get(*REQUIRED_SETTINGS)
    problems = (
        f"Redis has `{name} {actual[name]}`, so {consequence}. Set `{name} {expected}`."
        for name, (expected, consequence) in REQUIRED_SETTINGS.items()
        if actual.get(name, expected) != expected
    )
    return DurabilityReport(tuple(problems), tuple(name for name in REQUIRED_SETTINGS if name not in actual))
