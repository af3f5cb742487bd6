// about: SimpleIni reads and writes settings: std::multimap, std::list, strtol and sprintf
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: libsimpleini-dev
#define SI_IMPLEMENTATION
#define SI_NO_CONVERSION
#include <SimpleIni.h>

#include "program.h"
unsigned long long compute(int seed) {
  CSimpleIniA settings;
  const char text[] = "[view]\nwidth = 640\nzoom = 1.5\n[user]\nname = x\n";
  if (settings.LoadData(text, sizeof text - 1) < 0) return 0;
  settings.SetLongValue("view", "height", settings.GetLongValue("view", "width") * seed);
  settings.SetDoubleValue("view", "zoom", settings.GetDoubleValue("view", "zoom") / (seed + 1));
  std::string saved;
  settings.Save(saved);
  return mixed_text(1, saved.c_str());
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
