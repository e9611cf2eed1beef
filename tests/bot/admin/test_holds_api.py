from datetime import timedelta

import pytest
from admin_browser import click_button, open_page, open_view, sign_in
from admin_data import seed_bookings
from admin_site import open_site
from charters import INBOUND_ROW, OUTBOUND_ROW, hold_first, import_rows, read_workbook_rows
from playwright.async_api import expect

from bot.bookings.repository import change_booking
from bot.bookings.ticket_records import TicketStage
from bot.bookings.tickets import MAX_FILE_BYTES
from flights.source import Travellers
from nlu_engine.values import Money


@pytest.fixture
async def code(site, tmp_path):
    await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW, INBOUND_ROW)
    travellers = Travellers(("OLENA SHCHERBAK",), "+380671112233")
    return (await hold_first(site.booking_services, "a", now=site.dialogue.now, travellers=travellers)).code


async def get_holds(site, query=""):
    return (await site.get_json(f"holds?{query}"))["holds"]


async def test_staff_list_confirm_export_and_cancel_a_hold(store_settings, tmp_path):
    async with open_site(store_settings) as site:
        await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW, INBOUND_ROW)
        formula = Travellers(("=1+1",), "+380670000000")
        code = (await hold_first(site.booking_services, "a", now=site.dialogue.now, travellers=formula)).code
        (hold,) = await get_holds(site)
        assert (hold["code"], hold["status"], hold["conflicts"], hold["is_new"]) == (code, "held", [], True)
        assert hold["legs"] == [{"route": "Кишинів → Анталія", "flight": "PQ 7101", "departs": "03.06.2027 06:40"}]
        assert (await site.get_json("status"))["holds"] == 1

        assert (await site.post_json(f"holds/{code}/confirm", etag=hold["etag"]))["status"] == "confirmed"
        assert (await site.get_json("status"))["holds"] == 0
        (tmp_path / "holds.xlsx").write_bytes((await site.client.get("/api/holds.xlsx")).content)
        assert read_workbook_rows(tmp_path / "holds.xlsx")[1][:3] == [code, "підтверджено", "=1+1"]
        assert ";'=1+1;" in (await site.client.get("/api/holds.csv")).text

        await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW.replace("EUR;2", "EUR;0"))
        assert "1 із 0" in (await get_holds(site))[0]["conflicts"][0]
        assert (await site.post_json(f"holds/{code}/cancel"))["status"] == "cancelled"
        assert "не чинна" in (await site.post_json(f"holds/{code}/confirm", 409))["error"]


async def test_expired_or_unknown_hold_cannot_be_confirmed(site, code):
    site.dialogue.now += timedelta(hours=23)
    assert [(hold["is_new"], hold["is_urgent"]) for hold in await get_holds(site)] == [(False, True)]
    site.dialogue.now += timedelta(hours=2)
    await site.post_json(f"holds/{code}/confirm", 409)
    await site.post_json("holds/LK-1/confirm", 409)
    assert await get_holds(site) == []
    assert [(hold["status"], hold["is_live"]) for hold in await get_holds(site, "filter=all")] == [("expired", False)]


async def test_search_finds_a_finished_hold_as_the_traveller_typed_it(site, code):
    await site.post_json(f"holds/{code}/cancel")
    await hold_first(site.booking_services, "b", now=site.dialogue.now)
    for text in (
        "Щербак",
        "shcherbak Olena",
        "(067) 111 22 33",
        "067 111 22 33",
        code.lower(),
        "Анталія щерб",
        "3.06 щерб",
    ):
        assert [hold["code"] for hold in await get_holds(site, f"search={text}")] == [code], text
    assert await get_holds(site, "search=04.06.2027") == []
    assert (await site.client.get("/api/holds?page=-1")).status_code == 400


async def test_each_decision_changes_the_booking_and_names_its_author(site, tmp_path):
    new, _, reviewed, paid, _ = await seed_bookings(site, tmp_path)
    await site.sign_in_as("Оксана", is_admin=True)
    before = await site.get_json(f"holds/{reviewed}")
    await site.post_json(f"holds/{reviewed}/reject_receipt", subject=before["receipts"][0]["id"])
    await site.post_json(f"holds/{reviewed}/reject_request", subject=before["requests"][0]["id"])
    after = await site.post_json(f"holds/{reviewed}/extend")
    assert (before["tasks"], after["tasks"], after["expires"]) == (["receipt", "request"], [], "12.03 09:00")
    assert (await site.post_json(f"holds/{new}/mark_paid"))["status_name"] == "оплачено"
    assert "уже оплачено" in (await site.post_json(f"holds/{new}/mark_paid", 409))["error"]

    async def block_ticket(_, booking):
        return booking.update_ticketing(stage=TicketStage.PRICE_CHANGED, quoted_price=Money(200, "EUR"))

    for action, expected_tasks in (("accept_price", ["ticket"]), ("refund_booking", ["refund"])):
        await change_booking(site.booking_services.lazy_store, paid, "ticket_blocked", block_ticket, site.dialogue.now)
        blocked = await site.get_json(f"holds/{paid}")
        assert action in dict(blocked["ticket_actions"])
        assert (await site.post_json(f"holds/{paid}/{action}", etag=blocked["etag"]))["tasks"] == expected_tasks
    latest = (await site.get_json(f"holds/{paid}"))["history"][0]
    assert (latest["action"], latest["actor"]) == ("скасовано з поверненням коштів", "Оксана")
    assert len((await site.get_json("audit?search=оксана бронь"))["records"]) == 6
    await site.post_file(f"holds/{new}/message", "big.pdf", bytes(MAX_FILE_BYTES + 1), 413)


async def test_retimed_booking_waits_for_acknowledgement(site, code, tmp_path):
    await site.post_json(f"holds/{code}/confirm")
    await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW.replace("6:40", "7:15"))
    (hold,) = await get_holds(site)
    assert hold["legs"][0]["departs"] == "03.06.2027 07:15"
    assert all(time in hold["notes"][0] for time in ("06:40", "07:15"))
    assert "03.06.2027 07:15" in (await site.client.get("/api/holds.csv")).text
    assert (await site.get_json("status"))["holds"] == 1
    await site.post_json(f"holds/{code}/acknowledge", etag=hold["etag"])
    assert (await site.get_json("status"))["holds"] == 0


@pytest.mark.usefixtures("chromium_installed")
async def test_stale_tab_cancels_nothing_and_a_dropped_booking_is_moved(site, code, tmp_path):
    async with open_page(site, 360, 740) as page:
        page.on("dialog", lambda dialog: dialog.accept())
        await sign_in(page)
        await open_view(page, "Броні")
        await expect(page.locator(".hold")).to_contain_text("заброньовано")
        await click_button(page, "Відкрити")
        await expect(page.locator("dialog[open]")).to_contain_text("заброньовано")
        await site.booking_services.booking_service.confirm_booking(code, site.dialogue.now)
        await click_button(page, "Скасувати")
        await expect(page.locator("#toast")).to_contain_text("щойно змінилася")
        await expect(page.locator(".hold")).to_contain_text("підтверджено")
        await click_button(page, "Закрити")

        await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW.replace("пн, чт", "пн"))
        await page.get_by_label("Пошук").fill("Щербак")
        await expect(page.locator(".hold")).to_contain_text("Рейс знято з розкладу")
        assert await page.evaluate("() => document.documentElement.scrollWidth") <= 360
        await click_button(page, "Відкрити")
        await click_button(page, "Перенести")
        await page.get_by_label("Замість").select_option("PQ7101/07.06.2027")
        await click_button(page.get_by_label("Перенести бронь"), "Перенести")
        await expect(page.locator(".hold .legs")).to_contain_text("07.06.2027 06:40")
        await expect(page.locator(".hold .tag").first).to_have_text("підтверджено")
