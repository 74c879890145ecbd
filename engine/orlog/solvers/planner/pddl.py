"""Read PDDL domains and problems, and check every name in them."""

from __future__ import annotations

import string
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from orlog.errors import Rejected, SpecError
from orlog.syntax import parse, rejection

if TYPE_CHECKING:
    from lark import Tree

MAX_PDDL = 200_000
"""The longest domain, problem or plan, in characters."""

Formula: TypeAlias = tuple[Any, ...]
"""PDDL as nested tuples: `("not", ("at", "van", "?x"))`. A quantifier's variables are `Typed`."""

Typed: TypeAlias = tuple[tuple[str, str], ...]
"""Names, each with its type."""

_KEYWORDS = {"conjunction": "and", "disjunction": "or", "negation": "not"}
_RESERVED = {"and", "or", "not", "imply", "forall", "exists", "when", "increase"}
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True, slots=True)
class Action:
    """What can be done, when, and with what result."""

    parameters: Typed
    precondition: Formula
    effect: Formula


@dataclass(frozen=True, slots=True, eq=False)
class Domain:
    """The types, predicates and actions of a domain file."""

    name: str
    text: str
    supertypes: dict[str, set[str]]
    """For each type: itself, and every type above it."""
    constants: dict[str, str]
    predicates: dict[str, Typed]
    actions: dict[str, Action]


@dataclass(frozen=True, slots=True)
class Problem:
    """A problem in a normal form: two that differ only in order or in their name are equal."""

    domain: Domain
    objects: Typed
    init: frozenset[Formula]
    goal: tuple[Formula, ...]

    def __str__(self) -> str:
        return (
            f"(define (problem p) (:domain {self.domain.name})\n"
            f"  (:objects {typed_text(self.objects)})\n"
            f"  (:init {' '.join(map(formula_text, sorted(self.init)))})\n"
            f"  (:goal {formula_text(('and', *self.goal))}))"
        )


def formula_text(formula: Formula | str) -> str:
    """Return `formula` as PDDL."""
    match formula:
        case str():
            return formula
        case ("forall" | "exists" as quantifier, variables, body):
            return f"({quantifier} ({typed_text(variables)}) {formula_text(body)})"
    return f"({' '.join(map(formula_text, formula))})"


def typed_text(names: Typed) -> str:
    """Return `names` as a PDDL list, with their types if any has one."""
    if all(kind == "object" for _, kind in names):
        return " ".join(name for name, _ in names)
    return " ".join(f"{name} - {kind}" for name, kind in names)


def conjuncts(formula: Formula) -> Iterator[Formula]:
    """Yield the parts of a conjunction, however it is nested."""
    if formula[0] == "and":
        for part in formula[1:]:
            yield from conjuncts(part)
    else:
        yield formula


def parse_lower(grammar: str, text: str) -> Tree[Any]:
    """Return the tree of `text` in lower case. Offsets in it are offsets in `text`."""
    return parse(grammar, text.translate(_LOWER), max_source=MAX_PDDL)


def load_domain(path: Path) -> Domain:
    """Return the domain in the file at `path`, or raise `SpecError`."""
    try:
        return _domain(path.read_text("utf-8-sig"))
    except (OSError, ValueError, Rejected) as error:
        raise SpecError(f"The PDDL domain {path} cannot be read. {error}") from None


def parse_problem(text: str, domain: Domain) -> Problem:
    """Return the problem in `text`, or raise `Rejected`. With no `:objects`, they are inferred."""
    tree = _top(text, "problem")
    reader = _Reader(text, domain, infer=not _sections(tree, "objects"))
    for kind in ("init", "goal"):
        if len(_sections(tree, kind)) != 1:
            raise Rejected(f"A problem needs exactly one (:{kind} ...) section.")
    for section in _sections(tree, "objects"):
        reader.declare(section.children[0])
    facts = [reader.formula(fact, {}) for fact in _sections(tree, "init")[0].children]
    init = frozenset(fact for fact in facts if fact[0] not in _RESERVED)
    for fact in facts:
        if fact[0] == "not" and (fact[1] in init or fact[1][0] not in domain.predicates):
            raise Rejected(f"{formula_text(fact)} cannot be in this :init. List only what is true.")
    wanted = [reader.formula(part, {}) for part in _sections(tree, "goal")[0].children]
    goal = sorted(set(conjuncts(("and", *wanted))), key=formula_text)
    objects = sorted(item for item in reader.objects.items() if item[0] not in domain.constants)
    return Problem(domain, tuple(objects), init, tuple(goal))


@lru_cache(maxsize=32)
def _domain(text: str) -> Domain:
    tree = _top(text, "domain")
    parents = {
        name: parent
        for section in _sections(tree, "types")
        for name, parent in _typed(section.children[0])
    }
    supertypes = {kind: _above(kind, parents) for kind in {"object", *parents, *parents.values()}}
    complete = text
    for section in _sections(tree, "types")[-1:]:
        # PDDL lets a type be named only as another's parent, but Fast Downward does not.
        implied = " ".join(sorted(supertypes.keys() - parents.keys() - {"object"}))
        end = section.meta.end_pos - 1
        complete = f"{text[:end]} {implied}{text[end:]}"
    domain = Domain(str(tree.children[0]), complete, supertypes, {}, {}, {})
    reader = _Reader(text, domain)
    for section in _sections(tree, "constants"):
        reader.declare(section.children[0])
    domain.constants.update(reader.objects)
    for section in _sections(tree, "predicates"):
        for signature in section.children:
            name, variables = signature.children
            if name in _RESERVED or name in domain.predicates:
                raise reader.fault(f"The name {name} is taken", signature)
            domain.predicates[str(name)] = reader.typed(variables)
    for section in _sections(tree, "action"):
        name, variables, precondition, effect = section.children
        if name in domain.actions:
            raise reader.fault(f"The name {name} is taken", section)
        parameters = reader.typed(variables) if variables else ()
        scope = dict(parameters)
        domain.actions[str(name)] = Action(
            parameters, reader.formula(precondition, scope), reader.formula(effect, scope)
        )
    return domain


class _Reader:
    """Turns trees into formulas, with the objects that have been declared or inferred so far."""

    def __init__(self, text: str, domain: Domain, *, infer: bool = False) -> None:
        self.text, self.domain, self.infer = text, domain, infer
        self.objects = dict(domain.constants)

    def fault(self, reason: str, tree: Tree[Any]) -> Rejected:
        return rejection(reason, self.text, tree.meta.start_pos)

    def typed(self, tree: Tree[Any]) -> Typed:
        names = _typed(tree)
        for _, kind in names:
            if kind not in self.domain.supertypes:
                raise self.fault(f"The domain has no type {kind}", tree)
        return names

    def declare(self, tree: Tree[Any]) -> None:
        for name, kind in self.typed(tree):
            if self.objects.setdefault(name, kind) != kind:
                raise self.fault(f"{name} is given two types", tree)

    def formula(self, tree: Any, scope: Mapping[str, str]) -> Formula:
        match tree and tree.data:
            case None | "cost" | "increase":
                return ("and",)
            case "atom":
                name, *terms = map(str, tree.children)
                return (name, *self._arguments(name, terms, scope, tree))
            case "equality":
                return ("=", *(self._term(str(x), "object", scope, tree) for x in tree.children))
            case "forall" | "exists":
                variables = self.typed(tree.children[0])
                if not 0 < len(variables) == len(dict(variables)):
                    raise self.fault("A quantifier needs variables, each named once,", tree)
                body = self.formula(tree.children[1], {**scope, **dict(variables)})
                return (str(tree.data), variables, body)
        parts = (self.formula(child, scope) for child in tree.children)
        return (_KEYWORDS.get(tree.data, str(tree.data)), *parts)

    def _arguments(
        self, name: str, terms: list[str], scope: Mapping[str, str], tree: Tree[Any]
    ) -> list[str]:
        wanted = self.domain.predicates.get(name)
        if wanted is None:
            known = ", ".join(self.domain.predicates)
            raise self.fault(f"The domain has no predicate {name} (it has {known})", tree)
        if len(terms) != len(wanted):
            raise self.fault(f"{name} takes {len(wanted)} arguments, not {len(terms)},", tree)
        pairs = zip(terms, wanted, strict=True)
        return [self._term(term, kind, scope, tree) for term, (_, kind) in pairs]

    def _term(self, term: str, kind: str, scope: Mapping[str, str], tree: Tree[Any]) -> str:
        if term in scope:
            return term
        above = self.domain.supertypes
        inferable = self.infer and term[0] != "?" and term not in self.domain.constants
        if inferable and self.objects.get(term, "object") in above[kind]:
            self.objects[term] = kind
        if term not in self.objects:
            raise self.fault(f"{term} is not declared", tree)
        if kind not in above[self.objects[term]]:
            raise self.fault(f"{term} is of type {self.objects[term]}, not {kind},", tree)
        return term


def _top(text: str, kind: str) -> Any:
    tree: Any = parse_lower("pddl", text).children[0]
    if tree.data != kind:
        raise Rejected(f"This is a PDDL {tree.data}, and a {kind} is needed.")
    return tree


def _sections(tree: Tree[Any], kind: str) -> list[Any]:
    return [child for child in tree.children if getattr(child, "data", None) == kind]


def _typed(tree: Tree[Any]) -> Typed:
    names, kind = [], "object"
    for child in reversed(tree.children):
        if isinstance(child, str):
            names.append((str(child), kind))
        else:
            kind = str(child.children[0])
    return tuple(reversed(names))


def _above(kind: str, parents: Mapping[str, str]) -> set[str]:
    found = {"object"}
    while kind not in found:
        found.add(kind)
        kind = parents.get(kind, "object")
    return found
