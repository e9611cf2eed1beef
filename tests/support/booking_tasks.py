"""Playing whole booking conversations over `tests/conversations/timetable.csv`.

A step has `say` and optional checks: `asks`, `trip`, `same_trip`, and the patterns `contains` and `excludes`.
With `until`, prompts are answered from the task's `profile` until `asks` has that value; `done` also approves
holds and cancellations. A list in `profile` is consumed in order. `holds` are the chat's live holds at the end.
"""

import json
import re
from contextlib import asynccontextmanager
from pathlib import Path

from charters import import_flights, read_flights
from dialogue_client import WEDNESDAY_NOON, open_dialogue

from policies.state.offers import format_flights

CONVERSATIONS_DIRECTORY = Path(__file__).parents[1] / "conversations"
MAX_PROMPT_COUNT = 12


def load_tasks(paths):
    for path in paths:
        for line in path.read_text("utf-8").splitlines():
            task = json.loads(line)
            yield task | {"name": f"{path.stem}-{task['id']}"}


@asynccontextmanager
async def open_agency(assistant, settings):
    async with open_dialogue(assistant, settings) as client:
        flights = read_flights(CONVERSATIONS_DIRECTORY / "timetable.csv")
        await import_flights(assistant.services.booking_services, flights, WEDNESDAY_NOON)
        yield client


async def play_task(client, assistant, task):
    """Return the failed checks, the transcript, and whether a hold was made that `task` does not list."""
    client.chat, client.trip = task["name"], {}
    profile = {
        prompt: list(answer) if isinstance(answer, list) else answer
        for prompt, answer in task.get("profile", {}).items()
    }
    errors, transcript = [], []
    for number, step in enumerate(task["steps"], 1):
        previous_trip, text = client.trip, ""
        async for message in _iterate_messages(client, step, profile):
            text += await client.send_text(message) + "\n"
            transcript += [f"> {message}", *_describe_prediction(client.prediction), f"[{client.asks}] {client.text}"]
        errors += [f"step {number}: {error}" for error in _check_step(client, step, text, previous_trip)]
    actual = await _list_holds(assistant, client)
    expected = [hold | {"names": sorted(hold["names"])} for hold in task.get("holds", ())]
    has_wrong_hold = any(actual.count(hold) > expected.count(hold) for hold in actual)
    if has_wrong_hold or len(actual) != len(expected):
        errors.append(f"holds: expected {expected}, actual {actual}")
    return errors, "\n".join(transcript), has_wrong_hold


def _describe_prediction(prediction):
    if prediction:
        acts = [f"{act} {probability:.2f}" for act, probability in prediction.acts]
        spans = [f"{s.text}={s.slot}/{s.scope}/{s.polarity} {s.confidence:.2f}" for s in prediction.spans]
        yield f"  ({'; '.join(acts + spans)})"


async def _iterate_messages(client, step, profile):
    until = step.get("until")
    answers = {"confirmation": "так"} | (profile if until else {})
    if until == "done":
        answers |= {"hold": "так", "cancellation": "так"}
    yield step["say"]
    for _ in range(MAX_PROMPT_COUNT):
        if client.asks == until or not (answer := answers.get(client.asks)):
            return
        yield answer.pop(0) if isinstance(answer, list) else answer


def _check_step(client, step, text, previous_trip):
    text = text.replace("\u00a0", " ")
    yield from (f"no /{pattern}/" for pattern in step.get("contains", ()) if not re.search(pattern, text, re.I))
    yield from (f"has /{pattern}/" for pattern in step.get("excludes", ()) if re.search(pattern, text, re.I))
    expected_prompt = step.get("asks", step.get("until", "done"))
    if expected_prompt not in ("done", client.asks):
        yield f"asks is {client.asks}, expected {expected_prompt}"
    if step.get("same_trip") and client.trip != previous_trip:
        yield f"the trip changed to {client.trip}"
    for field, expected in step.get("trip", {}).items():
        if client.trip.get(field) not in (expected if isinstance(expected, list) else [expected]):
            yield f"{field} is {client.trip.get(field)}, expected {expected}"


async def _list_holds(assistant, client):
    holds = []
    for booking in await assistant.services.booking_services.booking_service.list_chat_bookings(
        f"terminal:{client.chat}", client.now
    ):
        if booking.is_live(client.now):
            hold = {"names": sorted(booking.travellers.names), "phone": booking.travellers.phone}
            legs = zip(("", "return_"), format_flights(booking.offer).split(" / "), booking.offer.legs, strict=False)
            for prefix, flights, leg in legs:
                hold |= {f"{prefix}flight": flights, f"{prefix}date": leg.departs.date().isoformat()}
            holds.append(hold)
    return holds
