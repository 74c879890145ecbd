import pytest

from orlog import Engine


class Proposer:
    """A model that gives `candidates` in turn, the last for ever, and otherwise plays the oracles."""

    def __init__(self, oracle, *candidates):
        self.oracle, self.candidates, self.requests = oracle, candidates, []

    def __call__(self, request):
        if "Step" not in request.inputs:
            reply = self.oracle(request.messages[-1]["content"], *request.inputs.values())
            return {True: "yes", False: "no"}[reply] if isinstance(reply, bool) else reply
        self.requests.append(request)
        candidate = self.candidates[min(request.index, len(self.candidates) - 1)]
        return candidate(request) if callable(candidate) else candidate

    @property
    def feedback(self):
        return "\n".join(reason for request in self.requests for reason in request.feedback)


@pytest.fixture
def proposing():
    """Opens an engine whose model is a `Proposer`, and returns both."""
    opened = []

    def open_engine(text, oracle, *candidates, **options):
        model = Proposer(oracle, *candidates)
        opened.append(Engine(text=text, model=model, concurrency=1, **options))
        return opened[-1], model

    yield open_engine
    for engine in opened:
        engine.close()
