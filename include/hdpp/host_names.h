// The name of the host's function at an address, from the symbols in its file. Only a program that stops asks for one.
#pragma once
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace __hdpp::names {

// Null if the file is stripped.
inline const char *symbol_at(const void *address) {
  Dl_info found;
  link_map *object = nullptr;
  if (!dladdr1(address, &found, (void **)&object, RTLD_DL_LINKMAP)) return nullptr;
  if (found.dli_saddr == address) return found.dli_sname;
  const int file = open(*object->l_name ? object->l_name : "/proc/self/exe", O_RDONLY);
  const char *const bytes = static_cast<const char *>(mmap(nullptr, size_t(lseek(file, 0, SEEK_END)), PROT_READ, MAP_PRIVATE, file, 0));
  if (bytes == MAP_FAILED) return nullptr;
  const auto *const heading = reinterpret_cast<const ElfW(Ehdr) *>(bytes);
  const auto *const sections = reinterpret_cast<const ElfW(Shdr) *>(bytes + heading->e_shoff);
  for (const auto *section = sections; section != sections + heading->e_shnum; section++) {
    const auto *const symbols = reinterpret_cast<const ElfW(Sym) *>(bytes + section->sh_offset);
    for (size_t at = 0; section->sh_type == SHT_SYMTAB && at < section->sh_size / sizeof *symbols; at++)
      if (ELF64_ST_TYPE(symbols[at].st_info) == STT_FUNC && object->l_addr + symbols[at].st_value == size_t(address))
        return bytes + sections[section->sh_link].sh_offset + symbols[at].st_name;
  }
  return nullptr;
}

inline const char *readable(const char *symbol) {
  const char *const name = symbol[0] == '_' ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
  return name ? name : symbol;
}

} // namespace __hdpp::names
