"""The console's API for signing in, staff accounts and the audit trail."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from bot.admin.audit import CHUNK_SIZE, MAX_CHUNK_COUNT, find_audit_records
from bot.admin.auth import get_actor, get_token, is_shared_secret, restrict_to_admins
from bot.admin.context import ConsoleContext, read_query
from bot.admin.staff import (
    Account,
    PasswordHash,
    Staff,
    hash_token,
    normalize_login,
    read_staff,
    read_staff_for_update,
    write_staff,
)
from bot.channels.http.app import json_response, read_json
from bot.store.transaction import Transaction, run_transaction
from common.errors import InputError
from common.texts import format_text

AUDIT_PAGE_SIZE = 50
MAX_ATTEMPT_COUNT = 5  # Wrong passwords for one login from one address, within `ATTEMPT_WINDOW`.
ATTEMPT_WINDOW = timedelta(minutes=5)
UNKNOWN_ACCOUNT_HASH = PasswordHash(b"", b"")  # An unknown login takes as long to refuse as a wrong password.

type ShortText = Annotated[str, Meta(max_length=200)]


class SignInRequest(Struct, frozen=True):
    password: ShortText
    login: ShortText = ""  # Empty for the shared password.


class AccountRequest(Struct, frozen=True):
    login: ShortText
    name: ShortText = ""
    password: ShortText = ""
    is_admin: bool = False


class PasswordRequest(Struct, frozen=True):
    current_password: ShortText
    password: ShortText


class SharedSecretRequest(Struct, frozen=True):
    is_enabled: bool


class AuditQuery(Struct, frozen=True):
    page: Annotated[int, Meta(ge=0, le=MAX_CHUNK_COUNT * CHUNK_SIZE // AUDIT_PAGE_SIZE)] = 0
    search: ShortText = ""


class StaffApi:
    def __init__(self, context: ConsoleContext, secret: str) -> None:
        self._context = context
        self._secret = secret
        self._attempts: list[tuple[datetime, str, str | None]] = []  # Time, login and remote address.
        self._hashing_lock = asyncio.Lock()  # Sign-ins use one core at most.

    def build_routes(self) -> list[web.RouteDef]:
        admin_routes = [
            web.get("/api/staff", self._list_accounts),
            web.post("/api/staff/add", self._add_account),
            web.post("/api/staff/remove", self._remove_account),
            web.post("/api/staff/role", self._set_role),
            web.post("/api/staff/password", self._reset_password),
            web.post("/api/staff/shared-password", self._toggle_shared_secret),
        ]
        return [
            web.get("/api/sign-in", self._describe_sign_in, name="public.sign_in_form"),
            web.post("/api/sign-in", self._sign_in, name="public.sign_in"),
            web.post("/api/sign-out", self._sign_out),
            web.post("/api/password", self._change_password),
            web.get("/api/audit", self._get_audit_page),
            *restrict_to_admins(admin_routes),
        ]

    async def _describe_sign_in(self, _: web.Request) -> web.Response:
        return json_response({"has_accounts": bool((await read_staff(self._context.store)).accounts)})

    async def _sign_in(self, request: web.Request) -> web.Response:
        body = await read_json(request, SignInRequest)
        login = normalize_login(body.login)
        if login:
            password = await self._verify_password(request, login, body.password)
        elif is_shared_secret(body.password.strip(), self._secret, await read_staff(self._context.store)):
            return json_response({"token": self._secret})
        else:
            raise web.HTTPForbidden(text=format_text("admin", "wrong_password"))

        def create_session(staff: Staff) -> str:
            if (account := staff.get_account(login)).password != password:
                raise InputError(format_text("admin", "wrong_login"))
            return account.create_session(self._context.clock())

        return json_response({"token": await self._update_staff(request, create_session)})

    async def _sign_out(self, request: web.Request) -> web.Response:
        if login := get_actor(request).login:
            token_hash = hash_token(get_token(request))
            await self._update_staff(request, lambda staff: staff.get_account(login).sessions.pop(token_hash, None))
        return json_response({})

    async def _change_password(self, request: web.Request) -> web.Response:
        body, login = await read_json(request, PasswordRequest), get_actor(request).login
        await self._verify_password(request, login, body.current_password)
        return await self._replace_password(request, login, body.password)

    async def _reset_password(self, request: web.Request) -> web.Response:
        body = await read_json(request, AccountRequest)
        return await self._replace_password(request, body.login, body.password)

    async def _replace_password(self, request: web.Request, login: str, password: str) -> web.Response:
        """End every session of `login` except the one that sent `request`."""
        password_hash = await asyncio.to_thread(PasswordHash.from_password, password)
        own_hash = hash_token(get_token(request))

        def set_password(staff: Staff) -> None:
            account = staff.get_account(login)
            account.password = password_hash
            account.sessions = {key: expiry for key, expiry in account.sessions.items() if key == own_hash}

        await self._update_staff(request, set_password, format_text("admin", "audit.password", login=login))
        return json_response({})

    async def _list_accounts(self, _: web.Request) -> web.Response:
        staff = await read_staff(self._context.store)
        accounts = [
            {"login": key, "name": each.name, "is_admin": each.is_admin} for key, each in staff.accounts.items()
        ]
        is_enabled = is_shared_secret(self._secret, self._secret, staff)
        return json_response({"accounts": accounts, "is_shared_password_enabled": is_enabled})

    async def _add_account(self, request: web.Request) -> web.Response:
        body = await read_json(request, AccountRequest)
        login, name = normalize_login(body.login), " ".join(body.name.split())
        account = Account(name, body.is_admin, await asyncio.to_thread(PasswordHash.from_password, body.password))
        text = format_text("admin", "audit.account_added", login=login, name=name, role=_get_role_name(body.is_admin))
        await self._update_staff(request, lambda staff: staff.add_account(login, account), text)
        return json_response({})

    async def _remove_account(self, request: web.Request) -> web.Response:
        login = (await read_json(request, AccountRequest)).login

        def remove_account(staff: Staff) -> None:
            staff.get_account(login)
            del staff.accounts[login]

        await self._update_staff(request, remove_account, format_text("admin", "audit.account_removed", login=login))
        return json_response({})

    async def _set_role(self, request: web.Request) -> web.Response:
        body = await read_json(request, AccountRequest)

        def set_role(staff: Staff) -> None:
            staff.get_account(body.login).is_admin = body.is_admin

        text = format_text("admin", "audit.role", login=body.login, role=_get_role_name(body.is_admin))
        await self._update_staff(request, set_role, text)
        return json_response({})

    async def _toggle_shared_secret(self, request: web.Request) -> web.Response:
        is_enabled = (await read_json(request, SharedSecretRequest)).is_enabled
        if not (is_enabled or get_actor(request).login):
            raise InputError(format_text("admin", "staff.own_login_required"))

        def set_disabled_secret(staff: Staff) -> None:
            staff.disabled_secret = None if is_enabled else hash_token(self._secret)

        text = format_text("admin", "audit.shared_enabled" if is_enabled else "audit.shared_disabled")
        await self._update_staff(request, set_disabled_secret, text)
        return json_response({})

    async def _get_audit_page(self, request: web.Request) -> web.Response:
        query = read_query(request, AuditQuery)
        start, end = query.page * AUDIT_PAGE_SIZE, (query.page + 1) * AUDIT_PAGE_SIZE
        records, zone = (
            await find_audit_records(self._context.store, query.search, end + 1),
            self._context.clock().tzinfo,
        )
        rows = [
            {"time": f"{each.created.astimezone(zone):%d.%m.%Y %H:%M}", "name": each.name, "login": each.login}
            | {"text": each.text}
            for each in records[start:end]
        ]
        return json_response({"records": rows, "has_more": len(records) > end})

    async def _verify_password(self, request: web.Request, login: str, password: str) -> PasswordHash:
        """Return the hash that `password` matched. An attempt counts from its start, so parallel ones are limited."""
        now, client = self._context.clock(), (login, request.remote)
        self._attempts = [attempt for attempt in self._attempts if now - attempt[0] < ATTEMPT_WINDOW]
        if sum(attempt[1:] == client for attempt in self._attempts) >= MAX_ATTEMPT_COUNT:
            minutes = ATTEMPT_WINDOW // timedelta(minutes=1)
            raise web.HTTPTooManyRequests(text=format_text("admin", "too_many_attempts", minutes=minutes))
        self._attempts.append((now, *client))
        account = (await read_staff(self._context.store)).accounts.get(login)
        password_hash = account.password if account else UNKNOWN_ACCOUNT_HASH
        async with self._hashing_lock:
            if not await asyncio.to_thread(password_hash.matches_password, password):
                raise web.HTTPForbidden(text=format_text("admin", "wrong_login"))
        self._attempts = [attempt for attempt in self._attempts if attempt[1:] != client]
        return password_hash

    async def _update_staff[T](self, request: web.Request, update: Callable[[Staff], T], audit_text: str = "") -> T:
        async def apply_update(transaction: Transaction) -> T:
            staff = await read_staff_for_update(transaction)
            result = update(staff)
            write_staff(transaction, staff)
            if audit_text:
                await self._context.record_change(request, audit_text, transaction)
            return result

        return await run_transaction(self._context.store, apply_update)


def _get_role_name(is_admin: bool) -> str:
    return format_text("admin", "role.admin" if is_admin else "role.manager")
