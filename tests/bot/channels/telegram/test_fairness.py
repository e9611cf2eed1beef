"""No user and no job delays another chat. The tests check the order of sends, not their speed."""

from processes import wait_until
from serving import run_service

from bot.runtime.turn import ChatRecord
from bot.store.base import QueueRow

GROUP = -100500


def count_sent(api):
    return sum(map(len, api.sent.values()))


async def test_a_reply_and_a_button_answer_overtake_due_notifications(store_settings, store, echo, api):
    async with run_service(store_settings, echo, **api.settings):
        for chat_id in range(100, 400):
            api.send_text(chat_id, "wake 3600")
        await wait_until(lambda: count_sent(api) == 300)
    rows = [row async for row in store.dump_rows() if isinstance(row, QueueRow) and ":chat:" in row.name]
    await store.load_rows(QueueRow(row.name, make_overdue(row.state), (), 1.0, row.expires) for row in rows)
    api.sent.clear()
    async with run_service(store_settings, echo, sends_per_second=10, **api.settings):
        await wait_until(lambda: count_sent(api) >= 2)
        sent_before = count_sent(api)
        api.press_button(1, "yes")
        await wait_until(lambda: api.sent[1] and api.calls["answerCallbackQuery"])
        assert count_sent(api) - sent_before < 50


def make_overdue(state):
    chat = ChatRecord.from_bytes(state)
    return ChatRecord(chat.state, chat.timer_due_at.replace(year=2020), address=chat.address).to_bytes()


async def test_the_rate_limit_survives_forget(store_settings, echo, api):
    async with run_service(store_settings, echo, user_messages_per_minute=6, **api.settings):
        for text in ["x", "x", "/forget"] * 6:
            api.send_text(1, text, date=1000)
        api.send_text(1, "a minute later", date=1060)
        await wait_until(lambda: "1: a minute later" in api.list_texts(1))
    assert api.list_texts(1) == ["1: x", "2: x", "3: /forget"] * 2 + ["notice too_fast", "1: a minute later"]


async def test_a_group_member_with_a_backlog_does_not_delay_another(store_settings, echo, api):
    async with run_service(store_settings, echo, chat_sends_per_second=30, **api.settings):
        for _ in range(50):
            api.send_text(GROUP, "/x", sender=7)
        await api.wait_for_replies(GROUP, 5)
        api.send_text(GROUP, "/y", sender=8)
        await wait_until(lambda: "1: /y" in api.list_texts(GROUP))
    assert api.list_texts(GROUP).index("1: /y") < 40
