"""`leleka serve` with its console: travellers on a loopback Bot API, and staff in a browser."""

from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from admin_browser import assert_page_fits, click_button, open_booking, open_page, open_view, select_file, sign_in
from admin_site import SECRET
from charters import HEADER
from playwright.async_api import expect
from processes import find_free_port
from serving import run_service
from staff_chat import STAFF_CHAT, get_first_payload, wait_for_message

from bot.assistant import Assistant
from bot.settings import Settings

pytestmark = pytest.mark.usefixtures("chromium_installed")

DAY = f"{date.today() + timedelta(30):%d.%m.%Y}"
SHEET = f"{HEADER}\nPQ 7101;Кишинів;Анталія;6:40;9:50;щодня;{DAY};{DAY};189;EUR;9"
RECEIPT_IMAGE = bytes.fromhex("47494638396102000100800000000000ffffff2c0000000002000100000202040a003b")  # A 2×1 GIF.
TICKET_FILE = {"name": "Квиток Коваль.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.7 ticket"}


async def test_console_and_telegram_reach_each_other(api, sqlite_settings):
    options = api.settings | {
        "staff_chat": STAFF_CHAT,
        "desk_port": find_free_port(),
        "desk_secret": SECRET,
        "payment_details": "IBAN UA00 0000",
        "TELEGRAM_PAYMENT_TOKEN": "loopback:TEST",
        "user_messages_per_minute": 0,
    }
    assistant = Assistant.from_settings(Settings(home=sqlite_settings.home, **options))
    console, page_errors = SimpleNamespace(url=f"http://127.0.0.1:{options['desk_port']}"), []
    async with run_service(sqlite_settings, assistant, **options), open_page(console, 1280, 800) as page:
        page.on("pageerror", lambda error: page_errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        await sign_in(page)
        await import_sheet(page, SHEET)
        await approve_transfer_and_attach_ticket(page, api)
        await refund_card_payment(page, api)
        await import_sheet(page, SHEET.replace("6:40", "7:15"))
        await wait_for_message(api, 1, "07:15")
        await answer_handoff(page, api, assistant.services.booking_services.lazy_store.store)
        await restore_backup_while_serving(page, api)
    assert page_errors == []


async def import_sheet(page, sheet):
    await open_view(page, "Розклад")
    await select_file(page, "Обрати файл", "timetable.csv", sheet)
    await click_button(page, "Імпортувати")
    await expect(page.locator("main")).to_contain_text("Зараз у продажу")


async def hold_flight(api, chat_id, name):
    """Return the invoice, whose title ends with the booking's code."""
    api.send_text(chat_id, f"з Кишинева до Анталії {DAY}, один дорослий")
    api.press_button(chat_id, get_first_payload(await wait_for_message(api, chat_id, "189")))
    api.send_text(chat_id, name)
    api.send_text(chat_id, f"+38067000000{chat_id}")
    api.press_button(chat_id, get_first_payload(await wait_for_message(api, chat_id, f"000000{chat_id}")))
    await wait_for_message(api, chat_id, "IBAN")
    return await wait_for_message(api, chat_id, "1 пасажир.")


async def approve_transfer_and_attach_ticket(page, api):
    await open_view(page, "Броні")
    code = (await hold_flight(api, 1, "Olena Koval"))["title"].split()[-1]
    api.send_text(1, "Потрібне крісло колісне")
    api.send_photo(1, RECEIPT_IMAGE)
    await wait_for_message(api, 1, "квитанцію за бронь")
    await expect(page.locator(".hold", has_text=code)).to_contain_text("квитанція")  # With no reload.

    dialog = await open_booking(page, code)
    await dialog.get_by_label("Коментар клієнтові").fill("Чекаємо біля стійки 4")
    await click_button(dialog, "Погодити")
    await wait_for_message(api, 1, "біля стійки 4")
    await expect(dialog).to_contain_text("Відповідь: Чекаємо")
    await click_button(dialog, "Показати")
    await expect(dialog.get_by_alt_text("Квитанція")).to_have_js_property("naturalWidth", 2)
    await click_button(dialog, "Гроші надійшли")
    await wait_for_message(api, 1, "оплачено")

    await dialog.get_by_label("Номери квитків").fill("566-1234567890")
    await dialog.get_by_label("Файл квитка").set_input_files(TICKET_FILE)
    await click_button(dialog, "Надіслати квиток")
    await wait_for_message(api, 1, "566-1234567890")
    files = {sent.get("file_name"): sent.get("content") for sent in api.sent[1]}
    assert files[TICKET_FILE["name"]] == TICKET_FILE["buffer"]

    await dialog.get_by_label("Повідомлення клієнтові").fill("Реєстрація о 4:40 <b>")
    await click_button(dialog, "Надіслати")
    await wait_for_message(api, 1, "Реєстрація о 4:40 <b>")
    await assert_page_fits(page)
    await click_button(dialog, "Закрити")


async def refund_card_payment(page, api):
    invoice = await hold_flight(api, 2, "Taras Melnyk")
    api.send_payment(invoice, "charge-1")
    await wait_for_message(api, 2, "оплачено")
    await open_view(page, "Оплати")
    dialog = await open_booking(page, invoice["title"].split()[-1])
    await expect(dialog).to_contain_text("provider-charge-1")
    await click_button(dialog, "Скасувати")
    await wait_for_message(api, 2, "скас")
    await click_button(dialog, "Кошти повернуто")
    await wait_for_message(api, 2, "оформив повернення")
    await click_button(dialog, "Закрити")


async def answer_handoff(page, api, store):
    await open_view(page, "Розмови")
    api.send_text(1, "/manager")
    await click_button(page, "Взяти розмову")
    await page.get_by_label("Відповідь клієнтові").fill("Добрий день! Чим допомогти?")
    await click_button(page, "Надіслати")
    await wait_for_message(api, 1, "Чим допомогти?")
    api.send_text(1, "Чи буде обід на борту?")
    await expect(page.get_by_role("log")).to_contain_text("Чи буде обід на борту?")
    await assert_page_fits(page)
    await click_button(page, "Повернути ботові")
    await expect(page.locator("main")).to_contain_text("Зараз ніхто не чекає.")

    api.send_text(4, "/manager")
    await expect(page.get_by_role("log")).to_be_visible()
    api.send_text(4, "/forget")
    await expect(page.get_by_role("log")).to_be_hidden()
    assert await store.find_values("desk:handoff") == {}


async def restore_backup_while_serving(page, api):
    await open_view(page, "Резервні копії")
    await click_button(page, "Створити копію")
    await click_button(page, "Відновити")
    await page.get_by_label("Напишіть слово").fill("відновити")
    await click_button(page.get_by_role("dialog"), "Відновити")
    await expect(page.locator("main")).to_contain_text("Дані відновлено.")
    await expect(page.locator("main")).to_contain_text("перед відновленням")
    await assert_page_fits(page)
    api.send_text(3, f"з Кишинева до Анталії {DAY}, один дорослий")
    await wait_for_message(api, 3, "07:15")
