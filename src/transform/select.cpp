// Views that keep some of a profile's functions, each of them whole.
#include "profile/counts.h"
#include "profile/keys.h"
#include "profile/name_marks.h"
#include "profile/versions.h"
#include "sprof/edit.h"
#include "support/wide.h"
#include "transform/hotter.h"
#include "transform/selection.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <cmath>

namespace sprof {
namespace {

class Pattern {
public:
  static Result<Pattern> compile(const std::string &text) {
    Pattern pattern(text);
    // No expression starts with '?', but every MSVC name does.
    if (text.starts_with('?') || llvm::Regex::isLiteralERE(text))
      return pattern;
    std::string problem;
    if (!pattern.regex_.emplace(text).isValid(problem))
      return Error{ErrorCode::InvalidArgument,
                   "'" + text + "' is not a regular expression: " + problem};
    return pattern;
  }

  /// `key` is as key_text() spells it, so in an MD5 profile it is a GUID in decimal.
  bool matches(const std::string &key) const {
    return key == guid_ || (regex_ ? regex_->match(key) : key.find(text_) != std::string::npos);
  }

private:
  explicit Pattern(const std::string &text) : text_(text), guid_(Name(guid_of(text)).str()) {}

  std::string text_;
  std::string guid_;
  std::optional<llvm::Regex> regex_; ///< Empty if the text is sought as it is.
};

Result<std::vector<Pattern>> compile_all(const std::string &first, std::vector<std::string> texts) {
  texts.push_back(first);
  std::erase(texts, "");
  std::vector<Pattern> patterns;
  for (const std::string &text : texts) {
    SPROF_TRY(Pattern pattern, Pattern::compile(text));
    patterns.push_back(std::move(pattern));
  }
  return patterns;
}

// `marks` has a byte for each function. Threads write to it at once, which a vector<bool> does not
// allow.
View select_marked(const Source &source, std::span<const uint8_t> marks) {
  std::vector<FunctionIndex> functions;
  for (uint32_t i = 0; i < marks.size(); i++)
    if (marks[i] != 0)
      functions.push_back(FunctionIndex{i});
  return select_functions(source, std::move(functions));
}

// A total of 0 does not mean that a record is empty: recordings with probes have such records.
Result<View> select_with_counts(const Source &source, unsigned threads) {
  SPROF_CHECK(source.prepare(threads));
  std::vector<uint8_t> marks(source.function_count());
  SPROF_CHECK(
      for_each_version(source, threads, [&](Function version, FunctionIndex index, unsigned) {
        marks[index_of(index)] |= version.head() != 0 || has_counts(version.root()) ? 1 : 0;
        return Result<void>();
      }));
  return select_marked(source, marks);
}

// The order of keys in files: frame by frame, a prefix first.
bool key_before(const Names &names, const KeyedTotal &a, const KeyedTotal &b) {
  auto frame = [](const KeyedTotal &key, size_t i) {
    return i < key.callers.size() ? key.callers[i] : Frame{key.name, {}};
  };
  for (size_t i = 0; i <= std::min(a.callers.size(), b.callers.size()); i++) {
    Frame x = frame(a, i);
    Frame y = frame(b, i);
    if (x.name != y.name)
      return std::is_lt(compare_names(names[x.name], names[y.name]));
    if (x.location != y.location)
      return x.location < y.location;
  }
  return a.callers.size() < b.callers.size();
}

Result<std::vector<KeyedTotal>> hottest_first(const Source &source, unsigned threads) {
  SPROF_TRY(std::vector<KeyedTotal> keys, list_keys(source, threads));
  std::ranges::sort(keys, [&](const KeyedTotal &a, const KeyedTotal &b) {
    return a.total != b.total ? a.total > b.total : key_before(source.names(), a, b);
  });
  return keys;
}

std::vector<FunctionIndex> indexes_of(std::span<const KeyedTotal> keys) {
  std::vector<FunctionIndex> functions(keys.size());
  std::ranges::transform(keys, functions.begin(), &KeyedTotal::index);
  return functions;
}

Result<View> select_named(const Source &source, std::span<const KeyedTotal> keys,
                          std::span<const NameId> names) {
  SPROF_TRY(std::vector<bool> named, mark_names(source.names(), names));
  std::vector<FunctionIndex> functions;
  for (const KeyedTotal &key : keys)
    if (named[index_of(key.name)])
      functions.push_back(key.index);
  return select_functions(source, std::move(functions));
}

} // namespace

View select_functions(const Source &source, std::vector<FunctionIndex> functions) {
  return std::make_unique<Selection>(source, std::move(functions));
}

Result<View> filter_functions(const Source &source, const KeyFilter &filter, unsigned threads) {
  SPROF_TRY(std::vector<Pattern> keep, compile_all(filter.keep, filter.also_keep));
  SPROF_TRY(std::vector<Pattern> drop, compile_all(filter.drop, filter.also_drop));
  std::vector<uint8_t> passes(source.function_count());
  SPROF_CHECK(for_each_function(source, threads, [&](Function function, FunctionIndex index) {
    std::string key = key_text(source.names(), function.name(), function.callers());
    auto matches = [&](const Pattern &pattern) { return pattern.matches(key); };
    bool wanted = keep.empty() || std::ranges::any_of(keep, matches);
    passes[index_of(index)] = wanted && std::ranges::none_of(drop, matches) ? 1 : 0;
  }));
  return select_marked(source, passes);
}

Result<View> keep_hottest(const Source &source, double share, unsigned threads) {
  if (std::isnan(share) || share < 0 || share > 1)
    return Error{ErrorCode::InvalidArgument, "the share of samples to keep must be from 0 to 1"};
  if (share == 1)
    return select_with_counts(source, threads);
  SPROF_TRY(std::vector<KeyedTotal> keys, hottest_first(source, threads));

  // Whole numbers, so that 90% of 1000 is exactly 900 and no sum overflows.
  constexpr uint32_t kScale = 1'000'000'000;
  Wide all = 0;
  for (const KeyedTotal &key : keys)
    all += key.total;
  Wide wanted = all * static_cast<uint32_t>(std::llround(share * kScale));
  size_t count = 0;
  for (Wide kept = 0; kept * kScale < wanted; count++)
    kept += keys[count].total;
  return select_functions(source, indexes_of(std::span(keys).first(count)));
}

Result<View> keep_hottest_functions(const Source &source, uint32_t count, unsigned threads) {
  SPROF_TRY(std::vector<KeyedTotal> keys, list_keys(source, threads));
  const Names &names = source.names();
  std::vector<uint64_t> totals(names.size());
  std::vector<NameId> hottest;
  for (const KeyedTotal &key : keys) {
    add_to(totals[index_of(key.name)], key.total);
    hottest.push_back(key.name);
  }
  sort_unique(hottest);
  std::ranges::sort(hottest, [&](NameId a, NameId b) {
    return is_hotter(names, {a, totals[index_of(a)]}, {b, totals[index_of(b)]});
  });
  hottest.resize(std::min<size_t>(hottest.size(), count));
  return select_named(source, keys, hottest);
}

Result<View> keep_functions(const Source &source, std::span<const NameId> names, unsigned threads) {
  SPROF_TRY(std::vector<KeyedTotal> keys, list_keys(source, threads));
  return select_named(source, keys, names);
}

Result<View> drop_folded_copies(const Source &source, std::span<const FoldedCopies> groups) {
  std::vector<uint8_t> stays(source.function_count(), 1);
  for (const FoldedCopies &group : groups) {
    for (FunctionIndex record : group.records) {
      if (index_of(record) >= stays.size())
        return Error{ErrorCode::InvalidArgument, "the copies were found in another profile"};
      stays[index_of(record)] = 0;
    }
  }
  return select_marked(source, stays);
}

Result<std::vector<FunctionIndex>> indexes_hottest_first(const Source &source, unsigned threads) {
  SPROF_TRY(std::vector<KeyedTotal> keys, hottest_first(source, threads));
  return indexes_of(keys);
}

} // namespace sprof
