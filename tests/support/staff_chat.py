"""The staff's Telegram group, on the loopback Bot API."""

import json

from bot_api import ME, build_user
from processes import wait_until

STAFF_CHAT = -1001234567890
OKSANA = build_user(501) | {"first_name": "Оксана"}
TARAS = build_user(502) | {"first_name": "Тарас"}


async def wait_for_message(api, chat_id, words):
    """The first message with these words that has not been found before."""

    def find_message():
        return next((sent for sent in api.sent[chat_id] if words in sent["text"] and "found" not in sent), None)

    message = await wait_until(find_message)
    message["found"] = True
    return message


def get_first_payload(message):
    return next(iter(message["buttons"].values()))


class StaffChatClient:
    def __init__(self, api, chat_id=STAFF_CHAT):
        self.id = chat_id
        self.settings = {"LELEKA_STAFF_CHAT": str(chat_id)}
        self._api = api

    async def wait_for_message(self, words):
        return await wait_for_message(self._api, self.id, words)

    def press_button(self, manager, note, title=""):
        """Press the first button whose title contains `title`."""
        payload = next(payload for text, payload in note["buttons"].items() if title in text)
        return self._api.press_button(self.id, payload, **{"from": manager})

    def reply_to_note(self, manager, note, text=None, **fields):
        """As Telegram does, the reply quotes the bot's note with its buttons."""
        markup = {"reply_markup": json.loads(note["reply_markup"])} if note["buttons"] else {}
        quoted = self._api.build_message(self.id, note["text"], **{"from": ME}, **markup)
        return self._api.send_text(self.id, text, reply_to_message=quoted, **{"from": manager}, **fields)

    async def claim_handoff(self, manager):
        """Claim the next handoff, and return the note that confirms it."""
        self.press_button(manager, await self.wait_for_message("потрібен менеджер"))
        return await self.wait_for_message(f"веде {manager['first_name']}")
