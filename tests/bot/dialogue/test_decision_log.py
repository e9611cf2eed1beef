from itertools import count

import pytest
from dialogue_client import REQUEST, DialogueClient
from policy_logs import LATER, write_log

from bot.assistant import Assistant
from bot.registry.policies import PolicyRegistry, get_promotions_key
from bot.registry.policy_reloader import PolicyReloader
from bot.store import open_store
from policies.actions import Action
from policies.selection.learned import LearnedPolicy
from policies.selection.records import (
    DecisionRecord,
    Ending,
    EndRecord,
    PaymentRecord,
    Progress,
    RatingRecord,
    Stage,
    decode_record,
)
from training.policy.retraining import retrain_policy

TRAINED = LearnedPolicy.from_bundle()


@pytest.fixture
async def store(sqlite_settings):
    """The store that `dialogue` writes to."""
    async with open_store(sqlite_settings) as opened:
        yield opened


async def read_records(store, kind):
    records = [decode_record(line) async for line in store.read_log()]
    return [record for record in records if isinstance(record, kind)]


async def create_hold(dialogue):
    await dialogue.reach_confirmation()
    await dialogue.press_button("Так")


async def test_a_hold_logs_each_decision_and_its_end_and_nothing_personal(dialogue, store):
    await create_hold(dialogue)
    await dialogue.send_text("дякую")
    decisions, (end,) = await read_records(store, DecisionRecord), await read_records(store, EndRecord)
    actions = ["search", "show_offers", "request_name", "request_phone", "confirm_hold", "hold"]
    assert [decision.action for decision in decisions] == actions
    assert {(d.episode, d.policy, d.propensity) for d in decisions} == {(end.episode, TRAINED.version, 1)}
    assert 0 < end.progress.uncertainty < 0.5
    assert (end.ending, end.progress) == (Ending.HELD, Progress(Stage.HELD, 5, 0, 1, end.progress.uncertainty))
    log = b"".join([line async for line in store.read_log()]).decode()
    assert log.isascii() and not any(secret in log for secret in ("KOVAL", "380670000000", "WAW", dialogue.chat))


async def test_starting_over_and_a_long_silence_each_end_an_episode(dialogue, store):
    await dialogue.send_text(REQUEST, "/cancel")
    await dialogue.advance_time(hours=7)
    await dialogue.send_text("з Кракова")
    ends = [(end.ending, end.progress.stage) for end in await read_records(store, EndRecord)]
    assert ends == [(Ending.STARTED_OVER, Stage.SAW_OFFERS), (Ending.GAVE_UP, Stage.ASKING)]
    assert len({decision.episode for decision in await read_records(store, DecisionRecord)}) == 3


async def test_a_hold_is_rated_once_by_button_or_by_emoji(dialogue, store):
    await create_hold(dialogue)
    assert await dialogue.press_button("👎") == "Дякую за оцінку!"
    await dialogue.press_button("👍")
    dialogue.chat = "another"
    await create_hold(dialogue)
    await dialogue.send_text("👍")
    ratings = [(rating.episode, rating.liked) for rating in await read_records(store, RatingRecord)]
    assert ratings == list(
        zip([end.episode for end in await read_records(store, EndRecord)], (False, True), strict=True)
    )


async def test_a_payment_is_logged_once_under_the_episode_of_its_hold(dialogue, assistant, store):
    await create_hold(dialogue)
    await dialogue.send_text("з Кракова до Рима")
    service = assistant.services.booking_services.booking_service
    [booking] = await service.list_chat_bookings(f"terminal:{dialogue.chat}", dialogue.now)
    await service.payments.mark_paid(booking.code, dialogue.now)
    await dialogue.send_text("завтра", "один дорослий")
    (payment,), (end,) = await read_records(store, PaymentRecord), await read_records(store, EndRecord)
    assert payment.episode == end.episode
    assert not any([booking.code.encode() in line async for line in store.read_log()])


async def test_a_running_bot_follows_promotion_and_rollback_and_survives_corruption(store, sqlite_settings, tmp_path):
    assistant = Assistant.from_settings(sqlite_settings)
    assistant.services.policy = PolicyReloader(TRAINED, clock=count(step=2).__next__)
    assistant.attach_store(store)
    dialogue = DialogueClient(store, assistant)

    async def first_question(chat):
        dialogue.chat = chat
        await dialogue.send_text("/start")
        return dialogue.actions

    assert await first_question("a") == [Action.REQUEST_ORIGIN]
    registry = PolicyRegistry(store, TRAINED)
    await retrain_policy(registry, LATER, 1, write_log(tmp_path / "log.jsonl", 600))
    assert await first_question("b") == [Action.REQUEST_DATE]
    await registry.roll_back()
    assert await first_question("c") == [Action.REQUEST_ORIGIN]
    await store.set_value(get_promotions_key(TRAINED.network.name), b"{")
    assert await first_question("d") == [Action.REQUEST_ORIGIN]
