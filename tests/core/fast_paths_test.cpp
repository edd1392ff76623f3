// The routines that are built for speed give what the plain way of doing the same gives.
#include "core/random_profile.h"
#include "sprof/merge.h"
#include "sprof/transform.h"

#include <numeric>
#include <random>

using namespace sprof;
using namespace sprof::test;

namespace {

// Part `i` of one function: new inlinees, and a count that all the parts share.
std::string part_text(int i, bool probes) {
  std::string text = "big:60:1\n 0: 10\n";
  for (int site = 1; site <= 1 + (i % 7); site++) {
    text += " " + std::to_string(site) + ": in" + std::to_string(i % 150) + ":10\n  1: 10\n";
    if (probes)
      text += "  !CFGChecksum: " + std::to_string(1 + (i % 4)) + "\n";
  }
  return probes ? text + " !CFGChecksum: " + std::to_string(1 + (i % 3)) + "\n" : text;
}

} // namespace

TEST_CASE("many small parts of one function add up as they do in one file") {
  bool probes = GENERATE(false, true);
  Merger merger;
  Profile added({.probe_based = probes});
  std::string all;
  for (int i = 0; i < 400; i++) {
    all += part_text(i, probes);
    Profile part = parse(part_text(i, probes));
    require_ok(merger.add(part));
    added.add(part.functions()[0], part.names());
    if (i % 100 == 50) // A read in between sees every part so far.
      CHECK(describe(added) == describe(parse(all)));
  }
  std::string expected = to_bytes(parse(all));
  Merged merged = std::move(merger).finish();
  CHECK(to_bytes(merged.profile) == expected);
  CHECK(to_bytes(added) == expected);
}

TEST_CASE("a summary's cutoffs are those of all the counts, sorted") {
  std::mt19937_64 random(1);
  for (unsigned most_bits : {1U, 12U, 13U, 30U, 50U}) {
    Profile profile;
    FunctionBuilder builder;
    builder.start(profile.names().intern("f"));
    std::vector<uint64_t> counts(1000);
    for (uint32_t line = 0; line < counts.size(); line++) {
      counts[line] = line % 3 == 2 ? counts[line - 1] : random() >> (63 - random() % most_bits);
      builder.add_line(NodeId::Root, {line, 0}, counts[line]);
    }
    profile.add(builder.finish());
    std::ranges::sort(counts, std::greater());
    Summary summary = require_ok(compute_summary(profile));
    CHECK(summary.total_count == std::accumulate(counts.begin(), counts.end(), uint64_t{0}));
    CHECK(summary.max_count == counts[0]);
    REQUIRE(summary.entries.size() == 16);
    for (const SummaryEntry &entry : summary.entries) {
      auto wanted =
          static_cast<uint64_t>(__uint128_t{summary.total_count} * entry.cutoff / 1000000);
      size_t taken = 0;
      for (uint64_t sum = 0; sum < wanted || (taken != 0 && taken < counts.size() &&
                                              counts[taken] == counts[taken - 1]);)
        sum += counts[taken++];
      CAPTURE(most_bits, entry.cutoff);
      CHECK(entry.num_counts == taken);
      CHECK(entry.min_count == (taken == 0 ? 0 : counts[taken - 1]));
    }
  }
}

TEST_CASE("numbers of every length are printed and parsed in decimal") {
  std::mt19937_64 random(1);
  std::string text = "f:1:1\n";
  for (uint64_t line = 0, power = 1; line < 2000; line++) {
    uint64_t value = line < 40 ? power - (line % 2) : random() >> (random() % 64);
    power *= line < 38 && line % 2 == 1 ? 10 : 1;
    text += " " + std::to_string(line) + ": g:" + std::to_string(value) + "\n  " +
            std::to_string(line * 31) + "." + std::to_string(uint32_t(value) | 1) + ": " +
            std::to_string(value) + "\n";
  }
  CHECK(to_text(parse(text)) == text);
}

TEST_CASE("a compressed profile fills a size limit, and loses nothing if it fits") {
  Profile profile = random_profile(1, {}, 300);
  WriteOptions options = {.compression = GENERATE(Compression::Zlib, Compression::Zstd)};
  std::string whole = to_bytes(profile, options);
  CHECK(to_bytes(*require_ok(limit_size(profile, whole.size(), options)), options) == whole);
  CHECK(require_error(limit_size(profile, 10, options)).code == ErrorCode::LimitExceeded);
  for (size_t limit : {whole.size() - 1, whole.size() * 3 / 4, whole.size() / 2}) {
    View view = require_ok(limit_size(profile, limit, options));
    std::string bytes = to_bytes(*view, options);
    CAPTURE(limit, whole.size());
    CHECK(bytes.size() <= limit);
    CHECK(bytes.size() >= limit * 95 / 100);
    // What the view keeps of its trial serves only a write with the same settings.
    Profile copy = require_ok(Profile::copy_of(*view));
    CHECK(bytes == to_bytes(copy, options));
    WriteOptions other = {.compression = Compression::Zlib, .md5_names = true};
    CHECK(to_bytes(*view, other) == to_bytes(copy, other));
  }
}
