"""What hdpp must edit for nvcc. The word before a name's first dash is its family."""
from library import LIBRARY
from patterns import Code, Construct
from ranges import RANGES

NOTE = """struct Note@ { u64 *hash; unsigned value; };
inline void done@(Note@ *note) { *note->hash = mix(*note->hash, note->value); }"""
SHAPES = """struct Base@ { virtual unsigned get(unsigned x) const { return x + $N; } virtual ~Base@() $({} $| = default;$) };
struct Middle@ : Base@ { unsigned by = $N; unsigned get(unsigned x) const override { return x * by; } };
struct Leaf@ $(final $| $) : Middle@ { unsigned get(unsigned x) const $(override $| $) { return Middle@::get(x) ^ $N; } };"""
# An Outer's destructor is implicit, and leaves a trace.
TRACED = """struct Inner@ { u64 *hash = nullptr; unsigned value = $N; ~Inner@() { if (hash) *hash = mix(*hash, value); } };
$(struct Outer@ { Inner@ inner; }; $| struct Holder@ { Inner@ inner; }; struct Outer@ : Holder@ {};$)"""
COUNTED = "for (unsigned i = 0; i < count; i++) "
UNALIGNED = """typedef $(unsigned short $| unsigned $| u64$) Word@;
$(typedef Word@ __attribute__((aligned(1), may_alias)) Loose@; $| typedef Word@ Loose@ __attribute__((may_alias, aligned(1)));$)"""
BYTES = "alignas(8) unsigned char bytes[40];\nfor (unsigned i = 0; i < 40; i++) bytes[i] = $E + i * 37;\n"
ALL_BYTES = "\nfor (unsigned char byte : bytes) h = mix(h, byte);"
CALLEES = """$(inline $| static $| $) unsigned first@(unsigned x) { return x * $N; }
template <int N> unsigned second@(unsigned x) { return (x >> N) + $N; }"""
RESULT = "struct Result@ { unsigned parts[$(2 $| 9$)]; Result@() : parts{} {} $(~Result@() {} $| $) };\n"
CONSTANT = "$(const $| constexpr $| static const $| inline constexpr$)"


def cleanup(attribute: str) -> Code:
    return Code(f"""for (unsigned i = 0; i < 3; i++) {{
  {attribute} Note@ first = {{&h, $E}};
  if (($E + i) % 3 == 0) $(continue $| break$);
  Note@ second {attribute} = {{&h, $E}}$(, plain = {{&h, 1}}; h += plain.value $| $);
  second.value += i;
  $U
}}""", NOTE)


STATEMENTS: dict[str, Construct] = {
    "cleanup-gnu": cleanup("__attribute__(($(cleanup $| __cleanup__$)(done@)))"),
    "cleanup-standard": cleanup("[[gnu::cleanup(done@)]]"),
    "cleanup-for": Code("for (__attribute__((cleanup(done@))) Note@ note = {&h, $I}; note.value < 5; note.value++) $U", NOTE),
    "cleanup-return": Code(
        "h += [&] {\n  $(__attribute__((cleanup(bump@))) $| [[gnu::cleanup(bump@)]]$) unsigned x = $E;\n  return x;\n}();",
        "inline void bump@(unsigned *x) { *x += $N; }"),
    "try-block": Code("try {\n  $U\n  $(try { $U } catch (int) { throw; } $| $)\n} $(catch (unsigned e) { h = e; } $| $) "
                      "catch (...) { h = getpid(); }"),
    "try-unbraced": Code("if ($E & 1) try { $U } catch (...) { h = 0; } else $U"),
    "try-function": Code("guarded@($E)", "inline u64 guarded@(unsigned seed) try { return $E; } catch (...) { return getpid(); }"),
    "try-constructor": Code("Guarded@($E).value", """struct Guarded@ {
  unsigned value;
  Guarded@(unsigned seed) try : value$(($E) $| {$E}$) { value += $N; } catch (...) { getpid(); }
};"""),
    "try-local-member": Code("""struct Guarded {
  unsigned get(unsigned seed) const try { return $E; } catch (int) { return 0; } catch (...) { throw; }
};
h = mix(h, Guarded().get($E));"""),
    "throw-statement": Code("if ($F) throw $(seed $| Fault@{seed} $| std::runtime_error(\"never\") $| $);\n$U",
                            "struct Fault@ { unsigned code; };"),
    "throw-arm": Code("$(($F ? throw $N : $E) $| (!$F ? $E : throw std::runtime_error(\"never\")) $| ($F ? (throw 1) : $E)$)"),
    "dead-typeid": Code("($F ? unsigned($(typeid(seed) $| typeid(Base@)$).name()[0]) : $E)", SHAPES),
    "dead-typeid-object": Code("Leaf@ leaf;\nconst Base@ &base = leaf;\nif ($F) h += typeid(base) == typeid(Leaf@);\n"
                               "h = mix(h, base.get($E));", SHAPES),
    "dead-dynamic-cast": Code("Leaf@ leaf;\nBase@ *base = &leaf;\n"
                              "if ($F) h += $(dynamic_cast<Middle@ *>(base)->by $| dynamic_cast<Leaf@ &>(*base).by$);\n"
                              "h = mix(h, base->get($E));", SHAPES),
    "dead-asm": Code('unsigned low = $E, high = 0;\nif ($F) $(asm volatile("rdtsc" : "=a"(low), "=d"(high)) $| '
                     '__asm__("bswap %0" : "+r"(low)) $| asm volatile("pause")$);\nh = mix(h, low + high);'),
    "dead-call": Code("($F ? $(on_host@(seed) $| unsigned(getpid()) $| Host@(seed).value$) : $E)", host="""
HOST unsigned on_host@(unsigned x) { return x + getpid(); }
struct Host@ { unsigned value; HOST Host@(unsigned x) : value(x + getpid()) {} };"""),
    "dead-variable": Code("($F ? $(counter@++ $| counter@ $| through(counter@) $| counters@[$I]$) : $E)",
                          host="unsigned counter@ = getpid(), counters@[4] = {counter@};"),
    "dead-thread-local": Code("($F ? $(++own@ $| through(own@)$) : $E)", host="thread_local unsigned own@ = $($N $| getpid()$);"),
    "dead-local-thread-local": Code("if ($F) {\n  $(static $| $) thread_local unsigned own = $($N $| seed$);\n  h += ++own;\n}\n$U"),
    "dead-static": Code("if ($F) {\n  static $(const $| $) unsigned once = $($E $| getpid()$);\n  h += once;\n}\n$U"),
    "asm-tied": Code('$(unsigned $| u64 $| unsigned short$) in = $E, out;\n'
                     '$(asm $| __asm__ volatile$)("" : "=r"(out) : "0"($(in $| decltype(in)(in + 5)$)));\nh = mix(h, out);'),
    "asm-barrier": Code('$(unsigned $| u64$) x = $E;\nasm volatile("" : "$(+r $| +m $| +g $| +rm$)"(x) $(: : "memory" $| $));\n'
                        'h = mix(h, x);'),
    "asm-side-effects": Code('unsigned slots[4] = $T, at = $E % 3, count = $E;\n'
                             '$(asm volatile("" : "=r"(slots[at++]) : "0"(count++)) $| asm volatile("" : : "g"(count++), "r"(++at))$);\n'
                             'for (unsigned slot : slots) h = mix(h, slot + at + count);'),
}

CONSTANTS: dict[str, Construct] = {
    "constant-table": Code("$(table@[$I] $| through(table@[$I]) $| sum(table@) * $E$)", f"{CONSTANT} unsigned table@[$(4 $| $)] = $T;"),
    "constant-scalar": Code("$(through(limit@) + $E $| larger(limit@, $E)$)", f"{CONSTANT} unsigned limit@ = $N;"),
    "constant-text": Code("$(text@[$I] $| names@[$I][1]$)", f"""{CONSTANT} char text@[] = "generated";
$(static $| constexpr $| $) const char *const names@[] = {{"ab", "cd", "ef", "gh"}};"""),
    "constant-member": Code("(through(Limits@::table[$I]) + larger(Limits@::most, $E))",
                            "struct Limits@ { static $(constexpr $| inline const$) unsigned table[4] = $T, most = $N; };"),
    "constant-member-outside": Code("(through(Limits@::table[$I]) + larger(Limits@::most, $E) + through(Limits@::least))", """
struct Limits@ { static const unsigned table[4], least, most = $N; };
const unsigned Limits@::table[4] = $T;
const unsigned Limits@::least = $N;
const unsigned Limits@::most;"""),
    "constant-member-of-object": Code("(through(Limits@().table[$I]) + larger(Limits@{}.most, $E))",
                                      "struct Limits@ { static constexpr unsigned table[4] = $T, most = $N; };"),
    "constant-template-member": Code("(through(Scaled@<3>::table[$I]) + sum(Scaled@<5>::table) + larger(Scaled@<7>::most, $E))", """
template <unsigned N> struct Scaled@ { static const unsigned table[4]; static constexpr unsigned most = N * $N; };
template <unsigned N> const unsigned Scaled@<N>::table[4] = {N, N * $N, $N, N + $N};
$(template <> const unsigned Scaled@<5>::table[4] = $T; $| $)"""),
    "constant-variable-template": Code("(through(row@<3>[$I]) + sum(row@<5>) + larger(most@<unsigned>, $E))", """
template <unsigned N> constexpr unsigned row@[4] = {N, N * $N, $N, N + $N};
template <class T> $(constexpr $| const$) T most@ = T($N);"""),
    "constant-pointers": Code("through(rows@[$E % 3][$E % 2])", f"""{CONSTANT} unsigned left@[] = $T, right@[] = $T;
$(constexpr $| $) const unsigned *const rows@[] = {{left@, right@, &left@[2]}};"""),
    "constant-member-pointers": Code("through(Rows@::all[$E % 2][$I])", """struct Rows@ {
  static constexpr unsigned left[] = $T, right[] = $T;
  static constexpr const unsigned *all[] = {left, right};
};"""),
    "constant-object": Code("(take@($(origin@ $| Point@::unit$)) + through(origin@.x) + $E)", """struct Point@ {
  unsigned x, copies;
  constexpr Point@(unsigned x) : x(x), copies(0) {}
  constexpr Point@(const Point@ &other) : x(other.x), copies(other.copies + 1) {}
  static const Point@ unit;
};
$(const $| constexpr$) Point@ Point@::unit($N);
$(const $| constexpr$) Point@ origin@($N);
inline u64 take@(Point@ point) { return mix(point.x, point.copies); }"""),
    "constant-identity": Code("mix(&table@[$I] - start@(), &limit@ == place@())", f"""{CONSTANT} unsigned table@[] = $T, limit@ = $N;
inline const unsigned *start@() {{ return table@; }}
inline const unsigned *place@() {{ return &limit@; }}"""),
    "constant-member-identity": Code("mix(Own@::table + $I - Own@::start(), &Own@::limit == Own@::place())", """struct Own@ {
  static constexpr unsigned table[] = $T, limit = $N;
  static const unsigned *start() { return table; }
  static const unsigned *place() { return &limit; }
};"""),
    "static-constant": Code("static $(const $| constexpr $| $) unsigned table[] = $T, one = $N;\n"
                            "h = mix(h, through(table[$I]) + through(one));"),
    "static-object": Code("static $(const $| constexpr $| $) Pair@ pair($N);\nh = mix(h, through(pair.second) + $E);",
                          "struct Pair@ { unsigned first, second; constexpr Pair@(unsigned x) : first(x), second(x * 3) {} };"),
    "static-empty": Code("static unsigned zeros[4]$({} $| = {} $| $), scratch;\nstatic Blank@ blank;\nscratch = $E;\n"
                         "h = mix(h, through(zeros[$I]) + through(scratch) + blank.get());",
                         "struct Blank@ { unsigned value; $(Blank@() {} $| Blank@() = default; $| $) unsigned get() { return value; } };"),
}

OBJECTS: dict[str, Construct] = {
    "array-local": Code("{\n  Outer@ all[3];\n  for (auto &one : all) one.inner.hash = &h, one.inner.value += $E + (&one - all);\n}",
                        TRACED),
    "array-nested": Code("{\n  Outer@ all[2][2]$({} $| $);\n  all[$E % 2][1].inner.hash = all[0][0].inner.hash = &h;\n"
                         "  all[0][0].inner.value = $E;\n}", TRACED),
    "array-rows": Code("""$(static const $| const $| $) Grid@ grid$({} $| = {{{{$N}}}}$);
Cell@ plane[3][2]$({} $| = {{{$N}}} $| = {{}, } $| $), cube[2][3][2]$({} $| = {{}} $| $);
h = mix(h, grid.cells[$E % 3][1].value + plane[$E % 3][$E % 2].value + cube[$E % 2][$E % 3][1].value);""",
                       "struct Cell@ { unsigned value = $N; };\nstruct Grid@ { Cell@ cells[3][2]; };"),
    "array-member": Code("{\n  struct Box { Outer@ all[3]; } box;\n  box.all[$E % 3].inner.hash = &h;\n}", TRACED),
    "array-heap": Code(f"const unsigned count = 1 + $I;\nOuter@ *all = new Outer@[count]$(() $| $);\n"
                       f"{COUNTED}all[i].inner.hash = &h, all[i].inner.value += i;\ndelete[] all;", TRACED),
    # A length that is written in front of the second block lands in the first.
    "new-trivial": Code(f"""const unsigned count = 4 * (1 + $I);
Cell@ *first = new Cell@[count], *second = $(new $| ::new$) Cell@[count]$(() $| {{}} $| $);
{COUNTED}h = mix(h, first[i].value + second[i].value);
delete[] first;
delete[] second;""", "struct Cell@ { $(unsigned value; Cell@() : value($N) {} $| unsigned value = $N;$) };"),
    "new-class-operator": Code(f"""const unsigned count = 1 + $I;
Cell@ *all = new Cell@[count];
{COUNTED}h = mix(h, all[i].value);
h = mix(h, Cell@::guard(all));
delete[] all;""", """struct Cell@ {
  unsigned value;
  Cell@() : value($N) {}
  static void *operator new[](size_t size) { return static_cast<char *>(memset(malloc(size + 16), 0x5a, 16)) + 16; }
  static void operator delete[](void *block) { free(static_cast<char *>(block) - 16); }
  static u64 guard(void *block) { u64 word; memcpy(&word, static_cast<char *>(block) - 8, 8); return word; }
};"""),
    "unaligned-cast": Code(BYTES + "h = mix(h, $(*(const Loose@ *)(bytes + $I) $| reinterpret_cast<Loose@ *>(bytes + 1)[$I]$));\n"
                           "*(Loose@ *)(bytes + 3 + $I) $(= $| += $| ^=$) $E;" + ALL_BYTES, UNALIGNED),
    "unaligned-pointer": Code(BYTES + "Loose@ *at = (Loose@ *)(bytes + 1 + $I);\nh = mix(h, at[1]);\n*at++ = $E;\n++*at;" + ALL_BYTES,
                              UNALIGNED),
    "unaligned-parameter": Code(BYTES + "h = mix(h, swap@((Loose@ *)(bytes + 1 + $I), $E));" + ALL_BYTES,
                                UNALIGNED + "\ninline u64 swap@(Loose@ *at, unsigned x) { Word@ old = *at; *at = x; return old; }"),
    "unaligned-member": Code("struct Record { char tag; Loose@ value; };\nalignas(8) Record all[4] = {};\n"
                             "all[$I].value = $E;\nall[$I].value += $N;\n"
                             "for (const Record &one : all) h = mix(h, one.value + sizeof one);", UNALIGNED),
    "unaligned-member-pointer": Code(BYTES + "struct { Loose@ *at; } cursor = {(Loose@ *)(bytes + 1 + $I)};\n"
                                     "cursor.at[1] = *cursor.at + $N;" + ALL_BYTES, UNALIGNED),
    "virtual-call": Code("Base@ base;\nMiddle@ middle;\nLeaf@ leaf;\nconst Base@ *all[] = {&base, &middle, &leaf};\n"
                         "h = mix(h, all[$E % 3]->get($E));", SHAPES),
    "virtual-temporary": Code("ask@(Base@(), Leaf@(), $E)", SHAPES + """
inline unsigned ask@(const Base@ &even, const Base@ &odd, unsigned x) { return (x & 1 ? odd : even).get(x); }"""),
    "virtual-heap": Code("Base@ *one = $E & 1 ? new Middle@ : new Dying@(&h);\nh = mix(h, one->get($E));\ndelete one;", SHAPES + """
struct Dying@ : Middle@ { u64 *hash; Dying@(u64 *hash) : hash(hash) {} ~Dying@() { *hash = mix(*hash, by); } };"""),
    "virtual-local-override": Code("struct Own : Middle@ { unsigned get(unsigned x) const override { return x - by; } } own;\n"
                                   "Leaf@ leaf;\nconst Base@ *all[] = {&own, &leaf};\nh = mix(h, all[$E % 2]->get($E));", SHAPES),
    "virtual-two-bases": Code("Both@<3> three;\nBoth@<5> five;\nSide@ *all[] = {&three, &five};\nh = mix(h, all[$E % 2]->side($E));",
                              SHAPES + """
struct Side@ { virtual unsigned side(unsigned) = 0; };
template <int N> struct Both@ : Middle@, $(virtual $| $) Side@ { unsigned side(unsigned x) override { return get(x) + N; } };"""),
    **{f"attribute-{name}": Code("make@($E).parts[1]", RESULT + f"""$(__attribute__(({name})) $| [[gnu::{name}]]$)
$(inline $| static $| __attribute__((noinline))$) Result@ make@(unsigned seed) {{ Result@ r; r.parts[1] = $E; return r; }}""")
       for name in ("pure", "const")},
    "attribute-template": Code("make@<Result@>($E).parts[1]", RESULT + """template <class T>
__attribute__(($(pure $| __const__$))) T make@(unsigned seed) { T r; r.parts[1] = $E; return r; }"""),
    "pointer-choice": Code("($E & 1 ? &first@ : &second@<3>)($E)", CALLEES),
    "pointer-local-table": Code("unsigned (*all[])(unsigned) = {first@, second@<2>, [](unsigned seed) { return $E; }};\n"
                                "h = mix(h, all[$E % 3]($E));", CALLEES),
    "pointer-constant-table": Code("all@[$E % 3]($E)", CALLEES + """
$(constexpr $| static $| $) unsigned (*const all@[])(unsigned) = {first@, second@<2>, &second@<5>};"""),
    "pointer-callback": Code("twice@($E & 1 ? first@ : +second@<1>, $E)", CALLEES + """
inline unsigned twice@(unsigned (*step)(unsigned), unsigned x) { return step(step(x)); }"""),
    "pointer-member": Code("(Steps@{$E}.*($E & 1 ? &Steps@::up : &Steps@::down))()", """
struct Steps@ { unsigned x; unsigned up() const { return x + $N; } unsigned down() const { return x - $N; } };"""),
}

CONSTRUCTS = RANGES | STATEMENTS | CONSTANTS | OBJECTS | LIBRARY
