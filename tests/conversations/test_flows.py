"""The dialogue logic alone: each case in `flows/` gives the labels that the model would predict."""

import pytest
import yaml
from booking_tasks import CONVERSATIONS_DIRECTORY, open_agency, play_task
from gold_frames import ANNOTATION, build_gold_prediction

PATHS = sorted((CONVERSATIONS_DIRECTORY / "flows").glob("*.yaml"))
CASES = [case for path in PATHS for case in yaml.safe_load(path.read_text("utf-8"))]
REQUEST = {
    "say": "[Краків](fromloc.city_name) [Лондон](toloc.city_name) [14](depart_date.day_number) "
    "[квітня](depart_date.month_name) [один](party.total)"
}
# The steps that lead to each value of a case's `start`. The offers are FR 2433, W6 2003 and BA 873.
OPENING_STEPS = [REQUEST, {"say": "[другий](@offer)", "acts": "choose"}]
OPENING_STEPS += [{"say": "[Остап](given_name) [Гнатюк](surname)"}, {"say": "[0501234567](phone)"}]
OPENING_STEPS += [{"say": "так", "acts": "yes"}]
START_PHASES = (None, "offer", "name", "phone", "hold", "booked")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
async def test_a_labelled_conversation_ends_as_expected(assistant, sqlite_settings, monkeypatch, case):
    steps = OPENING_STEPS[: START_PHASES.index(case.get("start"))] + case["steps"]
    predictions = [build_gold_prediction(step["say"], step.get("acts", "value")) for step in steps]
    predictions_by_text = {each.text: each for each in (build_gold_prediction("так", "yes"), *predictions)}

    async def predict_text(text, context):
        return predictions_by_text[text]

    monkeypatch.setattr(assistant.services.predictor, "predict_text", predict_text)
    task = case | {"steps": [step | {"say": ANNOTATION.sub(r"\1", step["say"])} for step in steps]}
    async with open_agency(assistant, sqlite_settings) as client:
        errors, transcript, _ = await play_task(client, assistant, task)
    assert not errors, "\n".join((transcript, *errors))
