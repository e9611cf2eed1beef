import pytest
from user_frames import build_user_frame, track_frames

from nlu_engine.frame import Act
from nlu_engine.interpret import build_frame
from nlu_engine.prediction import NluPrediction, Polarity, Span
from nlu_engine.ukrainian import read_words
from policies.actions import Action
from policies.selection.mask import get_allowed_actions
from policies.summary import serialize_trip
from policies.tracking.transitions import apply_system_action

ROUTE = build_user_frame(origin="WAW", destination="ROM")


def create_prediction(text, spans=(), act="value", act_confidence=0.9, intent=("none", 0.9)):
    """A slot that starts with ! is negated, and one with ~ is cleared."""
    found = []
    for words, slot in dict(spans).items():
        start, polarity = (
            text.index(words),
            {"!": Polarity.NEGATED, "~": Polarity.CLEARED}.get(slot[0], Polarity.AFFIRMED),
        )
        found.append(Span(start, start + len(words), slot.lstrip("!~"), words.lower(), 0.99, polarity))
    return NluPrediction(text, read_words(text), (intent,), ((act, act_confidence),), tuple(found))


def track_prediction(state, prediction):
    return track_frames(build_frame(prediction), state=state)


def test_a_bare_value_may_start_a_trip():
    assert track_prediction(
        track_frames(), create_prediction("на завтра", {"завтра": "depart_date.today_relative"})
    ).trip.date


def test_out_of_scope_text_answers_no_question():
    state = track_prediction(
        apply_system_action(track_frames(), Action.REQUEST_ORIGIN),
        create_prediction("погода в Турині", act="out_of_scope"),
    )
    assert serialize_trip(state.trip) == {}


@pytest.mark.parametrize(("intent_confidence", "act"), [(0.9, Act.INFORM), (0.5, Act.OUT_OF_SCOPE)])
def test_the_more_confident_head_decides_what_is_out_of_scope(intent_confidence, act):
    assert build_frame(create_prediction("на матч", (), "out_of_scope", 0.6, ("flight", intent_confidence))).act is act


def test_a_corrected_day_keeps_the_month_of_the_rejected_one():
    spans = {"5": "!depart_date.day_number", "липня": "!depart_date.month_name", "6": "depart_date.day_number"}
    assert (
        serialize_trip(track_prediction(track_frames(ROUTE), create_prediction("не 5 липня, а 6", spans)).trip)["date"]
        == "2027-07-06"
    )


def test_a_town_takes_the_role_of_its_country():
    prediction = create_prediction("Турин, це в Італії", {"Турин": "city_name", "Італії": "toloc.state_name"})
    assert serialize_trip(track_prediction(track_frames(), prediction).trip) == {"destination": "TRN"}


def test_clearing_a_limit_is_no_answer_to_the_open_question():
    state = apply_system_action(
        track_frames(build_user_frame(origin="WAW", destination="ROM", nonstop=True)), Action.REQUEST_PASSENGERS
    )
    prediction = create_prediction("одна пересадка не біда", {"пересадка": "~flight_stop"})
    assert serialize_trip(track_prediction(state, prediction).trip) == {"origin": "WAW", "destination": "ROM"}


def test_any_noun_is_not_guessed_to_be_a_companion():
    state = apply_system_action(track_frames(ROUTE), Action.REQUEST_PASSENGERS)
    assert track_prediction(state, create_prediction("хай буде з вечерею")).trip.passengers is None


def test_a_verbose_answer_to_the_first_question_counts():
    prediction = create_prediction("давайте вже тоді завтра", {"завтра": "depart_date.today_relative"})
    assert track_prediction(apply_system_action(track_frames(), Action.REQUEST_DATE), prediction).trip.date


@pytest.mark.parametrize(("word", "first_day"), [("день", "2027-08-01"), ("дату", None)])
def test_leaving_the_day_open_keeps_the_month(word, first_day):
    state = track_prediction(
        track_frames(ROUTE, build_user_frame(date="у серпні")),
        create_prediction(f"{word} забудь", {word: "~depart_date.date"}),
    )
    assert serialize_trip(state.trip).get("date") == first_day


@pytest.mark.parametrize(("number", "day"), [("16", "2027-06-16"), ("25", "2027-06-15")])
def test_a_number_too_large_for_a_party_may_correct_the_day(number, day):
    state = apply_system_action(track_frames(ROUTE, build_user_frame(date="15 червня")), Action.REQUEST_PASSENGERS)
    assert serialize_trip(track_prediction(state, create_prediction(number)).trip)["date"] == day


@pytest.mark.parametrize(("text", "passengers"), [("буде троє дорослих", 3), ("буде ще троє дорослих", 5)])
def test_people_are_added_only_with_a_word_of_joining(text, passengers):
    state = track_prediction(
        track_frames(ROUTE, build_user_frame(passengers=2)), create_prediction(text, {"троє дорослих": "party.added"})
    )
    assert state.trip.passengers.size == passengers


def test_an_ambiguous_place_said_twice_is_guessed_and_confirmed():
    prediction = create_prediction("до Ірландії", {"Ірландії": "toloc.state_name"})
    once = track_prediction(track_frames(build_user_frame(origin="WAW")), prediction)
    assert once.trip.destination is None
    twice = track_prediction(apply_system_action(once, Action.OFFER_CANDIDATES), prediction)
    assert twice.trip.destination == "DUB"
    assert list(get_allowed_actions(twice)) == [Action.CONFIRM_DESTINATION]
