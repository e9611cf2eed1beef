"""A chat stored by the release continues from its phase, and the buttons that it was sent still work."""

import asyncio
import json

import pytest
from processes import UNLIMITED, Server, wait_until
from released_data import FIXTURE_TIME, FIXTURES, STORE_NAMES, copy_sqlite_store, read_json, serve_redis_dump

STAFF_CHAT_ID = -1001234567890


@pytest.fixture
def continue_chats(run_leleka, home, monkeypatch):
    """Give a function that sends messages to released chats, and returns each chat's last reply.

    A message that starts with `>` presses the stored button with that title.
    """

    def send_messages(store_name, messages_by_chat, **variables):
        copy_sqlite_store(store_name, home)
        monkeypatch.setattr("bot.store.sandbox.SERVER_QUEUE_PREFIXES", ())  # The terminal chats' holds stay real.
        buttons = read_json(FIXTURES / store_name / "buttons.json")

        def build_request(chat, message):
            if not message.startswith(">"):
                return {"chat": chat, "text": message}
            return {"chat": chat, "press": next(data for title, data in buttons[chat].items() if message[1:] in title)}

        requests = [build_request(chat, message) for chat, messages in messages_by_chat.items() for message in messages]
        stdin = "".join(json.dumps(request) + "\n" for request in requests)
        output = run_leleka("chat", "--json", "--now", FIXTURE_TIME, stdin=stdin, **variables)
        replies = [json.loads(line) for line in output.splitlines()]
        assert [reply for reply in replies if "error" in reply] == []
        return {
            reply["chat"]: reply | {"text": "\n".join(message["text"] for message in reply["messages"])}
            for reply in replies
        }

    return send_messages


def get_held_code(store_name, chat):
    """Return the booking code in the title of the chat's stored cancel button."""
    return next(iter(read_json(FIXTURES / store_name / "buttons.json")[chat])).split()[-1]


def has_new_hold(reply):
    buttons = [button["title"] for message in reply["messages"] for button in message["buttons"]]
    return reply["asks"] is None and any(title.startswith(("Скасувати LK-", "Скасувати DEMO-")) for title in buttons)


def test_a_trip_that_is_being_collected_is_completed(continue_chats):
    messages = {
        "date": ["20 березня"],
        "passengers": [">2"],
        "ages": ["7 років"],
        "closed-airspace": [">Варшава"],
        "unknown-place": [">Лондон", "20 березня, один дорослий"],
        "watch-requested": ["20 березня, один дорослий"],
    }
    replies = continue_chats("demo", messages)
    for chat, passenger_count in zip(messages, (1, 2, 3, 1, 1, 1), strict=True):
        expected_trip = {"origin": "WAW", "destination": "LON", "date": "2027-03-20", "passengers": passenger_count}
        assert replies[chat]["trip"].items() >= expected_trip.items(), chat
        assert replies[chat]["asks"] == "offer", chat
    assert "🔔" in replies["watch-requested"]["text"]


@pytest.mark.parametrize("store_name", STORE_NAMES)
def test_typed_answers_continue_each_booking_phase(continue_chats, store_name):
    messages = {
        "offers": ["перший"],
        "name": ["Taras Koval"],
        "phone": ["+380 67 111 22 33"],
        "final": ["так"],
        "cancelling": ["так"],
        "held": ["/holds"],
        "confirmed": ["/holds"],
        "cancelled": ["привіт"],
        "pending-hold": ["/holds"],
        "watch": ["/watches"],
    }
    replies = continue_chats(store_name, messages)
    assert [replies[chat]["asks"] for chat in ("offers", "name", "phone")] == ["name", "phone", "hold"]
    assert "OLENA KOVAL" in replies["phone"]["text"]
    assert has_new_hold(replies["final"])
    assert has_new_hold(replies["pending-hold"])
    assert "скасовано" in replies["cancelling"]["text"]
    for chat in ("held", "confirmed", "cancelled"):
        assert get_held_code(store_name, chat) in replies[chat]["text"]
    assert {"demo": "55\u00a0€", "agency": "189,50\u00a0€"}[store_name] in replies["watch"]["text"]


@pytest.mark.parametrize("store_name", STORE_NAMES)
def test_pending_buttons_work(continue_chats, store_name):
    messages = {
        "offers": [">1."],
        "final": [">Так"],
        "held": [">Скасувати"],
        "cancelling": [">Так"],
        "watch": [">Більше не стежити"],
    }
    replies = continue_chats(store_name, messages)
    assert replies["offers"]["asks"] == "name"
    assert has_new_hold(replies["final"])
    assert replies["held"]["asks"] == "cancellation"
    assert "скасовано" in replies["cancelling"]["text"]
    assert "не стежу" in replies["watch"]["text"]


def test_staff_aliases_and_answers_apply(continue_chats):
    messages = {"alias": ["хочу полетіти з Варшави до Туманного Альбіону"], "answer": ["чи є у вас парковка?"]}
    replies = continue_chats("demo", messages)
    assert replies["alias"]["trip"]["destination"] == "LON"
    assert "Парковка є у дворі." in replies["answer"]["text"]


@pytest.mark.parametrize("metadata_key", ["leleka_key", "leleka_party"])
async def test_a_pending_duffel_hold_finds_its_order(continue_chats, duffel, metadata_key):
    """Either metadata value identifies the order: the effect's key, or the hash of the offer and the travellers."""
    released = read_json(FIXTURES / "agency" / "duffel.json")
    order = released["orders"][1]
    order["metadata"] = {metadata_key: order["metadata"][metadata_key]}
    duffel.orders.append(order)
    messages = {"duffel-pending": ["/holds"], "duffel-birth": ["14.05.1990"]}
    replies = await asyncio.to_thread(continue_chats, "agency", messages, **duffel.settings)
    assert order["booking_reference"] in replies["duffel-pending"]["text"]
    assert duffel.calls["create_order"] == []
    assert replies["duffel-birth"]["asks"] == "gender"


async def test_a_worker_drains_the_released_telegram_queues(api, redis_installed, tmp_path):
    def has_received(chat_id, text):
        return any(text in sent_text for sent_text in api.list_texts(chat_id))

    with serve_redis_dump("agency", tmp_path) as redis:
        settings = api.settings | UNLIMITED | {"REDIS_URL": redis.url, "LELEKA_STAFF_CHAT": str(STAFF_CHAT_ID)}
        with Server(tmp_path, settings) as server:
            await server.wait_until_ready()
            await wait_until(lambda: has_received(101, "189,50"))  # An outbox item.
            await wait_until(lambda: has_received(102, "LK-"))  # A hold effect.
            await wait_until(lambda: has_received(103, "LK-"))  # An effect's result.
            await wait_until(lambda: has_received(104, "скасовано"))  # A cancellation effect.
            await wait_until(lambda: api.list_texts(109))  # An inbox item under an abandoned lease.
            await wait_until(lambda: has_received(STAFF_CHAT_ID, "чи є місця біля вікна?"))
            await wait_until(lambda: api.calls["answerCallbackQuery"])
            await wait_until(lambda: api.sent[-200])
    assert api.sent[-200][0]["message_thread_id"] == "7"
    assert '"ERROR"' not in server.output
