"""A loaded spec: its Prolog process, its oracles, and its errors with file, line and caret."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orlog.errors import OrlogError, QueryError, Rejected, SpecError
from orlog.files import shown_path
from orlog.grades import Grade
from orlog.options import suggestion
from orlog.questions.kinds import BadOption, kind_of
from orlog.questions.question import Oracle, Settings, Site, read_settings, unifiable
from orlog.solvers import SOLVERS
from orlog.terms import Term, Value, Var, prolog_text
from orlog.wire import decode, encode, well_formed
from orlog.worker.process import Fault, Handler, Message, Worker, new_worker

_MOST_SOLUTIONS = 1_000_000


@dataclass(frozen=True, slots=True)
class Written:
    """An `@` as it stands in the spec."""

    site: Site
    text: Value
    names: Sequence[str]
    """The variables that the model sees."""
    options: Sequence[Value]
    settings: Settings
    constrained: bool

    @property
    def types(self) -> dict[str, Value]:
        typed = (
            option for option in self.options if isinstance(option, Term) and option.name == "typed"
        )
        return {option.args[0]: option.args[3] for option in typed}

    def asks(self, oracle: Oracle) -> bool:
        """Tell whether this `@` could use the answers that were given to `oracle`."""
        if any(isinstance(option, Var) for option in self.options):
            return unifiable(self.text, oracle.text)
        typed = {name: kind for name, kind in oracle.types.items() if kind != "any"}
        own, other = (
            [
                [o for o in options if getattr(o, "name", "") == name]
                for name in ("solver", "examples", "many")
            ]
            for options in (self.options, oracle.options)
        )
        mine, theirs = (
            [Term("-", [name, types[name]]) for name in sorted(types)]
            for types in ({name: kind for name, kind in self.types.items() if kind != "any"}, typed)
        )
        return unifiable([self.text, mine, own], [oracle.text, theirs, other])

    @property
    def best_grade(self) -> Grade:
        if any(isinstance(option, Term) and option.name == "verify" for option in self.options):
            return "verified"
        solver = self.settings.solver
        return "solved" if solver and solver.name != "emulated" else "assumed"


class Spec:
    """The text of a spec, loaded into a Prolog process that is started again if it is lost."""

    def __init__(self, path: Path, text: str, solvers: Collection[str]) -> None:
        self.path, self.text = path, well_formed(text)
        self._solvers = [*SOLVERS, "emulated", "auto", *solvers]
        self._additions: list[Message] = []
        self.shapes: dict[str, Oracle] = {}
        """The oracles that Prolog has described, by its hash of them."""
        self.knows: object = None
        """Which state of the ledger Prolog's rulings and settled answers reflect."""
        self._worker = self._load()

    @property
    def worker(self) -> Worker:
        if not self._worker.alive:
            self._worker = self._load()
        return self._worker

    @property
    def alive(self) -> bool:
        return self._worker.alive

    def close(self) -> None:
        self._worker.close()

    def call(self, request: Message, handler: Handler | None = None, goal: str = "") -> Any:
        """Have Prolog serve a request, which may quote `goal`."""
        try:
            return self.worker.call(request, handler)
        except Fault as fault:
            raise self.error(QueryError, fault.args[0], goal) from None

    def extend(self, request: Message) -> None:
        """Add to the spec, now and whenever it is loaded again."""
        self.call(request)
        self._additions.append(request)

    def adopt_additions(self, earlier: Spec) -> None:
        for request in earlier._additions:
            self.extend(request)

    def indicators(self, kind: str | None = None) -> list[tuple[str, int]]:
        """Return the predicates, or those that are "plain", reach an "oracle" or have an "effect"."""
        return [
            (name, arity) for name, arity, own in self.call(["predicates"]) if kind in (None, own)
        ]

    def predicates(self) -> Sequence[tuple[str, int]]:
        return self.indicators("plain")

    def solutions(self, goal: Term | str) -> Sequence[Value]:
        try:
            found = self.worker.call(["solutions", encode(goal), _MOST_SOLUTIONS])
        except Fault as fault:
            raise Rejected(f"{prolog_text(goal)} cannot be run: {fault.args[0][1]}") from None
        if not found:
            raise Rejected(
                f"{prolog_text(goal)} is not a plain goal of the spec with few enough answers."
            )
        solutions: Any = decode(found[0])
        return list(solutions)

    def error(self, kind: type[OrlogError], report: Sequence[Any], goal: str = "") -> OrlogError:
        """Return the error for a report from prolog/messages.pl."""
        sort, text, file, line, column, culprit = report
        if sort == "undefined":
            known = (
                [f"{name}/{arity}" for name, arity in self.indicators()]
                if kind is QueryError
                else []
            )
            text = f"Unknown predicate {text}.{suggestion(text, known)}"
        if not file and line:
            return kind(_placed(text, "goal", goal, line, column, culprit))
        return self.placed(kind, text, file, line, culprit, column)

    def placed(
        self,
        kind: type[OrlogError],
        text: str,
        file: str,
        line: int,
        culprit: str = "",
        column: int = -1,
    ) -> OrlogError:
        """Return an error that shows its line, with a caret at `column` or else at `culprit`."""
        if not line:
            return kind(text)
        source = self.text if file == str(self.path) else Path(file).read_text("utf-8", "replace")
        return kind(_placed(text, shown_path(file), source, line, column, culprit))

    def _load(self) -> Worker:
        worker = new_worker()
        self.knows = None
        self.files = [self.path]
        """The spec's file, those that it loads, and those that it takes facts from."""
        try:
            problems, sites, files = worker.call(["load", str(self.path), self.text], self._facts)
            if problems:
                raise self.error(SpecError, problems[0])
            self.oracles = [self._written(decode(site), bool(flag)) for site, flag in sites]
            self._check_targets()
            self.files += map(Path, files)
            self.sha256 = self._digest()
            for request in self._additions:
                worker.call(request)
        except BaseException as error:
            worker.close()
            if isinstance(error, QueryError):
                raise SpecError(f"{shown_path(str(self.path))}: {error}") from None
            raise
        return worker

    def _digest(self) -> str:
        digest = hashlib.sha256(self.text.encode())
        for file in self.files[1:]:
            digest.update(file.read_bytes())
        return digest.hexdigest()

    def _facts(self, message: Message) -> Message:
        if message[0] != "facts":
            raise SpecError("A directive cannot call Python while the spec loads.")
        from orlog.data.facts import directive_facts

        _, directive, folder, file, line = message
        try:
            path, facts = directive_facts(decode(directive), Path(folder))
        except OrlogError as error:
            raise self.placed(SpecError, str(error), file, line, "facts") from None
        self.files.append(path)
        return [facts.arity, encode(facts.terms), str(path), facts.lines]

    def _written(self, term: Any, constrained: bool) -> Written:
        place, text, names, options = term
        site = Site.of(place)
        try:
            if not isinstance(text, str | Var) or not str(text).strip():
                raise BadOption('An oracle starts with its text, as in @("...").', "@")
            if not isinstance(options, list | Var):
                raise BadOption("An oracle's options must be a list.", "@")
            options = options if isinstance(options, list) else [options]
            written = Written(
                site, text, names, options, read_settings(options, self._solvers), constrained
            )
            folder = Path(site.file).parent
            for declared in written.types.values():
                kind_of(declared, folder)
            match written.settings.solver:
                case Term("planner", (str(file),)) if not (folder / file).is_file():
                    raise BadOption(f"There is no domain file {file}.", file)
        except BadOption as error:
            raise self.placed(
                SpecError, error.args[0], site.file, site.line, error.args[1]
            ) from None
        return written

    def _check_targets(self) -> None:
        known = [oracle.site.predicate for oracle in self.oracles]
        for oracle in self.oracles:
            if (target := oracle.settings.backtrack_to) and target not in known:
                text = (
                    f"backtrack_to names {target}, which has no oracle.{suggestion(target, known)}"
                )
                raise self.placed(
                    SpecError, text, oracle.site.file, oracle.site.line, "backtrack_to"
                )


def _placed(text: str, name: str, source: str, line: int, column: int, culprit: str) -> str:
    lines = source.split("\n")
    if line > len(lines):
        line, column = len(lines), len(lines[-1])
    if column < 0:
        word = re.compile(rf"(?<!\w){re.escape(culprit)}(?!\w)")
        for number, content in enumerate(lines[line - 1 : line + 30] if culprit else [], line):
            unquoted = re.sub(r'"[^"]* [^"]*"', lambda quoted: " " * len(quoted[0]), content)
            if found := word.search(unquoted):
                line, column = number, found.start()
                break
    content = lines[line - 1].rstrip()
    column = column if column >= 0 else len(content) - len(content.lstrip())
    start = max(column - 100, 0)
    text = re.sub(r"^(\S+:\d+:\d+: |Stream \S+ )", "", text.strip())
    caret = " " * len(content[start:column].expandtabs()) + "^"
    return f"{name}:{line}:{column + 1}: {text}\n    {content[start : column + 100].expandtabs()}\n    {caret}"
