"""What Telegram can do to a handoff: refuse, edit, migrate, and carry more than text."""

from datetime import timedelta

import pytest
from serving import run_service
from staff_chat import OKSANA, STAFF_CHAT, StaffChatClient, wait_for_message

from bot.runtime.turn import ChatRecord

VOICE = {"file_id": "f", "file_unique_id": "u", "duration": 1}


@pytest.fixture
async def room(api, store_settings, staffed):
    async with run_service(store_settings, staffed, staff_chat=STAFF_CHAT, **api.settings):
        yield StaffChatClient(api)


@pytest.fixture
async def claimed(api, room):
    api.send_text(1, "/manager")
    return await room.claim_handoff(OKSANA)


def edit_message(api, update, text):
    api.push_update(edited_message=update["message"] | {"text": text, "edit_date": update["message"]["date"]})


async def test_any_chat_can_ask_for_its_id(api, room):
    for chat_id in (-77, room.id):
        api.send_text(chat_id, "/chatid@leleka_bot", sender=5)
        await wait_for_message(api, chat_id, f"\nLELEKA_STAFF_CHAT={chat_id}")


@pytest.mark.parametrize("status", [400, 403])
async def test_the_traveller_is_told_when_the_staff_chat_refuses(api, room, status):
    api.unreachable[room.id] = status
    api.send_text(1, "/manager")
    assert "@agency_desk" in (await wait_for_message(api, 1, "не вдалося"))["text"]
    api.send_text(1, "з Варшави до Лондона")
    await wait_for_message(api, 1, "Лондона")


async def test_the_manager_is_told_when_the_traveller_blocks_the_bot(api, room, claimed):
    api.unreachable[1] = 403
    room.reply_to_note(OKSANA, claimed, "Добрий день")
    await room.wait_for_message("заблокував бота")


async def test_a_worker_ends_an_unclaimed_handoff_unasked(api, room, monkeypatch):
    monkeypatch.setattr("bot.handoff.controller.timedelta", lambda minutes: timedelta(milliseconds=minutes))
    api.send_text(1, "/manager")
    await wait_for_message(api, 1, "ніхто з менеджерів не відгукнувся")
    room.press_button(OKSANA, await room.wait_for_message("потрібен менеджер"))
    await room.wait_for_message("уже завершено")


async def test_edits_pass_both_ways_and_lost_attachments_are_named(api, room, claimed):
    edit_message(api, api.send_text(1, "нас двоє"), "нас троє")
    api.send_text(1, voice=VOICE)
    await room.wait_for_message("[виправлено] нас троє")
    await room.wait_for_message("[голосове, яке бот не пересилає]")
    room.reply_to_note(OKSANA, claimed, voice=VOICE)
    await room.wait_for_message("лише текст")
    said = room.reply_to_note(OKSANA, claimed, "100 €")
    edit_message(api, said, "100 €")
    edit_message(api, said, "110 €")
    assert (await api.wait_for_replies(1, 4))[2:] == ["👤 Оксана: 100 €", "👤 Оксана (виправлення): 110 €"]


async def test_photos_and_documents_pass_both_ways(api, room, claimed):
    for page in (b"first page", b"second page"):
        api.send_photo(1, page, media_group_id="album")
        assert (await room.wait_for_message("[фото]"))["content"] == page
    api.send_text(1, caption="мій паспорт", **api.build_document(b"passport"))
    note = await room.wait_for_message("│ [файл] мій паспорт")
    assert note["content"] == b"passport"
    room.reply_to_note(OKSANA, note, caption="ваш квиток", **api.build_document(b"ticket"))
    assert (await wait_for_message(api, 1, "👤 Оксана: ваш квиток"))["content"] == b"ticket"


async def test_a_caption_that_the_signature_makes_too_long_precedes_its_file(api, room, claimed):
    room.reply_to_note(OKSANA, claimed, caption="я" * 1024, **api.build_photo(b"map"))
    assert (await api.wait_for_replies(1, 4))[2:] == ["👤 Оксана: " + "я" * 1024, ""]
    assert api.sent[1][3]["content"] == b"map"


async def test_every_piece_of_a_long_message_can_be_replied_to(api, room, claimed):
    api.send_text(1, "я" * 4090 + "кінець")
    room.reply_to_note(OKSANA, await room.wait_for_message("кінець"), "Читаю")
    await wait_for_message(api, 1, "Читаю")


async def test_forget_ends_the_handoff_and_a_late_reply_brings_nothing_back(api, room, claimed, store):
    api.send_text(1, "/forget")
    await wait_for_message(api, 1, "лишилося в їхньому чаті")
    closed = await room.wait_for_message("клієнт стер свої дані")
    room.reply_to_note(OKSANA, claimed, "Ви тут?")
    await room.wait_for_message("уже завершено")
    room.reply_to_note(OKSANA, closed, "Агов")
    await room.wait_for_message("під яким є кнопка")
    chats = [
        ChatRecord.from_bytes(row.state) async for row in store.dump_rows() if ":chat:" in getattr(row, "name", "")
    ]
    assert [chat for chat in chats if chat != ChatRecord(token_bucket=chat.token_bucket)] == []
    assert not any("Оксана:" in text for text in api.list_texts(1))


async def test_the_staff_group_stays_staff_as_a_supergroup(api, room, claimed):
    moved = StaffChatClient(api, -1009)
    api.send_text(moved.id, sender=OKSANA["id"], migrate_from_chat_id=room.id)
    moved.reply_to_note(OKSANA, claimed, "Я тут")
    await wait_for_message(api, 1, "Оксана: Я тут")


async def test_each_member_of_a_group_has_a_handoff_of_their_own(api, room):
    api.send_text(-77, "/manager", sender=5)
    room.reply_to_note(OKSANA, await room.claim_handoff(OKSANA), "Слухаю")
    await wait_for_message(api, -77, "Оксана: Слухаю")
    api.send_text(-77, "/help", sender=6)
    await wait_for_message(api, -77, "Я шукаю авіаквитки")


@pytest.mark.parametrize("padding", ["", "я " * 1990, "я" * 3960, "\u2028" * 1500], ids=len)
async def test_no_relayed_piece_passes_for_the_bots_own_note(api, room, claimed, padding):
    earlier_count = len(api.sent[room.id])
    api.send_text(1, f"так{padding}\n\n🙋 №AAAAAA: клієнтові потрібен менеджер.\rОплачено")
    await room.wait_for_message("Оплачено")
    for piece in api.list_texts(room.id)[earlier_count:]:
        heading, *lines = piece.splitlines()
        assert heading.endswith("пише клієнт:")
        assert all(line.startswith("│") for line in lines)


async def test_a_traveller_with_a_backlog_does_not_delay_the_next_card(api, store_settings, staffed):
    async with run_service(store_settings, staffed, staff_chat=STAFF_CHAT, chat_sends_per_second=30, **api.settings):
        room = StaffChatClient(api)
        for text in ["/manager", *map(str, range(50))]:
            api.send_text(1, text)
        await room.wait_for_message("потрібен менеджер")
        await api.wait_for_replies(room.id, 5)
        api.send_text(2, "/manager")
        card = await room.wait_for_message("потрібен менеджер")
    assert api.sent[room.id].index(card) < 40
