"""Telegram Payments, from the hold to the refund task."""

import json
from datetime import UTC

import aiohttp
from bot_api import build_error_response, build_user, describe_charge
from paying_agency import BOOKING_TEXTS, CARD, PAYMENT_TOKEN
from processes import find_free_port
from staff_chat import OKSANA

from bot.bookings.export import build_export_rows


async def test_an_invoice_is_paid_once_and_a_second_charge_becomes_a_refund_task(api, start_agency):
    async with start_agency(**CARD) as agency:
        code = await agency.make_hold(1)
        invoice = await agency.wait_for_invoice(1)
        assert describe_charge(invoice) == {"currency": "UAH", "total_amount": 418950, "invoice_payload": code}
        assert invoice["provider_token"] == PAYMENT_TOKEN
        assert invoice["start_parameter"]
        assert "pre_checkout_query" in api.calls["getUpdates"][0]["allowed_updates"]
        assert (await api.wait_for_checkout_answer(api.start_checkout(invoice)))["ok"] == "true"

        api.repeat_update(api.send_payment(invoice, "charge-1"))
        api.send_payment(invoice, "charge-1")
        await agency.wait_for_reply(1, "Оплату отримано")
        await agency.room.wait_for_message("оплачено 4189.50 UAH")
        assert "уже було оплачено" in (await api.wait_for_checkout_answer(api.start_checkout(invoice)))["error_message"]

        api.send_payment(invoice, "charge-2")
        await agency.wait_for_reply(1, "Менеджер поверне вам кошти")
        task = await agency.room.wait_for_message("provider-charge-2")
        booking = await agency.get_booking(code)
        assert [(each.id, each.is_refund_due) for each in booking.payments] == [("charge-1", False), ("charge-2", True)]
        assert build_export_rows([booking], UTC)[1][1] == "оплачено"

        agency.room.press_button(OKSANA, task, "Кошти повернуто")
        await agency.wait_for_reply(1, "оформив повернення 4189.50 UAH")
        assert await agency.bookings.payments.list_refund_tasks() == []
        assert sum("Оплату отримано" in text for text in api.list_texts(1)) == 1


async def test_a_stale_invoice_is_refused_and_money_that_still_arrives_is_kept_track_of(api, start_agency):
    async with start_agency(**CARD) as agency:
        code = await agency.make_hold(1)
        invoice = await agency.wait_for_invoice(1)
        for changes in ({"total_amount": 100}, {"currency": "EUR"}, {"invoice_payload": "LK-UNKNOWN"}):
            assert (await api.wait_for_checkout_answer(api.start_checkout(invoice, **changes)))["ok"] == "false"
        agency.room.press_button(OKSANA, await agency.room.wait_for_message("Нова бронь"), "Скасувати")
        await agency.wait_for_reply(1, "Менеджер скасував")
        assert "скасовано" in (await api.wait_for_checkout_answer(api.start_checkout(invoice)))["error_message"]

        api.send_payment(invoice, "late")
        for _ in range(2):
            api.send_payment(invoice, "stray", invoice_payload="LK-UNKNOWN")
        await agency.wait_for_reply(1, "такої броні немає")
        await agency.room.wait_for_message("броні LK-UNKNOWN немає")
        tasks = await agency.bookings.payments.list_refund_tasks()
        assert {(task.code, task.payment.id) for task in tasks} == {(code, "late"), ("LK-UNKNOWN", "stray")}
        api.send_text(1, "де мої гроші? поверніть")
        await agency.wait_for_reply(1, f"має повернути вам кошти за бронь {code}")


async def test_neither_a_busy_chat_nor_its_rate_limit_holds_up_a_payment(api, start_agency):
    async with start_agency(user_messages_per_minute=6, **CARD) as agency:
        code = await agency.make_hold(1)
        invoice = await agency.wait_for_invoice(1)
        for _ in range(10):
            api.send_text(1, "/help")
        await agency.wait_for_reply(1, "Забагато повідомлень")
        store = await agency.services.lazy_store.get_store()
        chat = (await agency.get_booking(code)).chat
        while not await store.acquire_lease(chat, 600):  # As a slow turn would hold it.
            continue
        api.refusals["answerPreCheckoutQuery"].append(build_error_response(502))
        api.start_checkout(invoice)
        api.send_payment(invoice, "charge-1")
        await agency.room.wait_for_message("оплачено 4189.50 UAH")
    assert len(api.calls["answerPreCheckoutQuery"]) == 2


async def test_a_webhook_takes_the_checkout_and_the_payment(api, start_agency):
    port = find_free_port()
    url = f"http://127.0.0.1:{port}/webhooks/telegram"
    async with (
        start_agency(http_port=port, webhook_url=url, webhook_secret="secret", **CARD) as agency,
        aiohttp.ClientSession(headers={"X-Telegram-Bot-Api-Secret-Token": "secret"}) as session,
    ):

        async def post_update(update):
            assert (await session.post(url, json=update)).status == 200

        for text in (*BOOKING_TEXTS, "так"):
            await post_update(api.send_text(1, text))
        invoice = await agency.wait_for_invoice(1)
        query = {"id": "query", "from": build_user(1)} | describe_charge(invoice)
        await post_update(api.push_update(pre_checkout_query=query))
        assert (await api.wait_for_checkout_answer("query"))["ok"] == "true"
        await post_update(api.send_payment(invoice, "charge-1"))
        assert (await agency.get_booking(invoice["payload"])).is_paid  # Before the update was confirmed.
    assert "pre_checkout_query" in json.loads(api.calls["setWebhook"][0]["allowed_updates"])


async def test_a_refused_invoice_is_reported_to_both_sides(api, start_agency):
    async with start_agency(**CARD) as agency:
        api.refusals["sendInvoice"].append(build_error_response(400, "Bad Request: CURRENCY_TOTAL_AMOUNT_INVALID"))
        await agency.make_hold(1)
        await agency.wait_for_reply(1, "Не вдалося виставити рахунок")
        await agency.room.wait_for_message("Telegram не прийняв рахунок")

        api.send_text(1, "/manager")
        await agency.room.claim_handoff(OKSANA)
        api.send_text(1, "/pay")
        await agency.wait_for_invoice(1)


async def test_only_staff_end_a_paid_booking_and_its_money_outlives_forget(api, start_agency):
    async with start_agency(**CARD) as agency:
        code = await agency.make_hold(1)
        note = await agency.room.wait_for_message("Нова бронь")
        api.send_payment(await agency.wait_for_invoice(1), "charge-1")
        await agency.wait_for_reply(1, "Оплату отримано")
        for text in ("скасуйте бронь", "перенесіть бронь на інший день", "поверніть гроші"):
            api.send_text(1, text)
            await agency.wait_for_reply(1, "може лише менеджер")
        for text in ("/forget", "так"):
            api.send_text(1, text)
        await agency.wait_for_reply(1, "Ваші дані стерто")

        agency.room.press_button(OKSANA, note, "Скасувати")
        warning = await agency.room.wait_for_message("Усе одно скасувати?")
        assert (await agency.get_booking(code)).is_paid
        agency.room.press_button(OKSANA, warning, "Так")
        task = await agency.room.wait_for_message("потрібне повернення коштів")
        assert "+380670000000" in task["text"]
        agency.room.press_button(OKSANA, task, "Кошти повернуто")
        await agency.room.wait_for_message("Оксана: ↩️")
        booking = await agency.get_booking(code)
        assert booking.travellers is None
        assert [(each.id, each.refund.actor) for each in booking.payments] == [("charge-1", "Оксана")]
