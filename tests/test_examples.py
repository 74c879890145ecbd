"""The example specs load, and the main ones work from end to end."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orlog import Engine

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    "spec", sorted(EXAMPLES.rglob("*.pl")), ids=lambda path: str(path.relative_to(EXAMPLES))
)
def test_an_example_loads(spec):
    with Engine(spec, ledger=None) as engine:
        assert engine.predicates()


def test_a_long_contract_is_read_in_passages_and_each_finding_cites_it():
    contract = (EXAMPLES / "contract" / "contract.txt").read_text() * 40
    prompts = []

    def model(request):
        prompts.append(request.messages[-1]["content"])
        found = re.search(r"This agreement renews[^.]*\.", request.inputs["Passage"])
        if "Quote" not in prompts[-1]:
            return "yes" if found and "renews" in request.inputs["Meaning"] else "no"
        return found[0] if request.index else "This agreement goes on for ever."

    with Engine(EXAMPLES / "contract" / "review.pl", model=model, ledger=None) as engine:
        findings = engine.query("finding_in(Contract, Rule, Words, At)", Contract=contract).answers
    assert len(findings) == 40
    assert all(contract[each["At"] :].startswith(each["Words"]) for each in findings)
    assert all(prompt.startswith("Passage:") and len(prompt) < 2_200 for prompt in prompts)


@pytest.mark.live
@pytest.mark.timeout(600)
def test_the_main_example_reaches_its_decisions_and_then_asks_nothing(tmp_path):
    folder = shutil.copytree(
        EXAMPLES / "expenses", tmp_path / "expenses", ignore=shutil.ignore_patterns("*.ledger*")
    )
    first, second = (
        subprocess.run(
            [sys.executable, folder / "main.py"], check=True, capture_output=True, text=True
        ).stdout
        for _ in range(2)
    )
    decisions = re.findall(r"(approve|over_limit|not_covered) +assumed", first)
    expected = [
        "approve",
        "approve",
        "approve",
        "over_limit",
        "over_limit",
        "approve",
        "not_covered",
        "approve",
    ]
    # A live model is sampled, so one slip is allowed.
    assert len(decisions) >= 7
    assert len(decisions) < 8 or sum(map(str.__eq__, decisions, expected)) >= 7
    assert re.search(r"^0 calls", second, re.MULTILINE)
