import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from barsmith.client import Client

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("BARSMITH_")]:
            patch.delenv(name)
        patch.setenv("BARSMITH_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def client(home):
    """Embedded services on an empty store."""
    with Client(home=home) as client:
        yield client


@pytest.fixture
def barsmith(home):
    """Runs the command on the same store as `client`. Unless `check=False`, it must succeed."""

    def run(*arguments, input=None, check=True, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "barsmith.cli", *map(str, arguments)],
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"BARSMITH_HOME": str(home)} | (env or {}),
            timeout=600,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == 0 or not check, done.stderr
        return done

    return run
