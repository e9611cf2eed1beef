"""The admin console in the machine's own Chromium."""

import shutil
from contextlib import asynccontextmanager

from admin_site import SECRET
from playwright.async_api import async_playwright, expect
from processes import TIMEOUT_SECONDS

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)

expect.set_options(timeout=TIMEOUT_SECONDS * 1000)


@asynccontextmanager
async def open_page(site, width, height):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        page = await browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        await page.goto(site.url)
        yield page


async def click_button(scope, title):
    await scope.get_by_role("button", name=title, exact=True).click()


async def sign_in(page, password=SECRET, login=None):
    if login:
        await page.get_by_label("Логін").fill(login)
    await page.get_by_label("Пароль").fill(password)
    await click_button(page, "Увійти")


async def open_menu(page):
    await expect(page.locator("main > *")).to_be_visible()
    if not await page.locator("nav").is_visible():
        await page.locator("#menu").click()


async def open_view(page, title):
    await open_menu(page)
    await page.locator("nav").get_by_role("link", name=title).click()
    await expect(page.locator("nav [aria-current]")).to_contain_text(title)


async def assert_page_fits(page):
    """Neither the page nor an open dialog scrolls sideways, on a phone or on a desktop."""
    size = page.viewport_size
    for width in (320, 1280):
        await page.set_viewport_size(size | {"width": width})
        overflows = await page.locator("html, dialog[open]").evaluate_all(
            "nodes => nodes.map((node) => node.scrollWidth - node.clientWidth)"
        )
        assert not any(overflows), f"{page.url} overflows by {overflows} px at {width} px"
    await page.set_viewport_size(size)


async def open_booking(page, code):
    await click_button(page.locator(".hold", has_text=code).first, "Відкрити")
    dialog = page.get_by_role("dialog", name=f"Бронь {code}", exact=True)
    await expect(dialog).to_be_visible()
    return dialog


async def select_file(page, button_title, name, text):
    async with page.expect_file_chooser() as chooser:
        await click_button(page, button_title)
    await (await chooser.value).set_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})


async def send_message(page, text):
    await page.get_by_label("Повідомлення", exact=True).fill(text)
    await click_button(page, "Надіслати")
    await expect(page.locator(".own").last).to_have_text(text)
