import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from policy_logs import LATER, LOGGED_AT, POLICY, log_lines, read_log_lines

from policies.selection.episodes import CORRUPT_LINES, OTHER_FORMAT, OTHER_POLICY, STILL_OPEN
from policies.selection.features import FEATURE_COUNT
from policies.selection.records import LOG_FORMAT_VERSION, PaymentRecord, RatingRecord, decode_record, encode_record

DECISION, END = next(lines for seed in range(99) if len(lines := list(log_lines(1, seed=seed))) == 2)
END_RECORD = decode_record(END)
HEADER = (LOG_FORMAT_VERSION, END_RECORD.episode, LOGGED_AT)
UNCERTAIN_END = encode_record(replace(END_RECORD, progress=replace(END_RECORD.progress, uncertainty=0.4)))


@pytest.mark.parametrize(
    ("lines", "expected_reward"),
    [
        ([DECISION], -15),
        ([DECISION, END], 15),
        ([DECISION, DECISION + b"\r\n", END, DECISION, END], 15),
        ([DECISION, END, encode_record(RatingRecord(*HEADER, liked=False))], -5),
        ([DECISION, UNCERTAIN_END], 10),
        ([DECISION, UNCERTAIN_END, encode_record(PaymentRecord(*HEADER))], 25),
    ],
)
def test_an_episode_earns_what_the_log_shows(lines, expected_reward):
    (episode,) = read_log_lines(lines).list_finished_episodes(LATER)
    assert (len(episode.choices), episode.reward) == (1, expected_reward)


@pytest.mark.parametrize(
    ("line", "now", "cause"),
    [
        (DECISION[:-9], LATER, CORRUPT_LINES),
        (DECISION.replace(b'"features":[', b'"features":[0,'), LATER, CORRUPT_LINES),
        (DECISION.replace(b'"features":[0.0,', b'"features":['), LATER, CORRUPT_LINES),
        (DECISION.replace(b'"action":"request_', b'"action":"confirm_'), LATER, CORRUPT_LINES),
        (DECISION.replace(b'"format":1', b'"format":2'), LATER, OTHER_FORMAT),
        (DECISION.replace(POLICY.version.encode(), b"rules"), LATER, OTHER_POLICY),
        (DECISION, LOGGED_AT + 60, STILL_OPEN),
    ],
)
def test_what_cannot_be_used_is_skipped_and_counted(line, now, cause):
    reader = read_log_lines([line, b""])
    assert (reader.list_finished_episodes(now), reader.skipped) == ([], {cause: 1})


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, len(DECISION) - 1), st.binary(max_size=4))
def test_a_corrupt_line_never_stops_the_reader(cut, junk):
    reader = read_log_lines([DECISION[:cut] + junk + DECISION[cut + len(junk) :], DECISION[:cut], END])
    choice_count = sum(len(episode.choices) for episode in reader.iterate_episodes())
    assert len(reader.features) == choice_count * FEATURE_COUNT
