"""An oracle, with its options checked, and one question put to it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from orlog.options import suggestion
from orlog.questions.kinds import BadOption, Kind, kind_of, vote_key
from orlog.terms import Term, Value, Var, prolog_text
from orlog.wire import Wire, decode

_OPTIONS = {
    "solver": "solver(Name)",
    "verify": "verify(Goal)",
    "check": "check(Goal)",
    "many": "many(N), with N of 1 or more",
    "ahead_by": "ahead_by(K), with K of 1 or more",
    "max_samples": "max_samples(N), with N of 1 or more",
    "model": "model(Name), model([First, Next, ...]) or model(vote([Name, ...]))",
    "examples": "examples([Goal, \\+ Goal, Question - Reply, ...])",
    "backtrack_to": "backtrack_to(Name/Arity)",
}


@dataclass(slots=True)
class Settings:
    """An oracle's options, other than its types and guards."""

    solver: Term | None = None
    many: int | None = None
    ahead_by: int | None = None
    max_samples: int | None = None
    models: Sequence[Sequence[str]] = ()
    """A cascade, each of whose stages is the models that vote together."""
    examples: Sequence[Value] = ()
    backtrack_to: str | None = None


def read_settings(options: Sequence[Value], solvers: Collection[str] | None = None) -> Settings:
    """Check `options`. Those that an earlier goal has yet to compute are passed over."""
    settings = Settings()
    for option in options:
        match option:
            case Var() | Term("verify" | "check", (_,)) | Term("typed", (_, _, _, _)):
                pass
            case Term(name, (Var(),)) if name in _OPTIONS:
                pass
            case Term("solver", (str() | Term() as solver,)):
                settings.solver = solver if isinstance(solver, Term) else Term(solver)
                if solvers is not None and (name := settings.solver.name) not in solvers:
                    hint = suggestion(name, solvers) or f" The solvers are {', '.join(solvers)}."
                    raise BadOption(f"Unknown solver {name}.{hint}", name)
            case Term("many" | "ahead_by" | "max_samples" as name, (int(number),)) if number >= 1:
                setattr(settings, name, number)
            case Term("model", (models,)) if stages := _stages(models):
                settings.models = stages
            case Term("examples", (list(examples),)):
                settings.examples = examples
            case Term("backtrack_to", (Term("/", (str(name), int(arity))),)):
                settings.backtrack_to = f"{name}/{arity}"
            case Term(name, _) if name in _OPTIONS:
                raise BadOption(f"{prolog_text(option)} must be written {_OPTIONS[name]}.", name)
            case _:
                name = option.name if isinstance(option, Term) else prolog_text(option)
                hint = suggestion(name, _OPTIONS) or f" The options are {', '.join(_OPTIONS)}."
                raise BadOption(f"Unknown option {name}.{hint}", name)
    return settings


def _stages(models: Value) -> list[list[str]]:
    stages = []
    for stage in models if isinstance(models, list) else [models]:
        match stage:
            case str() | Var():
                stages.append([str(stage)])
            case Term("vote", (list(names),)) if names and all(isinstance(n, str) for n in names):
                stages.append(list(map(str, names)))
            case _:
                return []
    return stages


@dataclass(frozen=True, slots=True)
class Site:
    """Where an `@` stands in a spec."""

    file: str
    line: int
    predicate: str
    fallback: bool
    head: Value

    @classmethod
    def of(cls, term: Any) -> Site:
        """Read a site/4 term of prolog/options.pl."""
        where, indicator, kind, head = term.args
        file, line = where.args if isinstance(where, Term) else ("", 0)
        return cls(file, line, "{}/{}".format(*indicator.args), kind != "inline", head)


@dataclass(eq=False)
class Oracle:
    """An `@` as it was called: all that its questions share."""

    shape: Wire
    """The shape/6 term of prolog/oracle.pl, which the ledger keeps."""
    site: Site
    text: str
    input_names: Sequence[str]
    types: Mapping[str, Value]
    options: Sequence[Value]
    guard: str
    """"none", "check" or "verify"."""
    folder: Path = field(default_factory=Path)

    @classmethod
    def of(cls, shape: Wire) -> Oracle:
        term: Any = decode(shape)
        site, text, inputs, outputs, options, guard = term.args
        place = Site.of(site)
        types = dict(output.args for output in outputs)
        return cls(shape, place, text, inputs, types, options, guard, Path(place.file).parent)

    @cached_property
    def key(self) -> str:
        """All of the shape but its place in the spec."""
        return repr(self.shape[2:])

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.options)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        for declared in self.types.values():
            if has_variable(declared):
                raise BadOption(
                    f"The type {prolog_text(declared)} has an unbound variable. Quote a label that starts with a capital.",
                    ":",
                )
        return {name: kind_of(declared, self.folder) for name, declared in self.types.items()}

    def vote_key(self, value: Value) -> Hashable:
        """Return what an answer, or a part of one, has in common with its other spellings."""
        return vote_key(value, exact=any(kind.exact for kind in self.kinds.values()))


class Question:
    """An oracle with its inputs bound."""

    __slots__ = ("_inputs", "oracle", "wire")

    def __init__(self, oracle: Oracle, wire: Wire) -> None:
        self.oracle = oracle
        self.wire = wire
        self._inputs: dict[str, Value] | None = None

    @property
    def inputs(self) -> dict[str, Value]:
        if self._inputs is None:
            self._inputs = dict(
                zip(self.oracle.input_names, map(decode, self.wire[1:]), strict=True)
            )
        return self._inputs

    def head(self) -> Value:
        """Return the head of the oracle's clause, as far as the inputs bind it."""
        return substituted(self.oracle.site.head, self.inputs)

    def claim(self, row: Sequence[Value] | None = None) -> Value:
        """Return what an answer asserts, as prolog/options.pl does; with no row, what is asked."""
        oracle = self.oracle
        outputs = map(Var, oracle.types) if row is None else row
        bindings = self.inputs | dict(zip(oracle.types, outputs, strict=True))
        if oracle.site.fallback:
            return substituted(oracle.site.head, bindings)
        return Term(
            "@", (oracle.text, [Term("=", (name, bindings[name])) for name in sorted(bindings)])
        )


def has_variable(value: Value) -> bool:
    parts = value.args if isinstance(value, Term) else value if isinstance(value, list) else ()
    return isinstance(value, Var) or any(map(has_variable, parts))


def substituted(term: Value, bindings: Mapping[str, Value]) -> Value:
    """Return `term` with each variable that `bindings` names replaced."""
    match term:
        case Var(name):
            return bindings.get(name, term)
        case Term(name, args):
            return Term(name, [substituted(arg, bindings) for arg in args])
        case list():
            return [substituted(item, bindings) for item in term]
    return term


def unifiable(left: Value, right: Value, bindings: dict[str, Value] | None = None) -> bool:
    """Tell whether two terms agree wherever both are bound. `bindings` gets those of `left`."""
    match left, right:
        case Var(name), _:
            if bindings is not None:
                bindings[name] = right
            return True
        case _, Var():
            return True
        case Term(name, args), Term(other, others):
            return name == other and unifiable(list(args), list(others), bindings)
        case list(items), list(others):
            return len(items) == len(others) and all(
                unifiable(item, other, bindings) for item, other in zip(items, others, strict=True)
            )
    return type(left) is type(right) and left == right
