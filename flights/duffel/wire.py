"""The fields of Duffel's responses that are decoded. Other fields are ignored."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated

from msgspec import Meta, Struct

LocalTime = Annotated[datetime, Meta(tz=False)]
AwareDatetime = Annotated[datetime, Meta(tz=True)]


class Airport(Struct):
    iata_code: str
    time_zone: str
    iata_country_code: str | None = None


class Airline(Struct):
    name: str
    iata_code: str | None = None


class Aircraft(Struct):
    iata_code: str | None = None


class Stop(Struct):
    airport: Airport


class Baggage(Struct):
    type: str
    quantity: int


class SegmentPassenger(Struct):
    passenger_id: str
    cabin_class: str | None = None
    baggages: list[Baggage] | None = None


class Segment(Struct):
    origin: Airport
    destination: Airport
    departing_at: LocalTime
    arriving_at: LocalTime
    marketing_carrier: Airline
    marketing_carrier_flight_number: str
    operating_carrier: Airline | None = None
    aircraft: Aircraft | None = None
    stops: list[Stop] | None = None
    passengers: list[SegmentPassenger] = []


class Slice(Struct):
    segments: Annotated[list[Segment], Meta(min_length=1)]


class Passenger(Struct):
    id: str
    age: int | None = None


class PaymentRequirements(Struct):
    requires_instant_payment: bool


class Condition(Struct):
    allowed: bool | None = None


class Conditions(Struct):
    refund_before_departure: Condition | None = None
    change_before_departure: Condition | None = None


class Offer(Struct):
    id: str
    live_mode: bool
    expires_at: AwareDatetime
    total_amount: Decimal
    total_currency: str
    slices: Annotated[list[Slice], Meta(min_length=1)]
    passengers: list[Passenger]
    payment_requirements: PaymentRequirements
    passenger_identity_documents_required: bool = False
    conditions: Conditions | None = None


class PaymentStatus(Struct):
    awaiting_payment: bool
    payment_required_by: AwareDatetime | None = None
    price_guarantee_expires_at: AwareDatetime | None = None
    paid_at: AwareDatetime | None = None


class Order(Struct):
    id: str
    booking_reference: str
    total_amount: Decimal
    total_currency: str
    payment_status: PaymentStatus
    cancelled_at: AwareDatetime | None = None
    metadata: dict[str, object] | None = None


class OrderSlice(Struct):
    segments: list[Segment] = []  # An airline's change may leave none.


class OrderPassenger(Struct):
    id: str
    given_name: str = ""
    family_name: str = ""


class Document(Struct):
    type: str
    unique_identifier: str
    passenger_ids: list[str] | None = None


class AirlineChange(Struct):
    id: str
    action_taken: str | None = None


class OrderDetails(Order):
    """Only ticketing decodes these fields, so that an unexpected one cannot fail a hold."""

    slices: list[OrderSlice] = []
    passengers: list[OrderPassenger] = []
    documents: list[Document] | None = None
    airline_initiated_changes: list[AirlineChange] | None = None


class Payment(Struct):
    id: str
    status: str | None = None


class Resource(Struct):
    """An offer request, a cancellation or a repriced order."""

    id: str


class Pagination(Struct):
    after: str | None = None


class Response[T](Struct):
    data: T
    meta: Pagination | None = None

    @property
    def next_cursor(self) -> str | None:
        return self.meta.after if self.meta else None


class ApiError(Struct):
    type: str | None = None
    code: Annotated[str, Meta(pattern=r"\A\w{0,80}\Z")] | int | None = None  # It is logged, so free text is rejected.


class ErrorResponse(Struct):
    errors: Annotated[list[ApiError], Meta(min_length=1)]
