// Producers, as compilers write them:
//
//     Debian clang version 22.1.8
//     clang LLVM (rustc version 1.95.0 (59807616e 2026-04-14))
//     GNU C++17 12.2.0 -mtune=generic -g -O2
//     GNU AS 2.40
#include "binary/producer.h"

#include <llvm/ADT/StringExtras.h>

namespace sprof::binary {

Compiler compiler_of(std::string_view producer) {
  llvm::StringRef text = producer;
  if (text.contains("rustc version"))
    return {Compiler::Family::Rustc};
  if (text.contains("clang version"))
    return {Compiler::Family::Clang};
  if (!text.consume_front("GNU ") || text.starts_with("AS "))
    return {};
  for (llvm::StringRef word : llvm::split(text, ' '))
    if (uint32_t version = 0; !word.consumeInteger(10, version))
      return {Compiler::Family::Gcc, version};
  return {Compiler::Family::Gcc};
}

} // namespace sprof::binary
