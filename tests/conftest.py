import signal

import pytest
from hypothesis import HealthCheck, settings

from orlog import Engine

# A job that a shell puts in the background ignores Ctrl-C, which several tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def load():
    """Make engines from text. Unless a model is given, asking one is an outage."""
    engines = []

    def no_model(request):
        raise ConnectionError("no model")

    def make(text, model=no_model, **options):
        engines.append(Engine(text=text, model=model, **options))
        return engines[-1]

    yield make
    for engine in engines:
        engine.close()
