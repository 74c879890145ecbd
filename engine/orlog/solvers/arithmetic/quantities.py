"""Find the numbers in a question."""

import re
from fractions import Fraction

_WORDS = {
    word: value
    for words, values in [
        ("zero one two three four five six seven eight nine ten eleven twelve", range(13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
        ("hundred thousand million billion dozen", (100, 10**3, 10**6, 10**9, 12)),
        ("half twice double pair both triple thrice third quarter", (2, 2, 2, 2, 2, 3, 3, 3, 4)),
    ]
    for word, value in zip(words.split(), values, strict=True)
}
_NUMBER = re.compile(
    r"(?P<grouped>[0-9]{1,3}(?:,[0-9]{3}){1,9}(?![0-9])(?:\.[0-9]{1,30})?)"
    r"|(?P<comma>(?<![0-9,])[0-9]{1,3}(?:\.?[0-9]{3}){0,9},[0-9]{2}(?![0-9]|,[0-9]))"
    r"|(?P<plain>[0-9]{1,100}(?:\.[0-9]{1,30})?|(?<![\w.])\.[0-9]{1,30})"
    r"|(?P<word>[a-z]{3,5}ty-[a-z]{3,5}\b|[a-z]+)"
)


def numbers_in(text: str) -> dict[Fraction, str]:
    """Return each number of `text`, in digits or in words, with its spelling in an expression."""
    spellings = []
    for match in _NUMBER.finditer(text.lower()):
        found = match[0]
        if match.lastgroup == "comma":  # 12,50 is a price in much of Europe, or else two numbers.
            spellings += [found.replace(".", "").replace(",", "."), *re.split("[.,]", found)]
        elif match.lastgroup != "word":
            spellings.append(found.replace(",", ""))
        elif all(word in _WORDS for word in found.split("-")):
            spellings.append(str(sum(_WORDS[word] for word in found.split("-"))))
    return {Fraction(spelling): spelling for spelling in spellings}
