"""Kernel loops of random shapes. Each function is written twice, with and without its pragma, and both must agree."""
from random import Random

# The name, the width in bits, and whether it is signed.
INTEGERS = [("signed char", 8, True), ("unsigned char", 8, False), ("short", 16, True), ("unsigned short", 16, False),
            ("int", 32, True), ("unsigned", 32, False), ("long", 64, True), ("unsigned long", 64, False)]
# The operator, the variable's declaration, and what an iteration does with its `key`.
REDUCTIONS = [
    ("+", "u64 {0} = 5", "{0} += key"), ("+", "double {0} = 0.5", "{0} -= key % 1024"), ("*", "unsigned {0} = 3", "{0} *= key | 1"),
    ("min", "long {0} = 99", "if (long(key) < {0}) {0} = long(key)"), ("max", "short {0} = -9", "{0} = std::max({0}, short(key))"),
    ("&", "u64 {0} = ~2ull", "{0} &= key | key >> 7 | key >> 13 | key >> 23"), ("|", "int {0} = 64", "{0} |= 1 << key % 29"),
    ("^", "unsigned char {0} = 1", "{0} ^= key"), ("&&", "bool {0} = true", "{0} = {0} && key % 97"),
    ("||", "bool {0} = false", "{0} |= key % 89 == 0"),
]
# Where the loop stands. NAME is the function, and BLOCK all its statements.
POSITIONS = [
    "u64 NAME() { BLOCK }",
    "template <class T, int N> u64 NAME_of(T) { BLOCK }\nu64 NAME() { return NAME_of<int, 1>(0) + NAME_of<char, 2>(0); }",
    "class NAME_t { u64 run() const { BLOCK }\npublic: u64 value; NAME_t() : value(run()) {} };\nu64 NAME() { return NAME_t().value; }",
    "u64 NAME() { return [](auto) -> u64 { BLOCK }(1); }",
    "u64 NAME() { auto work = [&]() mutable -> u64 { BLOCK }; return work(); }",
]
HEAD = """#include <stdio.h>
#include <algorithm>
typedef unsigned long long u64;
u64 mix(u64 hash, u64 value) { return hash = (hash ^ value) * 0x9e3779b97f4a7c15ull, hash ^ hash >> 31; }
template <class T> T hidden(T value) { volatile T copy = value; return copy; }
int *cells() {
  static int *memory;
  if (!memory) cudaMallocHost(&memory, 4096 * sizeof(int));
  for (int i = 0; i < 4096; i++) memory[i] = i * i;
  return memory;
}
"""


def counted(random: Random, name: str, most: int) -> tuple[str, str, str]:
    """What precedes the loop, its header, and an expression for the iteration."""
    count, ascends = random.choice([0, 1, 2, *(random.randint(1, most) for _ in range(9))]), random.random() < 0.6
    if is_pointer := random.random() < 0.15:
        kind, low, high = "int *", 0, 4095
    else:
        kind, bits, is_signed = random.choice(INTEGERS)
        low, high = (-(2 ** (bits - 1)) + 1, 2 ** (bits - 1) - 1) if is_signed else (0, 2**bits - 1)
    count = min(count, (high - low) // 2)
    step = random.choice([1, 1, 2, 3, random.randint(1, 2**30), random.randint(1, 2**60)])
    step = max(1, min(step, (high - low) // max(count, 1) // 2))
    # The value after the last iteration is in range too.
    last = high - count * step
    least = random.choice([low, last, random.randint(low, last), max(low, 0) if count * step <= high else low])
    first, end = (least, least + count * step) if ascends else (least + count * step, least)
    sign = 1 if ascends else -1
    relation = random.choice(["strict", "inclusive", "!="] if count else ["strict", "!="])
    slack = random.randrange(step) if count else 0
    bound = {"strict": end - sign * slack, "inclusive": end - sign * (slack + 1), "!=": end}[relation]

    def value(number: int) -> str:
        literal = f"data + {number}" if is_pointer else f"({kind}){number}{'ull' if number >= 2**63 else 'll'}"
        return f"hidden({literal})" if random.random() < 0.5 else f"({literal})"

    forward = {"strict": "<", "inclusive": "<=", "!=": "!="}[relation]
    backward = forward.replace("<", ">")
    after, before = (forward, backward) if ascends else (backward, forward)
    condition = random.choice([f"{name} {after} {value(bound)}", f"{value(bound)} {before} {name}"])
    same, opposite = "+-" if ascends else "-+"
    steps = [f"{name} {same}= {step}", f"{name} = {name} {same} hidden({step})", f"{name} {opposite}= -{step}"]
    steps += [f"{name}{same}{same}", f"{same}{same}{name}"] * 2 if step == 1 else []
    before, start = (f"{kind} {name};", name) if random.random() < 0.2 else ("", f"{kind} {name}")
    return before, f"for ({start} = {value(first)}; {condition}; {random.choice(steps)})", f"u64(*{name})" if is_pointer else f"u64({name})"


def ranged(random: Random, name: str, most: int) -> tuple[str, str, str]:
    values = ", ".join(str(random.randint(-99, 99)) for _ in range(random.randint(1, min(most, 40))))
    declaration = random.choice(["int", "const auto &", "long", "auto &&"])
    if random.random() < 0.3:
        return "", f"for ({declaration} {name} : {{{values}}})", f"u64({name})"
    return f"int {name}_all[] = {{{values}}};", f"for ({declaration} {name} : {name}_all)", f"u64({name})"


def function(seed: int, number: int) -> str:
    random = Random(f"{seed} {number}")
    depth = random.choice([1, 1, 2, 2, 3, 4])
    levels = [(ranged if random.random() < 0.15 else counted)(random, f"i{level}", [2000, 70, 17, 9][depth - 1]) for level in range(depth)]
    collapsed = random.randint(1, depth)
    # A loop that is not collapsed is part of the body, and so are its variables.
    outside = " ".join(before for before, _, _ in levels[:collapsed])
    inside = " ".join(before for before, _, _ in levels[collapsed:])
    reductions = [(f"r{index}", *row) for index, row in enumerate(random.sample(REDUCTIONS, random.randint(1, 3)))]
    clauses = [f"reduction({operator}: {name})" for name, operator, _, _ in reductions] + ["reduction(+: keys)"]
    clauses += [f"collapse({collapsed})"] * (collapsed > 1 or random.random() < 0.3)
    clauses += [f"grid({random.randint(1, 5)})"] * (random.random() < 0.4)
    clauses += [f"block(hidden({random.choice([1, 7, 32, 33, 96, 250])}))"] * (random.random() < 0.5)
    random.shuffle(clauses)
    key = "scale"
    for _, _, term in levels:
        key = f"mix({key}, {term})"
    updates = "; ".join(update.format(name) for name, _, _, update in reductions)
    body = f"const u64 key = {key}; keys += key; seen[key % 64] = key % 64 + 1; if (key % 5 == 0) continue; {updates};"
    headers = [header for _, header, _ in levels]
    nest = f"{' '.join(headers[:collapsed])} {{ {inside} {' '.join(headers[collapsed:])} {{ {body} }} }}"
    declarations = "; ".join(declaration.format(name) for name, _, declaration, _ in reductions)
    result = "keys"
    for name, *_ in reductions:
        result = f"mix({result}, u64(long({name})))"
    guard = random.choice(["", "if (scale)"])
    block = f"""
  [[maybe_unused]] int *data = cells(); u64 keys = 0, scale = {random.randint(1, 999)}; char seen[64] = {{}};
  {declarations}; {outside} {guard}
PRAGMA
  {nest}
  for (char one : seen) keys = mix(keys, one);
  return {result};
"""
    text = random.choice(POSITIONS).replace("BLOCK", block)
    forms = (("serial", ""), ("kernel", f"#pragma hdpp kernel for {' '.join(clauses)}"))
    return "\n".join(text.replace("NAME", f"{form}{number}").replace("PRAGMA", pragma) for form, pragma in forms)


def program(seed: int, numbers: range) -> str:
    """It prints the number of each function whose two forms agree."""
    checks = (f'  if (serial{number}() == kernel{number}()) printf("{number}\\n");' for number in numbers)
    return "\n".join([HEAD, *(function(seed, number) for number in numbers), "int main() {", *checks, "}", ""])
