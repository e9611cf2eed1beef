from hypothesis import given, settings
from hypothesis import strategies as st
from user_frames import track_frames

from policies.callbacks import parse_payload
from policies.flows import FLOWS
from policies.flows.buttons import build_answer_frame

CALLBACK_TYPES = [callback_type for flow in FLOWS for callback_type in sorted(flow.callback_types)]
ARGUMENTS = st.builds("{}={}".format, st.sampled_from(["origin", "date", "passengers", "hours"]), st.text(max_size=12))


def test_each_callback_type_belongs_to_one_flow():
    assert len(set(CALLBACK_TYPES)) == len(CALLBACK_TYPES)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(CALLBACK_TYPES), st.text(max_size=70) | ARGUMENTS)
def test_any_payload_is_parsed_whole_or_refused(callback_type, argument):
    payload = f"0:{callback_type}:{argument}"
    data = parse_payload(payload)
    assert data.payload == payload or data.type not in CALLBACK_TYPES
    if frame := build_answer_frame(data, track_frames()):
        assert track_frames(frame).selected_offer is None
