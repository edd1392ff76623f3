// C code whose comments say how often each line ran, and the profile that follows from those.
//
//     void f(int x) {
//       if (x)      // 100
//         log_it(); // 3
//     }
//
// A block has the count of its first line that has one. So the profile of an edited text is the
// right repair of that of the old text.
#pragma once

#include "ir/shop.h"

namespace sprof::test {

class CountedCode {
public:
  /// Each function starts on one line, at the left margin.
  CountedCode(const std::string &text, Mode mode);

  const Program &program() const { return program_; }
  const std::string &ir() const { return ir_; }
  /// It has the functions with a count.
  Profile recorded() const;
  /// The same with the description of this code.
  Profile described() const;
  /// Compiles the text with `flags`, and returns what clang prints.
  std::string compile(const Words &flags) const;

  TempDir dir;

private:
  using BlockCounts = std::map<uint32_t, uint64_t>;

  Words clang(Mode mode) const;
  Program read(Mode mode);

  Mode mode_;
  std::string ir_;
  Program program_;
  std::map<std::string, BlockCounts> counts_;
};

/// The counts of one function's own record that are above 0, or none if it has no record.
std::map<Location, uint64_t> counts_in(const Profile &profile, std::string_view function);

} // namespace sprof::test
