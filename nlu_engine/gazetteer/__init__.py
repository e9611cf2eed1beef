"""Cities, airports, countries and airlines: their Ukrainian case forms, and finding them in what users type."""

from nlu_engine.gazetteer.lookup import Gazetteer, load_gazetteer
from nlu_engine.gazetteer.records import Airline, Country, Match, Place, distance_km

__all__ = ["Airline", "Country", "Gazetteer", "Match", "Place", "distance_km", "load_gazetteer"]
