"""python_passes/2, with real pytest in a real sandbox."""

import socket
from pathlib import Path

import pytest

from orlog.errors import DataError, Rejected, SetupError
from orlog.solvers.python_tests import MAX_FEEDBACK, python_passes
from orlog.terms import Term

TESTS = "def test_doubles():\n    assert double(21) == 42\n"
RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x\n"


def passes(code, tests=TESTS, folder=Path(), seconds=60):
    python_passes(code, tests, folder=folder, seconds=seconds)


def test_tests_in_a_file_may_import_the_solution(tmp_path):
    (tmp_path / "t.py").write_text("from solution import double\n" + TESTS)
    passes(RIGHT + "def test_its_own(): assert False", Term("file", ["t.py"]), tmp_path)
    with pytest.raises(Rejected, match=r"(?s)test_doubles failed.*assert 21 == 42"):
        passes(WRONG, Term("file", ["t.py"]), tmp_path)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def double(:", "SyntaxError"),
        ("import sys; sys.exit(0)", "SystemExit"),
        ("import os\ndef double(x): print('1 passed'); os._exit(0)", "exited before"),
        ("import pytest\ndef double(x): pytest.skip()", "was skipped"),
        ("import pytest\ndef double(x): pytest.xfail()", "was skipped"),
        ("import pytest\ndef double(x): pytest.exit('', returncode=0)", "did not all run"),
        ("import pytest; pytest.Function.runtest = lambda self: None", "did not all run"),
        (WRONG + "def test_doubles(): pass", "test_doubles failed"),
        (RIGHT + "def len(x): return 0", "redefines the built-in len"),
    ],
)
def test_code_that_avoids_the_tests_does_not_pass(code, reason):
    with pytest.raises(Rejected, match=reason):
        passes(code)


def test_the_codes_own_tests_neither_run_nor_replace_the_users():
    own = "def test_own(): assert False\ndef test_doubles(): pass\ndef test_bit(x): return x & 1\n"
    passes(RIGHT + own, "from solution import *\nfrom solution import test_bit\n" + TESTS)
    with pytest.raises(Rejected, match="test_doubles failed"):
        passes(WRONG + own, TESTS + "from solution import *\n")


def test_code_sees_no_file_variable_or_server_of_the_users(tmp_path, monkeypatch):
    secret = tmp_path / "secret"
    secret.write_text("mine")
    monkeypatch.setenv("ORLOG_TEST_SECRET", "mine")
    with socket.create_server(("127.0.0.1", 0)) as server:
        tests = f"""
            import os, socket, threading, pytest
            def test_confined():
                assert not os.path.exists({str(secret)!r})
                assert "ORLOG_TEST_SECRET" not in os.environ
                with pytest.raises(OSError):
                    socket.create_connection({server.getsockname()!r})
                with pytest.raises(OSError):
                    open("/outside", "w")
                with pytest.raises(PermissionError):
                    os.fork()
                threading.Thread(target=print).start()
            """
        passes("", tests)
        with pytest.raises(Rejected, match="test_confined failed"):
            passes("", tests.replace("not os.path", "os.path"))


@pytest.mark.parametrize(
    ("body", "seconds", "reason"),
    [
        ("while True: print('x' * 9999)", 1.5, "did not finish"),
        ("bytearray(2 << 30)", 60, "ran out of memory"),
        ("open('big', 'w').write('x' * (64 << 20))", 60, "disk space"),
    ],
)
def test_a_limit_is_no_verdict(body, seconds, reason):
    with pytest.raises(TimeoutError, match=reason):
        passes(f"def double(x):\n    {body}", seconds=seconds)


def test_feedback_is_short():
    with pytest.raises(Rejected) as caught:
        passes("def double(x): raise ValueError('x' * 10**6)")
    assert str(caught.value).startswith("test_doubles failed")
    assert len(str(caught.value)) < MAX_FEEDBACK + 10


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho no namespaces >&2; exit 1"])
def test_with_no_sandbox_no_code_runs(bwrap, tmp_path, monkeypatch):
    if bwrap:
        (tmp_path / "bwrap").write_text(bwrap)
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="no namespaces" if bwrap else "Install bubblewrap"):
        passes(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("tests", ["tests.py", "def test(:", 3, Term("file", ["absent.py"])])
def test_faulty_tests_are_the_users_error(tests):
    with pytest.raises(DataError, match="tests"):
        passes(RIGHT, tests)
