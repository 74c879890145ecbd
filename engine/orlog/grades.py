"""How far an answer can be trusted."""

from typing import Literal, TypeAlias

Grade: TypeAlias = Literal["assumed", "solved", "verified", "derived"]

GRADES: tuple[Grade, ...] = ("assumed", "solved", "verified", "derived")
"""Weakest first."""

RANK: dict[str, int] = {grade: rank for rank, grade in enumerate(GRADES)}
ASSUMED, SOLVED, VERIFIED, DERIVED = range(4)
