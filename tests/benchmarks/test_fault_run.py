import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "fault_run.py"


@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_kills_and_api_faults_break_no_guarantee(store, request):
    if store == "redis":
        request.getfixturevalue("redis_installed")
    options = f"--store {store} --updates 200 --chats 12 --flights 4 --seats 4 --kill-every 45".split()
    options += ["--no-payment-kills"] if store == "sqlite" else []  # They restart every worker.
    run = subprocess.run([sys.executable, SCRIPT, *options], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "violations: 0" in run.stdout
