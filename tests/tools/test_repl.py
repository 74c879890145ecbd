"""The REPL, through a pipe, a real terminal and a notebook."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopback import HANG, Loopback, in_turn, question_of
from orlog import Engine
from orlog.errors import UsageError
from orlog.repl import syntax
from orlog.terms import prolog_text

SPEC = """\
is_a(dog, animal).
is_a(Item, Category) :- @("'Item' is a kind of 'Category'").
factor(N, F) :- @("'F' is a proper factor of 'N'", [F : integer, verify((F > 1, N mod F =:= 0))]).
legs(dog, 4).
legs(hen, 2).
spin :- repeat, fail.
"""
COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])(;\d+)*m")


@pytest.fixture
def server():
    with Loopback() as server:
        yield server


@pytest.fixture
def command(tmp_path, server, monkeypatch):
    (tmp_path / "spec.pl").write_text(SPEC)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    model = ["--model", "scripted", "--base-url", server.url]
    return [sys.executable, "-m", "orlog", "repl", "spec.pl", *model]


def piped(command, lines):
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    assert "Traceback" not in done.stdout + done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    return done.stdout


def terminal(command, **variables):
    env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | variables
    child = pexpect.spawn(command[0], command[1:], env=env, encoding="utf-8", timeout=40)
    child.expect("%help")
    return child


def enter(child, keys, expected):
    child.expect_exact("\x1b[?2004h")  # the prompt is reading keys
    child.send(keys)
    child.expect(expected)


def test_piped_queries_mix_with_python(command):
    lines = """\
?- legs(Animal,
        N).
print([answer["N"] for answer in _])
name = "dog), fail, x("
?- X = $name, Y = '$name {name}'.
for each in ["dog", "hen"]:
    result = ?- legs($each, N).
    print(each, result.answers[0]["N"])
text = '''
?- kept.
'''
print(repr(text))
?- legs(cow, _)
exit
print("too late")
"""
    assert [
        " ".join(line.split()) for line in piped(command, lines).splitlines() if "─" not in line
    ] == [
        "Animal N grade",
        "dog 4 derived",
        "hen 2 derived",
        "[4, 2]",
        "X Y grade",
        "'dog), fail, x(' '$name {name}' derived",
        "dog 4",
        "hen 2",
        r"'\n?- kept.\n'",
        "false [derived]",
    ]


def test_mistakes_get_a_message_and_the_old_spec_stays(command):
    lines = """\
%why
?- legs(unclosed
?- leg(dog, N).
?- legs(dog, $missing).
?- legs(dog,

%add legs(
%confirm legs(dog, 4)
written = open("spec.pl", "a").write("broken(")
%reload
?- legs(hen, 2).
%why 7
%refine accept
help
"""
    output = piped(command, lines)
    assert len(re.findall("^error: ", output, re.MULTILINE)) == 10
    for words in (
        "no result yet",
        "Did you mean legs/2",
        "$missing names no",
        "%deny",
        "true  [derived]",
    ):
        assert words in output


def test_the_last_result_stays_with_its_own_engine(command):
    Path("other.pl").write_text("""bike(X) :- @("'X' is a bicycle").\n""")
    lines = """\
?- is_a(oak, animal).
first = engine
%reload
%why
%spec other.pl
kept = engine.query("bike(secret)")
%samples
%why
%confirm 1
first.close()
%samples
%why
"""
    output = piped(command, lines)
    assert "oak is a kind of animal" in output and "secret" not in output
    assert "is from another engine" in output and "Confirmed" not in output
    assert "engine of the last result is closed" in output


def test_a_proposal_is_not_loaded_over_another_spec(command):
    lines = """\
from types import SimpleNamespace
engine.refine = lambda *given, **named: SimpleNamespace(text="new.")
%refine
%add legs(ant, 6).
%refine accept
?- legs(ant, 6).
%refine
%refine accept
?- new.
"""
    output = piped(command, lines)
    assert output.count("changed since the proposal") == 1 and output.count("true  [derived]") == 2


def test_a_partial_list_prints_as_it_is_written(command):
    assert "[1, (a, b)|Z]" in piped(command, "?- X = [1, (a, b)|Z].\n")


def test_rulings_and_added_clauses_change_answers(command, server):
    lines = """\
?- is_a(oak, animal).
%why
%deny 1. it is a tree
?- is_a(oak, animal).
%why
%forget is_a(oak, animal)
%confirm is_a(cat, animal)
?- is_a(cat, animal).
%add is_a(hen, animal).
%add legs(ant, 6)
?- is_a(hen, animal), legs(ant, 6).
%cost
"""
    output = piped(command, lines)
    grades = re.findall(r"^(?:true|false)  \[\w+\]", output, re.MULTILINE)
    assert grades == ["true  [assumed]", "false  [derived]", "true  [derived]", "true  [derived]"]
    assert "vote yes x3" in output and "it is a tree" in output and "Forgot 2." in output
    assert output.splitlines()[-1].startswith("3 calls, 330 tokens")
    assert len(server.requests) == 3


def test_samples_show_the_discarded_replies_and_the_prompt_that_was_sent(command, server):
    server.script = in_turn("4", "\x1b[2Jperhaps", "5")
    output = piped(command, "?- factor(15, F).\n%samples 1 2\n")
    assert "sample 0: '4' -> discarded: a guard" in output
    assert r"sample 1: '\x1b[2Jperhaps' -> discarded" in output
    assert "sample 2: '5' -> 5" in output
    sent = "".join(f"[{m['role']}]{m['content']}" for m in server.requests[2]["messages"])
    shown = output.partition("The prompt of sample 2:")[2]
    assert "".join(shown.split()) == "".join(sent.split())


def test_a_refinement_is_shown_and_loaded_only_when_accepted(command):
    lines = """\
%%spec model=lambda request: "yes" if request.inputs["N"] >= 100 else "no", base_url=None
large(N) :- @("'N' is a large order").


result = ?- between(1, 200, N), large(N).
original = engine.text
%refine distill large
print("unchanged:", engine.text == original)
%refine accept
result = ?- large(150.5).
print(result.status, result.usage.calls)
"""
    output = piped(command, lines)
    assert "\n+large(" in output and "unchanged: True" in output
    assert output.endswith("true 0\n")


def test_a_pipe_is_never_asked_about_an_undecided_question(command, server):
    server.script = lambda body: "perhaps"
    output = piped(command, "?- is_a(coral, animal).\nprint(_.status * 2)\n")
    assert "undecided: is_a(coral, animal)" in output and "unknownunknown" in output


def test_a_terminal_completes_recalls_and_survives_ctrl_c(command, server):
    child = terminal(command)
    enter(child, "?- le\t", r"gs\(|legs")
    child.send("hen,\r")
    child.send("N).\r")
    child.expect("derived")
    assert COLOUR.search(child.before[-8:])
    enter(child, "\x1b[A\r", "derived")

    server.script = lambda body: HANG
    enter(child, "?- is_a(cat, animal).\r", r"0 steps, 0 discarded, \d call")
    child.sendintr()
    child.expect("Interrupted")
    assert "Traceback" not in child.before
    enter(child, "?- writeln(spin-ning), flush_output, spin, true.\r", "spin-ning\r\n(?!.*true)")
    child.sendintr()
    child.expect("Interrupted")

    server.script = lambda body: "yes"
    enter(child, "?- is_a(cat, animal).\r", "assuming")
    enter(child, "\x04", pexpect.EOF)
    assert child.wait() == 0


def test_a_terminal_asks_about_an_undecided_question_without_colour(command, server, tmp_path):
    server.script = lambda body: "perhaps"
    child = terminal(command, NO_COLOR="1")
    with (tmp_path / "screen").open("w") as child.logfile_read:
        enter(child, "?- member(X, [coral, moss]), is_a(X, animal).\r", "Enter skips")
        child.sendline("dunno")
        child.expect("does not answer.*Enter skips")
        child.sendline("yes")
        child.expect("Enter skips")
        child.sendline("")
        child.expect(r"coral +derived.*undecided: is_a\(moss")
        enter(child, "exit\r", pexpect.EOF)
    assert not COLOUR.search((tmp_path / "screen").read_text())
    with Engine("spec.pl") as engine:
        (ruling,) = engine.ledger.rulings()
    assert str(ruling) == "is_a(coral, animal)" and ruling.certificate["by"] != "on_undecided"


def test_the_example_notebook_runs(server, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    server.script = lambda body: "yes" if re.search("cat|horse", question_of(body)) else "no"
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/notebook.ipynb", 4)
    notebook.cells[1].source += f"\noptions = dict(model='scripted', base_url='{server.url}')"
    notebook.cells.append(nbformat.v4.new_code_cell("?- X = '<img src=x>'."))
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [
        each.data for cell in notebook.cells for each in cell.get("outputs", ()) if "data" in each
    ]
    assert shown[1]["text/html"].count('<details class="answer">') == 2
    assert shown[2]["text/plain"] == "['umbrella', 'book']"
    assert "checked in a dictionary" in shown[4]["text/html"]
    assert "&lt;img" in shown[-1]["text/html"] and "<img" not in shown[-1]["text/html"]


@given(st.text(alphabet="a '\"`\\$%.,()/*\n0\x1b"))
def test_nothing_inside_a_quoted_atom_is_taken_for_syntax(text):
    goal = f"p({prolog_text(text)}, $x)"
    assert not syntax.unfinished(goal) and syntax.unfinished(goal[:-1])
    assert syntax.split_at_full_stop(f"{goal}. a note") == (goal, "a note")
    assert syntax.bind(goal, {"x": 1}) == (f"p({prolog_text(text)}, _x)", {"_x": 1})


def test_a_python_variable_never_captures_a_prolog_one():
    assert syntax.bind("p(_x, $x, 0'$)", {"x": 1}) == ("p(_x, _x_, 0'$)", {"_x_": 1})


def test_a_dotted_name_binds_that_field_alone():
    names = {"row": {"text": "tea", "secret": 1}, "n": 2j}
    assert syntax.bind("p($row.text, $n.imag).", names) == (
        "p(_row_text, _n_imag).",
        {"_row_text": "tea", "_n_imag": 2.0},
    )
    with pytest.raises(UsageError, match="no txt in it"):
        syntax.bind("p($row.txt)", names)


def test_an_added_clause_takes_python_values_as_data_and_may_end_in_a_comment():
    clause, _ = syntax.split_at_full_stop("p($x, 1 - $y) % a note")
    assert syntax.fill(clause, {"x": "a). halt", "y": -1}) == "p('a). halt', 1 - (-1))"
