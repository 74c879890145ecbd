"""Supposed answers to questions that were never asked, the same for the parent and the child."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from orlog.asking.pipeline import Row
from orlog.gate.domains import Domain, Domains
from orlog.gate.shapes import Number
from orlog.questions.kinds import NONE
from orlog.questions.question import Oracle, Question
from orlog.terms import String, Term, Value, plain_text

_CANDIDATES = 20


def oracle_name(oracle: Oracle) -> str:
    """Return text that is equal for oracles whose models are given the same prompts."""
    settings = oracle.settings
    asked = (oracle.text, oracle.input_names, oracle.types, settings.solver, settings.examples)
    return repr((*asked, settings.many, settings.models))


@dataclass(frozen=True, slots=True)
class World:
    """One way in which every open question could fall."""

    seed: int
    domains: Domains
    reworded: Mapping[str, str]
    """One text for the oracles that are to get the same answers."""
    may_split: bool
    """True if a question may also be left undecided."""

    def subject(self, question: Question) -> str:
        """Return text that is equal for the questions that get the same answer."""
        oracle = question.oracle
        if text := self.reworded.get(oracle.text):
            return repr((text, sorted(question.inputs.items()), sorted(oracle.types)))
        return f"{oracle_name(oracle)} {question.wire}"

    def splits(self, question: Question) -> bool:
        """Tell whether `question` stays undecided."""
        random = Random(f"{self.seed} split {self.subject(question)}")
        return self.may_split and self.seed % 3 == 2 and random.random() < 0.6

    def chance(self, subject: str) -> tuple[Random, bool]:
        """Return a source of values for `subject`, and whether the answer to it is yes."""
        random = Random(f"{self.seed} {subject}")
        # Some worlds lean each way, so that long conjunctions and disjunctions are both reached.
        return random, random.random() < (0.9, 0.5, 0.9, 0.15)[self.seed % 4]

    def candidates(self, question: Question) -> Iterator[Row]:
        """Yield what a model might reply, for the guards to choose from. Nothing means "no"."""
        oracle = question.oracle
        random, yes = self.chance(self.subject(question))
        if not oracle.types:
            yield from [[]] * yes
        elif yes or random.random() < 0.7:
            for _ in range(_CANDIDATES):
                values = {
                    name: _value(
                        oracle.types[name], self.domains.of_oracle(oracle.text, name), random
                    )
                    for name in sorted(oracle.types)
                }
                yield [values[name] for name in oracle.types]


def _value(declared: Value, domain: Domain, random: Random) -> Value:
    match declared:
        case "integer" | "number" | Term("between", _):
            number = domain.draw(random, depth=0)
            exact = Fraction(str(number)) if isinstance(number, Number) else Fraction(1)
            if isinstance(declared, Term):
                return int(min(max(exact, declared.args[0]), declared.args[1]))
            return int(exact) if declared == "integer" or exact.denominator == 1 else exact
        case "boolean":
            return random.choice(["true", "false"])
        case "atom":
            return str.__str__(plain_text(domain.draw(random, depth=0)))
        case "string" | "text":
            return String(plain_text(domain.draw(random, depth=0)))
        case Term("oneof", (list(labels),)):
            label: Value = random.choice(labels)
            return label
        case Term("optional", (inner,)):
            return NONE if random.random() < 0.25 else _value(inner, domain, random)
        case Term("list" | "set", (inner,)):
            return [_value(inner, domain.within([], 0), random) for _ in range(random.randrange(4))]
        case Term("quote", (str(document),)):
            end = random.randint(0, len(document))
            return Term("quote", [String(document[:end]), 0, end])
        case Term(name, args) if name != "grammar":
            inner = (domain.within(declared, index) for index in range(len(args)))
            return Term(name, [_value(*each, random) for each in zip(args, inner, strict=True)])
    return domain.draw(random)
