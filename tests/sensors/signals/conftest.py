import pytest

from python_backend.sensors.signals import listener, wulpus


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    """Shorten the waits that only real hardware needs."""
    monkeypatch.setattr(listener, "MEASURE_S", 0.4)
    monkeypatch.setattr(listener, "RETRY_S", 0.05)
    monkeypatch.setattr(wulpus, "RESTART_S", 0.1)
