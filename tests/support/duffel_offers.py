"""Offers in Duffel's shape, for its documented test routes and for any other."""

from datetime import date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from nlu_engine.gazetteer import load_gazetteer

AIRLINES = {"ZZ": "Duffel Airways", "LO": "LOT", "FR": "Ryanair", "Q9": "Nowhere Air"}
UNLISTED_AIRPORTS = {
    "PVD": ("America/New_York", "US"),
    "XFW": ("Europe/Berlin", "DE"),
}  # Airports that the gazetteer lacks.
BAGS = [{"type": "checked", "quantity": 1}, {"type": "carry_on", "quantity": 1}]


def build_flight(price="100.00", hour=9, airline="ZZ", operator=None, via=(), landings=(), bags=BAGS, **fields):
    """One offer of a route. `fields` go into it as they are."""
    way = {"hour": hour, "airline": airline, "operator": operator or airline, "via": via, "landings": landings}
    return {"price": price, "bags": bags, "fields": fields, **way}


def build_instant_payment_flight(**options):
    terms = {"requires_instant_payment": True, "payment_required_by": None, "price_guarantee_expires_at": None}
    return build_flight(payment_requirements=terms, **options)


DEFAULT_FLIGHTS = [build_flight(), build_flight("150.50", hour=14, airline="LO")]
TEST_ROUTES = {
    "PVD-RAI": [],
    "JFK-EWR": [build_flight()],
    "LHR-DXB": [build_flight(via=["IST"]), build_flight("120.00", via=["FRA", "DOH"])],
    "BTS-MRU": [build_flight(bags=[])],
    "DXB-AMS": [build_flight(landings=["ATH"])],
}
TIMEOUT_ROUTE = "STN-LHR"


def build_airport(code):
    """A city's code stands for its main airport."""
    if code in UNLISTED_AIRPORTS:
        zone, country = UNLISTED_AIRPORTS[code]
    else:
        known = load_gazetteer().places[code]
        code, zone, country = code if code in known.airports else known.airports[0], known.timezone, known.country
    return {"type": "airport", "iata_code": code, "name": code, "iata_country_code": country, "time_zone": zone}


def build_carrier(code):
    return {"iata_code": code, "name": AIRLINES[code]}


def build_slice(body, plan, seats):
    """Each flight takes 2 h 26 min, and the next leaves 94 minutes later."""
    airports = [build_airport(code) for code in (body["origin"], *plan["via"], body["destination"])]
    day = date.fromisoformat(body["departure_date"])
    start = datetime(day.year, day.month, day.day, plan["hour"], tzinfo=ZoneInfo(airports[0]["time_zone"])).timestamp()

    def format_local_time(minutes, airport):
        moment = datetime.fromtimestamp(start + 60 * minutes, ZoneInfo(airport["time_zone"]))
        return moment.replace(tzinfo=None).isoformat()

    segments = [
        {
            "origin": origin,
            "destination": destination,
            "departing_at": format_local_time(240 * index, origin),
            "arriving_at": format_local_time(240 * index + 146, destination),
            "duration": "PT02H26M",
            "marketing_carrier": build_carrier(plan["airline"]),
            "marketing_carrier_flight_number": f"{plan['hour']:03}{index}",
            "operating_carrier": build_carrier(plan["operator"]),
            "aircraft": None,
            "stops": [{"airport": build_airport(code), "duration": "PT30M"} for code in plan["landings"]],
            "passengers": seats,
        }
        for index, (origin, destination) in enumerate(pairwise(airports))
    ]
    return {"origin": airports[0], "destination": airports[-1], "duration": None, "segments": segments}


def build_offer(offer_id, plan, request, passengers, live_mode, now):
    seats = [
        {
            "passenger_id": person["id"],
            "cabin_class": request["cabin_class"],
            "baggages": [] if person["type"] == "infant_without_seat" else plan["bags"],
        }
        for person in passengers
    ]
    return {
        "id": offer_id,
        "live_mode": live_mode,
        "expires_at": format_timestamp(now + timedelta(minutes=30)),
        "total_amount": plan["price"],
        "total_currency": "EUR",
        "tax_amount": None,
        "owner": build_carrier(plan["airline"]),
        "passengers": passengers,
        "slices": [build_slice(body, plan, seats) for body in request["slices"]],
        "conditions": {"refund_before_departure": None, "change_before_departure": None},
        "passenger_identity_documents_required": False,
        "payment_requirements": {
            "requires_instant_payment": False,
            "payment_required_by": format_timestamp(now + timedelta(hours=12)),
            "price_guarantee_expires_at": None,
        },
    } | plan["fields"]


def format_timestamp(moment):
    return moment.astimezone(ZoneInfo("UTC")).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
