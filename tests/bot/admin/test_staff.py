"""Accounts, sessions and the audit trail."""

from datetime import timedelta

import pytest
from admin_site import PASSWORD, SECRET

from bot.admin import audit
from bot.admin.auth import is_shared_secret
from bot.admin.staff import SESSION_TTL, Actor, Staff, hash_token
from bot.store.transaction import run_transaction


@pytest.fixture(autouse=True)
def cheap_hashing(monkeypatch):
    monkeypatch.setattr("bot.admin.staff.SCRYPT_COST", 2)


async def get_status_code(site, token, path="status"):
    return (await site.client.get(f"/api/{path}", headers={"Authorization": f"Bearer {token}"})).status_code


async def test_changes_are_recorded_under_the_account_that_made_them(site):
    await site.sign_in_as("Оксана", is_admin=True)
    await site.post_json("settings", changes={"markup_percent": "7,5 %", "requires_passport": True})
    records = (await site.get_json("audit"))["records"]
    assert [(record["login"], record["text"]) for record in records] == [
        ("оксана", "Налаштування «Питати паспорт (номер, строк дії, громадянство)»: було «ні», стало «так»"),
        ("оксана", "Налаштування «Націнка, %»: було «0», стало «7.5»"),
        ("", "Додано працівника Оксана (оксана), роль: адміністратор"),
    ]
    assert (await site.get_json("audit?search=ОКСАНА націнка"))["records"] == records[1:2]
    errors = (await site.post_json("settings", 400, changes={"name": "Бот", "markup_percent": "багато"}))["errors"]
    assert list(errors) == ["markup_percent"]
    assert (await site.get_json("audit"))["records"] == records


async def test_manager_cannot_administer_and_loses_access_when_removed(site):
    admin_token = await site.sign_in_as("oksana", is_admin=True)
    token = await site.sign_in_as("taras")
    assert [await get_status_code(site, token, path) for path in ("holds", "staff", "settings", "backups")] == [
        200,
        403,
        403,
        403,
    ]
    await site.post_json("staff/role", 403, login="taras", is_admin=True)
    site.use_token(admin_token)
    await site.post_json("staff/remove", login="taras")
    assert await get_status_code(site, token) == 401
    await site.post_json("sign-in", 403, login="taras", password=PASSWORD)
    for change in ("remove", "role"):
        assert "адміністратор" in (await site.post_json(f"staff/{change}", 400, login="oksana"))["error"]


async def test_session_ends_on_password_change_sign_out_and_expiry(site):
    other_token = await site.sign_in_as("oksana", is_admin=True)
    token = site.use_token((await site.post_json("sign-in", login=" OKSANA ", password=f"{PASSWORD} "))["token"])
    await site.post_json("password", 403, current_password="wrong", password="new password 1")
    await site.post_json("password", 400, current_password=PASSWORD, password="short")
    await site.post_json("password", current_password=PASSWORD, password="new password 1")
    assert (await get_status_code(site, token), await get_status_code(site, other_token)) == (200, 401)
    stored = await site.store.get_value("desk:staff")
    assert token.encode() not in stored and b"new password" not in stored
    await site.post_json("sign-out")
    assert await get_status_code(site, token) == 401

    await site.post_json("sign-in", 403, login="oksana", password=PASSWORD)
    token = (await site.post_json("sign-in", login="oksana", password="new password 1"))["token"]
    site.dialogue.now += SESSION_TTL
    assert await get_status_code(site, token) == 401


async def test_wrong_passwords_lock_one_login_for_five_minutes(site):
    await site.sign_in_as("oksana", is_admin=True)
    for _ in range(5):
        await site.post_json("sign-in", 403, login="oksana", password="wrong")
    await site.post_json("sign-in", 429, login="oksana", password=PASSWORD)
    await site.post_json("sign-in", password=SECRET)
    site.dialogue.now += timedelta(minutes=5)
    await site.post_json("sign-in", login="oksana", password=PASSWORD)


async def test_shared_password_works_until_it_is_disabled_and_a_new_one_works_again(site):
    await site.post_json("staff/shared-password", 400, is_enabled=False)
    await site.sign_in_as("oksana", is_admin=True)
    assert await get_status_code(site, SECRET, "staff") == 200
    await site.post_json("staff/shared-password", is_enabled=False)
    assert await get_status_code(site, SECRET) == 401
    await site.post_json("sign-in", 403, password=SECRET)
    assert is_shared_secret("another-secret-12", "another-secret-12", Staff(disabled_secret=hash_token(SECRET)))


async def test_corrupt_records_block_neither_the_console_nor_the_audit_trail(site):
    await site.post_json("settings", changes={"name": "Перше"})
    for key in ("desk:audit:0", "desk:handoffs", "timetable:flights", "timetable:edition"):
        await site.store.set_value(key, b"{broken")
    await site.post_json("settings", changes={"name": "Друге"})
    (record,) = (await site.get_json("audit"))["records"]
    assert record["text"].endswith("стало «Друге»")
    assert ((await site.get_json("status"))["handoffs"], (await site.get_json("timetable"))["flights"]) == (0, [])


async def test_audit_trail_spans_chunks_and_drops_the_oldest(site, monkeypatch):
    monkeypatch.setattr(audit, "CHUNK_SIZE", 2)
    monkeypatch.setattr(audit, "MAX_CHUNK_COUNT", 2)

    async def append_records(transaction):
        for text in "12345":
            await audit.append_audit_record(transaction, Actor("a", "A", False), text, site.dialogue.now)

    await run_transaction(site.store, append_records)
    assert [record.text for record in await audit.find_audit_records(site.store, "", 10)] == ["5", "4", "3"]
