"""Each kind of update gets its treatment. Where nothing should happen, a later message shows that nothing did."""

import json

import pytest
from bot_api import ME, build_chat, build_user
from processes import wait_until
from serving import run_service

GROUP = -1001234567890123
FILE = {"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1}
STICKER = FILE | {"type": "regular", "is_animated": False, "is_video": False}


@pytest.fixture(autouse=True)
async def bot(sqlite_settings, echo, api):
    async with run_service(sqlite_settings, echo, **api.settings):
        yield


async def test_replies_are_plain_text_with_buttons_and_presses_are_answered(api):
    api.send_text(1, "ask <b>")
    assert await api.wait_for_replies(1, 1) == ["1: ask <b>"]
    assert api.sent[1][0]["buttons"] == {"Так": "yes", "Ні": "no"}
    assert not {"parse_mode", "reply_parameters"} & api.sent[1][0].keys()
    presses = [api.press_button(1, "gone", message=None), api.press_button(1, "yes")]
    assert await api.wait_for_replies(1, 2) == ["1: ask <b>", "2: pressed yes"]
    await wait_until(lambda: len(api.calls["answerCallbackQuery"]) == 2)
    answered = {call["callback_query_id"] for call in api.calls["answerCallbackQuery"]}
    assert answered == {press["callback_query"]["id"] for press in presses}


async def test_start_up_lists_commands_and_names_the_updates_it_wants(api):
    assert json.loads(api.calls["setMyCommands"][0]["commands"]) == [{"command": "start", "description": "Почати"}]
    [poll] = await wait_until(lambda: api.calls["getUpdates"])
    assert "callback_query" in json.loads(poll["allowed_updates"])
    assert not api.calls["deleteWebhook"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"sticker": STICKER}, "unreadable sticker"),
        ({"photo": [FILE]}, "unreadable photo"),
        ({"photo": [FILE], "caption": "до Рима"}, "до Рима"),
        ({"voice": {"file_id": "f", "file_unique_id": "u", "duration": 2}}, "unreadable voice"),
        ({"location": {"latitude": 50.4, "longitude": 30.5}}, "unreadable other"),
        (
            {"contact": {"phone_number": "380670000000", "first_name": "А", "last_name": "Б"}},
            "contact +380670000000 А/Б",
        ),
        ({"contact": {"phone_number": "0670000000", "first_name": "А"}}, "contact 0670000000 А/"),
        ({"checklist": {"title": "Валіза", "tasks": [{"id": 1, "text": "паспорт"}]}}, "unreadable other"),
        ({"rich_message": {"blocks": []}}, "unreadable other"),
        ({"text": "/start@Leleka_Bot promo"}, "/start promo"),
    ],
)
async def test_messages_become_events(api, content, expected):
    api.send_text(1, **content)
    assert await api.wait_for_replies(1, 1) == [f"1: {expected}"]


async def test_a_contact_request_is_a_one_time_keyboard_in_private_chats_only(api):
    api.send_text(1, "/phone")
    api.send_text(GROUP, "/phone", sender=7)
    await api.wait_for_replies(1, 1)
    await api.wait_for_replies(GROUP, 1)
    markup = json.loads(api.sent[1][0]["reply_markup"])
    assert markup["keyboard"] == [[{"text": "Мій номер", "request_contact": True}]]
    assert markup["one_time_keyboard"]
    assert "reply_markup" not in api.sent[GROUP][0]


async def test_the_contact_keyboard_is_removed_by_the_next_message_without_buttons(api):
    for text in ("/phone", "ask", "x", "y"):
        api.send_text(1, text)
    await api.wait_for_replies(1, 4)
    assert [sent.get("reply_markup") for sent in api.sent[1][2:]] == ['{"remove_keyboard": true}', None]


async def test_in_a_group_a_button_works_only_for_the_member_whose_reply_carried_it(api):
    api.send_text(GROUP, "/ask", sender=7)
    await api.wait_for_replies(GROUP, 1)
    payload = api.sent[GROUP][0]["buttons"]["Так"]
    api.press_button(GROUP, payload, sender=8)
    [answer] = await wait_until(lambda: api.calls["answerCallbackQuery"])
    assert answer["text"] == "notice foreign_button"
    api.press_button(GROUP, payload, sender=7)
    await api.wait_for_replies(GROUP, 2)
    api.press_button(GROUP, "an untagged payload of release 0.1.0", sender=8)
    assert (await api.wait_for_replies(GROUP, 3))[1:] == [
        "2: pressed yes",
        "1: pressed an untagged payload of release 0.1.0",
    ]


async def test_an_album_of_videos_gets_one_answer(api):
    for _ in range(3):
        api.send_text(1, video=FILE | {"duration": 1, "width": 1, "height": 1}, media_group_id="album")
    api.send_text(1, "x")
    assert await api.wait_for_replies(1, 2) == ["1: unreadable other", "2: x"]


async def test_an_edit_is_not_a_turn_and_is_noticed_only_if_words_changed(api):
    original = api.send_text(1, "до Рима")["message"]
    api.push_update(edited_message=original)
    api.repeat_update(api.push_update(edited_message=original | {"text": "до Відня"}))
    api.send_text(1, "x")
    assert await api.wait_for_replies(1, 3) == ["1: до Рима", "notice edited", "2: x"]


async def test_updates_that_cannot_be_read_block_nothing(api):
    api.push_update(message={"message_id": 1})
    api.push_update(message=api.build_message(1, 5))
    api.push_update(kind_from_the_future={})
    api.send_text(1, new_chat_title="Відпустка")
    api.send_text(1, "x")
    assert await api.wait_for_replies(1, 1) == ["1: x"]
    await wait_until(lambda: not api.unconfirmed)


async def test_in_a_group_only_words_meant_for_the_bot_count(api):
    api.send_text(GROUP, "хто летить?", sender=7)
    api.send_text(GROUP, "/start@other_bot", sender=7)
    api.send_text(GROUP, "@leleka_bot_fan привіт", sender=7)
    api.send_text(GROUP, sender=7, sticker=STICKER)
    api.send_text(GROUP, "/start", **{"from": build_user(7) | {"is_bot": True}})
    api.send_text(GROUP, "/start", sender=7)
    api.send_text(GROUP, "@leleka_bot, до Рима", sender=7)
    last = api.send_text(GROUP, "завтра", sender=7, reply_to_message=api.build_message(GROUP, "Коли?", ME["id"]))
    assert await api.wait_for_replies(GROUP, 3) == ["1: /start", "2: до Рима", "3: завтра"]
    assert json.loads(api.sent[GROUP][2]["reply_parameters"])["message_id"] == last["message"]["message_id"]


async def test_members_topics_and_anonymous_senders_have_their_own_trips(api):
    anonymous = {"from": build_user(1087968824) | {"is_bot": True}}
    senders = [
        {"sender": 7},
        {"sender": 8},
        {"sender": 7, "message_thread_id": 5, "is_topic_message": True},
        {"sender_chat": build_chat(GROUP), **anonymous},
        {"sender_chat": build_chat(-5), **anonymous},
        {"sender": 7, "message_thread_id": 9},
    ]
    for count, fields in enumerate(senders, 1):
        api.send_text(GROUP, "/x", **fields)
        await api.wait_for_replies(GROUP, count)
    assert api.list_texts(GROUP) == ["1: /x"] * 5 + ["2: /x"]
    assert [sent.get("message_thread_id") for sent in api.sent[GROUP]] == [None, None, "5", None, None, None]


@pytest.mark.parametrize(
    ("chat_id", "migration"), [(-5, {"migrate_to_chat_id": GROUP}), (GROUP, {"migrate_from_chat_id": -5})]
)
async def test_a_trip_follows_its_group_into_a_supergroup(api, chat_id, migration):
    api.send_text(-5, "/x", sender=7)
    await api.wait_for_replies(-5, 1)
    api.send_text(chat_id, sender=7, **migration)
    api.send_text(GROUP, "/y", sender=7)
    assert await api.wait_for_replies(GROUP, 1) == ["2: /y"]
