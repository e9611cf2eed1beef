"""The review queue, its corrections, and their use as training examples."""

from datetime import timedelta

import pytest
from dialogue_client import REQUEST, WEDNESDAY_NOON

from bot.admin.audit import find_audit_records
from bot.admin.error_detection import ReviewReason
from bot.admin.review import MAX_ITEM_COUNT, MAX_ITEMS_PER_CHAT, UNDO_TTL, Queue, ReviewItem, ReviewRepository
from nlu_engine.context import parse_context
from training.nlu.corrections import convert_corrections
from training.nlu.dataset import TrainingDataset
from training.nlu.example import SpanAnnotation

UNKNOWN = "з Кракова до Зеленогайки"
SPANS = [{"start": 2, "end": 9, "slot": "fromloc.city_name"}, {"start": 13, "end": 24, "slot": "toloc.city_name"}]
CORRECTION = {"text": UNKNOWN, "intent": "flight", "act": "inform", "spans": SPANS}


async def get_rows(site):
    return (await site.get_json("queue"))["items"]


async def get_corrections(site):
    return (await site.get_json("corrections"))["rows"]


async def test_only_suspect_messages_are_queued_and_only_for_two_weeks(site):
    await site.send_as_chat("a", REQUEST)
    await site.send_as_chat("b", UNKNOWN)
    await site.send_as_chat("c", UNKNOWN)
    (item,) = (await site.get_json("queue"))["items"]
    assert (item["text"], item["reason"], item["count"]) == (UNKNOWN, "unknown_place", 2)
    site.dialogue.now += timedelta(days=14)
    assert await site.get_review_reasons() == {}
    assert UNKNOWN.encode() not in await site.store.get_value("desk:queue")


async def test_a_message_that_its_sender_takes_back_is_queued(site):
    await site.dialogue.send_text("з Варшави до Лондона", "ні, не до Лондона, а до Рима")
    assert (await site.get_review_reasons())["з Варшави до Лондона"] == "corrected"


async def test_a_correction_leaves_the_queue_and_becomes_a_training_example(site, tmp_path):
    await site.dialogue.send_text(UNKNOWN)
    await site.post_json("correct", correction=CORRECTION)
    assert await site.get_review_reasons() == {}
    (example,) = convert_corrections(await ReviewRepository(site.store).list_corrections())
    assert (example.text, example.intent, example.act) == (UNKNOWN, "flight", "inform")
    assert example.marks == (SpanAnnotation(2, 9, "fromloc.city_name"), SpanAnnotation(13, 24, "toloc.city_name"))
    for split, text in (("train", UNKNOWN), ("dev", "до Рима")):
        (tmp_path / split).mkdir()
        (tmp_path / split / "requests.tsv").write_text(f"none\t{text}\n", "utf-8")
    assert TrainingDataset.from_path(tmp_path).add_corrections([example]).corpus.train == [example]


async def test_skipping_a_queued_text_keeps_its_correction_and_its_later_occurrences(site):
    await site.send_as_chat("a", UNKNOWN)
    await site.post_json("correct", correction=CORRECTION)
    await site.send_as_chat("b", UNKNOWN)
    (displayed,) = (await site.get_json("queue"))["items"]
    site.dialogue.now += timedelta(seconds=1)
    await site.send_as_chat("c", UNKNOWN)
    await site.post_json("discard", rows={UNKNOWN: displayed["until"]})
    assert [(row["count"], row["has_correction"]) for row in await get_rows(site)] == [(1, True)]


async def test_a_correction_changes_only_from_the_displayed_state(site):
    await site.post_json("correct", correction=CORRECTION, is_own_text=True)
    await site.post_json("correct", 409, correction=CORRECTION | {"spans": []}, is_own_text=True)
    stale_etag = (await site.post_json("read", text=UNKNOWN))["saved"]["etag"]
    await site.post_json("correct", correction=CORRECTION | {"spans": []}, etag=stale_etag)
    await site.post_json("corrections/delete", 409, etags={UNKNOWN: stale_etag})
    await site.dialogue.send_text(UNKNOWN)
    (saved,) = await get_corrections(site)
    await site.post_json("corrections/delete", etags={UNKNOWN: saved["etag"]})
    assert (len(await get_rows(site)), await get_corrections(site)) == (1, [])


async def test_a_correction_that_could_not_be_learnt_is_refused(site):
    for change, cause in (
        ({"intent": "weather"}, "мітки"),
        ({"act": "inform+dance"}, "мітки"),
        ({"act": "out_of_scope"}, "не на тему"),
        ({"spans": [SPANS[0] | {"end": 8}]}, "цілі слова"),
        ({"spans": [SPANS[0], SPANS[0]]}, "не перетинатися"),
        ({"text": "дзвоніть на 0670000000", "spans": []}, "без телефонів"),
    ):
        assert (
            cause in (await site.post_json("correct", 400, correction=CORRECTION | change, is_own_text=True))["error"]
        )
    assert await get_corrections(site) == []


async def test_forget_takes_a_chats_messages_out_of_the_queue_and_the_corrections(site):
    await site.send_as_chat("other", "з Рима до Синьогайки")
    await site.send_as_chat("leaving", UNKNOWN, "з Відня до Білогайки")
    await site.post_json("correct", correction=CORRECTION)
    await site.dialogue.send_text("з Праги до Жовтогайки", "/forget")
    assert list(await site.get_review_reasons()) == ["з Рима до Синьогайки"]
    assert await get_corrections(site) == []
    assert "немає в черзі" in (await site.post_json("correct", 400, correction=CORRECTION))["error"]


def test_neither_one_chat_nor_all_of_them_can_flood_the_queue():
    def count_kept(owners):
        items = (
            ReviewItem(str(at), ReviewReason.LOW_CONFIDENCE, None, WEDNESDAY_NOON, owner)
            for at, owner in enumerate(owners)
        )
        return len(Queue(tuple(items)).apply_limits(WEDNESDAY_NOON).items)

    assert (count_kept("a" * 500), count_kept(map(str, range(500)))) == (MAX_ITEMS_PER_CHAT, MAX_ITEM_COUNT)


async def test_a_correction_keeps_the_context_of_its_queued_message(site):
    repository, context = ReviewRepository(site.store), parse_context("collecting:destination:origin")
    item = ReviewItem(UNKNOWN, ReviewReason.CORRECTED, None, WEDNESDAY_NOON, "owner", context)
    await repository.add_items([item], WEDNESDAY_NOON)
    await site.post_json("correct", correction=CORRECTION)
    assert [example.context for example in convert_corrections(await repository.list_corrections())] == [context]


async def test_refusals_and_two_word_places_are_queued_with_the_reply_and_the_next_message(site):
    refusal = await site.send_as_chat("a", "Ви вмієте варити борщ?")
    await site.dialogue.send_text("ну добре, Оксана Гнатенко спитає")
    await site.send_as_chat("b", "з Кракова", "Святий Влас", "/cancel")
    await site.send_as_chat("c", "Краків - Коста Дорада")
    rows = {row["text"]: row for row in await get_rows(site)}
    refused, resort = rows["Ви вмієте варити борщ?"], rows["Святий Влас"]
    assert (refused["reason"], refused["reply"]) == ("refused", refusal)
    assert refused["next_message"] == "ну добре, *** *** спитає"
    assert (resort["prompt"], resort["route"], resort["next_message"]) == ("destination", ["Краків", None], "/cancel")
    assert resort["reason"] == rows["Краків - Коста Дорада"]["reason"] == "unknown_place"


async def test_a_reply_hides_the_name_that_it_quotes(site):
    assert "Гнатенка" in await site.dialogue.send_text("з Кракова до Гнатенка")
    (row,) = await get_rows(site)
    assert row["text"] == "з Кракова до ***" and "«***»" in row["reply"]
    assert "Гнатенка".encode() not in await site.store.get_value("desk:queue")


async def test_a_next_message_does_not_bring_back_a_skipped_one(site):
    await site.dialogue.send_text(UNKNOWN)
    (row,) = await get_rows(site)
    await site.post_json("discard", rows={UNKNOWN: row["until"]})
    await site.dialogue.send_text("тоді до Рима")
    assert await get_rows(site) == []


async def test_each_change_is_undone_once_and_is_recorded_without_the_message(site):
    await site.send_as_chat("a", UNKNOWN)
    site.dialogue.now += timedelta(seconds=1)
    await site.send_as_chat("b", "з Відня до Білогайки")
    await site.sign_in_as("iryna", is_admin=True)
    rows = await get_rows(site)
    discarded = await site.post_json("discard", rows={row["text"]: row["until"] for row in rows})
    assert await get_rows(site) == []
    await site.post_json("undo", **discarded)
    await site.post_json("undo", 409, **discarded)
    assert await get_rows(site) == rows

    saved = await site.post_json("correct", correction=CORRECTION)
    corrections = await get_corrections(site)
    deleted = await site.post_json("corrections/delete", etags={UNKNOWN: corrections[0]["etag"]})
    await site.post_json("undo", 409, **saved)
    await site.post_json("undo", **deleted)
    assert await get_corrections(site) == corrections
    await site.post_json("undo", **saved)
    assert (await get_rows(site), await get_corrections(site)) == (rows, [])

    records = await find_audit_records(site.store, "iryna", 100)
    assert sum(record.login == "iryna" for record in records) == 6 and "гайки" not in str(records)


@pytest.mark.parametrize("ending", ["forget", "expiry"])
async def test_an_undo_record_is_erased_with_its_message(site, ending):
    await site.dialogue.send_text(UNKNOWN)
    undo = await site.post_json("discard", rows={UNKNOWN: (await get_rows(site))[0]["until"]})
    if ending == "forget":
        await site.dialogue.send_text("/forget")
    else:
        site.dialogue.now += UNDO_TTL
    await get_rows(site)
    assert UNKNOWN.encode() not in await site.store.get_value("desk:queue")
    await site.post_json("undo", 409, **undo)


async def test_a_message_that_staff_confirm_as_off_topic_clears_when_it_comes_back(site):
    text = "Ви вмієте варити борщ?"
    await site.send_as_chat("a", text)
    await site.post_json("correct", correction={"text": text, "intent": "none", "act": "out_of_scope"})
    await site.send_as_chat("b", text, UNKNOWN)
    assert (await site.post_json("queue/recheck"))["fixed_texts"] == [text]
    assert list(await site.get_review_reasons()) == [UNKNOWN]
