#include "recording/profile/code_descriptions.h"

#include "binary/describe_code.h"
#include "profile/line_checksum.h"
#include "program/description.h"

#include <llvm/ADT/STLExtras.h>

namespace sprof::recording {

void CodeDescriptions::add(const binary::Function &function, const binary::Code &code,
                           const binary::LocationMap &map) {
  ProgramFunction copy = binary::describe_code(binary_, function, code, map, names_);
  if (copy.places.empty())
    return;
  std::pair key(binary_.profile_name(function), copy.checksum);
  if (auto found = functions_.find(key); found != functions_.end()) {
    llvm::append_range(found->second.places, copy.places);
    llvm::append_range(found->second.calls, copy.calls);
  } else {
    functions_.emplace(key, std::move(copy));
  }
}

std::vector<CodeDescription> CodeDescriptions::finish() && {
  std::vector<CalleeHash> callees(names_.size(), kNoCall);
  std::vector<CodeDescription> described;
  for (const auto &[key, function] : std::exchange(functions_, {})) {
    for (const Call &call : function.calls)
      if (call.callee && callees[index_of(*call.callee)] == kNoCall)
        callees[index_of(*call.callee)] = hash_callee(names_[*call.callee]);
    Description description = describe_function(function, binary_.has_probes(), callees);
    std::string bytes = encode_description(description);
    uint64_t checksum = binary_.has_probes() ? function.checksum : line_checksum_of(bytes);
    if (checksum != 0)
      described.push_back({key.first, checksum, std::move(bytes)});
  }
  return described;
}

} // namespace sprof::recording
