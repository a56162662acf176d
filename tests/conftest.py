import os
import subprocess
import sys

import grpc
import pytest
from hypothesis import HealthCheck, settings

from barsmith.client import Client
from barsmith.v1.lm_pb2_grpc import LmServiceStub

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


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    from tests.support import tiny

    folder = tmp_path_factory.mktemp("checkpoint")
    tiny.write_checkpoint(folder)
    return folder


@pytest.fixture(scope="session")
def stocked_home(tmp_path_factory, checkpoint):
    """A store with `words`, an n-gram model of the starter corpus, and `pieces`, a tiny transformer."""
    from tests.support import tiny

    home = tmp_path_factory.mktemp("stocked")
    tiny.store_checkpoint(checkpoint, home, "pieces")
    with Client(home=home) as client:
        client.models.train_ngram("words", corpus="starter")
    return home


@pytest.fixture(scope="session")
def stocked(stocked_home):
    """Embedded services on that store. Tests leave it as they found it."""
    with Client(home=stocked_home) as client:
        yield client


@pytest.fixture(scope="session")
def server(stocked_home):
    """All five services in a process of their own, on that store."""
    from tests.support.servers import serving

    with serving(stocked_home) as server:
        yield server


@pytest.fixture(scope="session")
def lm(server):
    with grpc.insecure_channel(server.address) as channel:
        yield LmServiceStub(channel)
