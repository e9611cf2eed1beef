"""Revising a frame against the dialogue state, which the model sees only in outline.

The model cannot know which offers are shown, which dates were searched, or who is booked.
"""

from datetime import date

from nlu_engine.frame import SemanticFrame
from policies.state.dialogue import DialogueState
from policies.tracking.rescoring import acts, answers, choices, passengers, passports, trip_changes

RULES = (
    passports.read_passport,
    acts.confirm_restart,
    acts.drop_unrelated_values,
    acts.settle_uncertain_acts,
    answers.settle_yes_or_no,
    acts.replace_empty_act,
    acts.separate_remark_from_value,
    acts.revise_question,
    choices.select_by_filter,
    choices.apply_price_ceiling,
    choices.change_airline,
    choices.resolve_contrast,
    choices.apply_hints,
    choices.refer_to_earlier_search,
    trip_changes.revise_undo,
    trip_changes.revise_date_role,
    trip_changes.shift_both_dates,
    trip_changes.keep_week,
    trip_changes.revise_route,
    trip_changes.fly_between_cities,
    trip_changes.fill_from_hints,
    passengers.remove_passenger,
    passengers.add_passenger,
    passengers.add_companion,
    passengers.reuse_passengers,
    passengers.correct_phone_digits,
    passengers.correct_phone_ending,
)


def rescore_frame(state: DialogueState, frame: SemanticFrame, today: date) -> SemanticFrame:
    for apply_rule in RULES:
        frame = apply_rule(state, frame, today)
    return frame
