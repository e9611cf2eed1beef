"""Travellers book and pay for seats through three workers behind an unreliable Bot API. Fails on any violation.

    python benchmarks/fault_run.py [--store sqlite] [--updates 10000] [--chats 500] [--seed 1]

The workers and Redis are killed at random, and all workers in the middle of some payments to Duffel. Between kills,
imports retime and drop booked flights. The seed fixes the random choices, but not how they interleave.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fault_agency import ROUTES, Agency
from fault_audit import (
    check_delivery,
    check_inventory,
    check_orders,
    check_payments,
    check_statements,
    count_taken_seats,
)
from fault_payments import DUFFEL_PHRASE, SETTINGS, STAFF_CHAT, Payers, UnreliableDuffel
from fault_worker import AUDIT_MARKER
from harness import UNLIMITED, BotApi, RedisServer, Server, build_error_response

from bot.bookings.notices import NOTICES_KEY
from bot.bookings.repository import scan_bookings
from bot.settings import Settings
from bot.store import open_store
from bot.store.base import QueueRow

WORKER_SCRIPT = Path(__file__).with_name("fault_worker.py")
MAX_DOWNTIME_SECONDS = 1.0
REPLY_TIMEOUT_SECONDS = 180
MAX_CONCURRENT_CHATS = 100
PASSENGER_NAMES = ("Olena Koval", "Taras Koval", "Iryna Bondar")
PARTIES = ("один дорослий", "двоє дорослих")
ANSWERS = {"confirmation": "так", "offer": "перший", "phone": "+380670000000", "hold": "так", "cancellation": "так"}
ANSWERS |= {"birth": "14.05.1990", "gender": "жіноча", "email": "olena@example.com"}
DUFFEL_SHARE = 0.2  # Of searches.
BOOKING_NOTICE = re.compile(r"LK-\w+|PNR\d+")  # In a ticket or a refund notice, which no turn sends.


class Reply(NamedTuple):
    text: str
    payloads: list[str]
    audit: dict


class UnreliableApi(BotApi):
    def __init__(self, rng):
        super().__init__()
        self.rng = rng
        self.history = []
        self.fault_counts = Counter()
        self.distinct_replies = defaultdict(list)
        self.unaudited_texts = []  # The runtime's notices, such as that of a failed turn.
        self.on_message = None

    async def handle_method(self, method, parameters):
        fault = self.rng.choices(["none", "delay", "429", "5xx", "5xx after acting"], [90, 4, 2, 2, 2])[0]
        self.fault_counts[fault] += 1
        if fault == "429":
            return build_error_response(429, "Too Many Requests", retry_after=1)
        if fault == "5xx":
            return build_error_response(self.rng.choice([500, 502, 503]))
        if fault == "delay":
            await asyncio.sleep(self.rng.uniform(0, 0.5))
        response = await super().handle_method(method, parameters)
        return build_error_response(502) if fault == "5xx after acting" else response

    def _deliver_message(self, parameters):
        """A message may arrive twice, but only before the next one."""
        response, chat_id = super()._deliver_message(parameters), int(parameters["chat_id"])
        text, marker, audit = parameters["text"].rpartition(AUDIT_MARKER)
        self.on_message(self.sent[chat_id][-1])
        if not marker:
            if chat_id != STAFF_CHAT and not (BOOKING_NOTICE.search(parameters["text"]) or "content" in parameters):
                self.unaudited_texts.append(parameters["text"])
        elif isinstance(response, dict):
            # A handoff would silence the bot.
            payloads = [payload for payload in self.sent[chat_id][-1]["buttons"].values() if ":person:" not in payload]
            reply = Reply(text, payloads, json.loads(audit))
            if self.distinct_replies[chat_id][-1:] != [reply]:
                self.distinct_replies[chat_id].append(reply)
        return response

    async def get_updates(self, parameters):
        batch = await super().get_updates(parameters)
        if not isinstance(batch, list) or not batch:
            return batch
        self.history += batch
        repeats = [self.rng.choice(self.history) for _ in batch if self.rng.random() < 0.1]
        self.fault_counts["repeated update"] += len(repeats)
        return sorted(batch + repeats, key=lambda update: update["update_id"])

    def list_unanswered_presses(self):
        query_ids = {update["callback_query"]["id"] for update in self.history if "callback_query" in update}
        return query_ids - {call["callback_query_id"] for call in self.calls["answerCallbackQuery"]}


class Traffic:
    """Simulated travellers, who choose each input by the `asks` and the buttons of the last reply."""

    def __init__(self, api, agency, options):
        self.inputs = defaultdict(list)
        self.update_count = 0
        self.update_limit = 0  # Raised with each kill, so that a slow machine has as many kills as a fast one.
        self._api = api
        self._agency = agency
        self._options = options
        self._active_chats = asyncio.Semaphore(MAX_CONCURRENT_CHATS)

    async def run_chats(self):
        await asyncio.gather(*map(self._run_chat, range(1, self._options.chats + 1)))

    def send_input(self, send, chat_id, content):
        send(chat_id, content)
        self.inputs[chat_id].append(content)

    async def _run_chat(self, chat_id):
        rng, names = random.Random(f"{self._options.seed}:{chat_id}"), cycle(PASSENGER_NAMES)
        replies = self._api.distinct_replies[chat_id]
        while True:
            async with self._active_chats:
                while self.update_limit <= self.update_count < self._options.updates:
                    await asyncio.sleep(0.1)
                if self.update_count >= self._options.updates:
                    return
                send, content = self._choose_input(rng, names, replies[-1] if replies else None)
                for _ in range(2 if rng.random() < 0.03 else 1):  # A double tap.
                    self.send_input(send, chat_id, content)
                    self.update_count += 1
                with suppress(TimeoutError):  # The audit reports the missing reply.
                    async with asyncio.timeout(REPLY_TIMEOUT_SECONDS):
                        while not self._is_answered(replies, len(self.inputs[chat_id])):
                            await asyncio.sleep(0.05)
                        continue
                return

    def _is_answered(self, replies, input_count):
        answer_count = sum(bool(reply.audit["input"]) and not reply.audit["remaining"] for reply in replies)
        return answer_count >= input_count and not (replies[-1].audit["has_effects"] or replies[-1].audit["remaining"])

    def _choose_input(self, rng, names, reply):
        asks, payloads = (reply.audit["asks"], reply.payloads) if reply else (None, [])
        if payloads and asks in ("offer", "hold", "cancellation") and rng.random() < 0.5:
            return self._api.press_button, payloads[0]
        if asks == "name" or asks in ANSWERS:
            return self._api.send_text, ANSWERS.get(asks) or next(names)
        if payloads and rng.random() < 0.25:
            return self._api.press_button, rng.choice(payloads)
        if reply and reply.audit["input"] != "/cancel":
            return self._api.send_text, rng.choices(["/cancel", "/holds"], [9, 1])[0]
        flight = rng.choice(self._agency.list_flights_on_sale())
        if rng.random() < DUFFEL_SHARE:
            return self._api.send_text, f"{DUFFEL_PHRASE} {flight.departures[-1]:%d.%m.%Y}, {PARTIES[0]}"
        return self._api.send_text, f"{ROUTES[flight.route]} {flight.departures[-1]:%d.%m.%Y}, {rng.choice(PARTIES)}"


async def inject_faults(servers, agency, traffic, options, violations):
    """Kill a server every `options.kill_every` updates on average. After every second kill, change the schedule."""
    rng, kill_counts, victims = random.Random(options.seed), Counter(), []
    chats, next_kill = asyncio.create_task(traffic.run_chats()), options.kill_every
    while not chats.done():
        traffic.update_limit = next_kill + options.kill_every / 2
        await asyncio.sleep(0.05)
        await restart_servers(servers)
        if traffic.update_count < next_kill:
            continue
        next_kill += rng.uniform(0.5, 1.5) * options.kill_every
        victims = victims or rng.sample(servers, len(servers))
        victim = victims.pop()
        victim.kill_process()
        kill_counts["Redis" if isinstance(victim, RedisServer) else "worker"] += 1
        await asyncio.sleep(rng.uniform(0, MAX_DOWNTIME_SECONDS))
        await restart_servers(servers)
        if kill_counts.total() % 2 == 0:
            bookings = await agency.export_bookings()
            violations += check_inventory(bookings, agency.flights)
            traffic.update_limit = next_kill + options.kill_every / 2
            await agency.change_schedule(bookings, options.retimed)
    chats.result()
    return kill_counts


async def restart_servers(servers):
    """A worker that starts while Redis is down exits, so this also restarts servers that were not killed."""
    for server in servers:
        if server.process.poll() is not None:
            await asyncio.to_thread(server.start_process)


async def wait_for_pending_work(api, settings, workers):
    """Return the stored bookings, once no update, queued item, staff notice or Duffel payment is outstanding."""
    deadline = time.monotonic() + REPLY_TIMEOUT_SECONDS
    async with open_store(settings, is_read_only=True) as store:
        while time.monotonic() < deadline:
            sent_count = sum(map(len, api.sent.values()))
            is_busy = bool(api.unconfirmed or await store.get_value(NOTICES_KEY))
            is_busy |= any([isinstance(row, QueueRow) and bool(row.items) async for row in store.dump_rows()])
            bookings = await scan_bookings(store)
            is_busy |= any(each.is_paid and not (each.is_local or each.ticket_numbers) for each in bookings)
            await restart_servers(workers)
            await asyncio.sleep(1)
            if not is_busy and sent_count == sum(map(len, api.sent.values())):
                break
    return bookings


def audit_chats(api, traffic, bookings, flights):
    for chat_id, inputs in traffic.inputs.items():
        replies = api.distinct_replies[chat_id]
        own_bookings = [booking for booking in bookings if f":chat:{chat_id}:" in booking["Чат"]]
        yield from check_delivery(chat_id, inputs, replies)
        yield from check_statements(chat_id, replies, own_bookings, flights)
    yield from (f"a notice was sent: {text}" for text in api.unaudited_texts)
    if query_ids := api.list_unanswered_presses():
        yield f"presses {query_ids} got no answer"
    if not bookings:
        yield "no booking was made, so the run checked no seats"


async def run_benchmark(options, directory):
    start_time, violations = time.monotonic(), []
    async with (
        UnreliableApi(random.Random(options.seed)) as api,
        UnreliableDuffel(random.Random(options.seed)) as duffel,
    ):
        with ExitStack() as stack:
            redis = [stack.enter_context(RedisServer(directory))] if options.store == "redis" else []
            redis_url = redis[0].url if redis else ""
            settings = (
                api.settings | duffel.settings | SETTINGS | UNLIMITED | {"REDIS_URL": redis_url, "LELEKA_DEVICE": "cpu"}
            )
            agency = Agency(directory, settings, options.seed, options.flights, options.seats)
            await agency.import_timetable()
            traffic = Traffic(api, agency, options)
            payers = Payers(api, traffic.send_input, options.seed)
            api.on_message = payers.handle_message
            workers = [stack.enter_context(Server(directory, settings, (WORKER_SCRIPT,))) for _ in range(3)]
            for worker in workers:
                await worker.wait_until_ready()
            if options.payment_kills:
                duffel.kill_workers = lambda: [worker.kill_process() for worker in workers]
            kill_counts = await inject_faults(workers + redis, agency, traffic, options, violations)
            store_settings = Settings(_env_file=None, home=directory / "home", REDIS_URL=redis_url or None)
            await payers.wait_for_payers()
            records = await wait_for_pending_work(api, store_settings, workers)
            bookings = await agency.export_bookings()

    violations += [*check_inventory(bookings, agency.flights), *audit_chats(api, traffic, bookings, agency.flights)]
    violations += [*check_payments(records, payers, api.list_texts(STAFF_CHAT)), *check_orders(records, duffel)]
    refund_reasons = Counter(
        each.refund.reason.value for booking in records for each in booking.payments if each.refund
    )
    sold_out_count = sum(count == options.seats for count in count_taken_seats(bookings).values())
    reply_count = sum(map(len, api.distinct_replies.values()))
    del api.fault_counts["none"]
    duration = time.monotonic() - start_time
    print(f"{traffic.update_count} updates over {len(traffic.inputs)} chats on {options.store}, in {duration:.0f} s")
    print(f"kills: {dict(kill_counts)}\nBot API faults: {dict(api.fault_counts)}\nstaff: {dict(agency.counts)}")
    print(f"bookings: {dict(Counter(booking['Стан'] for booking in bookings))}; flights sold out: {sold_out_count}")
    print(f"payments: {len(payers.charges)} by card, {len(payers.transfers)} by transfer; {dict(payers.counts)}")
    print(f"refund tasks: {dict(refund_reasons)}")
    print(f"Duffel: {len(duffel.orders)} orders, {len(duffel.payments)} paid; faults: {dict(duffel.fault_counts)}")
    audited_count = sum(AUDIT_MARKER in message["text"] for messages in api.sent.values() for message in messages)
    print(f"replies: {reply_count}, and {audited_count - reply_count} sent again")
    print(*violations[:20], f"violations: {len(violations)}", sep="\n")
    return bool(violations)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--store", choices=["redis", "sqlite"], default="redis")
    parser.add_argument("--updates", type=int, default=10_000)
    parser.add_argument("--chats", type=int, default=500)
    parser.add_argument("--flights", type=int, default=24, help="on sale at any time")
    parser.add_argument("--seats", type=int, default=25, help="on each flight")
    parser.add_argument("--retimed", type=int, default=2, help="flights in each import")
    parser.add_argument("--kill-every", type=float, default=250, help="updates, on average")
    parser.add_argument("--payment-kills", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--seed", type=int, default=1)
    with TemporaryDirectory() as directory_name:
        sys.exit(asyncio.run(run_benchmark(parser.parse_args(), Path(directory_name))))
