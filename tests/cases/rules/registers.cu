// about: constraints and registers that only one side's processor has
// expect: diagnostics
void host(float x, long wide) {
  asm("" ::"f"(x));
  asm("" : "=f"(x));  // error(host)
  asm("" : "=l"(wide));
  asm("" ::: "rax", "memory");
  asm("" ::: "r0");  // error(host)
}
__device__ void device(int x) {
  asm("" : "=&r"(x), "=m"(x) : "n"(1) : "memory", "cc");
  asm("" ::"N"(1));  // error(device)
  asm("" : "=@ccz"(x));  // error(device)
  asm("" ::: "%eax");  // error(device)
  register int kept asm("eax");  // error(device)
}
