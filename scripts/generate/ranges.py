"""Switches with GNU case ranges. Each is run on every value around its labels."""
from functools import partial
from random import Random

from patterns import Code, Construct

SPAN = 24
# The type of the condition, and the lowest values that the labels may start from.
TYPES = {
    "unsigned": ("unsigned", (0, 1000, 2**31 - 9, 2**32 - SPAN)),
    "negative": ("int", (-12, -300, -(2**31))),
    "char": ("char", (ord("A"), ord("a"))),
    "byte": ("signed char", (-128, -12, 128 - SPAN)),
    "enum": ("Kind@", (-12, 0, 500)),
    "long": ("long long", (-12, -(2**40), 2**32 - 9, 2**63 - SPAN)),
    "unsigned-long": ("u64", (2**32 - 9, 2**63 - 9, 2**64 - SPAN)),
}
HEADS = {
    "plain": "switch (VALUE)",
    "declaration": "switch (TYPE chosen = VALUE)",
    "init-statement": "switch ($(TYPE chosen = VALUE; chosen $| const auto chosen = VALUE; TYPE again = chosen$))",
    "side-effect": "switch ($(h++, VALUE $| static_cast<TYPE>(h += 3, VALUE)$))",
}


def literal(kind: str, value: int) -> str:
    if kind == "char":
        return repr(chr(value))
    if kind == "enum":
        return f"Kind@({value})"
    return f"({value + 1} - 1)" if value == -(2**31) else f"{value}{'u' * kind.startswith('unsigned')}{'ll' * kind.endswith('long')}"


def switch(kind: str, form: str, chance: Random) -> Code:
    kind = kind or chance.choice(list(TYPES))
    name, starts = TYPES[kind]
    start = chance.choice(starts)
    edges = sorted(chance.sample(range(start, start + SPAN), 8))
    pairs = list(zip(edges[::2], edges[1::2]))
    pairs[1] = chance.choice((pairs[1], (pairs[1][0],) * 2))
    if form == "empty":
        pairs[2] = pairs[2][::-1]
    labels = [f"case {literal(kind, low)} ... {literal(kind, high)}:" for low, high in pairs]
    labels[3] = chance.choice((labels[3], f"case {literal(kind, edges[7])}:"))
    # The body sees the value itself, and not the start of its range.
    step = "h = mix(h, u64(chosen) + $N);" if form in ("declaration", "init-statement") else "$U"
    if form == "unbraced":
        body = f"$({labels[0]} {step} $| {labels[0]} {labels[1]} if (i & 1) {step} else {labels[2]} {step}$)"
    else:
        if form == "nested":
            step = "switch (i) { case 0 ... 7: $U break; case 9 ... 17: $U }"
        labels += ["default:"] * chance.randrange(2)
        chance.shuffle(labels)
        body = "{\n" + "".join(f"  {label} {step} $(break; $| break; $| continue; $| $)\n" for label in labels) + "}"
    value = f"static_cast<TYPE>({'int' * (kind == 'enum')}({start % 2**64}ull + (i + seed % {SPAN}) % {SPAN}))"
    head = HEADS.get(form, HEADS["plain"]).replace("VALUE", value).replace("TYPE", name)
    return Code(f"for (unsigned i = 0; i < {SPAN}; i++) {{\n{head} {body}\nh += i;\n}}",
                "enum $(class $| $) Kind@ : $(short $| int $| long$) {};" * (kind == "enum"))


RANGES: dict[str, Construct] = {
    **{f"range-{kind}": partial(switch, kind, "plain") for kind in TYPES},
    **{f"range-{form}": partial(switch, "", form)
       for form in ("empty", "declaration", "init-statement", "side-effect", "unbraced", "nested")},
}
