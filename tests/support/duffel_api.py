"""Duffel on loopback, as its documentation describes it. It checks what it is sent, and fails when told to."""

import asyncio
import copy
import itertools
import re
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from email.utils import format_datetime

from aiohttp import web
from dialogue_client import WEDNESDAY_NOON
from duffel_offers import DEFAULT_FLIGHTS, TEST_ROUTES, TIMEOUT_ROUTE, build_offer, format_timestamp
from processes import find_free_port

from flights.airspace import load_shipped_airspace
from flights.duffel import DuffelClient, DuffelSource, DuffelTicketing

TOKEN = "duffel_test_loopback-only"
ORDER_PAGE_SIZE = 2  # Smaller than any limit, so that paging is exercised.
ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 404: "invalid_request_error"}
FIELD_PATTERNS = {
    "title": "mr|ms|mrs|miss",
    "gender": "[mf]",
    "given_name": "[A-Za-z -]+",
    "family_name": "[A-Za-z -]+",
    "born_on": r"\d{4}-\d\d-\d\d",
    "email": r"\S+@\S+",
    "phone_number": r"\+[1-9]\d{9,14}",
}


def build_error(status, code="internal_server_error", kind=None, headers=None):
    problem = {"type": kind or ERROR_TYPES.get(status, "api_error"), "code": code, "title": code, "message": code}
    body = {"errors": [problem], "meta": {"request_id": "loopback", "status": status}}
    return web.json_response(body, status=status, headers=headers)


def build_validation_error(code):
    return build_error(422, code, "validation_error")


def build_rate_limit_error(until):
    reset = format_datetime(until.astimezone(UTC), usegmt=True)
    headers = {"ratelimit-limit": "60", "ratelimit-remaining": "0", "ratelimit-reset": reset}
    return build_error(429, "rate_limit_exceeded", "rate_limit_error", headers)


def build_response(content, status=200, **meta):
    return web.json_response({"data": content} | ({"meta": meta} if meta else {}), status=status)


class DuffelApi:
    def __init__(self):
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"DUFFEL_ACCESS_TOKEN": TOKEN, "DUFFEL_API_URL": self.url}
        self.now = WEDNESDAY_NOON
        self.live_mode = False
        self.routes = dict(TEST_ROUTES)  # "WAW-LON" → its flights.
        self.default_flights = DEFAULT_FLIGHTS  # The flights of any other route.
        self.calls = defaultdict(list)  # Handler → the body of every call, refused or not.
        self.refusals = defaultdict(list)  # Handler → responses to return instead of running it. None runs it.
        self.order_replies = []  # Responses to give in place of an order that was made.
        self.airline_answers = asyncio.Event()  # Cleared, it keeps new orders in progress.
        self.airline_answers.set()
        self.offers, self.orders = {}, []
        self.max_offer_page_size = 200
        self.sent_offer_count = 0
        self.airline_errors = []  # Responses to attempted orders that the airline fails.
        self.payments = []
        self.duplicate_payment_count = 0  # Requests to pay for an order that already has a payment.
        self.payment_replies = []  # Responses to give in place of a payment that was made.
        self.payment_answers = asyncio.Event()  # Cleared, it withholds the response to a payment that was made.
        self.payment_answers.set()
        self.payment_status = "succeeded"  # "pending" leaves the order unpaid until `pay_order`.
        self.issues_tickets = True
        self.balance = Decimal("Infinity")
        self.airline_prices = {}  # Order id → the amount that repricing finds.
        self._search_of, self._attempted, self._cancellations = {}, set(), {}
        self._ids = itertools.count(1)

    async def __aenter__(self):
        app = web.Application(middlewares=[self._check_request])
        app.router.add_post("/air/offer_requests", self.create_offer_request)
        app.router.add_get("/air/offers", self.list_offers)
        app.router.add_get("/air/offers/{id}", self.get_offer)
        app.router.add_post("/air/orders", self.create_order)
        app.router.add_get("/air/orders", self.list_orders)
        app.router.add_get("/air/orders/{id}", self.get_order)
        app.router.add_post("/air/orders/{id}/actions/price", self.price_order)
        app.router.add_post("/air/payments", self.create_payment)
        app.router.add_get("/air/payments", self.list_payments)
        app.router.add_post("/air/order_cancellations", self.quote_cancellation)
        app.router.add_post("/air/order_cancellations/{id}/actions/confirm", self.confirm_cancellation)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def create_source(self, token=TOKEN, timeouts=None, per_hour=600, poll_intervals=(0,)):
        """The real client on this server, with this server's clock."""
        duffel = DuffelClient(token, self.url, timeouts)
        return DuffelSource(duffel, load_shipped_airspace(), per_hour, lambda: self.now.timestamp(), poll_intervals)

    def create_ticketing(self, timeouts=None):
        return DuffelTicketing(DuffelClient(TOKEN, self.url, timeouts))

    @property
    def searched(self):
        return [" ".join(body["slices"][0].values()) for body in self.calls["create_offer_request"]]

    @web.middleware
    async def _check_request(self, request, handler):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return build_error(401, "access_token_not_found")
        if request.headers.get("Duffel-Version") != "v2" or request.headers.get("Accept") != "application/json":
            return build_error(400, "unsupported_version")
        if request.can_read_body and request.content_type != "application/json":
            return build_error(400, "invalid_content_type_header")
        name = request.match_info.handler.__name__
        self.calls[name].append((await request.json())["data"] if request.can_read_body else None)
        response = self.refusals[name].pop(0) if self.refusals[name] else None
        return await handler(request) if response is None else response

    def _generate_id(self, prefix):
        return f"{prefix}_{next(self._ids):022}"

    async def create_offer_request(self, request):
        body = (await request.json())["data"]
        people, days = body["passengers"], [date.fromisoformat(way["departure_date"]) for way in body["slices"]]
        if any(len(person) != 1 for person in people) or days != sorted(days) or days[0] < self.now.date():
            return build_validation_error("validation_format")
        if sum(person.get("age", 2) < 2 for person in people) > people.count({"type": "adult"}):
            return build_validation_error("validation_length")
        route = "{origin}-{destination}".format(**body["slices"][0])
        if route == TIMEOUT_ROUTE:
            await asyncio.Event().wait()
        passengers = [
            {
                "id": self._generate_id("pas"),
                "age": None,
                "type": "infant_without_seat" if p.get("age", 2) < 2 else "child",
            }
            | p
            for p in people
        ]
        search_id = self._generate_id("orq")
        offers = [
            build_offer(self._generate_id("off"), plan, body, passengers, self.live_mode, self.now)
            for plan in reversed(self.routes.get(route, self.default_flights))
            if len(plan["via"]) <= body.get("max_connections", 1)
        ]
        self.offers |= {offer["id"]: offer for offer in offers}
        self._search_of |= {offer["id"]: search_id for offer in offers}
        inline = {} if request.query.get("return_offers") == "false" else {"offers": offers}
        self.sent_offer_count += len(inline.get("offers", ()))
        return build_response({"id": search_id, "live_mode": self.live_mode, "passengers": passengers} | inline, 201)

    async def list_offers(self, request):
        query = request.query
        max_segment_count = int(query.get("max_connections", 2)) + 1
        offers = [
            offer
            for offer in self.offers.values()
            if self._search_of[offer["id"]] == query["offer_request_id"]
            and all(len(part["segments"]) <= max_segment_count for part in offer["slices"])
        ]
        if query.get("sort") == "total_amount":
            offers.sort(key=lambda offer: float(offer["total_amount"]))
        start = int(query.get("after", 0))
        end = start + min(int(query.get("limit", 50)), self.max_offer_page_size)
        self.sent_offer_count += len(offers[start:end])
        return build_response(offers[start:end], after=str(end) if end < len(offers) else None)

    def pay_order(self, index=0):
        """Pay as staff do in Duffel's dashboard."""
        self.orders[index]["payment_status"] |= {"awaiting_payment": False, "paid_at": format_timestamp(self.now)}
        if self.issues_tickets:
            self.issue_tickets(index)

    def issue_tickets(self, index=0):
        self.orders[index]["documents"] = [
            {
                "type": "electronic_ticket",
                "unique_identifier": f"125{index:08}{number:02}",
                "passenger_ids": [each["id"]],
            }
            for number, each in enumerate(self.orders[index]["passengers"], 1)
        ]

    def delay_flight(self, index=0, **delay):
        """Retime the first leg, as an airline does."""
        order = self.orders[index]
        for segment in order["slices"][0]["segments"]:
            for name in ("departing_at", "arriving_at"):
                segment[name] = (datetime.fromisoformat(segment[name]) + timedelta(**delay)).isoformat()
        order["airline_initiated_changes"].append({"id": self._generate_id("aic"), "action_taken": None})

    def _check_offer(self, offer_id):
        if offer_id not in self.offers:
            return build_error(404, "not_found")
        is_expired = datetime.fromisoformat(self.offers[offer_id]["expires_at"]) <= self.now
        return build_error(422, "offer_expired", "invalid_state_error") if is_expired else None

    async def get_offer(self, request):
        refusal = self._check_offer(request.match_info["id"])
        return build_response(self.offers[request.match_info["id"]]) if refusal is None else refusal

    async def create_order(self, request):
        body = (await request.json())["data"]
        (offer_id,) = body["selected_offers"]
        if (refusal := self._check_offer(offer_id)) is not None:
            return refusal
        offer = self.offers[offer_id]
        if any(self._search_of[order["offer_id"]] == self._search_of[offer_id] for order in self.orders):
            return build_error(422, "offer_request_already_booked", "invalid_state_error")
        if offer_id in self._attempted:
            return build_error(422, "order_creation_already_attempted", "invalid_state_error")
        if error_code := _validate_order(body, offer):
            return build_validation_error(error_code)
        self._attempted.add(offer_id)
        await self.airline_answers.wait()
        if self.airline_errors:
            return self.airline_errors.pop(0)
        order = {
            "id": self._generate_id("ord"),
            "offer_id": offer_id,
            "booking_reference": f"PNR{len(self.orders) + 1:04}",
            "payment_status": {"awaiting_payment": True, "paid_at": None} | offer["payment_requirements"],
            "cancelled_at": None,
            "metadata": body.get("metadata"),
            "passengers": body["passengers"],
            "documents": [],
            "airline_initiated_changes": [],
            **{name: copy.deepcopy(offer[name]) for name in ("live_mode", "total_amount", "total_currency", "slices")},
        }
        self.orders.append(order)
        return self.order_replies.pop(0) if self.order_replies else build_response(order, 201)

    async def list_orders(self, request):
        filters = {name: request.query[name] for name in ("offer_id", "booking_reference") if name in request.query}
        found = [order for order in self.orders if filters.items() <= order.items()]
        start = int(request.query.get("after", 0))
        return build_response(
            found[start : start + ORDER_PAGE_SIZE],
            after=str(start + ORDER_PAGE_SIZE) if start + ORDER_PAGE_SIZE < len(found) else None,
        )

    def _find_order(self, order_id):
        return next(order for order in self.orders if order["id"] == order_id)

    async def get_order(self, request):
        order = self._find_order(request.match_info["id"])
        status = order["payment_status"]
        if status["payment_required_by"] and datetime.fromisoformat(status["payment_required_by"]) <= self.now:
            status["awaiting_payment"] = False
        return build_response(order)

    async def price_order(self, request):
        order = self._find_order(request.match_info["id"])
        order["total_amount"] = self.airline_prices.get(order["id"], order["total_amount"])
        return build_response(order)

    async def create_payment(self, request):
        body = (await request.json())["data"]
        order = self._find_order(body["order_id"])
        if order["payment_status"]["paid_at"] or any(each["order_id"] == order["id"] for each in self.payments):
            self.duplicate_payment_count += 1
            return build_error(422, "already_paid", "invalid_state_error")
        if error_code := self._validate_payment(body["payment"], order):
            return build_error(422, error_code, "invalid_state_error")
        payment = {"id": self._generate_id("pay"), "order_id": order["id"], "status": self.payment_status}
        self.payments.append(payment | body["payment"])
        self.balance -= Decimal(body["payment"]["amount"])
        if self.payment_status == "succeeded":
            self.pay_order(self.orders.index(order))
        await self.payment_answers.wait()
        return self.payment_replies.pop(0) if self.payment_replies else build_response(payment, 201)

    def _validate_payment(self, payment, order):
        failures = {
            "validation_inclusion": payment["type"] != "balance" or not isinstance(payment["amount"], str),
            "already_cancelled": order["cancelled_at"],
            "past_payment_required_by_date": not order["payment_status"]["awaiting_payment"],
            "price_changed": self.airline_prices.get(order["id"], order["total_amount"]) != order["total_amount"],
            "payment_amount_does_not_match_order_amount": payment["amount"] != order["total_amount"],
            "payment_currency_does_not_match_order_currency": payment["currency"] != order["total_currency"],
            "insufficient_balance": Decimal(payment["amount"]) > self.balance,
        }
        return next((code for code, has_failed in failures.items() if has_failed), None)

    async def list_payments(self, request):
        return build_response([each for each in self.payments if each["order_id"] == request.query["order_id"]])

    async def quote_cancellation(self, request):
        order = self._find_order(order_id := (await request.json())["data"]["order_id"])
        if order["cancelled_at"]:
            return build_error(422, "already_cancelled", "invalid_state_error")
        self._cancellations[cancellation_id := self._generate_id("ore")] = order
        return build_response({"id": cancellation_id, "order_id": order_id}, 201)

    async def confirm_cancellation(self, request):
        self._cancellations[request.match_info["id"]]["cancelled_at"] = format_timestamp(self.now)
        return build_response({"id": request.match_info["id"]})


def _validate_order(body, offer):
    if body["type"] != "hold" or "payments" in body or offer["payment_requirements"]["requires_instant_payment"]:
        return "invalid_order_create_type"
    seats = {person["id"]: person for person in offer["passengers"]}
    if sorted(person["id"] for person in body["passengers"]) != sorted(seats):
        return "validation_inclusion"
    day = date.fromisoformat(offer["slices"][-1]["segments"][0]["departing_at"][:10])
    for person in body["passengers"]:
        for field, pattern in FIELD_PATTERNS.items():
            if not re.fullmatch(pattern, person.get(field) or ""):
                return f"invalid_{field}"
        if offer["passenger_identity_documents_required"] and not person.get("identity_documents"):
            return "validation_required"
        age = (int(f"{day:%Y%m%d}") - int(person["born_on"].replace("-", ""))) // 10_000
        if seats[person["id"]]["age"] != (None if age >= 18 else age):
            return "born_on_does_not_match"
    laps = [person for person in body["passengers"] if "infant_passenger_id" in person]
    infants = sorted(seat["id"] for seat in seats.values() if seat["type"] == "infant_without_seat")
    is_seated = sorted(person["infant_passenger_id"] for person in laps) == infants
    return None if is_seated and all(seats[person["id"]]["type"] == "adult" for person in laps) else "invalid_infant"
