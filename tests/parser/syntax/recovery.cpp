// A fault costs one member or statement, and unknown names are guessed.
struct S { int a; int = 3; int b; };
int x = ;
void f() {
    m * n;
    c & d = e;
    g(h);
    return 1 +;
    { ? }
    i<int> j;
}
