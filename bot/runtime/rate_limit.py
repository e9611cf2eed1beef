"""A token bucket as a value, kept in a queue's state so that it holds across workers at no extra round trip."""

from msgspec import Struct


class RateLimit(Struct, frozen=True):
    per_second: float
    burst: float

    @classmethod
    def per_minute(cls, count: int) -> RateLimit | None:
        """The burst size is `count`. Zero means no limit."""
        return cls(count / 60, count) if count else None


class TokenBucket(Struct, frozen=True, array_like=True):
    used: float = 0.0
    at: float = 0.0

    def get_wait_seconds(self, rate: RateLimit, now: float) -> float:
        """Return the seconds until a token is available."""
        return max(0.0, (self.add_usage(rate, now).used - rate.burst) / rate.per_second)

    def add_usage(self, rate: RateLimit, now: float) -> TokenBucket:
        if self.at - now > rate.burst / rate.per_second:  # The clock has stepped back.
            return TokenBucket(1.0, now)
        now = max(now, self.at)  # A backlog's messages can be older than the last one.
        return TokenBucket(max(0.0, self.used - (now - self.at) * rate.per_second) + 1, now)
