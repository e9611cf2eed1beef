"""Counts and the trial chat."""

from datetime import timedelta

from charters import OUTBOUND_ROW, import_rows
from dialogue_client import REQUEST

CHARTER = "з Кишинева до Анталії 3 червня, один дорослий"


async def test_searches_holds_and_unsold_routes_are_counted_by_day(site, tmp_path):
    await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW)
    await site.send_as_chat("a", REQUEST)
    site.dialogue.now += timedelta(days=1)
    await site.send_as_chat("b", REQUEST)
    site.dialogue.chat = "c"
    await site.dialogue.reach_confirmation(CHARTER)
    await site.dialogue.press_button("Так")
    counts = await site.get_json("counts/7")
    assert [(day["searches"], day["holds"]) for day in counts["days"]] == [(0, 0)] * 5 + [(1, 0), (2, 1)]
    assert counts["unmet"]["unsold"] == {"total": 2, "routes": [["Варшава → Лондон", 2]]}


async def test_unmet_demand_is_split_by_cause_and_counted_once_for_each_traveller(site, tmp_path):
    single_day_row = "PQ 7101;Кишинів;Анталія;6:40;9:50;чт;03.06.2027;03.06.2027;189;EUR;0"
    await import_rows(site.booking_services, tmp_path, single_day_row)
    await site.send_as_chat("a", CHARTER, "/cancel", CHARTER)
    await site.send_as_chat("b", CHARTER.replace("червня", "вересня"), "а 20 вересня?")
    await site.send_as_chat("c", REQUEST, "а 20 вересня?", "/cancel", REQUEST)
    assert {cause: each["routes"] for cause, each in (await site.get_json("counts/7"))["unmet"].items()} == {
        "sold_out": [["Кишинів → Анталія", 1]],
        "no_dates": [["Кишинів → Анталія", 1]],
        "unsold": [["Варшава → Лондон", 1]],
    }


async def test_a_trial_shows_the_spans_the_trip_and_the_action_values(site):
    turn = await site.send_sandbox_event(REQUEST)
    spans = {span["slot"]: REQUEST[span["start"] : span["end"]] for span in turn["reading"]["spans"]}
    assert (spans["fromloc.city_name"], spans["toloc.city_name"]) == ("Варшави", "Лондона")
    origin = turn["trip"][0]
    assert origin["value"] == "Варшава (WAW)" and 0.5 < origin["confidence"] <= 1
    assert [logged["action"] for logged in turn["choices"]] == ["search", "show_offers"]
    assert all(logged["values"][0][0] == logged["action"] for logged in turn["choices"])


async def test_a_trial_takes_no_seat_and_leaves_nothing_in_the_store(site, tmp_path):
    def first_button(turn):
        return turn["messages"][-1]["buttons"][0][0]["payload"]

    await import_rows(site.booking_services, tmp_path, OUTBOUND_ROW)
    before = [row async for row in site.store.dump_rows()]
    await site.send_sandbox_event(payload=first_button(await site.send_sandbox_event(CHARTER)))
    await site.send_sandbox_event("Olena Koval")
    assert (await site.send_sandbox_event(payload=first_button(await site.send_sandbox_event("+380670000000"))))[
        "stopped"
    ]
    assert [row async for row in site.store.dump_rows()] == before


async def test_a_bad_request_gets_one_line(site):
    assert "not the JSON expected" in (await site.post_json("trial", 400, chat="one"))["error"]
    assert "4,096" in (await site.post_json("read", 400, text="а" * 5000))["error"].replace("4096", "4,096")
