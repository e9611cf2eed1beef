"""The flights of a route: their times, numbers and aircraft."""

from msgspec import Struct

from flights.clocks import DAY, HOUR, MINUTE, get_standard_offset
from flights.demo.airports import Airport, Size
from flights.demo.carriers import Carrier, CarrierType
from flights.demo.network import Network, Service
from nlu_engine.gazetteer import distance_km

TIME_STEP = 5 * MINUTE
# In winter time. Summer time makes them an hour later, which still leaves each flight on its own date.
FIRST_DEPARTURE = 5 * HOUR + 30 * MINUTE
LAST_DEPARTURE = 22 * HOUR + 30 * MINUTE
LAST_LOWCOST_DEPARTURE = 21 * HOUR + 30 * MINUTE

# A hub's flights land before these hours and leave after them. The first that suit a route are used.
_INBOUND_WAVES = (8, 12, 16, 20, 24, 6)
_OUTBOUND_WAVES = (12, 20, 8, 16)

TAXI_TIME = 35 * MINUTE
CRUISE_KM_H = 830
JET_STREAM_FACTOR = 0.05  # The share of the time gained flying due east, and lost flying west.


class Flight(Struct, frozen=True, eq=False):
    carrier: Carrier
    number: int
    origin: Airport
    destination: Airport
    km: float
    departs: int  # Seconds after 00:00 UTC of the local date of departure, so it may be negative.
    duration: int
    weekdays: int
    aircraft: str
    seed: int


def build_flights(network: Network, origin: Airport, destination: Airport) -> list[Flight]:
    if not (services := network.list_services(origin, destination)):
        return []
    km = distance_km(origin.place, destination.place)
    duration = _compute_duration(origin, destination, km)
    offset = get_standard_offset(origin.place.timezone)
    wall_clock_duration = duration + get_standard_offset(destination.place.timezone) - offset
    is_thin = min(origin.size, destination.size) <= Size.MEDIUM
    flights = []
    for service in services:
        is_inbound = destination is service.base
        first_number = 100 + (service.seed >> 16) % 1200 * 8 + is_inbound
        flights += [
            Flight(
                carrier=service.carrier,
                number=first_number + 2 * slot,
                origin=origin,
                destination=destination,
                km=km,
                departs=local - offset,
                duration=duration,
                weekdays=service.weekdays,
                aircraft=service.carrier.select_aircraft(km, is_thin),
                seed=(service.seed >> 40) + 101 * (2 * slot + is_inbound),
            )
            for slot, local in enumerate(_compute_departure_times(service, is_inbound, wall_clock_duration))
        ]
    return flights


def _compute_duration(origin: Airport, destination: Airport, km: float) -> int:
    east = (destination.place.lon - origin.place.lon + 180) % 360 - 180
    north = destination.place.lat - origin.place.lat
    airborne = km / CRUISE_KM_H * HOUR * (1 - JET_STREAM_FACTOR * east / (abs(east) + abs(north)))
    return round((TAXI_TIME + airborne) / TIME_STEP) * TIME_STEP


def _compute_departure_times(service: Service, is_inbound: bool, wall_clock_duration: int) -> list[int]:
    """Return local times of day. `wall_clock_duration` is the local arrival minus the local departure."""
    random_bits = service.seed >> (24 if is_inbound else 32)
    if service.carrier.kind is CarrierType.LOWCOST:
        window = (LAST_LOWCOST_DEPARTURE - FIRST_DEPARTURE) // service.per_day // TIME_STEP
        return [FIRST_DEPARTURE + (slot * window + random_bits % window) * TIME_STEP for slot in range(service.per_day)]
    spread = random_bits % 12 * TIME_STEP
    if is_inbound:
        times = [(wave * HOUR - 20 * MINUTE - spread - wall_clock_duration) % DAY for wave in _INBOUND_WAVES]
    else:
        times = [wave * HOUR + 40 * MINUTE + spread for wave in _OUTBOUND_WAVES]
    return sorted([time for time in times if FIRST_DEPARTURE <= time <= LAST_DEPARTURE][: service.per_day])
