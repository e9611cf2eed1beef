"""A handoff through real `leleka serve` processes."""

import asyncio

import httpx
from bot_api import build_chat
from processes import UNLIMITED, Server, find_free_port, wait_until
from staff_chat import OKSANA, TARAS, StaffChatClient, get_first_payload, wait_for_message

from bot.channels.http.webhook import PATH

ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
RACES = range(10, 18)


def settings_for(api, room, store_settings):
    redis = {"REDIS_URL": store_settings.redis_url.get_secret_value()} if store_settings.redis_url else {}
    return api.settings | room.settings | UNLIMITED | redis | {"LELEKA_EXPLORATION": "0"}


async def test_one_manager_has_the_chat_across_a_kill_and_nobody_else_reaches_it(api, store_settings, tmp_path):
    room, port = StaffChatClient(api), find_free_port()
    settings = settings_for(api, room, store_settings) | {"LELEKA_HTTP_PORT": str(port)}
    with Server(tmp_path, settings) as server:
        await server.wait_until_ready()
        api.send_text(1, "з Варшави до Лондона, один дорослий")
        question = await wait_for_message(api, 1, "Лондона")
        api.repeat_update(api.send_text(1, "покличте менеджера"))
        await wait_for_message(api, 1, "Кличу менеджера")
        card = await room.wait_for_message("потрібен менеджер")
        assert "Поїздка: з Варшави до Лондона, 1 пасажир." in card["text"]
        assert "Клієнт: з Варшави до Лондона, один дорослий\n│ Бот: " in card["text"]
        assert "parse_mode" not in card

        room.reply_to_note(OKSANA, card, "зарано")
        await room.wait_for_message("спершу візьміть")
        api.press_button(1, get_first_payload(card))
        api.press_button(2, get_first_payload(card))
        await wait_for_message(api, 2, "застаріла")
        room.press_button(OKSANA, card)
        await wait_for_message(api, 1, "З вами менеджер Оксана")
        claimed = await room.wait_for_message("веде Оксана")
        await wait_until(lambda: not api.unconfirmed)

        server.kill_process()
        api.press_button(1, get_first_payload(question))
        api.send_text(1, "<b>завтра</b> є місця?")
        server.start_process()
        relayed = await room.wait_for_message("<b>завтра</b> є місця?")

        room.press_button(TARAS, claimed)
        room.reply_to_note(TARAS, relayed, "чужа відповідь")
        await room.wait_for_message("уже веде Оксана")
        await room.wait_for_message("уже веде Оксана")
        room.reply_to_note(ANONYMOUS, relayed, "чужа відповідь", sender_chat=build_chat(room.id))
        await room.wait_for_message("Анонімних")
        elsewhere = StaffChatClient(api, -555)
        elsewhere.press_button(OKSANA, claimed)
        await elsewhere.wait_for_message("застаріла")
        elsewhere.reply_to_note(OKSANA, relayed, "чужа відповідь")
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
            for message, answer in ((f"/press {get_first_payload(claimed)}", "застаріла"), ("/manager", "немає змоги")):
                body = {"sender": "telegram-4242:chat:1:1:0", "message": message}
                assert answer in (await client.post("/webhooks/rest/webhook", json=body)).json()[0]["text"]
        for chatter in ("обідаємо?", "/start", "@leleka_bot з Кракова до Рима"):
            api.send_text(room.id, chatter, sender=TARAS["id"])

        api.repeat_update(room.reply_to_note(OKSANA, relayed, "Так, є."))
        room.press_button(OKSANA, relayed)
        await wait_for_message(api, 1, "Вашу поїздку збережено: з Варшави до Лондона, 1 пасажир.")
        await room.wait_for_message("повернуто ботові")
        room.reply_to_note(OKSANA, relayed, "запізно")
        await room.wait_for_message("уже завершено")
        api.send_text(1, "завтра")
        await wait_for_message(api, 1, "з Варшави до Лондона")

    # A kill between a send and its commit repeats that message, so repeats are counted once.
    assert [" ".join(text.split()[:2]) for text in dict.fromkeys(api.list_texts(1))][1:5] == [
        "Кличу менеджера",
        "З вами",
        "👤 Оксана:",
        "Менеджер завершив",
    ]
    assert api.list_texts(1).count("👤 Оксана: Так, є.") == 1
    assert sum("потрібен менеджер" in text for text in api.list_texts(room.id)) == 1
    assert all("№" in text or "Анонімних" in text for text in api.list_texts(room.id))
    assert "Оксана" not in server.output


async def test_of_two_claims_at_once_on_two_workers_one_wins(api, store_settings, tmp_path):
    room = StaffChatClient(api)
    ports, secret = (find_free_port(), find_free_port()), {"X-Telegram-Bot-Api-Secret-Token": "secret"}
    settings = settings_for(api, room, store_settings)
    settings |= {"LELEKA_WEBHOOK_URL": f"http://127.0.0.1:{ports[0]}{PATH}", "LELEKA_WEBHOOK_SECRET": "secret"}
    first, second = (Server(tmp_path, settings | {"LELEKA_HTTP_PORT": str(port)}) for port in ports)
    with first, second:
        await first.wait_until_ready()
        await second.wait_until_ready()
        async with httpx.AsyncClient(headers=secret, timeout=60) as client:

            async def post_update(port, update):
                (await client.post(f"http://127.0.0.1:{port}{PATH}", json=update)).raise_for_status()

            for traveller in RACES:
                await post_update(ports[0], api.send_text(traveller, "/manager"))
                card = await room.wait_for_message("потрібен менеджер")
                await asyncio.gather(
                    *map(
                        post_update,
                        ports,
                        (room.press_button(manager, card) for manager in (OKSANA, TARAS)),
                        strict=False,
                    )
                )
                refused = await room.wait_for_message("уже веде")
                winner, loser = (OKSANA, TARAS) if "Оксана" in refused["text"] else (TARAS, OKSANA)
                await post_update(ports[1], room.reply_to_note(loser, card, "ні"))
                await post_update(ports[0], room.reply_to_note(winner, card, "так"))
                await room.wait_for_message("уже веде")
                _, claimed, said = await api.wait_for_replies(traveller, 3)
                assert claimed.startswith(f"З вами менеджер {winner['first_name']}")
                assert said == f"👤 {winner['first_name']}: так"
    assert all(len(api.sent[traveller]) == 3 for traveller in RACES)
