"""Encoding and parsing of staff chat messages.

Every note on an open handoff has a button, whose payload names the traveller's chat, and a booking's note has one
that names the booking. A reply quotes the note with its buttons, so presses and replies both find their recipient with
nothing stored, and no typed text can redirect them.
"""

import re
import time
from collections.abc import Sequence

from msgspec.structs import replace
from telegram import CallbackQuery, Message, User

from bot import messages
from bot.bookings.notices import format_text
from bot.bookings.staff_notes import PAYLOAD_PATTERN
from bot.channels.telegram.booking_jobs import StaffPress, StaffReply, build_job_message
from bot.channels.telegram.events import is_service_message, parse_attachment
from bot.channels.telegram.outgoing import Address, Reply, build_outbox_message
from bot.channels.telegram.splitting import attach_file, split_quoting_text
from bot.messages import Attachment, Button, EventHandler, HandoffEvent, HandoffStep, Manager, StaffNote
from bot.runtime.inbox import InboxItem
from bot.store.base import DAY, QueueMessage

PAYLOAD = re.compile(
    r"(?P<step>claim|release):(?P<ticket>[0-9A-F]{1,8}):(?P<chat>-?\d{1,20}:-?\d{1,20}:\d{1,20})", re.A
)


class StaffChat:
    def __init__(self, chat_id: int | None, namespace: str, bot_user: User, handler: EventHandler) -> None:
        self.id = chat_id
        self._namespace = namespace
        self._chats = f"{namespace}:chat:"
        self._bot_user = bot_user
        self._handler = handler

    def build_outbox_messages(self, chat: str, notes: Sequence[StaffNote], is_background: bool) -> list[QueueMessage]:
        """Each traveller has an outbox partition, so that none delays another's notes. Background notes share one."""
        if self.id is None:
            return []
        queue_messages, traveller = [], chat.removeprefix(self._chats)
        for note in notes:
            rows, on_refusal = note.booking_buttons, None
            if button := note.button:
                payload = f"{button.step}:{button.ticket}:{traveller}"
                rows = ((Button(button.title, payload),),)
                on_refusal = InboxItem(HandoffEvent(HandoffStep.STAFF_UNREACHABLE, button.ticket)).build_queue_message(
                    chat
                )
            for piece in attach_file(split_quoting_text(note.text), note.attachment):
                reply = Reply(None, Address(self.id), replace(piece, buttons=rows), time.time() + DAY, on_refusal)
                queue_messages.append(
                    build_outbox_message(self._namespace, reply, is_background, None if is_background else traveller)
                )
        return queue_messages

    def parse_callback(self, query: CallbackQuery) -> list[QueueMessage]:
        if match := PAYLOAD_PATTERN.fullmatch(query.data or ""):
            press = StaffPress(match["code"], match["action"], match["subject"], query.from_user.full_name)
            return [build_job_message(self._namespace, press)]
        match = PAYLOAD.fullmatch(query.data or "")
        return [self._build_handoff_event(match, HandoffStep(match["step"]), query.from_user)] if match else []

    def parse_message(self, message: Message, address: Address, edited: bool) -> list[QueueMessage]:
        """Ignore all but replies to the bot. A reply that cannot be relayed gets a notice."""
        quoted, sender = message.reply_to_message, message.from_user
        if not (quoted and quoted.from_user and quoted.from_user.id == self._bot_user.id and not quoted.forward_origin):
            return []
        if is_service_message(message):
            return []
        rows = quoted.reply_markup.inline_keyboard if quoted.reply_markup else ()
        payload = str(rows[0][0].callback_data) if rows else ""
        match = PAYLOAD.fullmatch(payload) or PAYLOAD_PATTERN.fullmatch(payload)
        if match is None:
            return self._build_notice(address, "no_traveller")
        # Anonymous administrators all write as the group, so one cannot be told from another.
        if message.sender_chat or sender is None or sender.is_bot:
            return self._build_notice(address, "anonymous")
        text, attachment = message.text or message.caption or "", parse_attachment(message)
        if message.text is None and attachment is None:
            return self._build_notice(address, "unsupported_media")
        if match.re is PAYLOAD_PATTERN:
            text = format_text("traveller.correction", text=text) if edited else text
            return [build_job_message(self._namespace, StaffReply(match["code"], text, attachment, sender.first_name))]
        step = HandoffStep.CORRECT if edited else HandoffStep.SAY
        return [self._build_handoff_event(match, step, sender, text, attachment)]

    def build_chat_id_reply(self, address: Address) -> list[QueueMessage]:
        """Build the reply to /chatid."""
        return self._build_notice(address, "chat_id", f"\nLELEKA_STAFF_CHAT={address.chat_id}")

    def _build_handoff_event(
        self,
        payload: re.Match[str],
        step: HandoffStep,
        sender: User,
        text: str = "",
        attachment: Attachment | None = None,
    ) -> QueueMessage:
        event = HandoffEvent(step, payload["ticket"], Manager(sender.id, sender.first_name), text, attachment)
        return InboxItem(event).build_queue_message(self._chats + payload["chat"])

    def _build_notice(self, address: Address, name: str, suffix: str = "") -> list[QueueMessage]:
        notice = messages.Message(self._handler.render_notice(name).text + suffix)
        return [build_outbox_message(self._namespace, Reply(None, address, notice, time.time() + DAY))]
