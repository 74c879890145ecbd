"""A map on a real Dask cluster of two worker processes."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import cloudpickle
import dask
import pytest
from distributed import Client, LocalCluster

from loopback import Loopback, error
from orlog import Prompt, Rejected, Solution, UsageError

cloudpickle.register_pickle_by_value(sys.modules[__name__])

SPEC = """
is_a(Item, Category) :- @("'Item' is a kind of 'Category'").
false :- is_a(X, animal), is_a(X, plant).
square(N, S) :- @("'S' is 'N' times itself", [S : integer, solver(arithmetic)]).
both(Item, Category, N, S) :- is_a(Item, Category), square(N, S).
"""
GOAL = "both(Item, Category, N, S)"
ROWS = [
    ("coral", "animal", 2),
    *((f"thing{n}", "animal", n) for n in range(3, 21)),
    ("coral", "plant", 2),
]


def model(request):
    if "N" in request.inputs:
        return ["{N} * {N}", "{N} *", "{N} * ({N})"][request.index % 3].format(**request.inputs)
    return "no" if request.inputs["Item"].endswith("0") else "yes"


class Scaler:
    """Multiplies by the number in a file, and says where it ran."""

    name, purpose = "scaler", "scaling"

    def __init__(self, marker=None):
        self.marker = marker

    def files(self, task):
        return [task.folder / task.args[0]]

    def prompt(self, task):
        return Prompt("Write the number.", [], task.text)

    def solve(self, source, task):
        if source == "7" and self.marker:
            die_once(self.marker)
        if source == "0":
            raise Rejected("Zero cannot be scaled.")
        (file,) = self.files(task)
        return Solution([[int(source) * int(file.read_text())]], f"{os.getpid()} {file}")


def die_once(marker):
    try:
        Path(marker).touch(exist_ok=False)
    except FileExistsError:
        return
    os.kill(os.getpid(), signal.SIGKILL)


def outcomes(results):
    return [
        (result.row, result.status, result.grade, list(map(dict, result.answers)))
        for result in list(results)
    ]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    folder = tmp_path_factory.mktemp("dask")
    with (
        # Or Dask retires a worker that is killed twice in quick succession.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options) as own,
        Client(own, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(cluster):
    cluster.wait_for_workers(2, timeout=30)
    return cluster


def test_results_and_ledger_equal_those_of_one_process(load, client):
    alone, spread = load(SPEC, model), load(SPEC, model)
    expected = outcomes(alone.map(GOAL, ROWS))
    assert outcomes(spread.map(GOAL, ROWS, client=client)) == expected
    assert [status for _, status, *_ in expected[:2]] == ["unknown", "true"]
    assert sorted(map(str, spread.ledger.facts())) == sorted(map(str, alone.ledger.facts()))
    assert spread.usage.calls == alone.usage.calls
    assert outcomes(spread.map(GOAL, ROWS, offline=True)) == expected


def test_a_worker_killed_in_a_model_call_loses_no_row(load, client, tmp_path):
    marker = tmp_path / "killed"

    def fatal(request):
        if request.inputs.get("N") == 17:
            die_once(marker)
        return model(request)

    results = outcomes(load(SPEC, fatal).map(GOAL, ROWS, client=client))
    assert marker.exists() and results == outcomes(load(SPEC, model).map(GOAL, ROWS))


@pytest.mark.parametrize("killed", [False, True])
def test_solvers_run_on_the_workers_with_a_copy_of_their_files(
    load, client, tmp_path, monkeypatch, killed
):
    monkeypatch.chdir(tmp_path)
    Path("factor").write_text("3")
    spec = """scaled(N, M) :- @("'M' is 'N' scaled", [M : integer, solver(scaler(factor))])."""
    solver = Scaler(killed and tmp_path / "killed")
    engine = load(spec, lambda request: request.inputs["N"], solvers=[solver])
    zero, *results = engine.map("scaled(N, M)", range(12), client=client)
    assert [result.answers[0]["M"] for result in results] == list(range(3, 36, 3))
    assert zero.status == "unknown" and "Zero cannot be scaled" in zero.reason
    places = [result.claims[0].certificate["evidence"].split(" ", 1) for result in results]
    assert len({pid for pid, _ in places} - {str(os.getpid())}) >= 2 - killed
    assert not any(Path(file).exists() for _, file in places)
    assert Path("killed").exists() == killed


def test_a_solver_that_needs_the_spec_still_works(load, client):
    spec = """parent(a, b). parent(b, c).
    grandparent(X, Z) :- @("'X' is a grandparent of 'Z'", [solver(rules)])."""
    engine = load(spec, lambda request: "grandparent(X, Z) :- parent(X, Y), parent(Y, Z).")
    results = engine.map("grandparent(X, Z)", [("a", "c"), ("a", "b")], client=client)
    assert [result.status for result in results] == ["true", "false"]


def test_the_budget_and_the_concurrency_hold_for_the_whole_cluster(load, client):
    seen = []

    def script(body):
        seen.append(body)
        return error(500, "busy", {"retry-after-ms": "1"}) if len(seen) % 10 == 0 else "yes"

    with Loopback(script, latency=0.05) as server:
        engine = load(SPEC, "scripted", base_url=server.url)
        rows = range(40)
        results = engine.map("is_a(Item, pet)", rows, client=client, max_calls=60, concurrency=5)
        statuses = [result.status for result in results]
    assert len(seen) == engine.usage.calls == 60
    assert statuses.count("true") >= 15 and statuses[-1] == "unknown"
    assert 3 <= server.peak <= 5


def test_a_model_that_cannot_be_sent_is_refused(load, client):
    lock = threading.Lock()
    with pytest.raises(UsageError, match="cannot be sent to Dask's workers"):
        list(load(SPEC, lambda request: lock.locked()).map(GOAL, ROWS, client=client))


def test_the_command_takes_a_scheduler(client, tmp_path):
    (tmp_path / "spec.pl").write_text(SPEC)
    (tmp_path / "rows.csv").write_text("n\n3\n")
    with Loopback(lambda body: "3 * 3") as server:
        command = [sys.executable, "-m", "orlog", "map", "spec.pl", "square(N, S)", "rows.csv"]
        command += ["-o", "out.csv", "--model=m", "--base-url", server.url]
        subprocess.run(
            [*command, "--scheduler", client.scheduler.address], cwd=tmp_path, check=True
        )
    assert (tmp_path / "out.csv").read_text() == "n,S,status,grade,reason\n3,9,true,solved,\n"
