#!/usr/bin/env python3
"""Runs `hdpp pp`, or a peer, on generated inputs, each within 10 s of CPU time and 2 GiB.

ordinary: files as people save them give the tokens of the clean file.
limits:   inputs past any sane limit end with exit status 1 and a message. The few that are valid may succeed instead.
scaling:  ten times the input takes at most fifteen times the CPU time and memory.
"""
import argparse
import os
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pplib import Failed, Result, context, first_difference, lex, program, run

SECONDS = 10
GROWTH = 15
CPU_FLOOR = 0.02  # Shorter times are mostly noise.
MILLION = 10**6
PEERS = {"g++": ["g++", "-E"], "clang": ["clang++", "-fno-crash-diagnostics", "-E"]}
CRASH = re.compile(r"panicked at|overflowed its stack|internal compiler error|PLEASE submit a bug|signal terminated"
                   r"|due to signal|out of memory|memory exhausted|memory allocation of")
CLEAN = r"""#include "header.h"
#include <header.h>
#define TEXT(x) #x
#define JOIN(a, b) a ## b
#define SUM(first, ...) \
  (first + sum(__VA_ARGS__))
/* A comment
   of two lines. */
#if defined(WIDTH) && WIDTH >= 0x10 // A comment.
long JOIN(big, 1) = SUM(1'000, 2.5e+3,
  WIDTH) >> 1;
#else
int small;
#endif
#pragma unroll 4
const char *text[] = { TEXT(a + "b\n"), u8"// text" };
char quote = '\'';
"""
HEADER = "#ifndef HEADER_H\n#define HEADER_H\n#define WIDTH 32\nint header;\n#endif\n"
TOKENS = r"""int header; long big1 = (1'000 + sum(2.5e+3, 32)) >> 1;
#pragma unroll 4
const char *text[] = { "a + \"b\\n\"", u8"// text" }; char quote = '\'';
"""

Text = str | bytes
Files = dict[str, Text | Path]  # The first is the main file. A Path is the target of a symbolic link.
Subject = Callable[..., Result]
Test = Callable[[Subject], str | None]  # May return figures for --verbose.


def encoded(text: Text) -> bytes:
    return text.encode() if isinstance(text, str) else text


def invoke(command: list[str], files: Text | Files, *flags: str) -> Result:
    if not isinstance(files, dict):
        files = {"main.cpp": files}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_bytes(encoded(content))
        result = run([*command, "-std=c++17", "-I.", *flags, next(iter(files))], SECONDS, Path(folder), HDPP_CACHE="off")
    if result.status < 0:
        raise Failed(f"killed by signal {-result.status}")
    if crash := CRASH.search(result.stderr):
        raise Failed(f"crashed with exit status {result.status}: {crash[0]}")
    return result


def expect_tokens(result: Result, tokens: Text) -> None:
    want, got = lex(encoded(tokens)).tokens, lex(result.succeeded().stdout).tokens
    if (i := first_difference(want, got)) is not None:
        raise Failed(f"expected {context(want, i)}, got {context(got, i)}")


def expect_error(result: Result, message: str = "error") -> None:
    if result.status != 1:
        raise Failed(f"exit status {result.status}, not 1")
    if not re.search(message, result.stderr):
        raise Failed(f"the message lacks {message!r}: {ascii(result.message()[:100])}")


def gives(files: Text | Files, tokens: Text, *flags: str) -> Test:
    return lambda subject: expect_tokens(subject(files, *flags), tokens)


def rejects(files: Text | Files, message: str = "error") -> Test:
    return lambda subject: expect_error(subject(files), message)


def survives(text: Text, tokens: str = "") -> Test:
    """For valid input that may be refused: an error or the right answer."""
    def test(subject: Subject) -> None:
        result = subject(text)
        if result.status:
            expect_error(result)
        else:
            expect_tokens(result, tokens)
    return test


def every(tests: dict[str, Test]) -> Test:
    def test(subject: Subject) -> None:
        for label, part in tests.items():
            try:
                part(subject)
            except Failed as failure:
                raise Failed(f"{label}: {failure}") from failure
    return test


def repeat(pattern: str, count: int) -> str:
    """Copies in which @ stands for 1, 2, ... and ` for the number before."""
    return "".join(pattern.replace("@", str(i + 1)).replace("`", str(i)) for i in range(count))


def saved(change: Callable[[str], Text], tail: str = "", tokens: str = "") -> Test:
    return gives({"main.cpp": change(CLEAN + tail), "header.h": change(HEADER)}, TOKENS + tokens)


def spliced(splice: str, share: float, text: str) -> str:
    chance = random.Random(1)
    return re.sub(r"(?<!\\)(?=[\s\S])", lambda _: splice * (chance.random() < share), text.replace("\\\n", ""))


def ordinary() -> Iterator[tuple[str, Test]]:
    line = "__LINE__\n", str(CLEAN.count("\n") + 1)
    changes: dict[str, Callable[[str], Text]] = {
        "clean": lambda text: text,
        "crlf": lambda text: text.replace("\n", "\r\n"),
        "lone-cr": lambda text: text.replace("\n", "\r"),
        "mixed-newlines": lambda text: text.replace(")\n", ")\r\n").replace(";\n", ";\r"),
        "bom": lambda text: "\ufeff" + text,
        "bom-crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        "no-final-newline": lambda text: text.rstrip(),
        "comment-without-final-newline": lambda text: text.rstrip() + " // The end.",
        "trailing-blanks": lambda text: text.replace("\n", " \t\n"),
        "tabs": lambda text: re.sub(r"(?m)^#", "\t#\t", re.sub(r" (?!text\")", "\t", text)),
        "form-feeds": lambda text: "\f" + text.replace(";\n", ";\f\v\n\f"),
        "digraphs": lambda text: text.replace("#", "%:"),
        "latin-1-comments": lambda text: text.replace("comment", "r\xe9sum\xe9 \xa9 \xff").encode("latin-1"),
        "shift-jis-comments": lambda text: text.replace("comment", "表示ソース").encode("shift_jis"),
    }
    for name, change in changes.items():
        yield name, saved(change, *line)
    for name, splice in {"splices": "\\\n", "splices-crlf": "\\\r\n", "splices-trailing-blanks": "\\ \t\n"}.items():
        yield f"{name}-everywhere", saved(partial(spliced, splice, 1))
        yield f"{name}-scattered", saved(partial(spliced, splice, 0.2))
    yield "splice-line-count", gives("a\\\nb __LINE__ // c\\\nhidden\n__LINE__\n", "ab 2 4")
    yield "splice-in-raw-string", gives('R"x(a\\\nb\n#if 0\n)x" __LINE__\n', 'R"x(a\\\nb\n#if 0\n)x" 4')
    yield "splice-at-end-of-header", gives({"main.cpp": '#include "a.h"\nA\n', "a.h": "#define A 1 \\\n"}, "1")
    yield "crlf-in-raw-string", gives('R"(a\r\nb)" __LINE__\r\n', 'R"(a\nb)" 2')
    for name, text in {"latin-1": "caf\xe9 \xff".encode("latin-1"), "shift-jis": "日本語".encode("shift_jis"),
                       "utf-8": "é日本🙂".encode()}.items():
        yield f"{name}-strings", gives(b'#define S(x) #x\n"%s" S("%s")\n' % (text, text), b'"%s" "\\"%s\\""' % (text, text))
    yield "digraphs-keep-their-spelling", gives("#define S(x) #x\na<:1:> <% %> S(<:) v<::b>\n", 'a <: 1 :> <% %> "<:" v < :: b >')
    yield "trigraphs-are-text", gives('"what??!" // why??/\nkept\n', '"what??!" kept')
    yield "utf-8-identifiers", gives("#define größe(π) π ## _値\nint größe(été), gr\\u00f6\\u00dfe(x);\n", "int été_値, x_値;")
    yield "dollar-identifiers", gives("#define a$b 1\na$b $c\n", "1 $c")
    yield "apostrophe-in-skipped-block", gives("#if 0\nIt doesn't build.\n5\" disk\n#don't\n#else\nkept\n#endif\n", "kept")
    yield "apostrophe-in-skipped-error", gives("#ifdef NO\n#error can't happen\n#endif\nkept\n", "kept")
    yield "apostrophe-in-warning", gives("#warning don't use this\nkept\n", "kept")
    yield "apostrophe-in-error", rejects("#error this isn't supported\n", "error: .*this isn't supported")
    yield "empty-files", every({"main": gives("", ""), "header": gives({"main.cpp": '#include "a.h"\nx\n', "a.h": ""}, "x")})
    for name, folder in {"spaces": "My Project (copy)", "non-ascii": "Bücher/日本語", "apostrophe": "Ann's"}.items():
        files: Files = {f"{folder}/main file.cpp": f'#include "a b.h"\n#include <{folder}/a b.h>\n#include <c.h>\n',
                        f"{folder}/a b.h": "near\n", f"{folder}/inc/c.h": "__FILE__\n"}
        yield f"path-{name}", gives(files, f'near near "{folder}/inc/c.h"', "-I", f"{folder}/inc")
    once = "#pragma once\nint once;\n"
    for name, other in {"linked-file": "link.h", "linked-folder": "alias/a.h", "dot-dot": "real/../real/./a.h"}.items():
        yield f"once-{name}", gives({"main.cpp": f'#include "real/a.h"\n#include "{other}"\n', "real/a.h": once,
                                     "link.h": Path("real/a.h"), "alias": Path("real")}, "int once;")
    yield "once-after-bom", gives({"main.cpp": '#include "a.h"\n' * 2, "a.h": "\ufeff" + once}, "int once;")
    for order in ("le", "be"):
        yield f"utf-16{order}", rejects("\ufeffint x;\r\n".encode(f"utf-16{order}"), "(?i)UTF-?16")


def limits() -> Iterator[tuple[str, Test]]:
    nested = "(" * MILLION + "1" + ")" * MILLION
    doubling = "#define A0 +1\n" + repeat("#define A@ A` A`\n", 39)
    rejected: dict[str, Text | Files] = {
        "self-include": '#include "main.cpp"\n',
        "self-include-twice": {"main.cpp": '#include "a.h"\n', "a.h": '#include "a.h"\n' * 2},
        "exponential-macro": doubling + "A39\n",
        "exponential-macro-in-if": doubling + "#if A39\n#endif\n",
        "exponential-argument": "#define D(x) x x\n" + "D(" * 40 + "a" + ")" * 40 + "\n",
        "exponential-paste": "#define C(x) x ## x\n#define D(x) C(x)\n" + "D(" * 40 + "a" + ")" * 40 + "\n",
        "unterminated-comment": "int a; /* never closed\n",
        "unterminated-raw-string": 'auto a = R"x(never closed)";\n',
        "unterminated-macro-call": "#define F(x) x\nF(1, (2\n",
        "unterminated-if": "#if 1\nint a;\n",
        "unterminated-skipped-ifs": "#if 0\n" * 100_000,
        "include-directory": {"main.cpp": '#include "folder"\n', "folder/a.h": ""},
        "include-dev-zero": '#include "/dev/zero"\n',
        "include-link-loop": {"main.cpp": '#include "a.h"\n', "a.h": Path("a.h")},
        "division-by-zero": "#if 1 / 0\n#endif\n",
        "remainder-by-zero": "#if 1 % 0\n#endif\n",
    }
    for name, files in rejected.items():
        yield f"{name}", rejects(files)
    yield "parentheses-in-if", survives(f"#if {nested}\nyes\n#endif\n", "yes")
    yield "negations-in-if", survives(f"#if {'!' * MILLION}1\nyes\n#endif\n", "yes")
    yield "parentheses-in-argument", survives(f"#define F(x) x\nF({nested})\n", nested)
    yield "nested-macro-calls", survives("#define F(x) x\n" + nested.replace("(", "F(") + "\n", "1")
    yield "overflow-in-if", survives(
        "#if (-0x7fffffffffffffff - 1) / -1 + (-0x7fffffffffffffff - 1) % -1 + (1 << 64) + (1 >> -1)\n#endif\nyes\n", "yes")


def scales(size: int, make: Callable[[int], Text | Files], subject: Subject) -> str:
    """Noise only adds time, so a miss is measured again and the best of up to three runs counts."""
    small, large = [], []
    for _ in range(3):
        small.append(subject(make(size)).succeeded())
        large.append(subject(make(10 * size)).succeeded())
        before, after = (min(result.cpu for result in runs) for runs in (small, large))
        time, memory = after / max(before, CPU_FLOOR), large[-1].peak / small[-1].peak
        figures = f"N={size}: time {time:.1f}x ({before:.2f} s to {after:.2f} s), memory {memory:.1f}x (to {large[-1].peak >> 20} MiB)"
        if max(time, memory) <= GROWTH:
            return figures
    raise Failed(figures)


def headers(count: int) -> Files:
    return {"main.cpp": repeat('#include "h@.h"\n', count) * 2,
            **{f"h{i}.h": f"#ifndef H{i}\n#define H{i}\nint a{i};\n#endif\n" if i % 2 else f"#pragma once\nint a{i};\n"
               for i in range(1, count + 1)}}


def scaling() -> Iterator[tuple[str, Test]]:
    function = "__host__ __device__ int f@(int a) { return a * @ + 1; }\n"
    shapes: dict[str, tuple[int, Callable[[int], Text | Files]]] = {
        "functions": (20_000, lambda n: repeat(function, n)),
        "macros": (20_000, lambda n: repeat("#define M@(x) (x + @)\n", n) + repeat("M@(a)\n", n)),
        "macro-chain": (5_000, lambda n: repeat("#define M@ M`\n", n) + f"M{n}\n"),
        "includes": (1_000, headers),
        "if-nesting": (20_000, lambda n: "#if 1\n" * n + "#endif\n" * n),
        "pragma-nesting": (10_000, lambda n: repeat('#pragma push_macro("M")\n#undef M\n#define M @\n', n)
                              + '#pragma pop_macro("M")\nM\n' * n),
        "long-line": (100_000, lambda n: "#define M(x) x\nint a[] = {" + repeat("M(@), ", n) + "};\n"),
    }
    for name, (size, make) in shapes.items():
        yield name, partial(scales, size, make)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="*", help="only the tests whose name contains one of these, such as ordinary")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--peer", choices=PEERS, help="test this compiler instead of hdpp")
    parser.add_argument("-v", "--verbose", action="store_true", help="also list the tests that pass")
    options = parser.parse_args()
    command = PEERS.get(options.peer) or [options.hdpp, "pp"]
    subject = partial(invoke, [program(command[0]), *command[1:]])
    outcomes: dict[str, list[bool]] = {}
    for group in (ordinary, limits, scaling):
        for name, test in group():
            name = f"{group.__name__}/{name}"
            if options.only and not any(part in name for part in options.only):
                continue
            try:
                passed, detail = True, test(subject)
            except Failed as failure:
                passed, detail = False, str(failure)
            outcomes.setdefault(group.__name__, []).append(passed)
            if options.verbose or not passed:
                print(f"{'ok' if passed else 'FAIL'} {name}{f': {detail}' if detail else ''}", flush=True)
    if not outcomes:
        parser.error("no tests found")
    print(", ".join(f"{name} {sum(results)}/{len(results)}" for name, results in outcomes.items()))
    total = sum(outcomes.values(), [])
    print(f"{sum(total)} passed, {total.count(False)} failed")
    return int(not all(total))


if __name__ == "__main__":
    sys.exit(main())
