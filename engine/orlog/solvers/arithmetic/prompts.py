"""Ask a model for a calculation. A small one does best with a single expression."""

from __future__ import annotations

import re

from orlog.prompt import Prompt
from orlog.solvers.arithmetic.quantities import numbers_in
from orlog.solvers.base import Task
from orlog.solvers.results import asks_yes_or_no

_LANGUAGE = (
    "Use the numbers in the text. Do not work anything out: a calculator will. "
    "It knows + - * / // ^ ( ) %, min, max, round, floor and ceil, and it solves equations, "
    "as in: x + y = 9; x = 2 * y; answer = x"
)
_EXPRESSION = f"Reply with one arithmetic expression that gives the answer. {_LANGUAGE}"
_STORY_EXAMPLES = (
    (
        "Lena had 62 stamps and 30 coins. She gave away 9 coins and 15 stamps. "
        "How many stamps does she have left?",
        "62 - 15",
    ),
    ("A van carries 17 crates and 5 barrels. A crate holds 24 jars. How many jars?", "17 * 24"),
    ("Some people were on a bus. 6 more got on. Now there are 21. How many were there?", "21 - 6"),
    ("96 pupils and 3 teachers came. The pupils sit in 8 rows. How many are in a row?", "96 / 8"),
    (
        "A farm has 13 goats, 40 hens and 28 sheep. How many more sheep than goats are there?",
        "28 - 13",
    ),
    ("Omar had 35 plums. He ate 4 and sold 19. How many plums does he have now?", "35 - 4 - 19"),
    ("Pia ran 7 laps more than Raj. Pia ran 18 laps. How many laps did Raj run?", "18 - 7"),
    ("Ida has 4 bags of 12 pears, and 7 loose pears. How many pears in all?", "4 * 12 + 7"),
)
_BILL_EXAMPLES = (
    ('The total cost in: "3 tickets at 14.20 plus 2.50 booking fee"', "3 * 14.20 + 2.50"),
    ('The total cost in: "dinner 41.60, tip 10%"', "41.60 + 10%"),
    ('The total cost in: "Car hire, 5 days at $38, minus a $20 coupon"', "5 * 38 - 20"),
    ('The total cost in: "parking on 4 May, 7.80"', "7.80"),
    ('The total cost in: "Ferry 2 x 31.50 and a map for 6"', "2 * 31.50 + 6"),
    ('The total cost in: "soup 6.40, bread 2.10, tea 3"', "6.40 + 2.10 + 3"),
    ('The total cost in: "Inn, 4 nights at 72.25 and 16 for laundry"', "4 * 72.25 + 16"),
)
_BILL = re.compile(r"\b(total|cost|amount|receipt|bill|invoice|price)\b", re.IGNORECASE)
_STORY = re.compile(r"\bhow\b", re.IGNORECASE)
_COMPARISON = f"Reply with one comparison that is true if the answer is yes. {_LANGUAGE}"
_COMPARISON_EXAMPLES = (
    ("3 tickets at 14.20 each cost more than 40", "3 * 14.20 > 40"),
    ("Can 96 pupils fit in 7 rows of 12 seats?", "96 <= 7 * 12"),
    ("Dinner for 41.60 with a 10% tip comes to 45.76", "41.60 + 10% == 45.76"),
)
_ASSIGNMENTS = f"Reply with an arithmetic expression for each name. {_LANGUAGE}"
_ASSIGNMENT_EXAMPLES = (
    (
        "3 tickets at 14.20 each, plus 20% tax.\nFind: Net, Tax",
        "Net = 3 * 14.20; Tax = 3 * 14.20 * 20%",
    ),
    (
        "A room is 6 m long and 4 m wide.\nFind: Area, Perimeter",
        "Area = 6 * 4; Perimeter = 2 * (6 + 4)",
    ),
)
_LINE_ITEM = re.compile(
    r"(?<![\w.,:/-])(?<!for )(?P<count>[0-9]{1,4}|[a-z]{3,9})"
    r"(?: ?[x×] ?| (?:[a-z]{1,20} )?[a-z]{2,20}s (?:at|@) )"
    r"[$€£]?(?P<price>[0-9]{1,9}(?:\.[0-9]{2})?)(?![\w:%]|[.,][0-9])"
    r"(?![^,;0-9]{0,20}\b(?:total|all|altogether|together|both|[ap]m)\b)"
)
_IMPLIED = (
    (r"minute.*hour|hour.*minute|second.*minute|minute.*second", "60"),
    (r"hour.*day|day.*hour", "24"),
    (r"week.*(day|daily)|(day|daily).*week", "7"),
    (r"month.*(year|annual)|(year|annual).*month|inch.*f(oo|ee)t|f(oo|ee)t.*inch", "12"),
    (r"week.*year|year.*week", "52"),
    (r"(day|daily).*year|year.*(day|daily)", "365"),
    (r"cent|\bcm\b", "100"),
    (r"kilo|milli|\b(kg|km|ml)\b", "1000"),
    (r"average|mean\b|perimeter|triangle|round trip|each way", "2"),
    (r"average|mean\b|perimeter", "3 4 5"),
    (r"%|percent", "1 100"),
)
"""Numbers that a question can need without stating them."""

_MAX_NUMBERS = 40
_MAX_SCANNED = 2_000


def prompt_for(task: Task) -> Prompt:
    """Return the prompt for a number, for several, or for a yes or no."""
    expression = _expression_pattern(task.text)
    if asks_yes_or_no(task):
        pattern = expression and f"{expression} (<|<=|>|>=|==|!=) {expression}"
        return Prompt(_COMPARISON, _COMPARISON_EXAMPLES, task.text, 400, pattern)
    if len(task.outputs) == 1:
        examples = _BILL_EXAMPLES if _is_bill(task.text) else _STORY_EXAMPLES
        return Prompt(_EXPRESSION, examples, task.text, 400, expression)
    pattern = expression and "; ".join(f"{name} = {expression}" for name in task.outputs)
    question = f"{task.text}\nFind: {', '.join(task.outputs)}"
    return Prompt(_ASSIGNMENTS, _ASSIGNMENT_EXAMPLES, question, 600, pattern)


def _is_bill(text: str) -> bool:
    return bool(_BILL.search(text)) and not _STORY.search(text)


def _expression_pattern(text: str) -> str | None:
    """Hold decoding to the question's own numbers, so that none is miscopied or worked out."""
    spellings = _line_items(text) if _is_bill(text) else list(numbers_in(text).values())
    if not 0 < len(spellings) <= _MAX_NUMBERS:
        return None
    more = max(len(spellings) + 1, 3)
    opening = text[:_MAX_SCANNED].lower()
    spellings += [n for hint, ns in _IMPLIED if re.search(hint, opening, re.S) for n in ns.split()]
    number = f"({'|'.join(map(re.escape, dict.fromkeys(spellings)))})"
    if re.search("%|percent", text):
        number += "%?"
    operator = " [*/+-] "
    term = rf"({number}|\({number}({operator}{number}){{1,{more}}}\))"
    return f"{term}({operator}{term}){{0,{more}}}"


def _line_items(bill: str) -> list[str]:
    """Return a bill's numbers, with "3 nights at 120" as one: a small model drops the count."""
    items: list[str] = []

    def take(match: re.Match[str]) -> str:
        counts = numbers_in(match["count"]).values()
        items.extend(f"{count} * {match['price']}" for count in counts)
        return " " if counts else match[0]

    rest = _LINE_ITEM.sub(take, bill.lower())
    return [*items, *numbers_in(rest).values()]
