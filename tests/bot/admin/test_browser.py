"""An agency's first day in the console, at a phone's width. Each state is also checked at a desktop's."""

import pytest
from admin_browser import (
    assert_page_fits,
    click_button,
    open_booking,
    open_menu,
    open_page,
    open_view,
    select_file,
    send_message,
    sign_in,
)
from admin_data import NAMES, seed_bookings
from admin_site import PASSWORD
from charters import HEADER, OUTBOUND_ROW, hold_first
from playwright.async_api import expect
from policy_logs import append_log, log_lines

from bot.agency import read_agency_settings

pytestmark = pytest.mark.usefixtures("chromium_installed")

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"


async def test_every_view_works_fits_and_shows_markup_as_text(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The retraining subprocess must read no `.env`.
    page_errors = []
    async with open_page(site, 320, 640) as page:
        page.on("pageerror", lambda error: page_errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        await set_up_accounts(page)
        await use_sandbox_chat(page)
        codes = await seed_bookings(site, tmp_path, (MARKUP, *NAMES[1:]))
        await work_through_bookings(page, site, codes)
        await replace_timetable(page)
        await change_settings(page, site)
        await read_statistics(page)
        await retrain_policy(page, site)

        await check_view(page, "Журнал змін", f"Бронь {codes[0]}: підтверджено")
        await open_menu(page)
        await assert_page_fits(page)
        await click_button(page, "Вийти")
        await sign_in(page, PASSWORD, "тарас")
        await open_menu(page)
        await expect(page.locator("#account")).to_contain_text("Тарас")
        await expect(page.locator("nav")).not_to_contain_text("Працівники")
    assert page_errors == []


async def check_view(page, title, text):
    await open_view(page, title)
    await expect(page.locator("main")).to_contain_text(text)
    assert await page.locator("main :is(script, img)").count() == 0
    await assert_page_fits(page)


async def fill_account_form(scope, name):
    for label, value in {"Імʼя": name, "Логін": name, "Пароль, від": PASSWORD, "Ще раз": PASSWORD}.items():
        await scope.get_by_label(label).fill(value)


async def set_up_accounts(page):
    await sign_in(page, "не той пароль")
    await expect(page.locator("#toast")).to_have_text("Неправильний пароль.")
    await assert_page_fits(page)
    await sign_in(page)
    await page.get_by_role("link", name="Створіть власний логін").click()
    await fill_account_form(page.locator("main"), "Оксана")
    await assert_page_fits(page)
    await click_button(page, "Створити й увійти")
    await click_button(page, "Додати працівника")
    await fill_account_form(page.get_by_role("dialog"), "Тарас")
    await click_button(page, "Додати")
    await check_view(page, "Працівники", "менеджер")


async def use_sandbox_chat(page):
    await open_view(page, "Чат")
    await send_message(page, MARKUP)
    await send_message(page, "з Кишинева до Анталії")
    await page.reload()
    await send_message(page, "3 червня, один дорослий")
    await expect(page.locator(".own")).to_have_count(3)
    await expect(page.locator(".inspector")).to_contain_text("Анталія (AYT)")
    await check_view(page, "Чат", MARKUP)


async def work_through_bookings(page, site, codes):
    await check_view(page, "Броні", MARKUP)
    await expect(page.locator(".hold.is-urgent")).to_contain_text(codes[1])
    await click_button(page.locator(".hold.is-new"), "Підтвердити")
    await expect(page.locator(".hold", has_text=codes[0])).to_contain_text("підтверджено")
    async with page.expect_download() as download:
        await click_button(page, "CSV")
    assert f"{codes[0]};підтверджено" in (await (await download.value).path()).read_text("utf-8")

    await page.locator(".hold").first.hover()
    added = await hold_first(site.booking_services, "new", now=site.dialogue.now)
    await page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
    await expect(page.get_by_role("button", name="Є зміни")).to_be_visible()
    await expect(page.locator("main")).not_to_contain_text(added.code)
    await expect(page).to_have_title("(5) Лелека")

    await page.get_by_label("Пошук").fill("Шевченко")
    await expect(page.locator(".hold")).to_have_count(1)
    await page.reload()
    await expect(page.get_by_label("Пошук")).to_have_value("Шевченко")
    dialog = await open_booking(page, codes[2])
    await assert_page_fits(page)
    await click_button(dialog, "Закрити")

    await check_view(page, "Оплати", "оплачену бронь скасовано")
    await click_button(page, "Кошти повернуто")
    await expect(page.locator("main")).to_contain_text("Повертати нічого.")

    await open_view(page, "Рейси")
    await page.get_by_label("Дата вильоту").fill("2027-06-03")
    await check_view(page, "Рейси", "підтверджено: 2")
    await click_button(page, "Пасажири")
    await expect(page.get_by_role("dialog")).to_contain_text("MELNYK")
    await assert_page_fits(page)
    await click_button(page, "Закрити")


async def replace_timetable(page):
    await check_view(page, "Розклад", "Анталія → Кишинів")
    row = OUTBOUND_ROW.replace("6:40", "7:15").replace("EUR;2", "EUR;30")
    await select_file(
        page, "Обрати файл", "літо.csv", f"{HEADER.replace('Місць', 'Крісла')};Примітка\n{row};доплата 20 євро"
    )
    await expect(page.locator("main")).to_contain_text("немає стовпця «Місць»")
    await page.get_by_label("K · Крісла").select_option("Місць")
    await expect(page.locator("main")).to_contain_text("доплата 20 євро» може змінювати")
    await assert_page_fits(page)
    await click_button(page, "Пропустити")
    await expect(page.locator("main")).to_contain_text("Зміниться броней: 5, з них буде скасовано: 0")
    await assert_page_fits(page)
    await click_button(page, "Імпортувати")
    await expect(page.locator(".card", has_text="Зараз у продажу")).to_contain_text("07:15")


async def change_settings(page, site):
    await check_view(page, "Налаштування", "Імʼя бота")
    await page.get_by_label("Націнка, %").fill("сім")
    await click_button(page, "Зберегти")
    await expect(page.get_by_role("alert")).to_contain_text("потрібне число")
    await page.get_by_label("Націнка, %").fill("7,5")
    await click_button(page, "Зберегти")
    await expect(page.locator("#toast")).to_have_text("Збережено.")
    assert (await read_agency_settings(site.store)).markup_percent == 7.5


async def retrain_policy(page, site):
    await append_log(site.store, log_lines(600))
    await check_view(page, "Стратегія", "Працює версія")
    await click_button(page, "Навчити")
    await expect(page.get_by_role("progressbar")).to_be_visible()
    await expect(page.locator("main")).to_contain_text("Після навчання")
    await expect(page.locator(".rollout")).to_contain_text("триває")
    await assert_page_fits(page)
    etag = (await site.get_json("policy"))["etag"]
    await click_button(page, "Зупинити випробування")
    await expect(page.locator(".rollout")).to_contain_text("зупинено вручну")
    await site.post_json("policy/rollback", 409, etag=etag)


async def read_statistics(page):
    await open_view(page, "Підсумки")
    await click_button(page, "7 днів")
    await expect(page.locator(".days tr")).to_have_count(8)
    await page.reload()
    await expect(page.locator(".days tr")).to_have_count(8)
    await expect(page.locator(".tile", has_text="Броні").first.locator("b")).to_have_text("6")
    await assert_page_fits(page)
