// How many renames between two real profiles are found, and how many of those found are right.
#include "match/bench.h"
#include "sprof/transform.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <optional>
#include <random>
#include <regex>
#include <set>

namespace sprof::bench {
namespace {

struct Releases {
  const char *older;
  const char *newer;
};

/// Pairs in whose newer profile some functions are given meaningless names.
constexpr std::array<Releases, 9> kScrambled = {{
    {"android/libart_arm-2023-10-12", "android/libart_arm-2023-10-28"},
    {"android/keystore2-2025-03-04", "android/keystore2-2025-03-14"},
    {"android/libbinder-2025-03-04", "android/libbinder-2025-03-14"},
    {"android/libbinder-2023-10-12", "android/libbinder-2025-03-14"},
    {"android/libgui-2025-03-04", "android/libgui-2025-03-14"},
    {"android/libharfbuzz_ng-2024-05-31", "android/libharfbuzz_ng-2025-03-14"},
    {"android/libsqlite-2024-07-26", "android/libsqlite-2025-03-14"},
    {"cachyos/perf-v3-2024-11-06", "cachyos/perf-zen4-2024-11-06"},
    {"cachyos/perf-2024-11-05-6196ff7d", "cachyos/perf-v3-2024-11-06"},
}};

/// Pairs between which many symbols really changed their spelling.
constexpr std::array<Releases, 3> kRespelt = {{
    {"android/keystore2-2023-10-12", "android/keystore2-2025-03-14"},
    {"android/libsqlite-2023-12-01", "android/libsqlite-2025-03-14"},
    {"android/linker_arm64-2023-10-12", "android/linker_arm64-2025-03-14"},
}};

/// One in this many of the functions that both have is scrambled.
constexpr unsigned kScrambledOneIn = 3;

Reader open_profile(const std::filesystem::path &corpus, const char *name) {
  return must(Reader::open(corpus / (std::string(name) + ".afdo")));
}

/// The sum of each function's line counts, in all its copies.
std::map<std::string, double> samples_by_name(const Source &source) {
  std::vector<std::optional<double>> samples(source.names().size());
  must(for_each_function(source, 1, [&](Function function, FunctionIndex, unsigned) {
    for (Node node : function.nodes()) {
      std::optional<double> &so_far = samples[index_of(node.name())];
      double &sum = so_far ? *so_far : so_far.emplace(0);
      for (const Line &line : node.lines())
        sum += double(line.count);
    }
    return Result<void>();
  }));
  std::map<std::string, double> named;
  for (uint32_t id = 0; id < samples.size(); id++)
    if (const std::optional<double> &sum = samples[id])
      named[source.names()[NameId{id}].str()] = *sum;
  return named;
}

/// What a person who has read these profiles would call the function: the linker's prefix,
/// suffixes, ABI tags and crate hashes go, and so do the parameters of a static C function.
std::string source_name(std::string name) {
  static const std::regex abi_tag(R"(\[abi:\w+\])");
  constexpr std::string_view kLinkerPrefix = "__dl_";
  if (name.starts_with(kLinkerPrefix))
    name.erase(0, kLinkerPrefix.size());
  std::string text = demangle(name.substr(0, name.find('.')));
  if (name.starts_with("_ZL") && text.find('<') == std::string::npos)
    text = text.substr(0, text.find('('));
  return text.find("[abi:") == std::string::npos ? text : std::regex_replace(text, abi_tag, "");
}

void report_respelt(const Reader &older, const Reader &newer, const Releases &releases) {
  std::map<std::string, double> new_samples = samples_by_name(newer);
  std::set<std::string> existing;
  for (const auto &[name, samples] : new_samples)
    existing.insert(source_name(name));
  Match found = must(match(older, must(describe_profile(newer))));
  std::map<std::string, double> placed;
  for (const Rename &rename : found.renames)
    if (std::string name = found.names[rename.old_name].str();
        source_name(name) == source_name(found.names[rename.new_name].str()))
      placed[name] += rename.share;
  double all = 0;
  double still_existing = 0;
  double same_name = 0;
  double recovered = 0;
  for (const auto &[name, samples] : samples_by_name(older)) {
    all += samples;
    if (!existing.contains(source_name(name)))
      continue;
    still_existing += samples;
    same_name += new_samples.contains(name) ? samples : 0;
    recovered += samples * (new_samples.contains(name) ? 1 : placed[name]);
  }
  std::printf("| %s | %s | %.1f%% | %.1f%% | %.1f%% |\n", releases.older, releases.newer,
              100 * still_existing / all, 100 * same_name / still_existing,
              100 * recovered / still_existing);
}

} // namespace

Scrambled scramble(const Source &older, const Source &newer, unsigned one_in) {
  std::map<std::string, double> old_samples = samples_by_name(older);
  std::mt19937_64 random(one_in);
  std::vector<NamePair> pairs;
  Truth truth;
  for (const auto &[name, samples] : samples_by_name(newer)) {
    if (old_samples.contains(name) && random() % one_in == 0) {
      pairs.push_back({name, "f" + std::to_string(random())});
      truth[name] = pairs.back().new_name;
    }
  }
  return {must(rename(newer, pairs)), std::move(truth)};
}

Accuracy grade(const Source &older, const Match &found, const Truth &truth) {
  std::map<std::string, double> samples = samples_by_name(older);
  std::set<std::string_view> new_names;
  double wanted = 0;
  for (const auto &[name, new_name] : truth) {
    wanted += samples[name];
    new_names.insert(new_name);
  }
  double recovered = 0;
  double right = 0;
  double known = 0;
  for (const Rename &rename : found.renames) {
    std::string name = found.names[rename.old_name].str();
    std::string new_name = found.names[rename.new_name].str();
    auto expected = truth.find(name);
    known += expected != truth.end() || new_names.contains(new_name);
    if (expected != truth.end() && expected->second == new_name) {
      right++;
      recovered += samples[name] * rename.share;
    }
  }
  return {recovered / wanted, right / double(found.renames.size()), right / known,
          found.renames.size()};
}

void report_accuracy(const std::filesystem::path &corpus) {
  auto open = [&](const char *name) { return open_profile(corpus, name); };
  std::puts("| Older | Newer, a third scrambled | Renames | Samples recovered | Right | Right, of "
            "those with a scrambled side |\n|---|---|--:|--:|--:|--:|");
  for (const Releases &releases : kScrambled) {
    Reader older = open(releases.older);
    Scrambled newer = scramble(older, open(releases.newer), kScrambledOneIn);
    Accuracy accuracy =
        grade(older, must(match(older, must(describe_profile(newer.profile)))), newer.truth);
    std::printf("| %s | %s | %zu | %.1f%% | %.1f%% | %.1f%% |\n", releases.older, releases.newer,
                accuracy.renames, 100 * accuracy.recovered, 100 * accuracy.right,
                100 * accuracy.right_of_known);
  }
  std::puts("\n| Older | Newer | Samples whose function exists | Of those: same name | Recovered "
            "|\n|---|---|--:|--:|--:|");
  for (const Releases &releases : kRespelt)
    report_respelt(open(releases.older), open(releases.newer), releases);
}

void report_other_renames(const std::filesystem::path &corpus) {
  constexpr size_t kSampleSize = 40;
  std::vector<std::string> rows;
  for (const Releases &releases : kScrambled) {
    Reader older = open_profile(corpus, releases.older);
    Scrambled newer = scramble(older, open_profile(corpus, releases.newer), kScrambledOneIn);
    std::set<std::string> scrambled;
    for (const auto &[name, new_name] : newer.truth)
      scrambled.insert({name, new_name});
    Match found = must(match(older, must(describe_profile(newer.profile))));
    for (const Rename &rename : found.renames) {
      std::string old_name = found.old_name_of(rename).str();
      std::string new_name = found.new_name_of(rename).str();
      if (!scrambled.contains(old_name) && !scrambled.contains(new_name))
        rows.push_back("| " + std::string(releases.older) + " | `" + demangle(old_name) + "` | `" +
                       demangle(new_name) + "` |");
    }
  }
  std::vector<std::string> sample;
  std::ranges::sample(rows, std::back_inserter(sample), kSampleSize, std::mt19937_64(kSampleSize));
  std::printf("\n| Older | %zu of %zu renames with no scrambled side: from | to |\n|---|---|---|\n",
              sample.size(), rows.size());
  for (const std::string &row : sample)
    std::puts(row.c_str());
}

} // namespace sprof::bench
