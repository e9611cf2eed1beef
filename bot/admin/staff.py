"""Staff accounts and their sessions. The store holds only hashes of passwords and session tokens."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from datetime import datetime, timedelta
from typing import Literal, Self

from msgspec import Struct

from bot.store.base import Store
from bot.store.transaction import Transaction
from common.errors import InputError
from common.texts import format_text
from common.versioning import VersionedFormat

STAFF_KEY = "desk:staff"
LOGIN_PATTERN = re.compile(r"[\w.@+-]{2,64}")
MIN_PASSWORD_LENGTH = 10
MAX_NAME_LENGTH = 60
MAX_ACCOUNT_COUNT = 100
MAX_SESSION_COUNT = 10  # Per account. The oldest session ends first.
SCRYPT_COST = 2**14  # With r=8 and p=5, one of OWASP's recommended settings.
SESSION_TTL = timedelta(days=14)


class Actor(Struct, frozen=True):
    """The sender of a request. `login` is empty for the shared password."""

    login: str
    name: str
    is_admin: bool

    @property
    def public_name(self) -> str:
        """The name that travellers see."""
        return self.name if self.login else format_text("admin", "shared_public_name")


class PasswordHash(Struct, frozen=True):
    salt: bytes
    digest: bytes

    @classmethod
    def from_password(cls, password: str) -> Self:
        """Blocks for the duration of scrypt, as does `matches_password`."""
        if len(password.strip()) < MIN_PASSWORD_LENGTH:
            raise InputError(format_text("admin", "staff.short_password", min_length=MIN_PASSWORD_LENGTH))
        salt = secrets.token_bytes(16)
        return cls(salt, _derive_key(password, salt))

    def matches_password(self, password: str) -> bool:
        return hmac.compare_digest(self.digest, _derive_key(password, self.salt))


class Account(Struct):
    name: str
    is_admin: bool
    password: PasswordHash
    sessions: dict[str, datetime] = {}  # Expiry by the token's hash, oldest first.

    def create_session(self, now: datetime) -> str:
        token = secrets.token_urlsafe(32)
        self.sessions = dict([*self.sessions.items(), (hash_token(token), now + SESSION_TTL)][-MAX_SESSION_COUNT:])
        return token


class Staff(Struct):
    accounts: dict[str, Account] = {}  # By login.
    disabled_secret: str | None = None  # The hash of a shared password that is refused. A new one works again.
    version: Literal[1] = 1

    def find_actor(self, token: str, now: datetime) -> Actor | None:
        token_hash = hash_token(token)
        for login, account in self.accounts.items():
            if account.sessions.get(token_hash, now) > now:
                return Actor(login, account.name, account.is_admin)
        return None

    def get_account(self, login: str) -> Account:
        if login not in self.accounts:
            raise InputError(format_text("admin", "stale_row"))
        return self.accounts[login]

    def add_account(self, login: str, account: Account) -> None:
        if not LOGIN_PATTERN.fullmatch(login):
            raise InputError(format_text("admin", "staff.invalid_login"))
        if not 1 <= len(account.name) <= MAX_NAME_LENGTH:
            raise InputError(format_text("admin", "staff.invalid_name", max_length=MAX_NAME_LENGTH))
        if login in self.accounts:
            raise InputError(format_text("admin", "staff.duplicate_login", login=login))
        if len(self.accounts) >= MAX_ACCOUNT_COUNT:
            raise InputError(format_text("admin", "staff.too_many", max_count=MAX_ACCOUNT_COUNT))
        self.accounts[login] = account


STAFF_FORMAT = VersionedFormat("the staff list", Staff)


async def read_staff(store: Store) -> Staff:
    return STAFF_FORMAT.decode(await store.get_value(STAFF_KEY) or b"{}")


async def read_staff_for_update(transaction: Transaction) -> Staff:
    return await transaction.read_value(STAFF_KEY, STAFF_FORMAT) or Staff()


def write_staff(transaction: Transaction, staff: Staff) -> None:
    """Refuse a change after which no account is an administrator's."""
    if not any(each.is_admin for each in staff.accounts.values()):
        raise InputError(format_text("admin", "staff.last_admin"))
    transaction.write_value(STAFF_KEY, staff)


def normalize_login(login: str) -> str:
    return unicodedata.normalize("NFKC", login).strip().casefold()


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _derive_key(password: str, salt: bytes) -> bytes:
    """A phone's keyboard may add a trailing space, and may compose «й» from two code points."""
    encoded = unicodedata.normalize("NFKC", password).strip().encode()
    return hashlib.scrypt(encoded, salt=salt, n=SCRYPT_COST, r=8, p=5)
