"""Hand-built semantic frames, so that tests of the tracker do not depend on the model."""

from datetime import date

from flights.airspace import load_shipped_airspace
from nlu_engine.frame import Act, EntityCandidates, Mention, People, SemanticFrame, Slot
from nlu_engine.grammars.dates import parse_date
from nlu_engine.prediction import Polarity
from policies.state.dialogue import DialogueState
from policies.tracking.tracker import TrackerContext, track_frame

TRACKER_CONTEXT = TrackerContext(date(2027, 3, 10), load_shipped_airspace())


def build_mention(slot, value, polarity=Polarity.AFFIRMED, confidence=1.0):
    if slot in ("origin", "destination", "via", "place", "airline") and value:
        value = EntityCandidates(tuple(value.split()))
    elif slot in ("date", "return_date") and isinstance(value, str):
        value = parse_date(value)
    elif slot == "passengers" and isinstance(value, int):
        value = People(total=value)
    return Mention(Slot(slot), value, confidence, polarity)


def build_user_frame(act=Act.VALUE, *, rejected=(), cleared=(), confidence=1.0, **affirmed):
    mentions = [build_mention(slot, value, confidence=confidence) for slot, value in affirmed.items()]
    mentions += [build_mention(slot, value, Polarity.NEGATED) for slot, value in dict(rejected).items()]
    mentions += [build_mention(slot, None, Polarity.CLEARED) for slot in cleared]
    return SemanticFrame(act, tuple(mentions), confidence)


def track_frames(*frames, state=None):
    state = state or DialogueState()
    for frame in frames:
        state = track_frame(state, frame, TRACKER_CONTEXT)
    return state
