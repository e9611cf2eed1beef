"""Relaying between a traveller and staff: who may take each step of a handoff, and what both sides are told."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec.structs import replace

from bot.handoff.card import build_card
from bot.handoff.records import Handoff, Transcript
from bot.handoff.transcript import append_entry, append_messages, describe_attachment, describe_event
from bot.messages import (
    Attachment,
    ButtonCallback,
    Event,
    HandoffEvent,
    HandoffStep,
    HoldChanged,
    Manager,
    Message,
    StaffButton,
    StaffNote,
    Text,
    TimerEvent,
    UserEvent,
    get_attachment,
)
from bot.nlg.grammar import resolve_prepositions
from bot.nlg.renderer import Renderer
from bot.settings import Settings
from policies.acts import MessageEnd, SystemAct, TripSummary, create_act
from policies.commands import Command, ForgetChat, OpenHandoff
from policies.flows.handoff import HandoffChoice, create_handoff_button, resume_after_handoff
from policies.state.dialogue import DialogueState
from policies.state.trip import Trip
from policies.turn import DialogueContext

TICKET_LENGTH = 6
MAX_WITHHELD_COUNT = 10
CALL_BACK_COMMANDS = frozenset({"/bot", "/start", "/cancel"})
CALL_BACK_BUTTON = create_handoff_button(HandoffChoice.CALL_BACK)


class HandoffController:
    """One turn's dealings with staff. `messages` go to the traveller, and `notes` to the staff chat."""

    def __init__(
        self,
        handoff: Handoff | None,
        transcript: Transcript | None,
        renderer: Renderer,
        settings: Settings,
        context: DialogueContext,
    ) -> None:
        self.handoff = handoff
        self.messages: list[Message] = []
        self.notes: list[StaffNote] = []
        self._transcript = transcript or Transcript()
        self._renderer = renderer
        self._settings = settings
        self._context = context
        self._is_for_bot = False

    @property
    def transcript(self) -> Transcript | None:
        return self._transcript if self._context.has_staff_chat else None

    def route_event(self, state: DialogueState, event: Event, is_for_bot: bool) -> tuple[DialogueState, Event | None]:
        """Return the event that the dialogue gets, if any. `is_for_bot` takes a message past the manager."""
        was_open, self._is_for_bot = self.handoff is not None, is_for_bot
        dialogue_event: Event | None = event
        if isinstance(event, HandoffEvent):
            self._handle_staff_event(event, state.trip)
            dialogue_event = None
        else:
            self._close_if_overdue(state.trip)
        if isinstance(event, UserEvent) and self._context.has_staff_chat and not is_for_bot:
            text = describe_event(self._renderer, self._transcript, event)
            self._transcript = append_entry(
                self._transcript, self._renderer.render_template("staff.speaker.traveller"), text
            )
            if self.handoff:
                self._handle_traveller_event(self.handoff, event, text, state.trip)
                dialogue_event = None
        elif isinstance(event, TimerEvent) and was_open:
            dialogue_event = HoldChanged()  # A price check that was postponed gets a timer of its own.
        return resume_after_handoff(state) if was_open and self.handoff is None else state, dialogue_event

    def deliver_reply(
        self,
        messages: Sequence[Message],
        state: DialogueState,
        commands: Sequence[Command],
        generate_key: Callable[[], str],
    ) -> None:
        """While staff have the chat they read the dialogue's `messages`, and the traveller does afterwards."""
        if self.handoff and not self._is_for_bot:
            self.handoff = replace(self.handoff, withheld=(*self.handoff.withheld, *messages)[-MAX_WITHHELD_COUNT:])
            for message in messages:
                self._notify_staff("withheld", self.handoff.ticket, text=message.text)
        else:
            self._send_messages(messages)
        for command in commands:
            if isinstance(command, OpenHandoff):
                self._open_handoff(generate_key()[:TICKET_LENGTH].upper(), state, command)
            elif isinstance(command, ForgetChat):
                self._forget_handoff()

    def _open_handoff(self, ticket: str, state: DialogueState, command: OpenHandoff) -> None:
        wait_minutes = self._settings.staff_wait_minutes
        self.handoff = Handoff(ticket, self._get_deadline(wait_minutes))
        (card,) = self._renderer.render_acts(build_card(ticket, state, command.bookings, self._settings))
        self._notify_staff("opened", ticket, trip=card.text, text="\n".join(self._transcript.entries))
        self._transcript = replace(self._transcript, shared=True)
        self._notify_traveller(create_act("handoff.calling", count=wait_minutes), MessageEnd([[CALL_BACK_BUTTON]]))

    def _forget_handoff(self) -> None:
        handoff, self.handoff = self.handoff, None
        if handoff:
            self._notify_staff("ended.forgotten", handoff.ticket)
        if self._transcript.shared:
            self._notify_traveller(create_act("handoff.copy_remains"))

    def _close_if_overdue(self, trip: Trip) -> None:
        handoff = self.handoff
        if handoff and not self._context.has_staff_chat:
            self._close_handoff(handoff, "unreachable", trip)
        elif handoff and handoff.ends <= self._context.now:
            self._close_handoff(
                handoff, "finished" if handoff.answered else "abandoned" if handoff.manager else "unclaimed", trip
            )

    def _handle_traveller_event(self, handoff: Handoff, event: UserEvent, text: str, trip: Trip) -> None:
        is_command = isinstance(event, Text) and event.text.strip().lower() in CALL_BACK_COMMANDS
        is_call_back = is_command or event == ButtonCallback(CALL_BACK_BUTTON.data.payload)
        if is_call_back and handoff.manager is None:
            self._close_handoff(handoff, "called_back", trip)
        elif is_call_back:
            self._notify_staff("wants_bot", handoff.ticket)
        elif not isinstance(event, ButtonCallback):
            self.handoff = replace(handoff, answered=False)
            self._notify_staff("relayed", handoff.ticket, get_attachment(event), text=text)

    def _handle_staff_event(self, event: HandoffEvent, trip: Trip) -> None:
        handoff, sender = self.handoff, event.manager
        if handoff is None or event.ticket not in (handoff.ticket, None):
            if sender:
                self._notify_staff("closed", event.ticket)
        elif sender is None:
            self._close_handoff(
                handoff, "unreachable" if event.step is HandoffStep.STAFF_UNREACHABLE else "blocked", trip
            )
        elif handoff.manager is None and event.step is HandoffStep.CLAIM:
            self._claim_handoff(handoff, sender)
        elif handoff.manager is None:
            self._notify_staff("claim_first", handoff.ticket)
        elif handoff.manager.id != sender.id:
            self._notify_staff("taken", handoff.ticket, text=handoff.manager.name)
        elif event.step is HandoffStep.RELEASE:
            self._close_handoff(handoff, "released", trip)
        elif event.step is not HandoffStep.CLAIM:
            self._relay_to_traveller(handoff, sender, event)

    def _claim_handoff(self, handoff: Handoff, manager: Manager) -> None:
        idle_minutes = self._settings.staff_idle_minutes
        self.handoff = replace(handoff, manager=manager, ends=self._get_deadline(idle_minutes))
        self._notify_staff("claimed", handoff.ticket, text=manager.name, count=idle_minutes)
        self._notify_traveller(create_act("handoff.claimed", text=manager.name, count=idle_minutes))

    def _relay_to_traveller(self, handoff: Handoff, manager: Manager, event: HandoffEvent) -> None:
        self.handoff = replace(handoff, answered=True, ends=self._get_deadline(self._settings.staff_idle_minutes))
        speaker = self._renderer.render_template(f"staff.speaker.{event.step}", text=manager.name)
        self.messages.append(Message(f"{speaker}: {event.text}".strip(), attachment=event.attachment))
        text = (
            f"{describe_attachment(self._renderer, event.attachment)} {event.text}" if event.attachment else event.text
        )
        self._transcript = append_entry(self._transcript, speaker, text)

    def _close_handoff(self, handoff: Handoff, reason: str, trip: Trip) -> None:
        self.handoff, contact = None, self._settings.contact
        if reason != "unreachable":
            self._notify_staff(f"ended.{reason}", handoff.ticket)
        if reason == "blocked":
            return
        self._send_messages(handoff.withheld)
        acts = [create_act(f"handoff.ended.{reason}")]
        if contact and reason in ("unreachable", "unclaimed", "abandoned"):
            acts.append(create_act("contact", text=contact))
        if trip != Trip():
            acts.append(create_act("handoff.trip_kept", trip=TripSummary(trip)))
        self._notify_traveller(*acts, MessageEnd([[create_handoff_button(HandoffChoice.RESUME)]]))

    def _get_deadline(self, minutes: int) -> datetime:
        return self._context.now.astimezone(UTC) + timedelta(minutes=minutes)

    def _notify_traveller(self, *acts: SystemAct | MessageEnd) -> None:
        self._send_messages(self._renderer.render_acts(acts))

    def _send_messages(self, messages: Sequence[Message]) -> None:
        self.messages += messages
        if self._context.has_staff_chat:
            self._transcript = append_messages(
                self._transcript, self._renderer.render_template("staff.speaker.bot"), messages
            )

    def _notify_staff(self, name: str, ticket: str | None, attachment: Attachment | None = None, **values: Any) -> None:
        """A note on the open handoff carries the button for its next step."""
        text = resolve_prepositions(self._renderer.render_template(f"staff.{name}", code=ticket, **values))
        if self.handoff is None or self.handoff.ticket != ticket:
            self.notes.append(StaffNote(text))
        else:
            step = HandoffStep.RELEASE if self.handoff.manager else HandoffStep.CLAIM
            title = self._renderer.render_template(f"staff.button.{step}", code=ticket)
            self.notes.append(StaffNote(text, StaffButton(title, step, self.handoff.ticket), attachment))
