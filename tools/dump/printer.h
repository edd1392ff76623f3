#pragma once

#include "common/name_printer.h"
#include "common/terminal.h"
#include "sprof/reader.h"
#include "sprof/report.h"
#include "sprof/versions.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sprof::tool {

struct PrintOptions {
  /// Rows in each list.
  size_t top = 0;
  bool demangle = true;
  Palette palette;
};

/// A function as compilers see it, and all its versions if it has several at any depth.
struct Record {
  Function function;
  std::vector<Function> versions = {};
};

/// What the overview says besides the survey.
struct Inventory {
  uint64_t symbols = 0;
  HiddenVersions hidden;
  std::optional<DescribedFunctions> descriptions;
};

/// Renders views one after another, for people or as the members of one JSON object. The output is
/// complete once the printer is destroyed.
class Printer {
public:
  virtual ~Printer() = default;

  virtual void checked(const std::string &path, const Reader &reader) = 0;
  virtual void overview(const std::string &path, const Reader &reader, const Survey &survey,
                        const Inventory &inventory) = 0;
  virtual void sections(const Reader &reader) = 0;
  virtual void hottest(const Survey &survey, bool by_total) = 0;
  virtual void heat(const Survey &survey) = 0;
  virtual void records(const Names &names, std::span<const Record> records) = 0;
  virtual void calls(const FunctionCalls &calls) = 0;
  virtual void hot_calls(const std::vector<CallSite> &sites, uint64_t threshold) = 0;
  virtual void indirect_calls(const std::vector<IndirectCall> &calls, double min_share) = 0;
  virtual void sizes(const std::vector<FunctionBytes> &functions) = 0;
};

/// Such as "probe-based" and "zlib", for the traits that are set.
std::vector<std::string> trait_words(const Reader &reader);

} // namespace sprof::tool
