from contextlib import ExitStack, suppress
from pathlib import Path
from random import SystemRandom
from socket import socket

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("needs the real recordings in ../shared/data")
    return DATA


@pytest.fixture
def port():
    """The first of three free ports, below those that the system hands out by itself."""
    for first in SystemRandom().sample(range(10_000, 30_000, 4), 50):
        with ExitStack() as stack, suppress(OSError):
            for number in range(first, first + 3):
                stack.enter_context(socket()).bind(("127.0.0.1", number))
            return first
    raise RuntimeError("no free port")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own data folder."""
    monkeypatch.setenv("LIMBWISE_HOME", str(tmp_path / "home"))
