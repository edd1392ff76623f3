// LLVM has no stable ABI, so a plugin crashes any release but its own, and does so as soon as it
// registers an option. The check here therefore runs first of all, and calls only the C library and
// LLVM's C API.
#include <llvm/Config/llvm-config.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <link.h>

namespace sprof::plugin {
namespace {

/// 0 if the host does not tell: it is older than LLVM 16, or was linked without the C API.
unsigned host_release() {
  using GetVersion = void (*)(unsigned *major, unsigned *minor, unsigned *patch);
  unsigned major = 0;
  if (void *get_version = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<GetVersion>(get_version)(&major, nullptr, nullptr);
  return major;
}

/// The table that an entry of the plugin's own dynamic section points at.
template <class T> const T *dynamic_table(ElfW(Sxword) tag) {
  const ElfW(Dyn) *entry = _DYNAMIC;
  while (entry->d_tag != tag)
    entry++;
  // glibc adds the load address to these entries, and musl does not.
  Dl_info self{};
  dladdr(_DYNAMIC, &self);
  const char *base = static_cast<const char *>(self.dli_fbase);
  auto start = reinterpret_cast<uintptr_t>(base);
  return reinterpret_cast<const T *>(base + (entry->d_un.d_ptr % start));
}

/// Whether the host has all that the plugin uses of LLVM. The dynamic linker has not checked that,
/// because those references are weak. An LLVM with assertions, or on libc++, has other symbols.
bool host_has_every_symbol() {
  const auto *symbols = dynamic_table<ElfW(Sym)>(DT_SYMTAB);
  const auto *names = dynamic_table<char>(DT_STRTAB);
  // The second word of the hash table is the number of symbols that it leaves out: the undefined.
  uint32_t undefined = dynamic_table<uint32_t>(DT_GNU_HASH)[1];
  for (uint32_t index = 1; index < undefined; index++) {
    const char *name = names + symbols[index].st_name;
    if (std::strstr(name, "4llvm") != nullptr && dlsym(RTLD_DEFAULT, name) == nullptr)
      return false;
  }
  return true;
}

// Priorities up to 100 are reserved, and constructors without one run last.
__attribute__((constructor(101))) void refuse_other_hosts() {
  constexpr unsigned kOldestHost = 19;
  unsigned release = host_release();
  bool is_other_release = release != 0 && release != LLVM_VERSION_MAJOR;
  if (!is_other_release && host_has_every_symbol())
    return;

  std::fprintf(stderr, "sprof-plugin: error: this plugin is for LLVM %d, but its host has ",
               LLVM_VERSION_MAJOR);
  if (is_other_release)
    std::fprintf(stderr, "LLVM %u; ", release);
  else
    std::fputs("another release or build of LLVM; ", stderr);
  if (release >= kOldestHost)
    std::fputs("use a plugin that was built with that LLVM's headers, or ", stderr);
  std::fputs("leave the plugin out and repair the profile with sprof-match\n", stderr);
  // A host that went on would add errors of its own, for each of the plugin's options.
  std::_Exit(EXIT_FAILURE);
}

} // namespace
} // namespace sprof::plugin
