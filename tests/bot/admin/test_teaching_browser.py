"""Staff teach the bot in a real browser, and travellers in Telegram get the new replies."""

from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
from admin_browser import assert_page_fits, click_button, open_page, open_view, sign_in
from admin_site import SECRET
from playwright.async_api import expect
from processes import TIMEOUT_SECONDS, find_free_port
from serving import run_service

from bot.admin.models_api import TRAINING_ARGUMENTS, TRAINING_MODULES
from bot.admin.review import Label, ReviewRepository
from bot.admin.review_collector import ReviewCollector
from bot.assistant import Assistant
from bot.dialogue.trace import ExampleProposal, Trace
from bot.messages import ButtonCallback
from nlu_engine.faq.entries import Entry
from policies.state.dialogue import DialogueState

pytestmark = pytest.mark.usefixtures("chromium_installed")

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"
OFF_TOPIC = "Ви вмієте варити борщ?"
CORPUS = {
    "train": "none\tдякую\tthank\nflight\tдо [Рима](toloc.city_name)\n",
    "dev": "flight\tхочу полетіти з [Варшави](fromloc.city_name) до [Лондона](toloc.city_name)\n",
}


@asynccontextmanager
async def open_console(site, width):
    """Fail on any script error, and accept every confirmation."""
    errors = []
    async with open_page(site, width, 800) as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        await sign_in(page)
        yield page
    assert errors == []


async def queue_proposal(site, question, entry_title):
    """Record the turn in which a traveller presses the suggestion `entry_title` under `question`."""
    prediction, collector = await site.worker.services.predictor.predict_text(question), ReviewCollector()
    trace = Trace(DialogueState(), proposal=ExampleProposal(Entry(examples=entry_title, answer="…").key, prediction))
    collector.add_turn("proposer", ButtonCallback("faq"), trace, (), site.dialogue.now)
    await ReviewRepository(site.store).add_items(collector.pop_items(site.dialogue.now)[0], site.dialogue.now)


async def test_a_misunderstanding_in_telegram_is_corrected_learnt_promoted_and_rolled_back(
    api, sqlite_settings, tmp_path, monkeypatch
):
    for module in TRAINING_MODULES:
        pytest.importorskip(module, reason=f"{module} is not installed: pip install '.[train]'")
    for split, lines in CORPUS.items():
        (tmp_path / "corpus" / split).mkdir(parents=True)
        (tmp_path / "corpus" / split / "requests.tsv").write_text(lines, "utf-8")
    arguments = (*TRAINING_ARGUMENTS, "--corpus", str(tmp_path / "corpus"))
    monkeypatch.setattr("bot.admin.models_api.TRAINING_ARGUMENTS", arguments)

    async def get_reply(chat_id, text):
        api.send_text(chat_id, text)
        return (await api.wait_for_replies(chat_id, 1))[0]

    port, assistant = find_free_port(), Assistant.from_settings(sqlite_settings)
    async with (
        run_service(sqlite_settings, assistant, desk_port=port, desk_secret=SECRET, **api.settings),
        open_console(SimpleNamespace(url=f"http://127.0.0.1:{port}"), 1280) as page,
    ):
        refusal, help_text = await get_reply(1, OFF_TOPIC), await get_reply(2, "допомога")
        assert refusal != help_text
        await open_view(page, "Черга")
        while not await page.locator("article").count():  # The worker flushes its items every two seconds.
            await click_button(page, "Оновити")
            await page.wait_for_timeout(300)
            assert await page.evaluate("performance.now()") < 2 * TIMEOUT_SECONDS * 1000
        await expect(page.locator("article")).to_contain_text(refusal.splitlines()[0])
        await click_button(page, "Виправити")
        await page.locator("dialog select").nth(1).select_option(label="просить довідку")
        await click_button(page, "Зберегти")
        await expect(page.locator("main")).to_contain_text("Черга порожня.")

        await open_view(page, "Навчання")
        await expect(page.locator("article")).to_contain_text("чекає навчання")
        await click_button(page, "Навчити модель")
        await expect(page.locator("progress")).to_be_visible()
        await expect(page.locator("progress")).to_be_hidden(timeout=5 * TIMEOUT_SECONDS * 1000)
        await expect(page.locator("tr", has_text="ваші виправлення").locator("td")).to_have_text(
            ["ваші виправлення, із 1", "0", "1"]
        )
        assert await get_reply(3, OFF_TOPIC) == refusal
        await click_button(page, "Що зміниться")
        await expect(page.locator("dialog")).to_contain_text("буде: правильно")
        await assert_page_fits(page)
        await click_button(page, "Закрити")

        await click_button(page, "Увімкнути")
        await expect(page.locator("article")).to_contain_text("модель знає")
        assert await get_reply(4, OFF_TOPIC) == help_text
        await click_button(page, "Повернути «Початкова модель»")
        await expect(page.locator("article")).to_contain_text("чекає навчання")
        assert await get_reply(5, OFF_TOPIC) == refusal
        await expect(page.get_by_role("button", name="Увімкнути")).to_be_visible()
        await open_view(page, "Журнал змін")
        await expect(page.locator("main")).to_contain_text("Працює: Початкова модель")


async def test_the_queue_and_the_overrides_work_on_a_phone_and_show_markup_as_text(site):
    to_resort, question = "😀 з Кишинева до Зеленогайки", "Чи продаєте ви подарункові сертифікати?"
    for text in (f"хочу полетіти з Кракова до Синьогайки {MARKUP}", to_resort, question, "з Рима до Білогайки"):
        await site.send_as_chat(text, text)
    assert len(await site.get_review_reasons()) == 4
    async with open_console(site, 320) as page:
        dialog, rows = page.locator("dialog"), page.locator("article")
        await open_view(page, "Черга")
        await expect(page.locator("main")).to_contain_text(MARKUP)
        await assert_page_fits(page)

        await page.get_by_label("Вибрати всі").check()
        await click_button(page, "Пропустити · 4")
        await expect(rows).to_have_count(0)
        await click_button(page, "Відмінити")
        await click_button(rows.filter(has_text="Білогайки"), "Пропустити")
        await expect(rows).to_have_count(3)
        await page.mouse.down(click_count=2)  # The second click of a double click lands on another row.
        await page.mouse.up(click_count=2)

        await click_button(rows.filter(has_text="Зеленогайки"), "Виправити")
        await click_button(dialog, "Зеленогайки")
        await assert_page_fits(page)
        for title in ("між іншим", "місто", "Зберегти"):
            await click_button(dialog, title)
        await expect(rows).to_have_count(2)
        (correction,) = await ReviewRepository(site.store).list_corrections()
        assert (correction.text, correction.spans[-1]) == (to_resort, Label(16, 27, "city_name", scope="mentioned"))

        await click_button(rows.filter(has_text="Синьогайки"), "Додати назву")
        await dialog.get_by_label("Клієнти пишуть").fill("Синьогайка")
        await dialog.get_by_label("Місто або код").fill("Варна")
        await expect(dialog.locator(".forms")).to_contain_text("у Синьогайці")
        await assert_page_fits(page)
        await click_button(dialog, "Зберегти")
        await click_button(dialog, "Готово")

        await click_button(rows.filter(has_text=question), "Додати відповідь")
        await dialog.get_by_label("Відповідь", exact=True).fill(MARKUP)
        await expect(dialog.locator(".exchange")).to_contain_text(MARKUP)
        await expect(dialog.locator("li")).to_have_text([question])
        await click_button(dialog, "Зберегти")
        await click_button(dialog, "Готово")
        await expect(page.locator("main")).to_contain_text("Черга порожня.")

        await queue_proposal(site, "що вручити мамі на ювілей?", question)
        await click_button(page, "Оновити")
        await expect(rows).to_contain_text(question)
        await click_button(rows, "Додати як приклад")
        await expect(rows).to_have_count(0)
        site.worker.attach_store(site.store)
        assert MARKUP in await site.send_as_chat("next", "що вручити мамі на ювілей?")

        await open_view(page, "Знання")
        await click_button(rows.filter(has_text="Синьогайка"), "Змінити")
        await dialog.get_by_label("Місто або код").fill("Бургас")
        await click_button(dialog, "Зберегти")
        await expect(rows.last).to_contain_text("Бургас (BOJ)")
        await click_button(rows.filter(has_text=question), "Видалити")
        await expect(rows).to_have_count(1)
        await click_button(page, "Відмінити")
        await expect(rows.first).to_contain_text(MARKUP)
        await assert_page_fits(page)
        assert await page.locator("main :is(script, img)").count() == 0
