"""Where a construct stands. Each position defines `u64 run@(unsigned seed)`, but for the launched lambda.

BODY is a function's body, and VALUE an expression: the construct's own, or a call of a lambda that holds its statements.
"""
import re
from random import Random
from textwrap import indent
from typing import NamedTuple

from patterns import Code, number


class Position(NamedTuple):
    shared: str
    host: str = ""  # After the region.


RUN = "u64 run@(unsigned seed)"
LAUNCHED = "launched-lambda"
POSITIONS = {
    "function": Position(f"$(inline $| static $| $) {RUN} {{BODY}}"),
    "member": Position(f"""$(struct Owner@ {{ u64 get(unsigned seed) const {{BODY}} }};
$| struct Owner@ {{ static u64 get(unsigned seed); }};
u64 Owner@::get(unsigned seed) {{BODY}}$)
{RUN} {{ return Owner@().get(seed); }}"""),
    "member-initializer": Position(f"""struct Owner@ {{
  u64 value;
  Owner@(unsigned seed) : value(VALUE) {{}}
}};
{RUN} {{ return Owner@(seed).value; }}"""),
    "default-argument": Position(f"""inline u64 with@(unsigned x, u64 value = FIXED) {{ return mix(x, value); }}
{RUN} {{ return with@(seed); }}"""),
    "default-member-initializer": Position(f"""struct Owner@ {{
  unsigned seed;
  u64 value = VALUE;
  $(Owner@(unsigned x) : seed(x) {{}} $| $)
}};
{RUN} {{ return Owner@{{seed}}.value; }}"""),
    "lambda": Position(f"{RUN} {{\nauto work = [$(& $| = $| seed$)]() -> u64 {{BODY}};\nreturn work();\n}}"),
    "generic-lambda": Position(f"{RUN} {{\nauto work = [](auto seed, auto more) -> u64 {{BODY}};\n"
                               "return work(seed, 1) + 3 * work(~seed, 'c');\n}"),
    "namespace-lambda": Position(f"$(const $| constexpr $| inline constexpr$) auto work@ = [](unsigned seed) -> u64 {{BODY}};\n"
                                 f"{RUN} {{ return work@(seed); }}"),
    "template": Position(f"""template <class T> u64 work@(typename T::Seed start) {{
const auto seed = T::turned(start);BODY}}
template <int N> struct Turn@ {{ using Seed = unsigned; static unsigned turned(unsigned x) {{ return x + N; }} }};
{RUN} {{ return work@<Turn@<0>>(seed) + 3 * work@<Turn@<1>>(seed); }}""", """
struct OnHost@ { using Seed = unsigned; HOST static unsigned turned(unsigned x) { return x + getpid(); } };
HOST u64 on_host_only@(unsigned seed) { return work@<OnHost@>(seed); }"""),
    "macro": Position(f"$(#define WORK@(seed) SPLICED\n{RUN} {{ WORK@(seed) }} $| "
                      f"#define SAME@(...) __VA_ARGS__\n{RUN} {{ SAME@(BODY) }}$)"),
    "local-class": Position(f"{RUN} {{\nstruct Local {{ $(static $| $) u64 get(unsigned seed) {{BODY}} }};\nreturn Local().get(seed);\n}}"),
    "undecided": Position(f"""#if __cplusplus >= 202002L
enum class Hidden@ {{ hidden@ }};
using enum Hidden@;
#else
struct Hidden@ {{ int first, second; }};
const auto [hidden@, unused@] = Hidden@{{1, 2}};
#endif
$(inline u64 behind@(unsigned seed) {{BODY}}
{RUN} {{ return behind@(seed + sizeof(hidden@)); }}
$| {RUN} {{ return sizeof(hidden@) + VALUE; }}$)"""),
    LAUNCHED: Position("", """HOST void launch@(Values &values) {
const unsigned turn = $N;
auto work = [=](unsigned start) -> u64 {
const unsigned seed = start + turn;BODY};
run_lambda(work, values);
}"""),
}


def placed(text: str, code: Code, chance: Random) -> str:
    """A position's text with the construct in it. The holes of both are filled already."""
    statements = f"return {code.use};" if code.is_expression() else f"u64 h = seed;\n{code.use}\nreturn h;"
    body = f"\n{indent(statements, '  ')}\n"
    work, fixed = f"[](unsigned seed) -> u64 {{{body}}}", number(chance)
    forms = {
        "BODY": body,
        "SPLICED": body.rstrip().replace("\n", " \\\n"),
        "VALUE": f"u64({code.use})" if code.is_expression() else f"{work}(seed)",
        # A default argument cannot read a parameter.
        "FIXED": re.sub(r"\bseed\b", fixed, code.use) if code.is_expression() else f"{work}({fixed})",
    }
    return re.sub("|".join(forms), lambda match: forms[match[0]], text)
