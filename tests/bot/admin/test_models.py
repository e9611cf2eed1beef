"""A retrained model is compared with the one in use, replaces it, and is rolled back."""

import asyncio
import shutil
from datetime import timedelta

import pytest
from admin_site import open_site
from dialogue_client import WEDNESDAY_NOON
from msgspec.structs import replace
from typer.testing import CliRunner

from bot.doctor.models import check_nlu
from bot.registry.models import MAX_FINE_TUNED_COUNT, MAX_INACTIVE_COUNT, Comparison, ModelRegistry, Score
from bot.settings import Settings
from common.errors import InputError
from leleka.main import app
from nlu_engine.bundle import SHIPPED, read_manifest, write_manifest

LINE = "flight\tхочу полетіти з [Варшави](fromloc.city_name) до [{}](toloc.city_name)\n"
TEXT = "хочу полетіти з Варшави до Відня"


@pytest.fixture
def model(sqlite_settings, tmp_path):
    for split, city in (("train", "Рима"), ("dev", "Лондона")):
        (tmp_path / "corpus" / split).mkdir(parents=True)
        (tmp_path / "corpus" / split / "requests.tsv").write_text(LINE.format(city), "utf-8")

    async def run_command(command, *arguments, **settings):
        arguments += ("--corpus", tmp_path / "corpus") if command == "promote" else ()
        runner = CliRunner(env={"LELEKA_HOME": str(sqlite_settings.home), **settings})
        result = await asyncio.to_thread(runner.invoke, app, ["model", command, *map(str, arguments)])
        return " ".join(f"{result.output} {result.exception or ''}".split())

    return run_command


@pytest.fixture
def mislabelled_bundle(tmp_path):
    """The shipped model, but it calls every flight a meal."""
    bundle = shutil.copytree(SHIPPED, tmp_path / "bundle")
    manifest = read_manifest(bundle)
    intents = tuple({"flight": "meal", "meal": "flight"}.get(name, name) for name in manifest.labels.intents)
    write_manifest(bundle, replace(manifest, labels=replace(manifest.labels, intents=intents)))
    return bundle


@pytest.mark.parametrize(
    ("renamed_slots", "cause"),
    [
        ({"fromloc.city_name": "hotel_name", "toloc.city_name": "room_type"}, "is not a flight model"),
        ({"fromloc.city_name": "meal", "meal": "fromloc.city_name"}, "finds no origin and destination"),
    ],
)
async def test_a_model_that_understands_no_route_is_refused_even_with_force(model, tmp_path, renamed_slots, cause):
    bundle = shutil.copytree(SHIPPED, tmp_path / "foreign")
    manifest = read_manifest(bundle)
    slots = tuple(renamed_slots.get(slot, slot) for slot in manifest.labels.slots)
    write_manifest(bundle, replace(manifest, labels=replace(manifest.labels, slots=slots)))
    assert cause in await model("promote", bundle, "--force")
    assert await model("status") == "In use: the shipped model"
    with pytest.raises(InputError, match=cause):
        await anext(check_nlu(Settings(home=tmp_path, model=bundle)))


async def get_worker_intent(site):
    site.worker.attach_store(site.store)
    return (await site.worker.parse_text(TEXT))["intent"]["name"]


async def test_a_worse_model_is_refused_and_a_dry_run_changes_nothing(model, mislabelled_bundle):
    report = await model("promote", mislabelled_bundle)
    assert "dev split 1 1 0" in report and "is not promoted: it loses" in report
    assert "dev split 1 1 1" in await model("promote", SHIPPED, "--dry-run")
    assert "LELEKA_MODEL is set" in await model("promote", SHIPPED, LELEKA_MODEL=str(SHIPPED))
    (mislabelled_bundle / "weights.bin").write_bytes(b"")
    assert "is corrupt" in await model("promote", mislabelled_bundle, "--force")
    assert await model("status") == "In use: the shipped model"
    assert "nothing to roll back" in await model("rollback")


async def test_a_running_bot_follows_a_promotion_and_its_rollback(site, model, mislabelled_bundle):
    spans = [{"start": 16, "end": 23, "slot": "fromloc.city_name"}, {"start": 27, "end": 32, "slot": "toloc.city_name"}]
    correction = {"text": TEXT, "intent": "meal", "act": "inform", "spans": spans}
    await site.post_json("correct", correction=correction, is_own_text=True)
    assert "Promoted as" in await model("promote", SHIPPED)
    assert "corrections 1 0 1 Promoted as" in await model("promote", mislabelled_bundle, "--force")
    shutil.rmtree(mislabelled_bundle)
    assert await get_worker_intent(site) == "meal"

    first, second = (model["name"] for model in (await site.get_json("model"))["promotions"])
    await site.post_json("model/rollback", active=second)
    await site.post_json("model/rollback", 409, active=second)  # A second click undoes nothing more.
    assert await get_worker_intent(site) == "flight"
    (difference,) = await site.get_json(f"model/differences/{second}")
    assert (difference["before"]["is_correct"], difference["after"]["is_correct"]) == (False, True)

    assert "гірша" in (await site.post_json("model/promote", 400, active=first, name=second))["error"]
    await site.post_json("model/promote", active=first, name=second, is_forced=True)
    assert await get_worker_intent(site) == "meal"
    assert f"Rolled back {second}" in await model("rollback")
    assert (await model("rollback")).endswith("In use: the shipped model")
    assert f"Not in use: {first}" in await model("status")


async def test_a_corrupt_history_blocks_neither_the_bot_nor_the_console(model, mislabelled_bundle, sqlite_settings):
    await model("promote", mislabelled_bundle, "--force")
    (sqlite_settings.home / "models" / "history.json").write_text('{"promotions": [{"na')
    assert "history.json is corrupt" in await model("status")
    async with open_site(sqlite_settings) as site:
        assert await get_worker_intent(site) == "flight"
        assert (await site.get_json("model"))["is_history_corrupt"]
        assert await site.get_json("lessons") == {"aliases": [], "answers": []}
        await site.post_json("model/rebuild")
        (recovered,) = (await site.get_json("model"))["inactive"]
        await site.post_json("model/promote", active=None, name=recovered["name"])
        assert await get_worker_intent(site) == "meal"


async def test_training_is_refused_with_its_cause(site, monkeypatch):
    monkeypatch.setattr("bot.admin.models_api.TRAINING_MODULES", ("an_absent_module",))
    assert not (await site.get_json("model"))["can_train"]
    assert "./run setup train" in (await site.post_json("model/train", 400))["error"]
    monkeypatch.setattr("bot.admin.models_api.TRAINING_MODULES", ())
    assert "Виправлень ще немає" in (await site.post_json("model/train", 400))["error"]
    await site.sign_in_as("owner", is_admin=True)
    await site.sign_in_as("iryna")
    for path in ("train", "promote", "rollback", "rebuild"):
        await site.post_json(f"model/{path}", 403)


def test_old_fine_tuned_and_inactive_models_are_deleted_but_never_a_promoted_base(sqlite_settings, tmp_path):
    registry, names = ModelRegistry(sqlite_settings), []
    for index, is_fine_tuned in enumerate([False] + [True] * 9):
        provenance = {"fine_tuning": {}} if is_fine_tuned else {}
        write_manifest(tmp_path, replace(read_manifest(SHIPPED), checksums={}, provenance=provenance))
        comparison = Comparison(Score(1, 1, 1), Score(1, 0, 1))
        names.append(registry.add_bundle(tmp_path, comparison, WEDNESDAY_NOON + timedelta(days=index)).name)
        if index < 5:
            registry.promote_model(names[-1])
    expected = [names[0], *names[5 - MAX_FINE_TUNED_COUNT : 5], *names[-MAX_INACTIVE_COUNT:]]
    assert sorted(path.name for path in sqlite_settings.home.glob("models/2*")) == expected
    assert (registry.get_base_bundle().name, registry.get_active_bundle().name) == (names[0], names[4])


async def test_a_running_bot_keeps_its_model_when_the_promoted_one_is_corrupt(
    site, model, mislabelled_bundle, sqlite_settings
):
    await model("promote", mislabelled_bundle, "--force")
    next(sqlite_settings.home.glob("models/*/weights.bin")).unlink()
    assert await get_worker_intent(site) == "flight"


def test_a_model_may_lose_a_hundredth_of_the_dev_split_but_no_correction():
    assert Comparison(Score(1000, 900, 890), Score(5, 2, 2)).regression is None
    assert Comparison(Score(1000, 900, 889), Score(5, 0, 5)).regression == "dev"
    assert Comparison(Score(1000, 900, 950), Score(5, 2, 1)).regression == "corrections"
