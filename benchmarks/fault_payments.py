"""The money of the fault run: travellers who pay, staff who approve receipts, and an unreliable Duffel."""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

import harness  # noqa: F401  # It puts tests/support on the path.

# isort: split
from bot_api import build_user, describe_charge
from duffel_api import DuffelApi, build_error
from duffel_offers import build_flight
from staff_chat import STAFF_CHAT, StaffChatClient

DUFFEL_PHRASE = "з Відня до Осло"
SETTINGS = {
    "TELEGRAM_PAYMENT_TOKEN": "1:TEST:loopback",
    "LELEKA_PAYMENT_DETAILS": "IBAN UA00",
    "LELEKA_STAFF_CHAT": str(STAFF_CHAT),
    "LELEKA_DUFFEL_SEARCHES_PER_HOUR": "1000000",
}
CHECKOUT_TIMEOUT_SECONDS = 10
PAYMENT_KILL_INTERVAL = 25  # In payments to Duffel.


class UnreliableDuffel(DuffelApi):
    """It sells one route. It answers a payment late, and sometimes with an error after taking the money."""

    def __init__(self, rng):
        super().__init__()
        self.default_flights, self.routes = [], {"VIE-OSL": [build_flight("90.00")]}
        self.kill_workers = None  # Called between taking a payment and answering it.
        self.fault_counts = Counter()
        self._rng = rng

    async def create_offer_request(self, request):
        self.now = datetime.now(UTC)
        return await super().create_offer_request(request)

    async def create_payment(self, request):
        response = await super().create_payment(request)
        if self.kill_workers and len(self.payments) % PAYMENT_KILL_INTERVAL == 1:
            self.fault_counts["all workers killed mid-payment"] += 1
            self.kill_workers()
        await asyncio.sleep(self._rng.uniform(0, 0.5))
        if self._rng.random() < 0.3:
            self.fault_counts["5xx after paying"] += 1
            return build_error(502)
        return response


class Payers:
    """Reacts to each invoice and receipt that the Bot API delivers, and remembers the money that really moved."""

    def __init__(self, api, send_input, seed):
        self.charges = {}  # Charge id → the booking's code and the amount in minor units.
        self.transfers = set()  # The codes of the bookings whose receipt was sent. Staff approve every one.
        self.counts = Counter()
        self._api = api
        self._room = StaffChatClient(api)
        self._send_input = send_input
        self._seed = seed
        self._seen_codes = set()
        self._tasks = set()

    def handle_message(self, message):
        if int(message["chat_id"]) == self._room.id and "photo" in message:
            for manager_id in (501, 502):
                self._room.press_button(build_user(manager_id), message)
        elif "prices" in message and message["payload"] not in self._seen_codes:
            self._seen_codes.add(message["payload"])
            self._tasks.add(asyncio.create_task(self._pay_invoice(message)))

    async def wait_for_payers(self):
        await asyncio.gather(*self._tasks)

    async def _pay_invoice(self, invoice):
        code, rng = invoice["payload"], random.Random(f"{self._seed}:{len(self._seen_codes)}:{invoice['chat_id']}")
        is_duffel = not code.startswith("LK-")
        method = rng.choices(["card", "transfer", "none"], [4, 1, 0] if is_duffel else [3, 2, 3])[0]
        await asyncio.sleep(0 if is_duffel else rng.uniform(0, 3))  # The traveller may cancel meanwhile.
        if method == "transfer":
            self.transfers.add(code)
            self._send_input(self._send_receipt, int(invoice["chat_id"]), code)
        elif method == "card":
            await self._pay_by_card(invoice, rng)

    def _send_receipt(self, chat_id, code):
        self._api.send_photo(chat_id, caption=code)

    async def _pay_by_card(self, invoice, rng):
        outcome = "unanswered"  # The poller was killed, or is slow to be replaced.
        with suppress(TimeoutError):
            answer = await self._api.wait_for_checkout_answer(
                self._api.start_checkout(invoice), CHECKOUT_TIMEOUT_SECONDS
            )
            outcome = "accepted" if answer["ok"] == "true" else "refused"
        self.counts[f"checkouts {outcome}"] += 1
        # Any other checkout is sometimes paid too, as when the booking ends just after a yes.
        charge_count = rng.choices([1, 2], [4, 1])[0] if outcome == "accepted" or rng.random() < 0.5 else 0
        for index in range(charge_count):
            charge_id = f"{invoice['payload']}-charge-{index}"
            self.charges[charge_id] = invoice["payload"], describe_charge(invoice)["total_amount"]
            self._api.send_payment(invoice, charge_id)
            if rng.random() < 0.3:
                await asyncio.sleep(rng.uniform(0, 2))
                self._api.send_payment(invoice, charge_id)
                self.counts["charges repeated in a new update"] += 1
