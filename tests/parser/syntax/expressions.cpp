// Operators, statements and GNU's extensions.
void* operator new(__SIZE_TYPE__, void*);
struct P { int x, y; };
int f(int a, int* p, __builtin_va_list list) {
    a = a ? a = 1 : a ?: -a + 2 * p[0]++;
    a = sizeof a + sizeof(P) + sizeof(P*) + sizeof(p)[0] + alignof(int);
    delete[] new int*[a], ::new (p) P{.x = 1}, new (P)();
    a = (P){1, 2}.x + ({ int t = 1; t; }) + static_cast<long>(int(a)) + __builtin_va_arg(list, int);
    auto [x, y] = P{};
    if (int b = a; b) return 1; else if (P* q = nullptr) return 2; else if constexpr (__is_same(P, int)) {}
    for (int i : "a" "b") continue;
    for (;;) switch (a) case 1 ... 2: break;
    do asm volatile("" : "=r"(a) : "r"(*p) : "memory"); while (false);
    try { throw; } catch (const P& e) { goto end; }
end:
    return [&, z = a](auto v) mutable noexcept -> int { return v + z; }(1);
}
