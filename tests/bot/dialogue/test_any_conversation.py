"""Whatever a user says or presses, in whatever order, the invariants of the tracker and the mask hold."""

import itertools
import random
from datetime import timedelta

import pytest
from dialogue_client import REQUEST, WEDNESDAY_NOON

from bot.dialogue.session import decode_session
from bot.messages import ButtonCallback, Text, TimerEvent, UnsupportedMedia
from policies.actions import Action
from policies.tracking.roles import is_same_place

TEXTS = [
    *(REQUEST, "зі Львова в Барселону з дитиною в червні", "Київ Одеса", "до Москви", "в Іспанію", "з Кукуєва"),
    *("з Кракова до Рима туди й назад 12 квітня, двоє", "з Рима", "Мілан", "не з Варшави", "через Відень", "навпаки"),
    *("так", "так", "ні", "байдуже", "ще", "другий", "дешевший", "бронюй", "повтори", "спочатку", "дякую", "👍", ""),
    *("1", "2", "5 і 7", "0", "9999", "завтра", "вчора", "31 лютого", "на день раніше", "на тиждень", "назад 1 квітня"),
    *("1 січня 2031", "тільки прямі", "бізнес клас", "до 10 євро", "до 300 шекелів", "не райнейр", "лотом", "вночі"),
    *("не вранці", "тільки не в понеділок", "з немовлям", "без дитини", "нас 12", "Olena Koval", "+380670000000"),
    *("скільки летіти?", "який літак?", "о котрій виліт?", "що таке WAW", "чи можна з котом?", "яка погода в Римі"),
    *("стеж за ціною", "більше не стеж", "скасуй бронь", "покличте людину", "/holds", "/watches", "/help", "/nope"),
]


def next_event(rng, payloads, asks):
    if asks in ("name", "phone", "hold") and rng.random() < 0.7:
        return Text({"name": "Olena Koval", "phone": "+380670000000", "hold": "так"}[asks])
    if payloads and rng.random() < 0.35:
        return ButtonCallback(rng.choice(payloads[-8:] if rng.random() < 0.8 else payloads))
    return Text(rng.choice(TEXTS)) if rng.random() < 0.97 else rng.choice([UnsupportedMedia("sticker"), TimerEvent()])


@pytest.mark.usefixtures("dialogue")  # It gives the assistant a store for its holds.
@pytest.mark.parametrize("seed", range(25))
async def test_any_conversation_keeps_the_invariants(assistant, seed):
    rng, now, stored, asks, payloads = random.Random(seed), WEDNESDAY_NOON, None, None, []
    for _ in range(120):
        now += timedelta(hours=rng.choice([0] * 20 + [12, 40]))
        event, before = next_event(rng, payloads, asks), decode_session(stored, now).dialogue
        outcome = await assistant.process_event("chat", stored, event, now)
        assert outcome.messages or outcome.effects or isinstance(event, TimerEvent), event
        if Action.HOLD in outcome.summary["actions"]:
            assert before.pending_action is Action.CONFIRM_HOLD
            assert event in (Text("так"), Text("бронюй"), Text("👍")) or ":yes:" in event.payload
            effect = outcome.effects[0]
            if effect.action == "action_update_travellers":
                assert before.replaced_booking
            else:
                assert effect.slots["offer"]["total"] == str(before.selected_offer.total)
        for effect in outcome.effects:
            outcome = await assistant.process_event(
                "chat", outcome.state, await assistant.perform_effect("chat", effect, now), now
            )

        stored, asks = outcome.state, outcome.summary["asks"]
        trip = decode_session(stored, now).dialogue.trip
        assert not is_same_place(trip.origin, trip.destination)
        assert not (trip.date and trip.return_date) or trip.date.first <= trip.return_date
        assert trip.passengers is None or 1 <= trip.passengers.adults <= trip.passengers.size <= 9
        for message in outcome.messages:
            assert 0 < len(message.text) <= 4096
            payloads += [button.payload for button in itertools.chain(*message.buttons)]
        assert all(len(payload.encode()) <= 64 for payload in payloads[-20:])
