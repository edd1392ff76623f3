// The words of a command.
#pragma once

#include <string>
#include <vector>

namespace sprof::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words &more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

} // namespace sprof::test
