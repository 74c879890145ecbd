"""The REPL's commands, as IPython magics."""

from __future__ import annotations

import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from IPython.display import display

from orlog.engine import Engine
from orlog.errors import UsageError
from orlog.proof import printable
from orlog.questions.claim import Claim
from orlog.repl import syntax
from orlog.repl.display import prompt_text, samples_text
from orlog.repl.person import Person
from orlog.running.explain import shortened
from orlog.running.result import Result
from orlog.running.rulings import read_claim
from orlog.running.session import Session
from orlog.terms import Term
from orlog.wire import decode, encode

HELP = """\
?- GOAL.              run a query, and leave the result in _ ($name is a Python variable)
%why [N]              the proof of the last result, or of its answer N
%samples [N [S]]      the replies behind it; with N, one question and the prompt of its sample S
%confirm GOAL. NOTE   record that GOAL is true (GOAL may be a number from %samples)
%deny GOAL. NOTE      record that GOAL is false
%forget GOAL          withdraw rulings and answers, so that the model is asked again
%add CLAUSE           add a clause, until the next %reload
%reload               load the spec's file again; if it is broken, the old spec stays
%spec [FILE]          list the spec, or load another; %%spec takes it from the cell
%refine [STEP [PRED]] propose a more precise spec; %refine accept loads it
%cost                 what this engine has spent
%help                 this list. Anything else is Python, with the Engine in `engine`"""


class Commands:
    """The commands of one shell. Each takes the text after its name."""

    def __init__(self, shell: Any, keywords: Mapping[str, Any]) -> None:
        self._shell = shell
        self._keywords = keywords
        self._proposal: tuple[str, str] | None = None
        """A spec's text, and the refinement of it."""
        self.last: Result | None = None

    @property
    def engine(self) -> Engine:
        engine = self._shell.user_ns.get("engine")
        if not isinstance(engine, Engine):
            raise UsageError(
                "The variable `engine` holds no Engine. Write a %%spec cell, or run %spec FILE."
            )
        return engine

    def query(self, text: str, local_ns: Mapping[str, Any]) -> Result:
        """Run a goal, as `?- GOAL.` does."""
        goal, bindings = syntax.bind(text, ChainMap(dict(local_ns), self._shell.user_ns))
        self.last = None  # after an error, %why must not explain an earlier query
        with self._attended():
            self.last = self.engine.query(goal, **bindings)
        return self.last

    def why(self, text: str) -> None:
        """Show the proof of the last result, or of its answer N, counting from 1."""
        result = self._result()
        if text and not result.answers:
            raise UsageError("The last result has no answers. Run %why alone to see why not.")
        shown = (
            [_number(text, len(result.answers)) - 1] if text else range(3)[: len(result.answers)]
        )
        for index in shown or [0]:
            display(result.proof(index))  # type: ignore[no-untyped-call]
        if not text and len(result.answers) > 3:
            print(f"... and {len(result.answers) - 3:,} more answers: %why 4 shows the next.")

    def samples(self, text: str) -> None:
        """Show every reply behind the last result, or one question's replies and exact prompt."""
        claims, session = self._result().claims, _session_of(self._result())
        if session.closed:
            raise UsageError("The engine of the last result is closed. Run the query again.")
        number, _, index = text.partition(" ")
        first = _number(number, len(claims)) if number else 1
        if index and not index.strip().isdecimal():
            raise UsageError(f"{index!r} is not the number of a sample.")
        claims = [claims[first - 1]] if number else claims
        lines = list(samples_text(session, claims, first))
        if len(claims) == 1:
            lines += prompt_text(session, claims[0], int(index) if index else None)
        elif claims:
            lines.append("%samples N shows the prompt of question N.")
        print("\n".join(lines) or "The last query asked nothing.")

    def confirm(self, text: str) -> None:
        """Record that a goal is true. What follows its full stop is kept as a note."""
        goal, bindings, note = self._subject(text)
        self.engine.confirm(goal, note=note, **bindings)
        print(f"Confirmed {self._named(goal, bindings)}.")

    def deny(self, text: str) -> None:
        """Record that a goal is false. What follows its full stop is kept as a note."""
        goal, bindings, note = self._subject(text)
        self.engine.deny(goal, note=note, **bindings)
        print(f"Denied {self._named(goal, bindings)}.")

    def forget(self, text: str) -> None:
        """Withdraw the rulings and the answers that match a goal."""
        goal, bindings, _ = self._subject(text)
        print(f"Forgot {self.engine.forget(goal, **bindings)}.")

    def add(self, text: str) -> None:
        """Add a clause to the loaded spec, above its predicate's fallback. The file is untouched."""
        clause, rest = syntax.split_at_full_stop(text)
        if not clause or syntax.skeleton(rest).strip():
            raise UsageError("Give one clause, as in %add is_a(cat, animal).")
        clause = syntax.fill(clause, self._shell.user_ns)
        lines = self.engine.text.rstrip("\n").split("\n") if self.engine.text else []
        lines.insert(self._place(clause, len(lines)), f"{clause}.")
        self.engine.reload("\n".join(lines) + "\n")
        print("Added.")

    def reload(self, text: str) -> None:
        """Load the spec's file again. If it is broken, the old spec stays."""
        self.engine.reload()
        print(summary(self.engine))

    def spec(self, text: str, cell: str | None = None) -> None:
        """List the spec, load a file, or load the cell. `%%spec model=..., ...` takes keywords."""
        namespace = self._shell.user_ns
        if cell is None and not text:
            for number, line in enumerate(self.engine.text.splitlines(), 1):
                print(f"{number:4}  {printable(line.expandtabs())}")
            return
        keywords = {"progress": True} if hasattr(self._shell, "kernel") else {}
        if cell is None:
            namespace["engine"] = Engine(text.strip("'\""), **{**keywords, **self._keywords})
        elif text or not isinstance(namespace.get("engine"), Engine):
            given = self._shell.ev(f"dict({text})")
            namespace["engine"] = Engine(text=cell, **{**keywords, **self._keywords, **given})
        else:
            self.engine.reload(cell)
        print(summary(self.engine))

    def refine(self, text: str) -> None:
        """Propose a more precise spec, and show the diff. `%refine accept` loads the proposal."""
        if text == "accept":
            if self._proposal is None:
                raise UsageError("There is no proposal to accept. Run %refine first.")
            original, refined = self._proposal
            if original != self.engine.text:
                raise UsageError("The spec has changed since the proposal. Run %refine again.")
            self.engine.reload(refined)
            self._proposal = None
            print(f"{summary(self.engine)} The file is untouched: engine.text holds the new spec.")
            return
        step, _, oracle = text.partition(" ")
        refinement = self.engine.refine(step or None, oracle=oracle.strip() or None)
        self._proposal = None if refinement.text is None else (self.engine.text, refinement.text)
        print("\n".join(map(printable, str(refinement).expandtabs().splitlines())))
        if self._proposal is not None:
            print("%refine accept loads it.")

    def cost(self, text: str) -> None:
        """Show what this engine has spent."""
        print(self.engine.usage)

    def help(self, text: str) -> None:
        """List orlog's commands."""
        print(HELP)

    def _result(self) -> Result:
        if self.last is None:
            raise UsageError("There is no result yet. Run a query first, as in ?- goal.")
        return self.last

    def _subject(self, text: str) -> tuple[str | Claim, dict[str, Any], str | None]:
        goal, note = syntax.split_at_full_stop(text.removeprefix("?-"))
        if goal.strip().isdecimal():
            claims = self._result().claims
            if _session_of(self._result()) is not self.engine.session:
                raise UsageError(
                    "The last result is from another engine. Run the query again, or name the goal."
                )
            return claims[_number(goal, len(claims)) - 1], {}, note or None
        return *syntax.bind(goal, self._shell.user_ns), note or None

    def _named(self, goal: str | Claim, bindings: Mapping[str, Any]) -> str:
        return printable(shortened(read_claim(self.engine.session, goal, bindings)))

    def _place(self, clause: str, end: int) -> int:
        """Return how many lines of the spec should stand above `clause`."""
        head, _, body = syntax.skeleton(clause).partition(":-")
        if not head.strip() or body.lstrip().startswith("@"):
            return end
        spec, source = self.engine.session.spec, clause[: len(head)]
        term = decode(spec.call(["read", source, encode({})], goal=source)[0])
        name = f"{term.name}/{len(term.args)}" if isinstance(term, Term) else f"{term}/0"
        sites = (oracle.site for oracle in spec.oracles if oracle.site.file == str(spec.path))
        return min(
            (site.line - 1 for site in sites if site.fallback and site.predicate == name),
            default=end,
        )

    @contextmanager
    def _attended(self) -> Iterator[None]:
        """Put undecided questions to the person at the terminal, if there is one."""
        session = self.engine.session
        callback = session.on_undecided
        if callback is None and sys.stdin.isatty() and sys.stdout.isatty():
            session.on_undecided = Person()
        try:
            yield
        finally:
            session.on_undecided = callback


def summary(engine: Engine) -> str:
    """Return one line on what an engine has loaded."""
    counts = {"predicate": len(engine.predicates()), "oracle": len(engine.oracles)}
    return (
        "Loaded " + " and ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items()) + "."
    )


def _session_of(result: Result) -> Session:
    """Return the session that gave a result, since `engine` may hold another by now."""
    return result._explainer.session


def _number(text: str, count: int) -> int:
    if not (text.strip().isdecimal() and 1 <= int(text) <= count):
        raise UsageError(f"Give a number from 1 to {count}, not {text!r}.")
    return int(text)
