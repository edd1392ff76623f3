#include "sprof/names.h"
#include "sprof/result.h"

namespace sprof {

std::string Error::message() const {
  std::string where = file;
  if (line != 0) {
    where += (where.empty() ? "line " : ":") + std::to_string(line);
    if (column != 0)
      where += ":" + std::to_string(column);
  }
  if (!section.empty())
    where += (where.empty() ? "" : ": ") + section;
  if (offset) {
    where += section.empty() ? (where.empty() ? "" : ": ") : ", ";
    where += (inflated ? "inflated byte " : "byte ") + std::to_string(*offset);
  }
  return printable(where.empty() ? what : where + ": " + what);
}

} // namespace sprof
