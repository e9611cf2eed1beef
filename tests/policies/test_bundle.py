import shutil
from pathlib import Path

import pytest

from common.errors import InputError
from policies.actions import ADAPTIVE_ACTIONS
from policies.selection.features import ACTION_COLUMNS, FEATURE_COUNT
from policies.selection.network import MANIFEST_FILE, SHIPPED_BUNDLE, WEIGHTS_FILE, read_bundle, write_bundle

RELEASED_BUNDLE = Path(__file__).parents[1] / "formats" / "fixtures" / "v1" / "models" / "policy"


def test_a_bundle_reads_back_the_same(tmp_path):
    network, manifest = read_bundle()
    write_bundle(tmp_path, network, manifest.rules, manifest.provenance)
    copy, copied_manifest = read_bundle(tmp_path)
    assert (copy.weights, copied_manifest) == (network.weights, manifest)


@pytest.mark.parametrize(
    ("name", "corrupt_content", "expected_error"),
    [
        (WEIGHTS_FILE, lambda content: content[:-4], "corrupt"),
        (WEIGHTS_FILE, lambda content: b"leka" + content[4:], "does not match"),
        (MANIFEST_FILE, lambda content: content[:50], "corrupt"),
        (MANIFEST_FILE, lambda content: content.replace(b'"narrow"', b'"wait"'), "does not match"),
    ],
)
def test_a_corrupt_bundle_is_refused_with_a_recovery_hint(tmp_path, name, corrupt_content, expected_error):
    shutil.copytree(SHIPPED_BUNDLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes(corrupt_content((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=f"{expected_error}.*leleka train policy"):
        read_bundle(tmp_path)


def test_another_directory_is_not_a_bundle(tmp_path):
    with pytest.raises(InputError, match="not a policy bundle"):
        read_bundle(tmp_path)


def test_a_released_bundle_keeps_its_name_and_takes_no_new_action():
    network, manifest = read_bundle(RELEASED_BUNDLE)
    values = network.compute_q_values([0.5] * FEATURE_COUNT)
    new_values = [values[ACTION_COLUMNS[action]] for action in ADAPTIVE_ACTIONS]
    assert network.name == f"{manifest.checksum:08x}"
    assert max(new_values) < min(values[: len(manifest.choices)])
