"""Whole booking conversations with the shipped model."""

import pytest
from booking_tasks import CONVERSATIONS_DIRECTORY, load_tasks, open_agency, play_task
from conversation_cases import mark_case

TASKS = load_tasks(sorted((CONVERSATIONS_DIRECTORY / "tasks").iterdir()))


@pytest.mark.parametrize("task", list(map(mark_case, TASKS)))
async def test_a_task_ends_with_the_expected_holds(assistant, sqlite_settings, task):
    async with open_agency(assistant, sqlite_settings) as client:
        errors, transcript, _ = await play_task(client, assistant, task)
    assert not errors, "\n".join((transcript, *errors))
