import contextlib

import pytest

from orlog import Engine, compare


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Return a function that makes an engine, in a scratch folder, and runs some goals."""
    monkeypatch.chdir(tmp_path)
    with contextlib.ExitStack() as stack:

        def started(text, model=lambda request: "yes", asked=(), **keywords):
            engine = stack.enter_context(Engine(text=text, model=model, **keywords))
            for goal in asked:
                engine.query(goal)
            return engine

        yield started


@pytest.fixture
def gate(start, tmp_path):
    """Return a function that compares a parent, as text or an engine, with a child's text."""

    def compared(parent, child, **keywords):
        (tmp_path / "child.pl").write_text(child)
        parent = start(parent) if isinstance(parent, str) else parent
        return compare(parent, tmp_path / "child.pl", **keywords)

    return compared
