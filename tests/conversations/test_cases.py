import pytest
from conversation_cases import CASES, find_wrong_fields, mark_case, read_cases


@pytest.mark.parametrize("case", [mark_case(case) for case in read_cases(sorted(CASES.glob("*.yaml")))])
async def test_a_conversation_ends_in_the_right_trip(dialogue, case):
    assert await find_wrong_fields(dialogue, case) == {}
