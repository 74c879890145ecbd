import contextlib
import io
import sqlite3

import pytest

from orlog import Engine
from orlog.cli import main
from orlog.testing import scripted


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "spec.pl.ledger"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Make engines that share one spec file, its ledger and a working folder.

    `replies` is a model, a reply to everything, or a script. `engine.asked` lists the requests.
    """
    monkeypatch.chdir(tmp_path)
    engines = []

    def make(text, replies=ConnectionError("down"), model_id="m", **options):  # noqa: B008
        asked = []
        answer = scripted(replies) if isinstance(replies, dict) else scripted({}, otherwise=replies)

        def model(request):
            asked.append(request)
            return answer(request)

        model.model_id = model_id
        (tmp_path / "spec.pl").write_text(text)
        engines.append(Engine(tmp_path / "spec.pl", model=model, **options))
        engines[-1].asked = asked
        return engines[-1]

    yield make
    for engine in engines:
        engine.close()


@pytest.fixture
def sql(ledger):
    """Run a statement on the ledger behind orlog's back."""

    def run(statement):
        with contextlib.closing(sqlite3.connect(ledger)) as connection, connection:
            return connection.execute(statement).fetchall()

    return run


@pytest.fixture
def orlog(monkeypatch, capsys):
    """Run a command in this process. Return its exit status and all that it printed."""

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        monkeypatch.setattr("sys.argv", ["orlog", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, "".join(capsys.readouterr())

    return run
