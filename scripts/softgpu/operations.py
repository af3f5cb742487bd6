"""One PTX instruction as a C statement, in the terms of instructions.h."""
import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from translate import Body

NAME = r"[A-Za-z_$%][\w$]*"
TYPE = re.compile(r"[bus]\d+|b?f16(?:x2)?|f32|f64|pred")
MODES = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
WHOLE = {"rni": "nearbyint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
# Operand kinds, the result's first: t the instruction's type, u that unsigned, T twice as wide, w u32, p a predicate.
# {n} is the type's width, {W} a type twice as wide, and {s} whether it is signed.
INTEGER = {
    "add": ("uuu", "(u64){a} + {b}"), "sub": ("uuu", "(u64){a} - {b}"), "neg": ("uu", "-{a}"),
    "mul.lo": ("uuu", "(u64){a} * {b}"), "mad.lo": ("uuuu", "(u64){a} * {b} + {c}"),
    "mul.hi": ("ttt", "({W}){a} * {b} >> {n}"), "mad.hi": ("tttt", "(({W}){a} * {b} >> {n}) + {c}"),
    "mul.wide": ("Ttt", "({W}){a} * {b}"), "mad.wide": ("TttT", "({W}){a} * {b} + {c}"),
    "mul24.lo": ("ttt", "({a} << 8 >> 8) * ({b} << 8 >> 8)"), "mad24.lo": ("tttt", "({a} << 8 >> 8) * ({b} << 8 >> 8) + {c}"),
    "div": ("ttt", "!{b} ? -1 : {s} && {b} == -1 ? -{a} : {a} / {b}"), "rem": ("ttt", "!{b} ? -1 : {s} && {b} == -1 ? 0 : {a} % {b}"),
    "abs": ("tt", "{a} < 0 ? -{a} : {a}"), "sad": ("tttt", "({a} < {b} ? {b} - {a} : {a} - {b}) + {c}"),
    "min": ("ttt", "MIN({a}, {b})"), "max": ("ttt", "MAX({a}, {b})"),
    "and": ("uuu", "{a} & {b}"), "or": ("uuu", "{a} | {b}"), "xor": ("uuu", "{a} ^ {b}"), "not": ("uu", "~{a}"), "cnot": ("uu", "!{a}"),
    "shl": ("uuw", "{b} < {n} ? (u64){a} << {b} : 0"), "shr": ("ttw", "{b} < {n} ? {a} >> {b} : {s} ? {a} >> {n} - 1 : 0"),
    "shf.l.wrap": ("uuuu", "((u64){b} << 32 | {a}) >> 32 - ({c} & 31)"),
    "shf.l.clamp": ("uuuu", "((u64){b} << 32 | {a}) >> 32 - MIN({c}, 32)"),
    "shf.r.wrap": ("uuuu", "((u64){b} << 32 | {a}) >> ({c} & 31)"), "shf.r.clamp": ("uuuu", "((u64){b} << 32 | {a}) >> MIN({c}, 32)"),
    "popc": ("wu", "__builtin_popcountll({a})"), "clz": ("wu", "{n} - bit_length({a})"), "brev": ("uu", "reversed({a}, {n})"),
    "bfind": ("wt", "bit_length({a} < 0 ? ~{a} : {a}) - 1"),
    "bfind.shiftamt": ("wt", "({a} < 0 ? ~{a} : {a}) ? {n} - bit_length({a} < 0 ? ~{a} : {a}) : -1"),
    "bfe": ("uuww", "extract({a}, {b} & 255, {c} & 255, {n}, {s})"), "bfi": ("uuuww", "insert({a}, {b}, {c} & 255, {d} & 255)"),
    "bmsk.clamp": ("uuu", "ones(MIN({b}, 32)) << MIN({a}, 32)"), "bmsk.wrap": ("uuu", "ones({b} & 31) << ({a} & 31)"),
    "szext.clamp": ("uuw", "extract({a}, 0, MIN({b}, 32), 32, {s})"), "szext.wrap": ("uuw", "extract({a}, 0, {b} & 31, 32, {s})"),
    "prmt": ("uuuu", "permute((u64){b} << 32 | {a}, {c})"), "lop3": ("uuuuu", "lop3({a}, {b}, {c}, {d})"),
    "selp": ("uuup", "{c} ? {a} : {b}"), "alloca": ("uuw", "(u64)__builtin_alloca({a} + 16) + 15 & -16ull"),
    "activemask": ("u", "1u << gpu_place.laneid"),
}
REAL = {
    "add": "{a} + {b}", "sub": "{a} - {b}", "mul": "{a} * {b}", "div": "{a} / {b}", "rcp": "1 / {a}", "neg": "-{a}",
    "fma": "fma{f}({a}, {b}, {c})", "mad": "fma{f}({a}, {b}, {c})", "sqrt": "sqrt{f}({a})", "rsqrt": "1 / sqrt({a})",
    "abs": "fabs{f}({a})", "copysign": "copysign{f}({b}, {a})", "min": "least({a}, {b})", "max": "greatest({a}, {b})",
    "ex2": "exp2({a})", "lg2": "log2({a})", "sin": "sin({a})", "cos": "cos({a})", "tanh": "tanh({a})",
}
RELATIONS = {"eq": "x == y", "ne": "x < y || x > y", "lt": "x < y", "le": "x <= y", "gt": "x > y", "ge": "x >= y",
             "lo": "x < y", "ls": "x <= y", "hi": "x > y", "hs": "x >= y", "equ": "!(x < y || x > y)", "neu": "x != y",
             "ltu": "!(x >= y)", "leu": "!(x > y)", "gtu": "!(x <= y)", "geu": "!(x < y)", "num": "x == x && y == y",
             "nan": "x != x || y != y"}
UPDATES = {"add": "t + x", "and": "t & x", "or": "t | x", "xor": "t ^ x", "min": "MIN(t, x)", "max": "MAX(t, x)", "exch": "x",
           "cas": "t == x ? y : t", "inc": "t >= x ? 0 : t + 1", "dec": "t && t <= x ? t - 1 : x"}
TESTS = {"finite": "isfinite", "infinite": "isinf", "notanumber": "isnan", "normal": "isnormal"}
SPACES = {"shared": "a >= SHARED && a < PARAMETERS", "local": "a >= STACKS && a < GLOBALS", "global": "a >= GLOBALS", "const": "0"}
LOGIC = {"and": "&", "or": "|", "xor": "^"}


class Unknown(Exception):
    """The instruction, or one of its operands, is not modelled."""


def width(kind: str) -> int:
    return math.prod(map(int, re.findall(r"\d+", kind)))


def typed(bits: str, kind: str, flushes: bool = False) -> str:
    if "f" in kind:
        return f"flush(f32({bits}))" if flushes and kind == "f32" else f"(float)f16({bits})" if kind == "f16" else f"{kind}({bits})"
    return bits if kind == "pred" else f"(({kind.replace('b', 'u')}){bits})"


def finished(value: str, kind: str, words: list[str]) -> str:
    """The bits of a real result, under the instruction's modifiers."""
    value = next((f"ROUNDED({MODES[word]}, {value})" for word in words if word in MODES), value)
    value = f"saturate({value})" if "sat" in words else f"flush({value})" if "ftz" in words and kind == "f32" else value
    return f"from_{kind}({value})"


def integer(body: "Body", key: str, kind: str, to: str, *sources: str) -> str:
    letters, formula = INTEGER[key]
    n, wide = width(kind), f"{'s' if kind[0] == 's' else 'u'}{2 * width(kind)}"
    kinds = {"t": kind, "u": kind if kind == "pred" else f"u{n}", "T": wide, "w": "u32", "p": "pred"}
    values = {v: typed(body.bits(source, kind if key == "selp" and k == "u" else kinds[k]), kinds[k])
              for v, (source, k) in zip("abcd", zip(sources, letters[1:], strict=True))}
    return body.write(to, formula.format(n=n, W=wide, s=int(kind[0] == "s"), **values), kinds[letters[0]])


def with_carry(body: "Body", name: str, words: list[str], kind: str, to: str, *sources: str) -> str:
    n, (a, b, *c) = width(kind), (f"(u128)(u{width(kind)}){body.bits(source, kind)}" for source in sources)
    if c:
        product = f"({kind[0]}128){typed(a, kind)} * {typed(b, kind)}"
        a, b = f"(u128)(u{n})({product}{f' >> {n}' * ('hi' in words)})", c[0]
    sign = "-" if name.startswith("sub") else "+"
    total = f"u128 total = {a} {sign} {b}{f' {sign} carry' * name.endswith('c')};"
    return total + f"carry = total >> {n} & 1;" * ("cc" in words) + body.write(to, "total", f"u{n}")


def real(body: "Body", name: str, words: list[str], kind: str, to: str, *sources: str) -> str:
    lane, lanes = kind.removesuffix("x2"), []
    if set(words) - {"rn", "ftz", "sat", "approx", "full", *MODES}:
        raise Unknown
    for shift in (0, 16) if lane != kind else (0,):
        values = [typed(f"{body.bits(source, kind)} >> {shift}", lane, "ftz" in words) for source in sources]
        values = [f"KEPT({value})" for value in values] if set(words) & set(MODES) else values
        result = REAL[name].format(f="f" * (lane == "f32"), **dict(zip("abc", values)))
        lanes.append(f"(u64){finished(result, lane, words)} << {shift}")
    return body.write(to, " | ".join(lanes), f"u{width(kind)}")


def convert(body: "Body", words: list[str], kinds: list[str], to: str, *sources: str) -> str:
    (target, origin), n = kinds, width(kinds[0])
    if set(words) - {"rn", "ftz", "sat", *MODES, *WHOLE}:
        raise Unknown
    values = [typed(body.bits(source, origin), origin, "ftz" in words) for source in sources]
    if target.endswith("x2"):
        return body.write(to, f"(u32)from_{target[:-2]}({values[0]}) << 16 | from_{target[:-2]}({values[1]})", "u32")
    (value,) = values
    value = next((f"{WHOLE[word]}({value})" for word in words if word in WHOLE), value)
    low, high = (f"-(s128)ones({n - 1}) - 1", f"ones({n - 1})") if target[0] == "s" else ("0", f"ones({n})")
    if "f" in target:
        cast = {"f16": "_Float16", "f64": "double"}.get(target, "float")
        return body.write(to, finished(f"({cast})KEPT({value})", target, words), f"u{n}")
    if "f" in origin:
        value = f"CLAMPED({target}, {value}, {low}, {high}, {1 << n - 1 if '64' in origin + target else 0}ull)"
    elif "sat" in words:
        value = f"MAX((s128)({low}), MIN((s128){value}, (s128){high}))"
    return body.write(to, value, target)


def compare(body: "Body", words: list[str], kind: str, to: str, a: str, b: str, other: str = "") -> str:
    x, y = (typed(body.bits(operand, kind), kind, "ftz" in words) for operand in (a, b))
    joined = f" {LOGIC[words[1]]} {body.bits(other, 'pred')}" if other else ""
    results = zip(to.split("|"), (f"holds{joined}", f"!holds{joined}"))
    test = f"__auto_type x = {x}; __auto_type y = {y}; int holds = {RELATIONS[words[0]]};"
    return test + "".join(body.write(name, value, "pred") for name, value in results)


def move(body: "Body", kind: str, to: str, source: str) -> str:
    parts = to.strip("{}").split(",")
    n = width(kind) // len(parts)
    writes = (body.write(part, f"whole >> {i * n}", kind if kind == "pred" else f"u{n}") for i, part in enumerate(parts))
    return f"u{max(64, width(kind))} whole = {body.bits(source, kind)};" + "".join(writes)


def access(body: "Body", name: str, words: list[str], kind: str, first: str, second: str, *_: str) -> str:
    place, data = (first, second) if name == "st" else (second, first)
    parts, n, address = data.strip("{}").split(","), width(kind), body.bits(place[1:-1], "u64")
    is_private = any(word.startswith("param") for word in words)
    waits = "gpu_switch();" * bool({"volatile", "acquire", "relaxed"} & set(words))
    start = f"{waits}u{n} *at = " + (f"(void *){address};" if is_private else f"checked({address}, {n // 8 * len(parts)});")
    if name != "st":
        return start + "".join(body.write(part, f"at[{i}]", kind) for i, part in enumerate(parts))
    stores = "".join(f"at[{i}] = {body.bits(part, kind)};" for i, part in enumerate(parts) if part != "_")
    return start + stores + "stored((u64)at);" * (not is_private and "local" not in words)


def atomic(body: "Body", words: list[str], kind: str, to: str, place: str, *sources: str) -> str:
    n, update = width(kind), next(UPDATES[word] for word in [*words, "?"] if word in UPDATES or word == "?")
    names = "".join(f"__auto_type {v} = {typed(body.bits(source, kind), kind)};" for v, source in zip("xy", sources))
    return (f"gpu_switch(); u{n} *at = checked({body.bits(place[1:-1], 'u64')}, {n // 8}), old = *at; {names}"
            f"gpu_check_atomic((u64)at); __typeof__({typed('old', kind)}) t; do t = {typed('old', kind)};"
            f"while (!__atomic_compare_exchange_n(at, &old, {f'from_{kind}' * ('f' in kind)}({update}), 0, 5, 5));"
            + body.write(to, "old", f"u{n}"))


def call(body: "Body", *operands: str) -> str:
    result, callee, arguments, *_ = (*operands, "()") if operands[0][0] == "(" else ("()", *operands, "()")
    lists = [[f"(u8 *){body.symbol(name).code}" for name in re.findall(NAME, text * (text[0] == "("))] for text in (result, arguments)]
    function = callee in body.scope and body.symbol(callee).function or f"function_at({body.bits(callee, 'u64')})"
    return f"{function}({[*lists[0], '0'][0]}, (u8 *[]){{{', '.join([*lists[1], '0'])}}});"


def together(body: "Body", name: str, words: list[str], kind: str, operands: list[str]) -> str:
    """The instructions in which threads meet."""
    to, *rest = operands
    values = [body.bits(operand, kind or "u32") for operand in (rest if kind else operands)]
    if name in ("bar", "barrier"):
        if "warp" in words:
            return f"lanes_with({values[0]}, 0, 0);"
        vote = values.pop() if "red" in words else "0"
        meet = f"u32 arrived, votes = gpu_barrier({values[0]}, {[*values, '0'][1]}, {vote}, &arrived);"
        results = {"popc": "votes", "and": "votes == arrived", "or": "votes != 0", "sync": ""}
        result = next(results[word] for word in [*words, "?"] if word in results or word == "?")
        return meet + (body.write(to, result, kind) if result else "")
    mode = words[words[0] == "sync"]
    if name == "shfl":
        outputs = zip(to.split("|"), ("got", "got >> 32"), ("u32", "pred"))
        return f"u64 got = shuffle('{mode[0]}', {', '.join(values)});" + "".join(body.write(*output) for output in outputs)
    value, mask = body.bits(rest[0], kind), body.bits(rest[1], "u32")
    if name == "redux":
        return body.write(to, f"REDUCED({kind.replace('b', 'u')}, {mask}, {value}, {UPDATES[mode]})", kind)
    results = {"vote.ballot": f"lanes_with({mask}, {value}, 1)", "vote.any": f"lanes_with({mask}, {value}, 1) != 0",
               "vote.all": f"lanes_with({mask}, {value}, 0) == 0", "match.any": f"lanes_with({mask}, {value}, {value})"}
    return body.write(to, results[f"{name}.{mode}"], "pred" if kind == "pred" else "u32")


def translate(body: "Body", opcode: str, operands: list[str]) -> str:
    name, *words = opcode.split(".")
    kinds = [word for word in words if TYPE.fullmatch(word)]
    words, kind = [word for word in words if word not in kinds], kinds[-1] if kinds else ""
    match name:
        case "ret":
            return "return;"
        case "exit":
            return "gpu_exit();"
        case "trap" | "brkpt":
            return 'gpu_fault(719, "trap", 0);'
        case "membar" | "fence" | "nanosleep" | "prefetch" | "prefetchu" | "griddepcontrol" | "stacksave" | "stackrestore":
            return "gpu_switch();"
        case "bra":
            return f"goto {body.symbol(operands[0] + ':').code};"
        case "brx":
            labels = [body.symbol(label + ":").code for label in body.symbol(operands[1] + ":").code.split(",")]
            jumps = "".join(f"case {i}: goto {label};" for i, label in enumerate(labels))
            return f"switch ((u32){body.bits(operands[0], 'u32')}) {{{jumps}}}"
        case "call":
            return call(body, *operands)
        case "mov" | "cvta":
            return move(body, kind, *operands)
        case "ld" | "ldu" | "st":
            return access(body, name, words, kind, *operands)
        case "atom" | "red":
            return atomic(body, words, kind, *["_"] * (name == "red"), *operands)
        case "cvt":
            return convert(body, words, kinds, *operands)
        case "setp" if not kind.endswith("x2"):
            return compare(body, words, kind, *operands)
        case "testp":
            return body.write(operands[0], f"!!{TESTS[words[0]]}({typed(body.bits(operands[1], kind), kind)})", "pred")
        case "isspacep":
            return f"u64 a = {body.bits(operands[1], 'u64')};" + body.write(operands[0], SPACES[words[0].split(":")[0]], "pred")
        case "bar" | "barrier" | "shfl" | "vote" | "match" | "redux":
            return together(body, name, words, kind, operands)
        case _ if name in ("addc", "subc", "madc") or "cc" in words:
            return with_carry(body, name, words, kind, *operands)
        case _ if "f" in kind and name != "selp":
            return real(body, name, words, kind, *operands)
    return integer(body, ".".join([name, *(word for word in words if word != "local")]), kind, *operands)
