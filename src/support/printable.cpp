#include "sprof/names.h"
#include "support/escape.h"

#include <llvm/Support/ConvertUTF.h>

namespace sprof {

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto *bytes = reinterpret_cast<const llvm::UTF8 *>(text.data());
    size_t length = 1;
    if (starts_with_control(text) || !llvm::isLegalUTF8Sequence(bytes, bytes + text.size())) {
      append_escape(out, text[0]);
    } else {
      length = llvm::getNumBytesForUTF8(bytes[0]);
      out += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return out;
}

} // namespace sprof
