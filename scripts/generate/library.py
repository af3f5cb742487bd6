"""The builtins and C library functions that hdpp supplies, used only where docs/device-support.md promises the host's result."""
from patterns import Code, Construct

ANY = "$(std:: $| __builtin_ $| $)"
TEXT = """char text[16] = "a1b,C2;ab", other[32] = "a1b";
text[$E % 9] = "abC,;1"[$E % 6];
"""
OTHER = "\nfor (char c : other) h = mix(h, c);"
ORDER = "$(__ATOMIC_RELAXED $| __ATOMIC_SEQ_CST$)"
ATOMICS = f"""*cell = $E;
h = mix(h, __atomic_$(fetch_add $| sub_fetch $| fetch_or $| xor_fetch $| fetch_nand $| exchange_n$)(cell, $E, {ORDER}));
h = mix(h, __sync_$(fetch_and_add $| and_and_fetch $| lock_test_and_set$)(cell, $E));
auto expected = $E & 1 ? *cell : Cell();
h = mix(h, __atomic_compare_exchange_n(cell, &expected, Cell($E), false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
h = mix(h, __atomic_load_n(cell, {ORDER}) + expected);"""
CELL = "using Cell = $(unsigned char $| unsigned short $| unsigned $| u64$);\n"

LIBRARY: dict[str, Construct] = {
    "builtin-bits": Code("(__builtin_$(clz $| ctz $| clrsb $| ffs $| popcount $| parity$)$(l $| ll $| $)($E | 256u)"
                         " + __builtin_bswap$(16 $| 32 $| 64$)($E))"),
    "builtin-overflow": Code("$(signed char $| unsigned short $| int $| unsigned $| long long $| u64$) result;\n"
                             "h = mix(h, __builtin_$(add $| sub $| mul$)_overflow($(int $| u64$)($E), $(short $| unsigned$)($E), &result));"
                             "\nh = mix(h, result);"),
    "builtin-typed-overflow": Code("int result;\nh = mix(h, __builtin_s$(add $| sub $| mul$)_overflow($E, $E, &result));\n"
                                   "h = mix(h, result);"),
    "builtin-floating": Code("""const $(float $| double$) all[] = {0, -1.5f, __builtin_inff(), __builtin_nanf("")};
h = mix(h, !__builtin_$(isgreater $| islessequal $| islessgreater $| isunordered$)(all[$I], all[$I]));
h = mix(h, !__builtin_$(isnan $| isinf $| isfinite $| isnormal$)(all[$I]));
h = mix(h, __builtin_fpclassify(1, 2, 3, 4, 5, all[$I]));"""),
    "builtin-long-double": Code("u64($(__builtin_ $| $)$(floorl $| ceill $| fabsl$)($E % 1000 / 8.0))"),
    "builtin-hints": Code("__builtin_prefetch(&h$(, 1, 3 $| $));\nif (__builtin_expect_with_probability($E & 1, 1, 0.5)) $U\n"
                          "if ($F) $(abort $| std::abort $| __builtin_trap$)();"),
    # Its answer depends on the optimiser, so both arms have one value.
    "builtin-constant-p": Code("(__builtin_constant_p($($E $| $N $| getpid()$)) ? seed * 3u : (seed << 1) + seed)"),
    "builtin-atomics": Code(f"{CELL}Cell *cell = new Cell;\n{ATOMICS}\ndelete cell;"),
    "builtin-local-atomics": Code(f"{CELL}Cell local, *cell = &local;\n{ATOMICS}"),
    "library-bytes": Code(TEXT + f"""{ANY}memmove(text + $I, text + $I, 5);
h = mix(h, sign({ANY}memcmp(text, other, $I)) + {ANY}strlen(text));
h = mix(h, offset({ANY}memchr(text, 'b', 9), text) + offset(memrchr(text, 'a', 9), text));
h = mix(h, offset(mempcpy(other, text, $I), other));""" + OTHER),
    "library-compare": Code(f'sign($({ANY}strcmp $| strcasecmp$)(&"abAB"[$I], &"ABab"[$I])) + '
                            f'3 * sign($({ANY}strncmp $| strncasecmp$)(&"aaab"[$I], "aAb", $I))'),
    "library-search": Code(TEXT + f"""h = mix(h, offset({ANY}$(strchr $| strrchr$)(text, 'a'), text));
h = mix(h, offset({ANY}$(strstr $| strpbrk$)(text, "ab"), text) + offset(memmem(text, 9, other, 2), text));
h = mix(h, {ANY}$(strspn $| strcspn$)(text, other) + strnlen(text, $E % 16));"""),
    "library-copy": Code(TEXT + f"""$({ANY}strcpy $| stpcpy $| {ANY}strcat$)(other, text + $I);
{ANY}$(strncpy $| strncat$)(other, text, $I);
char *copy = $(strdup(text) $| strndup(text, 7)$), *rest;
for (char *word = strtok_r(copy, ",;", &rest); word; word = strtok_r(nullptr, ",;", &rest)) h = mix(h, *word);
free(copy);""" + OTHER),
    "library-wide": Code("""wchar_t text[8] = L"wide", other[8] = {};
$(std:: $| $)wmemset(text + $I, L'a' + $I, 2);
$(wcscpy(other, text + 1) $| wmemcpy(other, text, 3) $| std::wmemmove(other, text, 2)$);
h = mix(h, wcslen(other) + sign($(wcscmp(text, other) $| wmemcmp(text, other, 3)$)) + offset(wcschr(text, L'a'), text));"""),
    "library-ctype": Code("(!$(std:: $| $)$(isalpha $| isdigit $| isspace $| ispunct $| isxdigit $| isupper$)($E % 128)"
                          " + 2 * $(std:: $| $)$(tolower $| toupper$)($E % 128))"),
    "library-numbers": Code("""char text[] = " -1234x", *end;
text[2 + $I] = '0' + $E % 10;
h = mix(h, $(std:: $| $)$(atoi $| atol $| atoll$)(text));
h = mix(h, $(std:: $| $)$(strtol $| strtoll $| strtoul $| strtoull$)(text, &end, $(0 $| 8 $| 10 $| 36$)));
h = mix(h, end - text);"""),
    "library-heap": Code(f"""auto *zeros = static_cast<unsigned *>({ANY}calloc(4, sizeof(unsigned)));
auto *one = new (std::nothrow) unsigned($E);
h = mix(h, zeros[$I] + *one);
delete one;
{ANY}free(zeros);"""),
    "library-complex": Code("std::complex<$(float $| double$)> z($E % 16, $E % 16), by($I, 2);\nIF_INFERRED(z $(*= $| += $| -=$) by);\n"
                            "h = mix(h, int(z.real()) * 1000 + int(z.imag()));"),
    "library-as-argument": Code('measure@($(strlen $| std::strlen$), &"passed"[$I])',
                                "template <class F> u64 measure@(F length, const char *text) { return length(text); }"),
}
