"""The inspector shows what the bot used, under Ukrainian names."""

import re

from dialogue_client import REQUEST

from bot.admin.app import STATIC_DIRECTORY
from bot.admin.error_detection import ReviewReason
from nlu_engine.bundle import SHIPPED, read_manifest
from nlu_engine.frame import Slot
from policies.actions import Action


async def test_a_name_and_a_phone_are_shown_as_the_form_took_them(site):
    async def list_values(text):
        frame = (await site.send_sandbox_event(text))["frame"]
        return [(value["slot"], value["value"]) for value in frame["values"]]

    assert ("origin", "Варшава (WAW)") in await list_values(REQUEST)
    await site.send_sandbox_event("1")
    assert await list_values("Софія Мельник") == [("name", "SOFIIA MELNYK")]
    assert await list_values("067 123 45 67") == [("phone", "+380671234567")]


async def test_the_editor_starts_from_the_polarity_that_the_model_read(site):
    spans = (await site.post_json("read", text="не до Лондона, а до Рима"))["spans"]
    assert [span["stance"] for span in spans] == ["rejected", "wanted"]


def test_every_label_has_a_ukrainian_name():
    source = (STATIC_DIRECTORY / "names.js").read_text("utf-8")
    tables = dict(re.findall(r"const (\w+) = \{(.*?)\};", source, re.DOTALL))
    labels = read_manifest(SHIPPED).labels
    for table, expected in {
        "INTENTS": "+".join(labels.intents).split("+"),
        "ACTS": labels.acts,
        "SLOT_PARTS": ".".join(labels.slots).split("."),
        "FIELDS": Slot,
        "ACTIONS": Action,
        "REASONS": ReviewReason,
    }.items():
        assert set(expected) - set(re.findall(r'(\w+): "', tables[table])) == set(), table
