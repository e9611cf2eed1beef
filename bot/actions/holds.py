"""The write actions. Each is idempotent."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from bot.actions.base import BuiltInAction
from bot.bookings.records import Booking
from bot.bookings.service import BookingConfirmedError, HoldLimitError
from flights.offers import Offer, Query
from flights.source import DetailsRefused, OfferGone, PriceChanged, Travellers


class HoldRequest(Struct, frozen=True):
    offer: Offer
    query: Query
    travellers: Travellers
    key: str
    now: datetime
    chat: str
    replaces: str | None = None  # The code of the chat's hold that the new one replaces.


class HoldResult(Struct, frozen=True):
    """With no field set, the offer is gone."""

    booking: Booking | None = None
    repriced: Offer | None = None
    too_many: bool = False
    refused: Literal["phone", "details"] | None = None
    is_already_confirmed: bool = False  # The booking in `replaces` is confirmed, so nothing was changed.


class UpdateTravellersRequest(Struct, frozen=True):
    code: str
    travellers: Travellers
    now: datetime


class CancelRequest(Struct, frozen=True):
    code: str
    now: datetime


class ForgetRequest(Struct, frozen=True):
    chat: str
    now: datetime


class HoldOffer(BuiltInAction):
    NAME = "action_hold_offer"
    REQUEST_TYPE = HoldRequest

    async def handle_request(self, request: HoldRequest) -> HoldResult:
        try:
            booking = await self.services.booking_service.create_hold(
                request.chat,
                request.offer,
                request.query,
                request.travellers,
                request.key,
                request.now,
                request.replaces,
            )
            # A request that is repeated after an outage finds its booking, which may have ended since.
            return HoldResult(booking if booking.is_live(request.now) else None)
        except HoldLimitError:
            return HoldResult(too_many=True)
        except BookingConfirmedError:
            return HoldResult(is_already_confirmed=True)
        except DetailsRefused as refusal:
            return HoldResult(refused="phone" if refusal.is_phone else "details")
        except PriceChanged as change:
            return HoldResult(repriced=change.offer)
        except OfferGone:
            return HoldResult()


class UpdateTravellers(BuiltInAction):
    NAME = "action_update_travellers"
    REQUEST_TYPE = UpdateTravellersRequest

    async def handle_request(self, request: UpdateTravellersRequest) -> Booking:
        return await self.services.booking_service.update_travellers(request.code, request.travellers, request.now)


class CancelHold(BuiltInAction):
    NAME = "action_cancel_hold"
    REQUEST_TYPE = CancelRequest

    async def handle_request(self, request: CancelRequest) -> Booking:
        return await self.services.booking_service.cancel_booking(request.code, request.now, by_traveller=True)


class ForgetHolds(BuiltInAction):
    NAME = "action_forget_holds"
    REQUEST_TYPE = ForgetRequest

    async def handle_request(self, request: ForgetRequest) -> ForgetRequest:
        await self.services.booking_service.forget_chat(request.chat, request.now)
        return request
