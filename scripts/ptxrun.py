#!/usr/bin/env python3
"""Runs the kernel `probe(.u32 seed, .u64 out)` of a PTX module on the CPU, as one thread.

Each PTX function is translated to Python source when it is first called. Registers and parameters become
local variables that hold their bits as an unsigned integer. An instruction that is not modelled, down to
its last modifier, raises PtxError when execution reaches it. Approximate operations are computed precisely.
"""
import argparse
import math
import re
import struct
import sys
import traceback
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

MAX_STEPS, MAX_DEPTH, MAX_MEMORY = 20_000_000, 10_000, 1 << 28
PAGE = 14  # log2 of the page size; objects never share a page, and an unmapped page follows each
# A generic address is its space's window plus the address in that space, which fits 32 bits unless global.
WINDOW = {"": 0, "global": 0, "const": 1 << 32, "shared": 2 << 32, "local": 3 << 32, "param": 3 << 32}
CODE, GLOBAL = 4 << 32, 1 << 40
POISON = b"\xcd"  # fills uninitialised memory


class PtxError(Exception):
    """The kernel faulted, stored nothing, or uses something that is not modelled."""


def run_probe(ptx_text: str, seed: int) -> int:
    """Runs `probe(seed, out)` as a single thread and returns the u64 that it stores at `out`."""
    machine = Machine(ptx_text)
    out = machine.memory.allocate("global", 8, "out")
    machine.launch("probe", [seed & mask(32), out])
    if out not in machine.memory.written:
        fail("kernel stored nothing (nvcc emits an empty kernel when it reaches a host function)")
    return machine.memory.load(out, 8)


def fail(message: str) -> NoReturn:
    raise PtxError(message)


def mask(bits: int) -> int:
    return (1 << bits) - 1


def field(value: int, position: int, length: int, is_signed: bool) -> int:
    sign = 1 << length >> 1 if is_signed else 0
    return (value >> position & mask(length) ^ sign) - sign


@cache
def width(kind: str) -> int:
    return math.prod(map(int, re.findall(r"\d+", kind)))  # pred is 1, f16x2 is 32


def limits(kind: str) -> tuple[int, int]:
    return (-1 << width(kind) - 1, mask(width(kind) - 1)) if kind[0] == "s" else (0, mask(width(kind)))


def quotient(a: int, b: int) -> int:
    return fail("integer division by zero") if not b else a // b if (a < 0) == (b < 0) else -(-a // b)


def permute(source: int, selector: int) -> int:
    picks = [(field(source, 8 * (pick & 7), 8, True), pick & 8) for pick in lanes(selector, 4, "u")[:4]]
    return int.from_bytes([(byte >> 7 if spread else byte) & 255 for byte, spread in picks], "little")


def lop3(a: int, b: int, c: int, table: int) -> int:
    return sum((a if i & 4 else ~a) & (b if i & 2 else ~b) & (c if i & 1 else ~c) for i in range(8) if table >> i & 1)


def lanes(value: int, bits: int, letter: str) -> list[int]:
    return [field(value, position, bits, letter == "s") for position in range(0, 32, bits)]


class Float:
    """An IEEE 754 format under an instruction's modifiers. Bits are ints; a Python float holds any value exactly."""

    def __init__(self, kind: str, modifiers: str = "") -> None:
        self.fraction, code = {"f16": (10, "<e"), "bf16": (7, "<f"), "f32": (23, "<f"), "f64": (52, "<d")}[kind]
        self.sign, self.real = 1 << width(kind) - 1, struct.Struct(code)
        self.inf, self.nan = self.sign - (1 << self.fraction), 0xFFF8 << 48 if kind == "f64" else self.sign - 1
        self.tiny = 2 - (self.sign >> self.fraction + 1) - self.fraction  # exponent of the least subnormal
        self.padding = 8 * self.real.size - width(kind)  # bf16 is the top half of an f32
        self.flags = set(modifiers.split("."))
        self.mode = next(iter(self.flags & {"rz", "rm", "rp"}), "rn")

    def flush(self, bits: int) -> int:
        return bits if bits & self.inf or "ftz" not in self.flags else bits & self.sign

    def decode(self, bits: int) -> float:
        return self.real.unpack((self.flush(bits) << self.padding).to_bytes(self.real.size, "little"))[0]

    def encode(self, x: float) -> int:
        if x and math.isfinite(x) and (self.mode != "rn" or self.padding):
            return self.round(*x.as_integer_ratio())
        try:
            return int.from_bytes(self.real.pack(x), "little") >> self.padding if x == x else self.nan
        except OverflowError:
            return self.inf | self.sign * (x < 0)

    def round(self, n: int, d: int) -> int:
        """The exact quotient n / d, rounded once."""
        negative, n, d = (n < 0) != (d < 0), abs(n), abs(d)
        e = n.bit_length() - d.bit_length()
        e = max(e - ((n >> e if e >= 0 else n << -e) < d) - self.fraction, self.tiny) if n else self.tiny
        n, d = (n, d << e) if e >= 0 else (n << -e, d)
        q, r = divmod(n, d)
        nearest, away = self.mode == "rn", self.mode == ("rm" if negative else "rp")
        q += 2 * r + (q & 1) > d if nearest else away and r > 0
        return min((e - self.tiny << self.fraction) + q, self.inf - (not (nearest or away))) | self.sign * negative

    def finish(self, bits: int) -> int:
        """Applies the modifiers that act on a result."""
        if "sat" in self.flags:
            return self.encode(min(x, 1.0)) if (x := self.decode(bits)) > 0 else 0
        return 0 if "relu" in self.flags and self.decode(bits) <= 0 else self.flush(bits)

    def fma(self, a: float, b: float, c: float) -> int:
        if not (math.isfinite(a) and math.isfinite(b) and math.isfinite(c)):
            return self.encode(c if math.isfinite(a) and math.isfinite(b) else a * b + c)
        (an, ad), (bn, bd), (cn, cd) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
        if n := an * bn * cd + cn * ad * bd:
            return self.round(n, ad * bd * cd)
        negative = math.copysign(1, c) < 0
        return self.sign * (negative if negative == (math.copysign(1, a * b) < 0) else self.mode == "rm")

    def div(self, a: float, b: float) -> int:
        if self.mode == "rn" or not (a and b and math.isfinite(a) and math.isfinite(b)):
            return self.encode(a / b if b else a * math.copysign(math.inf, b))
        (an, ad), (bn, bd) = a.as_integer_ratio(), b.as_integer_ratio()
        return self.round(an * bd, ad * bn)

    def sqrt(self, a: float) -> int:
        if not 0 < a < math.inf:
            return self.nan if a < 0 else self.encode(a)
        n, d = a.as_integer_ratio()
        root = math.isqrt(square := n * d << 128)
        return self.round(2 * root + (root * root != square), d << 65)

    def extreme(self, pick: Callable[..., float], a: float, b: float) -> int:
        if a != a or b != b:
            return self.nan if "NaN" in self.flags else self.encode(a if a == a else b)
        return self.encode(pick(a, b, key=lambda x: (x, math.copysign(1, x))))


FLOATS = {kind: Float(kind) for kind in ("f16", "bf16", "f32", "f64")}
# Rounding to nearest through an f64 is harmless for one +, -, * or /.
ARITHMETIC: dict[str, Callable[..., int]] = {
    "add": lambda f, a, b: f.encode(a + b) if f.mode == "rn" else f.fma(a, 1.0, b),
    "sub": lambda f, a, b: f.encode(a - b) if f.mode == "rn" else f.fma(a, 1.0, -b),
    "mul": lambda f, a, b: f.encode(a * b) if f.mode == "rn" else f.fma(a, b, math.copysign(0, a * b)),
    "fma": Float.fma, "mad": Float.fma, "div": Float.div, "sqrt": Float.sqrt, "rcp": lambda f, a: f.div(1.0, a),
    "min": lambda f, a, b: f.extreme(min, a, b), "max": lambda f, a, b: f.extreme(max, a, b),
    "rsqrt": lambda f, a: f.nan if a < 0 else f.div(1.0, math.sqrt(a)), "tanh": lambda f, a: f.encode(math.tanh(a)),
    "lg2": lambda f, a: f.nan if a < 0 else f.encode(math.log2(a) if a else -math.inf),
    "ex2": lambda f, a: f.inf if a >= 1024 else f.encode(2.0**a),
    "sin": lambda f, a: f.nan if math.isinf(a) else f.encode(math.sin(a)),
    "cos": lambda f, a: f.nan if math.isinf(a) else f.encode(math.cos(a)),
}
SIGNS: dict[str, Callable[..., int]] = {
    "abs": lambda sign, a: a & ~sign, "neg": lambda sign, a: a ^ sign, "copysign": lambda sign, a, b: a & sign | b & ~sign}


def float_operation(name: str, modifiers: str, kind: str) -> Callable[..., int]:
    if kind.endswith("x2"):
        lane = float_operation(name, modifiers, kind[:-2])
        return lambda *xs: lane(*(x & 0xFFFF for x in xs)) | lane(*(x >> 16 for x in xs)) << 16
    f, operation = Float(kind, modifiers), SIGNS.get(name) or ARITHMETIC[name]
    if name in SIGNS:
        return lambda *xs: f.flush(operation(f.sign, *xs))
    return lambda *xs: f.finish(operation(f, *map(f.decode, xs)))


def conversion(modifiers: str, to: str, source: str) -> Callable[[int], int]:
    """The operation of `cvt`, whose .ftz concerns only f32."""
    f, g = (Float(k, modifiers if k == "f32" else modifiers.replace("ftz", "")) if k in FLOATS else None for k in (to, source))
    roundings: dict[str, Callable[[float], int]] = {"rni": round, "rzi": math.trunc, "rmi": math.floor, "rpi": math.ceil}
    whole, (low, high) = next((roundings[m] for m in modifiers.split(".") if m in roundings), None), limits(to)
    if f and g:
        return lambda a: f.finish(f.encode(math.copysign(whole(x), x) if math.isfinite(x := g.decode(a)) and whole else x))
    if f:
        return lambda a: f.finish(f.round(a, 1))
    if g and whole:
        nan = 1 << width(to) - 1 if "64" in source + to else 0
        return lambda a: nan if (x := g.decode(a)) != x else low if x <= low else high if x >= high else whole(x)
    return fail("unknown instruction: cvt to an integer with no rounding") if g else lambda a: max(low, min(high, a))


INT, BITS, REAL = r"[us](?:16|32|64)", r"b(?:16|32|64)", r"(?:b?f16|f32|f64)"
ANY, SPACE = r"(?:[bus](?:8|16|32|64)|b128|f32|f64|b?f16(?:x2)?)", r"global|const|local|param|shared"
# Ordering and caching qualifiers, which mean nothing to a single thread.
HINT = r"weak|volatile|relaxed|acquire|release|acq_rel|sc|mmio|cta|cluster|gpu|gl|sys|nc|c[agsv]|lu|w[bt]|L[12]::\w+"
# Opcode pattern, operand kinds (destination first), and the result in terms of the sources a, b, c, d.
# Kinds: t the opcode's type, T twice as wide, u as t but unsigned, w u32, q u64, p a predicate.
# {n} is the type's width, {s} whether it is signed, and {0}, {1} are the pattern's groups.
FORMULAS = [
    (rf"add\.{INT}", "uuu", "{a} + {b}"), (rf"sub\.{INT}", "uuu", "{a} - {b}"), (rf"neg\.{INT}", "uu", "-{a}"),
    (rf"mul\.lo\.{INT}", "uuu", "{a} * {b}"), (rf"mad\.lo\.{INT}", "uuuu", "{a} * {b} + {c}"),
    (rf"mul\.hi\.{INT}", "ttt", "{a} * {b} >> {n}"), (rf"mad\.hi\.{INT}", "tttt", "({a} * {b} >> {n}) + {c}"),
    (rf"mul\.wide\.{INT}", "Ttt", "{a} * {b}"), (rf"mad\.wide\.{INT}", "TttT", "{a} * {b} + {c}"),
    (rf"div\.{INT}", "ttt", "quotient({a}, {b})"), (rf"rem\.{INT}", "ttt", "{a} - {b} * quotient({a}, {b})"),
    (rf"abs\.{INT}", "tt", "abs({a})"), (rf"sad\.{INT}", "tttt", "abs({a} - {b}) + {c}"),
    (rf"(min|max)\.{INT}", "ttt", "{0}({a}, {b})"), (r"(min|max)\.relu\.s32", "ttt", "max(0, {0}({a}, {b}))"),
    (r"(add|sub)\.sat\.s32", "ttt", "max(-1 << 31, min(operator.{0}({a}, {b}), mask(31)))"),
    (r"mul24\.lo\.[us]32", "ttt", "field({a}, 0, 24, {s}) * field({b}, 0, 24, {s})"),
    (r"mad24\.lo\.[us]32", "tttt", "field({a}, 0, 24, {s}) * field({b}, 0, 24, {s}) + {c}"),
    (r"add\.[us]16x2", "www", "{a} + {b} & 65535 | ({a} >> 16) + ({b} >> 16) << 16"),
    (r"(min|max)\.([us])16x2", "www", "(t := [*map({0}, lanes({a}, 16, '{1}'), lanes({b}, 16, '{1}'))])[0] & 65535 | t[1] << 16"),
    (r"dp4a\.([us])32\.([us])32", "wwww", "sum(map(operator.mul, lanes({a}, 8, '{0}'), lanes({b}, 8, '{1}')), {c})"),
    (rf"and\.(?:{BITS}|pred)", "ttt", "{a} & {b}"), (rf"or\.(?:{BITS}|pred)", "ttt", "{a} | {b}"),
    (rf"xor\.(?:{BITS}|pred)", "ttt", "{a} ^ {b}"), (rf"not\.(?:{BITS}|pred)", "tt", "{a} ^ -1"),
    (rf"cnot\.{BITS}", "tt", "{a} == 0"), (r"lop3\.b32", "ttttt", "lop3({a}, {b}, {c}, {d})"),
    (rf"shl\.{BITS}", "ttw", "{a} << {b} if {b} < {n} else 0"), (rf"shr\.(?:{BITS}|{INT})", "ttw", "{a} >> {b}"),
    (r"shf\.l\.wrap\.b32", "tttt", "({b} << 32 | {a}) >> 32 - ({c} & 31)"),
    (r"shf\.l\.clamp\.b32", "tttt", "({b} << 32 | {a}) >> 32 - min({c}, 32)"),
    (r"shf\.r\.wrap\.b32", "tttt", "({b} << 32 | {a}) >> ({c} & 31)"),
    (r"shf\.r\.clamp\.b32", "tttt", "({b} << 32 | {a}) >> min({c}, 32)"),
    (rf"popc\.{BITS}", "wt", "{a}.bit_count()"), (rf"clz\.{BITS}", "wt", "{n} - {a}.bit_length()"),
    (rf"brev\.{BITS}", "tt", "int(format({a}, '0{n}b')[::-1], 2)"), (rf"bfind\.{INT}", "wt", "max({a}, ~{a}).bit_length() - 1"),
    (rf"bfind\.shiftamt\.{INT}", "wt", "{n} - t if (t := max({a}, ~{a}).bit_length()) else -1"),
    (rf"bfe\.{INT}", "ttww", "field({a}, {b} & 255, {c} & 255, {s})"),
    (rf"bfi\.{BITS}", "tttww", "{b} ^ ({b} ^ {a} << ({c} & 255)) & mask({d} & 255) << ({c} & 255)"),
    (r"bmsk\.clamp\.b32", "ttt", "mask(min({b}, 32)) << min({a}, 32)"),
    (r"bmsk\.wrap\.b32", "ttt", "mask({b} & 31) << ({a} & 31)"),
    (r"szext\.clamp\.[us]32", "ttw", "field({a}, 0, min({b}, 32), {s})"),
    (r"szext\.wrap\.[us]32", "ttw", "field({a}, 0, {b} & 31, {s})"),
    (r"prmt\.b32", "tttt", "permute({b} << 32 | {a}, {c})"), (r"prmt\.b32\.f4e", "wwww", "({b} << 32 | {a}) >> 8 * ({c} & 3)"),
    (r"testp\.finite\.(f32|f64)", "pt", "math.isfinite(FLOATS['{0}'].decode({a}))"),
    (r"testp\.infinite\.(f32|f64)", "pt", "math.isinf(FLOATS['{0}'].decode({a}))"),
    (r"testp\.notanumber\.(f32|f64)", "pt", "math.isnan(FLOATS['{0}'].decode({a}))"),
    (rf"cvta\.({SPACE})\.u64", "tt", "{a} + WINDOW['{0}']"), (rf"cvta\.to\.({SPACE})\.u64", "tt", "{a} - WINDOW['{0}']"),
    (rf"isspacep\.({SPACE})", "pq", "space_of({a}) == '{0}'"), (rf"selp\.{ANY}", "uuup", "{a} if {c} else {b}"),
    (r"alloca(?:\.local)?\.u(?:32|64)", "ttw", "push({a})"), (r"stacksave\.u(?:32|64)", "t", "len(stack)"),
]
RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
FLOAT_RELATIONS = {"eq": "x == y", "ne": "x < y or x > y", "lt": "x < y", "le": "x <= y", "gt": "x > y", "ge": "x >= y",
                   "equ": "not (x < y or x > y)", "neu": "x != y", "ltu": "not x >= y", "leu": "not x > y",
                   "gtu": "not x <= y", "geu": "not x < y", "num": "x == x and y == y", "nan": "x != x or y != y"}
ATOMICS = {"add": "t + x", "and": "t & x", "or": "t | x", "xor": "t ^ x", "min": "min(t, x)", "max": "max(t, x)",
           "exch": "x", "cas": "y if t == x else t", "inc": "0 if t >= x else t + 1", "dec": "t - 1 if 0 < t <= x else x"}
SPECIAL = {f"%{n}{name}.{axis}": len(n) for n in ("", "n") for name in ("tid", "ctaid") for axis in "yz"}
SPECIAL |= {"%laneid": 0, "WARP_SZ": 32}
POSITION = ["%tid.x", "%ntid.x", "%ctaid.x", "%nctaid.x"]


def space_of(address: int) -> str | None:
    return "global" if address >= GLOBAL else {1: "const", 2: "shared", 3: "local"}.get(address >> 32)


class Memory:
    """The generic address space: separate objects, each checked against its own bounds."""

    def __init__(self) -> None:
        self.pages: dict[int, tuple[int, bytearray, str]] = {}  # the base, contents and name of the object there
        self.stack: list[int] = []
        self.written: set[int] = set()  # the bases of the objects stored to
        self.live = 0  # in bytes, with an allowance for each object
        self.top = {space: (base or GLOBAL) + (1 << PAGE) for space, base in WINDOW.items()}

    def allocate(self, space: str, size: int, name: str, fill: bytes = POISON) -> int:
        base, self.live = self.top[space], self.live + size + 256
        if self.live > MAX_MEMORY or space_of(base + size) != space:
            fail(f"out of {space} memory for {name}")
        self.pages |= dict.fromkeys(range(base >> PAGE, (base + size >> PAGE) + 1), (base, bytearray(fill * size), name))
        self.top[space] = (base + size >> PAGE) + 2 << PAGE
        return base

    def release(self, base: int) -> None:
        size = len(self.pages[base >> PAGE][1])
        self.live -= size + 256
        for page in range(base >> PAGE, (base + size >> PAGE) + 1):
            del self.pages[page]

    def push(self, size: int, value: int | None = None) -> int:
        self.stack.append(base := self.allocate("local", size, "a stack frame"))
        if value is not None:
            self.store(base, size, value & mask(8 * size))
        return base - WINDOW["local"]

    def unwind(self, depth: int) -> None:
        while len(self.stack) > depth:
            self.top["local"] = self.stack.pop()
            self.release(self.top["local"])

    def fault(self, action: str, address: int, size: int) -> NoReturn:
        base, data, name = self.pages.get(address >> PAGE) or fail(f"out-of-bounds {action} at {address:#x}, in no live object")
        problem = "out-of-bounds" if address - base + size > len(data) else "misaligned" if address % size else "forbidden"
        fail(f"{problem} {action} of {size} bytes at offset {address - base} of {name} ({len(data)} bytes)")

    def load(self, address: int, size: int) -> int:
        base, data, _ = self.pages.get(address >> PAGE) or self.fault("load", address, size)
        if (at := address - base) + size > len(data) or at % size:
            self.fault("load", address, size)
        return int.from_bytes(data[at : at + size], "little")

    def store(self, address: int, size: int, value: int) -> None:
        base, data, _ = self.pages.get(address >> PAGE) or self.fault("store", address, size)
        if (at := address - base) + size > len(data) or at % size or WINDOW["const"] <= base < WINDOW["shared"]:
            self.fault("store", address, size)
        data[at : at + size] = value.to_bytes(size, "little")
        self.written.add(base)

    def string(self, address: int) -> str:
        base, data, _ = self.pages.get(address >> PAGE) or self.fault("load", address, 1)
        return data[address - base :].partition(b"\0")[0].decode(errors="replace")

    def free(self, address: int) -> None:
        base, _, name = self.pages.get(address >> PAGE, (0, b"", ""))
        if (base, name) == (address, "a heap block"):
            self.release(address)
        elif address:
            fail(f"free of {address:#x}, which is not a live heap block")


NAME = r"[A-Za-z_$%][\w$]*"
NOISE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|\.(?:loc|file|version|target|address_size)\s.*')
TOP_LEVEL = re.compile(r"\s*([^;{=]*)(?:(\{)|=([^;]*);|;)")
HEADER = re.compile(rf"\.(?:entry|func)\s*(?:\(([^)]*)\))?\s*({NAME})\s*(?:\(([^)]*)\))?")
STATEMENT = re.compile(rf"\s*(?:([{{}}])|({NAME})\s*:(?!:)|([^;]*);|(\S))")


class Symbol(NamedTuple):
    space: str  # "reg", "value" for a parameter kept like a register, "" for a function, or a memory space
    code: str  # in Python: the variable of a reg or a value, else the address in the space
    bits: int = 0


def declarations(text: str, items: int = 0) -> Iterator[tuple[str, str, str, int]]:
    """The space, type, name and bits of each variable; `items` is the length of an array declared with []."""
    space = re.search(rf"\.(reg|{SPACE})\b", text)
    match = re.search(rf"\.({ANY}|pred)\b(?:\s*\.(?:align\s+\d+|\w+))*\s*([^.]+)$", text)
    if not space or not match or re.search(r"\.v\d", text):
        fail(f"unknown declaration `{text.strip()}`")
    align = 8 * int(found[1]) if (found := re.search(r"\.align\s+(\d+)", text)) and ".ptr" not in text else 1
    for name, count, shape in re.findall(rf"({NAME})\s*(?:<(\d+)>)?([\[\]\d\s]*)", match[2]):
        bits = width(match[1]) * math.prod(int(n or items) for n in re.findall(r"\[\s*(\d*)\s*\]", shape))
        bits += -bits % align  # compilers widen an access up to the alignment
        yield from ((space[1], match[1], f"{name}{i}", bits) for i in (range(int(count)) if count else [""]))


def literal(text: str, kind: str) -> int | None:
    """The bits of a numeric constant used as a `kind`, or None if `text` is not one."""
    if match := re.fullmatch(r"(-?)(?:(0[xX][\da-fA-F]+|0[bB][01]+|[1-9]\d*)|(0[0-7]*))U?", text):
        value = int(match[1] + match[2], 0) if match[2] else int(match[1] + match[3], 8)
        return int(value != 0) if kind == "pred" else value & mask(width(kind))
    if re.fullmatch(r"0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16}", text):
        bits, written = int(text[2:], 16), "f32" if len(text) == 10 else "f64"
        return FLOATS[kind].encode(FLOATS[written].decode(bits)) if kind in FLOATS and kind != written else bits
    return FLOATS[kind].encode(float(text)) if kind in FLOATS and re.fullmatch(r"-?\d+\.\d*([eE][-+]?\d+)?", text) else None


def split_offset(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.+?)(?:\+|(?=-))(-?(?:[1-9]\d*|0|0x[\da-fA-F]+))", text)
    return (match[1], int(match[2], 0)) if match else (text, 0)


def elements(operand: str) -> list[str]:
    return re.findall(r"[^,]+", operand.strip().strip("{}()"))


class Translator:
    """Turns one PTX function into the lines of a Python function, each paired with its offset in the PTX."""

    def __init__(self, machine: "Machine", header: re.Match[str], start: int, end: int) -> None:
        self.machine, self.used, self.frame, self.serial = machine, {"carry"}, ["depth = len(stack)"], 0
        self.scope: ChainMap[str, Any] = ChainMap({}, machine.symbols)  # Symbols, and labels under "name:"
        body = machine.text[start:end]
        self.addressed = set(re.findall(rf"\b(?:mov|cvta)\.[^,;]+,\s*({NAME})", body))
        lists = (elements(header[1] or ""), elements(header[3] or ""))
        results, arguments = ([self.declare(*d) for item in items for d in declarations(item)] for items in lists)
        self.used.update(results)
        self.arity, blocks = len(arguments), self.split(body, start)
        self.leave = "unwind(depth); " * (len(self.frame) > 1 or "alloca." in body) + f"return {', '.join(results) or 0}"
        lines = list(self.dispatch(blocks, 0, len(blocks), "  "))
        setup = "; ".join(["global steps", " = ".join([*self.used - set(arguments), "pc = 0"]), *self.frame])
        self.variadic = (header[3] or "").rstrip().endswith("[]")  # a call with no `...` arguments omits that array
        head = [f"def run({', '.join(arguments)}{' = 0' * self.variadic}):", f" {setup}", " while True:",
                f"  if steps > {MAX_STEPS}: fail('more than {MAX_STEPS} steps')"]
        self.lines = [*((line, 0) for line in head), *lines, (f"  {self.leave}", 0)]

    def split(self, body: str, start: int) -> list[list[tuple]]:
        """Declares every name, and returns the basic blocks. An instruction is its scope, text and offset."""
        targets = set(re.findall(NAME, " ".join(re.findall(r"(?:\bbra(?:\.uni)?|\.branchtargets)\s([^;]*);", body))))
        blocks: list[list[tuple]] = [[]]
        previous = ""
        for match in STATEMENT.finditer(body):
            brace, label, statement, stray = match.groups("")
            if brace:
                self.scope = self.scope.new_child() if brace == "{" else self.scope.parents
            elif label:
                blocks += [[]] if label in targets and blocks[-1] else []
                self.scope[previous := label + ":"] = len(blocks) - 1
            elif statement.startswith(".branchtargets"):
                self.scope[previous] = re.findall(NAME, statement)[1:]
            elif re.match(rf"\.(reg|{SPACE})\b", statement):
                for declaration in declarations(statement):
                    self.declare(*declaration)
            elif not re.match(r"\.(pragma|callprototype|calltargets)\b|$", statement + stray):
                blocks[-1].append((self.scope, statement + stray, start + match.start(match.lastindex or 0)))
                blocks += [[]] if re.search(r"\bbra[.\s]", statement) else []
        return blocks

    def dispatch(self, blocks: list[list[tuple]], low: int, high: int, indent: str) -> Iterator[tuple[str, int]]:
        """A binary search for block number `pc`, laid out so that each block falls into the next."""
        if (middle := (low + high) // 2) == low:
            yield f"{indent}steps += {len(blocks[low])}", 0
            for self.scope, statement, offset in blocks[low]:
                yield indent + self.instruction(statement), offset
        else:
            yield f"{indent}if pc < {middle}:", 0
            yield from self.dispatch(blocks, low, middle, indent + " ")
            yield from self.dispatch(blocks, middle, high, indent)

    def declare(self, space: str, _: str, name: str, bits: int) -> str:
        self.serial += 1
        variable = f"v{self.serial}"
        if space == "local" or space == "param" and name in self.addressed:  # such a parameter moves to local memory
            self.frame.append(f"{variable} = push({bits // 8}, {variable if space == 'param' else None})")
            self.used.add(variable)
            self.scope[name] = Symbol("local", variable)
        elif space in ("reg", "param"):
            self.scope[name] = Symbol(space.replace("param", "value"), variable, bits)
        else:
            self.scope[name] = self.machine.define(space, name, bits)
        return variable

    def instruction(self, statement: str) -> str:
        guard, opcode, rest = re.findall(r"(?s)(?:@(\S+)\s+)?([\w.:]*)(.*)", statement)[0]
        prefix = f"if {self.read(guard, 'pred')}: " if guard else ""
        try:
            handler, groups = decode(re.sub(r"(?<=param)::(entry|func)|(?<=shared)::cta", "", opcode))
            return prefix + handler(self, groups, *re.findall(r"\{.*?\}|\(.*?\)|[^,]+", "".join(rest.split())))
        except PtxError as error:
            return f"{prefix}fail({str(error)!r})"
        except (TypeError, ValueError, LookupError, ZeroDivisionError):  # operands or modifiers that do not fit the opcode
            return f"{prefix}fail('unknown instruction form {opcode}')"

    def lookup(self, name: str, *spaces: str) -> Symbol:
        symbol = self.scope.get(name) or fail(f"undefined symbol {name}")
        if symbol.space in ("reg", "value"):
            self.used.add(symbol.code)
        return symbol if symbol.space in spaces or not spaces else fail(f"unknown instruction form: unexpected operand {name}")

    def read(self, operand: str, kind: str) -> str:
        """An expression for the operand as a `kind`: negative only if that is a signed type."""
        bits = width(kind)
        if operand[0] == "!":
            return f"(not {self.read(operand[1:], 'pred')})"
        if operand[0] == "{":
            return self.pack(operand, f"b{bits // len(elements(operand))}")
        if operand in POSITION:
            return f"position[{POSITION.index(operand)}]"
        if (value := SPECIAL.get(operand, literal(operand, kind))) is not None:
            return f"({field(value, 0, bits, kind[0] == 's')})"
        name, offset = split_offset(operand)
        symbol = self.lookup(name, "reg", *WINDOW)
        code = f"({symbol.code} + {offset} & {mask(bits)})" if offset or symbol.bits > bits else symbol.code
        return f"(({code} ^ {1 << bits - 1}) - {1 << bits - 1})" if kind[0] == "s" else code

    def pack(self, operand: str, kind: str) -> str:
        parts = [self.read(item, kind.replace("s", "u")) for item in elements(operand)]
        return f"({' | '.join(part + f' << {i * width(kind)}' * (i > 0) for i, part in enumerate(parts))})"

    def write(self, operand: str, code: str, kind: str = "b128") -> str:
        """Cuts `code` to a `kind` and extends that to the register. A vector takes one `kind` for each element."""
        if operand[0] == "{":
            parts = [self.write(item, f"t >> {i * width(kind)}", kind) for i, item in enumerate(elements(operand)) if item != "_"]
            return "; ".join([f"t = {code}", *parts])
        _, variable, bits = self.lookup(operand, "reg")
        if width(kind) < bits and kind[0] == "s":
            return f"{variable} = field({code}, 0, {width(kind)}, True) & {mask(bits)}"
        return f"{variable} = ({code}) & {mask(min(bits, width(kind)))}"

    def address(self, operand: str, space: str) -> str:
        """An expression for the generic address that `[operand]` has in a space."""
        name, offset = split_offset(operand[1:-1])
        symbol = Symbol("reg", self.read(name, "u64"), 64) if name[0].isdigit() else self.lookup(name, "reg", *WINDOW)
        if symbol.space != "reg":
            return f"{symbol.code} + {WINDOW[space or symbol.space] + offset}"
        return (f"({symbol.code} + {offset} & {mask(symbol.bits)})" if offset else symbol.code) + f" + {WINDOW[space]}"

    def bind(self, function: Callable[..., Any], *arguments: str) -> str:
        self.machine.namespace[name := f"f{len(self.machine.namespace)}"] = function
        return f"{name}({', '.join(arguments)})"

    # The methods below translate one instruction, given the groups of its opcode's pattern and its operands.

    def formula(self, groups: list[str], to: str, *sources: str, kinds: str, result: str) -> str:
        kind = groups[0].rpartition(".")[2]
        types = {"t": kind, "T": f"{kind[0]}{2 * width(kind)}", "u": kind.replace("s", "u"), "w": "u32", "q": "u64", "p": "pred"}
        values = {v: self.read(source, types[k]) for v, (source, k) in zip("abcd", zip(sources, kinds[1:], strict=True))}
        return self.write(to, result.format(*groups[1:], n=width(kind), s=kind[0] == "s", **values))

    def move(self, groups: list[str], to: str, source: str) -> str:
        return self.write(to, self.read(source, groups[0].replace("s", "u")), f"b{width(groups[0]) // len(elements(to))}")

    def access(self, groups: list[str], first: str, second: str) -> str:
        action, space, count, kind = groups
        (place, data), bits = (first, second) if action == "st" else (second, first), width(kind) * int(count or 1)
        if len(elements(data)) != int(count or 1) or place[0] != "[":
            raise ValueError(data)
        name, offset = split_offset(place[1:-1])
        if space == "param" and (symbol := self.lookup(name)).space == "value":
            if not 0 <= 8 * offset <= symbol.bits - bits:
                fail(f"out-of-bounds access to {name}")
            if action == "st":
                changed = f"{symbol.code} >> {8 * offset} & {mask(bits)} ^ {self.pack(data, kind)}"
                return f"{symbol.code} ^= ({changed}) << {8 * offset}"
            return self.write(data, f"{symbol.code} >> {8 * offset}", kind)
        if action == "st":
            return f"store({self.address(place, space)}, {bits // 8}, {self.pack(data, kind)})"
        return self.write(data, f"load({self.address(place, space)}, {bits // 8})", kind)

    def atomic(self, groups: list[str], *operands: str) -> str:
        action, space, name, kind = groups
        (to, place, *sources), n, new = operands if action == "atom" else ("_", *operands), width(kind), ATOMICS[name]
        if "f" in kind:
            new = self.bind(float_operation(name, "ftz" if kind == "f32" and space != "shared" else "", kind), "t", "x")
        inputs = [f"{v} = {self.read(s, kind)}" for v, s in zip("xy" if name == "cas" else "x", sources, strict=True)]
        return "; ".join([f"at = {self.address(place, space)}; t = field(load(at, {n // 8}), 0, {n}, {kind[0] == 's'})", *inputs,
                          f"store(at, {n // 8}, ({new}) & {mask(n)})", self.write("{" + to + "}", "t", kind)])

    def convert(self, groups: list[str], to: str, *sources: str) -> str:
        modifiers, kind, pair, source = groups
        values = [self.read(operand, source) for operand, _ in zip(sources, range(2 if pair else 1), strict=True)]
        if modifiers or "f" in kind + source:
            values = [self.bind(conversion(modifiers, kind, source), value) for value in values]
        return self.write(to, " << 16 | ".join(values), kind + pair)

    def arithmetic(self, groups: list[str], to: str, *sources: str) -> str:
        operation = float_operation(*groups)
        operation(*(0 for _ in sources))  # checks the number of operands
        return self.write(to, self.bind(operation, *(self.read(source, groups[2]) for source in sources)))

    def carry_chain(self, groups: list[str], to: str, *sources: str) -> str:
        # Subtraction adds the complement, so the flag means "no borrow". The PTX manual has it the other way,
        # but nvcc's 128-bit division follows subc.cc with addc and relies on this.
        name, carry_in, half, carry_out, kind = groups
        n, terms = width(kind), [self.read(source, kind.replace("s", "u")) for source in sources]
        if name == "mad":
            product = " * ".join(self.read(source, kind) for source in sources[:2])
            terms[:2] = [f"({product} >> {dict(lo=0, hi=n)[half]} & {mask(n)})"]
        a, b = terms
        total = f"t = {a} + ({b} ^ {mask(n) * (name == 'sub')}) + {'carry' if carry_in else int(name == 'sub')}"
        return f"{total}; {self.write(to, 't')}" + f"; carry = t >> {n}" * bool(carry_out)

    def compare(self, groups: list[str], to: str, a: str, b: str, *extra: str) -> str:
        relation, combine, ftz, result, kind = groups
        a, b, setup = self.read(a, kind), self.read(b, kind), ""
        if kind in FLOATS:
            setup = f"x = {self.bind(Float(kind, ftz).decode, a)}; y = {self.bind(Float(kind, ftz).decode, b)}; "
        test = FLOAT_RELATIONS[relation] if setup else f"{a} {RELATIONS[relation]} {b}"
        signs = {"and": "&", "or": "|", "xor": "^", "": ""}[combine]
        tail = "".join(f" {sign} {self.read(other, 'pred')}" for sign, other in zip(signs, extra, strict=True))
        if "|" in to:
            return setup + self.write("{" + to.replace("|", ",") + "}", f"(({test}){tail}) | ((not ({test})){tail}) << 1", "pred")
        true = FLOATS[result].encode(1.0) if result in FLOATS else mask(width(result))
        return f"{setup}{self.lookup(to, 'reg').code} = {true} if ({test}){tail} else 0"

    def branch_indexed(self, _: list[str], index: str, table: str) -> str:
        blocks, index = tuple(self.scope[label + ":"] for label in self.scope[table + ":"]), self.read(index, "u32")
        return f"pc = {blocks}[{index}] if {index} < {len(blocks)} else fail('out-of-bounds branch index'); continue"

    def call(self, _: list[str], *operands: str) -> str:
        returned, target, passed, *_ = (*operands, "()") if operands[0][0] == "(" else ("()", *operands, "()")
        results, arguments = ([self.lookup(p, "reg", "value").code for p in elements(text)] for text in (returned, passed))
        return f"{', '.join(results) or 't'} = link({self.read(target, 'u64')}, {len(arguments)})({', '.join(arguments)})"


HANDLERS: list[tuple[str, Callable[..., str]]] = [
    *((f"({pattern})", partial(Translator.formula, kinds=kinds, result=result)) for pattern, kinds, result in FORMULAS),
    (rf"mov\.({ANY}|pred)", Translator.move),
    (rf"(ldu?|st)(?:\.(?:({SPACE})|{HINT}))*(?:\.v([248]))?\.({ANY})", Translator.access),
    (rf"(atom|red)(?:\.(?:({SPACE})|({'|'.join(ATOMICS)})|noftz|{HINT}))+\.({ANY})", Translator.atomic),
    (rf"cvt((?:\.(?:r[nzmp]i?|ftz|sat|relu))*)\.([us]8|{INT}|{REAL})((?<=f16)x2)?\.([us]8|{INT}|{REAL})", Translator.convert),
    (rf"({'|'.join(ARITHMETIC | SIGNS)})((?:\.(?:r[nzmp]|approx|full|ftz|sat|relu|NaN))*)\.({REAL}|b?f16x2)",
     Translator.arithmetic),
    (r"(add|sub|mad)(c?)(?:\.(lo|hi))?(\.cc)?\.([us](?:32|64))", Translator.carry_chain),
    (rf"setp?\.(\w+)(?:\.(and|or|xor))?(\.ftz)?(?:\.({INT}|{REAL}))?\.({BITS}|{INT}|{REAL})", Translator.compare),
    (r"bra(?:\.uni)?", lambda self, _, label: f"pc = {self.scope[label + ':']}; continue"),
    (r"brx\.idx(?:\.uni)?", Translator.branch_indexed), (r"call(?:\.uni)?", Translator.call),
    (r"ret(?:\.uni)?", lambda self, _: self.leave), ("exit", lambda *_: "raise SystemExit"), ("trap", lambda *_: "fail('trap')"),
    (r"stackrestore\.u(?:32|64)", lambda self, _, depth: f"unwind({self.read(depth, 'u64')})"),
    (rf"(?:membar|fence)(?:\.(?:{HINT}))+|bar(?:rier)?(?:\.cta|\.warp)?\.sync(?:\.aligned)?|nanosleep\.u32", lambda *_: "pass"),
]


@cache
def decode(opcode: str) -> tuple[Callable[..., str], list[str]]:
    found = ((handler, list(m.groups(""))) for pattern, handler in HANDLERS if (m := re.fullmatch(pattern, opcode)))
    return next(found, None) or fail(f"unknown instruction {opcode}")


class Machine:
    """A loaded module and its memory."""

    def __init__(self, ptx: str) -> None:
        self.text = NOISE.sub(lambda match: " " + "\n" * match[0].count("\n"), ptx)
        self.memory = memory = Memory()
        self.symbols: dict[str, Symbol] = {}
        self.names: dict[int, str] = {}  # of functions, by address
        self.bodies: dict[str, tuple[re.Match[str], int, int]] = {}
        self.sources: dict[str, list[tuple[str, int]]] = {}
        self.builtins: dict[tuple[str, int], Callable[..., int | None]] = {
            ("malloc", 1): lambda size: memory.allocate("global", size, "a heap block") if size <= MAX_MEMORY else 0,
            ("__cuda_syscall_aligned_malloc", 2): lambda size, _: self.builtins["malloc", 1](size),  # starts a page
            ("free", 1): memory.free,
            ("vprintf", 2): lambda text, _: memory.string(text).replace("%%", "").count("%"),
            ("__assertfail", 5): lambda text, file, line, *_: fail(
                f"__assertfail: {memory.string(file)}:{line}: {memory.string(text)}"),
        }
        self.namespace: dict[str, Any] = globals() | {"link": cache(self.link), "steps": 0}
        self.namespace |= {name: getattr(memory, name) for name in ("load", "store", "stack", "push", "unwind")}
        for space, kind, name, items in list(self.parse()):
            data = memory.pages[int(self.symbols[name].code) + WINDOW[space] >> PAGE][1]
            values = b"".join(self.constant(item, kind).to_bytes(width(kind) // 8, "little") for item in items)
            data[: len(values)] = values if len(values) <= len(data) else fail(f"too many initialisers for {name}")

    def parse(self) -> Iterator[tuple[str, str, str, list[str]]]:
        """Defines the module's symbols, and yields the space, type, name and initialisers of its variables."""
        position, braces = 0, re.compile("[{}]")
        while match := TOP_LEVEL.match(self.text, position):
            head, position, depth = match[1], match.end(), int(bool(match[2]))
            while depth:
                brace = braces.search(self.text, position) or fail("unbalanced braces")
                position, depth = brace.end(), depth + (1 if brace[0] == "{" else -1)
            if header := HEADER.search(head):
                symbol = self.symbols.setdefault(header[2], Symbol("", str(CODE + 16 * len(self.names))))
                self.names[int(symbol.code)] = header[2]
                self.bodies |= {header[2]: (header, match.end(), position - 1)} if match[2] else {}
            elif not re.match(r"\.(section|pragma)\b|$", head):
                items = re.findall(r"[^,]+", "".join((match[3] or "").split()).removeprefix("{").removesuffix("}"))
                for space, kind, name, bits in declarations(head, len(items)):
                    self.symbols[name] = self.define(space, *((f"undefined {name}", 0) if ".extern" in head else (name, bits)))
                    yield space, kind, name, items
        if rest := self.text[position:].strip():
            fail(f"cannot parse `{rest[:60]}`")

    def define(self, space: str, name: str, bits: int) -> Symbol:
        base = self.memory.allocate(space, bits // 8, name, POISON if space == "shared" else b"\0")
        return Symbol(space, str(base - WINDOW[space]))

    def constant(self, text: str, kind: str) -> int:
        """An initialiser: a number, `name+4`, `generic(name)+4`, or one byte of an address as in `0xFF00(name)`."""
        if (value := literal(text, kind)) is not None:
            return value
        if match := re.fullmatch(r"0[xX][fF]{2}((?:00)*)\((.*)\)", text):
            return self.constant(match[2], "u64") >> 4 * len(match[1]) & 255
        term, offset = split_offset(text)
        symbol = self.symbols.get(name := re.sub(r"generic\((.*)\)", r"\1", term)) or fail(f"unknown initialiser {text}")
        return int(symbol.code) + offset + WINDOW[symbol.space] * (name != term) & mask(width(kind))

    def launch(self, name: str, arguments: list[int], grid: int = 1, block: int = 1) -> None:
        """Runs the threads of a kernel one after another."""
        kernel = self.symbols[name] if name in self.bodies else fail(f"the module has no kernel named {name}")
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + MAX_DEPTH)
        try:
            run = self.link(int(kernel.code), len(arguments))
            for thread in range(grid * block):
                self.namespace["position"] = (thread % block, block, thread // block, grid)
                with suppress(SystemExit):  # the `exit` instruction
                    run(*arguments)
        except RecursionError:
            raise PtxError(f"stack overflow: more than {MAX_DEPTH} nested calls") from None
        except PtxError as error:
            raise PtxError(f"{error}{self.locate(error)}") from None
        finally:
            sys.setrecursionlimit(limit)

    def link(self, address: int, count: int) -> Callable[..., int | None]:
        """The Python function for a call to `address` with `count` arguments."""
        name = self.names.get(address) or fail(f"call to {address:#x}, which is not a function")
        if name not in self.bodies:
            return self.builtins.get((name, count)) or fail(f"call to undefined function {name}")
        function = Translator(self, *self.bodies[name])
        self.sources[name] = function.lines
        exec(compile("\n".join(line for line, _ in function.lines), name, "exec"), self.namespace)
        fits = function.arity - function.variadic <= count <= function.arity
        return self.namespace["run"] if fits else fail(f"call to {name} with {count} arguments")

    def locate(self, error: PtxError) -> str:
        """Names the innermost PTX function and instruction in the error's traceback."""
        places = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is self.namespace]
        for name, number in places[-1:]:
            offset = self.sources[name][number - 1][1]
            line, statement = self.text.count("\n", 0, offset) + 1, " ".join(self.text[offset:].partition(";")[0].split())
            return f" (PTX line {line}: `{statement[:100]}` in {name})" if offset else f" (in {name})"
        return ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Runs the probe kernel of a PTX file and prints its result.")
    parser.add_argument("file", type=Path)
    parser.add_argument("seed", type=lambda text: int(text, 0))
    options = parser.parse_args()
    try:
        print(run_probe(options.file.read_text(errors="replace"), options.seed))
    except (PtxError, OSError) as failure:
        sys.exit(f"ptxrun: {failure}")
