"""A hold in the staff chat: its buttons, replies and special requests."""

from datetime import timedelta

from staff_chat import OKSANA


async def test_staff_extend_confirm_and_write(api, start_agency):
    async with start_agency() as agency:
        code, room = await agency.make_hold(1), agency.room
        assert "Менеджер звʼяжеться з вами щодо оплати за номером +380670000000" in api.list_texts(1)[-1]
        note, expires = await room.wait_for_message(f"Нова бронь {code}"), (await agency.get_booking(code)).expires
        for expected in ("PQ 7101", "OLENA KOVAL, +380670000000", "4189.50 UAH"):
            assert expected in note["text"]

        api.press_button(1, note["buttons"]["✅ Підтвердити"])  # Outside the staff chat it is a stale button.
        await agency.wait_for_reply(1, "застаріла")
        for _ in range(2):
            room.press_button(OKSANA, note, "Продовжити")
        await agency.wait_for_reply(1, "продовжено до")
        await room.wait_for_message("термін уже змінився")
        assert (await agency.get_booking(code)).expires == expires + timedelta(hours=24)
        room.press_button(OKSANA, note, "Підтвердити")
        await agency.wait_for_reply(1, "Менеджер підтвердив")

        room.press_button(OKSANA, note, "Написати")
        prompt = await room.wait_for_message("щоб написати клієнтові")
        room.reply_to_note(OKSANA, prompt, "Надішліть паспорт")
        await agency.wait_for_reply(1, f"Оксана, щодо броні {code}:\nНадішліть паспорт")
        api.send_photo(1, b"passport", caption="ось")
        forwarded = await room.wait_for_message("надіслав файл.\n│ ось")
        assert forwarded["content"] == b"passport"
        room.reply_to_note(OKSANA, forwarded, caption="Схема аеропорту", **api.build_photo(b"map"))
        assert (await agency.wait_for_reply(1, "Схема аеропорту"))["content"] == b"map"

        api.unreachable[1] = 403
        room.reply_to_note(OKSANA, note, "Ви тут?")
        await room.wait_for_message("не доставив клієнтові")
        actions = [(each.action, each.actor) for each in (await agency.get_booking(code)).history]
        assert actions[:3] == [("extend", "Оксана"), ("confirm", "Оксана"), ("message", "Оксана")]


async def test_staff_answer_special_requests(api, start_agency):
    async with start_agency() as agency:
        await agency.make_hold(1, "лечу з котом")
        agency.room.press_button(OKSANA, await agency.room.wait_for_message("│ лечу з котом"), "Відмовити")
        await agency.wait_for_reply(1, "менеджер відхилив запит")

        api.send_text(1, "візок замовлено?")
        await agency.wait_for_reply(1, "ще не замовлено: крісло колісне")
        api.send_text(1, "так")
        agency.room.press_button(OKSANA, await agency.room.wait_for_message("│ візок замовлено?"), "Погодити")
        await agency.wait_for_reply(1, "✅ Менеджер підтвердив запит")
        api.send_text(1, "візок замовлено?")
        await agency.wait_for_reply(1, "Менеджер підтвердив запит: крісло колісне")
        api.send_text(1, "візок не потрібен")
        await agency.room.wait_for_message("зняв запит: крісло колісне")
