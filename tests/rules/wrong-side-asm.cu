__global__ void kernel(int x) {
  asm("mov.u32 %0, 1;" : "=r"(x));
  asm("cpuid" : "=a"(x));  // fires
}
void on_host(int x) { asm("cpuid" : "=a"(x)); }
