"""C++ with holes, and the random choices that fill them.

    @   the suffix that keeps one function's names apart       $N  a number
    $E  an unsigned expression of `seed`                       $T  four numbers in braces
    $I  such an expression below 4                             $U  a statement that changes the hash `h`
    $F  a condition that the optimiser can see is false        $(a $| b$)  one of these

Invariant: what fills a hole has no side effect but on `h`, and is defined for every seed.
"""
import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple

CHOICE = re.compile(r"\$\(((?:(?!\$\().)*?)\$\)", re.S)
NEVER = ("($E | 1u) == 0", "($E & 0xf0u) == 3", "$E % 4u > 7", "$E >> 28 > 15", "$E * 2u == 1")


class Code(NamedTuple):
    use: str  # Statements that change `h`, or an expression. Both may read `seed`.
    shared: str = ""  # Declarations that both sides need.
    host: str = ""  # Declarations that come before those, outside the region.

    def is_expression(self) -> bool:
        return not self.use.rstrip().endswith((";", "}", "$U"))


Construct = Code | Callable[[Random], Code]


def number(chance: Random) -> str:
    return f"{chance.randrange(1, 1 << chance.choice((4, 8, 16, 32)))}u"


def expression(chance: Random, depth: int = 2) -> str:
    if depth == 0:
        return "seed"
    left, right = (expression(chance, chance.randrange(depth)) for _ in range(2))
    return "(" + chance.choice((
        f"{left} {chance.choice('+-^*')} {number(chance)}",
        f"{left} {chance.choice('+-^')} ({right} >> {chance.randrange(1, 16)})",
        f"{left} + {right} / {number(chance)}",
        f"{left} & {1 << chance.randrange(4)}u ? {right} : ~{right}",
    )) + ")"


def filled(text: str, chance: Random, suffix: str) -> str:
    holes: dict[str, Callable[[], str]] = {
        "E": lambda: expression(chance),
        "F": lambda: f"({chance.choice(NEVER)})",
        "I": lambda: "($E % 4u)",
        "N": lambda: number(chance),
        "T": lambda: "{$N, $N, $N, $N}",
        "U": lambda: "h = mix(h, $E);",
    }
    while "$" in text:
        text, choices = CHOICE.subn(lambda match: chance.choice(match[1].split("$|")).strip(), text)
        text, fills = re.subn(r"\$([A-Z])", lambda match: holes[match[1]](), text)
        if not choices + fills:
            raise ValueError(f"a stray $ in {text}")
    return text.replace("@", suffix)
