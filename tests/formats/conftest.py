import gc

import pytest
from typer.testing import CliRunner

from leleka.main import app


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def run_leleka(home):
    """Run a command in this process, with `home` as LELEKA_HOME, and return its standard output."""

    def run_command(*arguments, stdin=None, **variables):
        # The longest retention, so that no command purges the fixtures' records as the real clock advances.
        retention = dict.fromkeys(("LELEKA_STATE_DAYS", "LELEKA_HOLD_DAYS", "LELEKA_LOG_DAYS"), "3650")
        runner = CliRunner(env={"LELEKA_HOME": str(home), "LELEKA_DEVICE": "cpu"} | retention | variables)
        result = runner.invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    gc_thresholds = gc.get_threshold()
    yield run_command
    # `leleka chat` tunes the garbage collector of its process.
    gc.unfreeze()
    gc.set_threshold(*gc_thresholds)
