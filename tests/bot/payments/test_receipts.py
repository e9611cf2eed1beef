"""Bank transfers, whose receipts staff review."""

from paying_agency import TRANSFER
from staff_chat import OKSANA, TARAS


async def test_a_receipt_is_rejected_and_the_next_one_approved(api, start_agency):
    async with start_agency(**TRANSFER) as agency:
        code = await agency.make_hold(1)
        details = (await agency.wait_for_reply(1, "Реквізити"))["text"]
        for expected in (TRANSFER["payment_details"], f"Призначення платежу: {code}", "4\xa0189,50", "Оплатіть до"):
            assert expected in details

        api.send_photo(1, b"blurred")
        await agency.wait_for_reply(1, "Передаю квитанцію")
        note = await agency.room.wait_for_message("надіслав квитанцію")
        assert note["content"] == b"blurred"
        api.send_text(1, "скасуйте бронь")
        await agency.wait_for_reply(1, "ще перевіряють")
        agency.room.press_button(OKSANA, note, "Відхилити")
        await agency.wait_for_reply(1, "не підтвердив оплату")

        api.send_text(1, caption="оплатила", **api.build_document(b"receipt"))
        note = await agency.room.wait_for_message("надіслав квитанцію")
        for manager in (OKSANA, TARAS):
            agency.room.press_button(manager, note, "Підтвердити")
        await agency.wait_for_reply(1, "Оплату отримано")
        await agency.room.wait_for_message("вже розглянуто")
        booking = await agency.get_booking(code)
        assert (booking.is_paid, len(booking.payments), booking.history[-1].actor) == (True, 1, "Оксана")


async def test_an_album_gets_one_question_about_its_booking(api, start_agency):
    async with start_agency(**TRANSFER) as agency:
        first, second = await agency.make_hold(1), await agency.make_hold(1, "ще один квиток")
        for page in (b"first page", b"second page"):
            api.send_photo(1, page, media_group_id="album")
        question = await agency.wait_for_reply(1, "За яку бронь")
        api.press_button(1, next(payload for title, payload in question["buttons"].items() if first in title))
        notes = [await agency.room.wait_for_message(f"{first}: клієнт надіслав квитанцію") for _ in range(2)]
        assert [note["content"] for note in notes] == [b"first page", b"second page"]
        assert sum("За яку бронь" in text for text in api.list_texts(1)) == 1

        agency.room.press_button(OKSANA, notes[0], "Підтвердити")
        await agency.wait_for_reply(1, "Оплату отримано")
        assert not (await agency.get_booking(first)).pending_receipts
        assert not (await agency.get_booking(second)).receipts


async def test_the_booking_of_a_receipt_can_be_named_in_words(api, start_agency):
    async with start_agency(**TRANSFER) as agency:
        _, second = await agency.make_hold(1), await agency.make_hold(1, "ще один квиток")
        api.send_photo(1)
        api.send_text(1, "за другу")
        await agency.room.wait_for_message(f"{second}: клієнт надіслав квитанцію")


async def test_a_photo_with_no_booking_is_no_receipt(api, start_agency):
    async with start_agency(**TRANSFER) as agency:
        for _ in range(3):
            api.send_photo(1, media_group_id="album")
        api.send_photo(1, caption="з Кракова до Рима")
        refusal, echo = await api.wait_for_replies(1, 2)
        assert "Зображень я не читаю" in refusal
        assert "Рима" in echo
        assert not api.sent[agency.room.id]
