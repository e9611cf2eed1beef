"""The cities abroad that stand in for one in closed airspace."""

from flights.airspace import Airspace
from flights.gateways import Gateway
from nlu_engine.gazetteer import load_gazetteer


def find_gateways(airspace: Airspace, code: str, other_endpoint: str | None) -> list[Gateway]:
    places = load_gazetteer().places
    other_city = places[other_endpoint].city if other_endpoint else None
    return [gateway for gateway in airspace.list_gateways(places[code]) if gateway.code != other_city]
