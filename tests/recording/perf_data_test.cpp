#include "common/perf_data_builder.h"
#include "recording/counting.h"

#include <map>
#include <random>

namespace sprof::test {

using fuzz::PerfDataBuilder;
using recording::AddressCounts;

namespace {

/// Process 1 has the binary from 0x5000, so that 0x5010 is its offset 0x1010.
PerfDataBuilder with_app(PerfDataBuilder data = PerfDataBuilder()) {
  data.map(1, 0x5000, 0x1000, 0x1000, "/bin/app");
  return data;
}

} // namespace

TEST_CASE("every form of perf.data gives the same ranges and branches") {
  PerfDataBuilder data = with_app();
  data.map(1, 0x9000, 0x1000, 0, "/lib/c.so");
  data.sample({.address = 0x9010,
               .branches = {{0x5030, 0x9000}, {0x5018, 0x5020}, {0x9040, 0x5010}, {0, 0}}});
  data.sample({.address = 0x9010, .branches = {{0x9030, 0x9000}}});
  data.lose(7);
  if (size_t piece_bytes = GENERATE(0, 5, 1000))
    data.compress(piece_bytes, /*is_aligned=*/GENERATE(false, true));
  AddressCounts counts = require_ok(count({GENERATE(0, 1) ? data.pipe_form() : data.file_form()}));

  CHECK(show(counts.ranges) == "1010-1018:1 1020-1030:1");
  CHECK(show(counts.branches) == "1018-1020:1 ?-1010:1");
  CHECK(counts.samples.empty());
  CHECK(counts.report.events == std::vector<std::string>{"cpu-clock:u"});
  CHECK(counts.report.samples_with_branches == 1);
  CHECK(counts.report.lost_samples == 7);
  REQUIRE(counts.report.elsewhere.size() == 1);
  CHECK(counts.report.elsewhere[0].file == "/lib/c.so");
  CHECK(counts.report.warnings.empty());
}

TEST_CASE("each process keeps its own mappings through fork, exec and exit") {
  PerfDataBuilder data = with_app();
  data.fork(1, 2, 2);
  data.sample({.process = 2, .address = 0x5001});
  data.map(2, 0x5000, 0x100, 0, "/lib/c.so"); // Over a part of the binary, in the child only.
  data.sample({.process = 2, .address = 0x5002});
  data.sample({.process = 2, .address = 0x5102});
  data.sample({.process = 1, .address = 0x5003});
  data.exec(2);
  data.sample({.process = 2, .address = 0x5104});
  data.map(2, 0x7000, 0x1000, 0x1000, "/bin/app (deleted)");
  data.sample({.process = 2, .address = 0x7005});
  data.fork(1, 1, 3); // A thread, which outlives the first.
  data.exit(1, 1);
  data.sample({.process = 1, .address = 0x5006});
  data.exit(1, 3);
  data.sample({.process = 1, .address = 0x5007});
  CHECK(samples_of(data.file_form()) == "1001:1 1003:1 1005:1 1006:1 1102:1");
}

TEST_CASE("an address belongs to the latest mapping over it") {
  std::mt19937 random(GENERATE(range(0, 20)));
  constexpr uint64_t kAddresses = 64;
  recording::AddressSpace space;
  std::map<uint64_t, std::pair<uint32_t, uint64_t>> expected;
  for (uint32_t file = 0; file < 12; file++) {
    recording::Region region{random() % kAddresses, random() % 16, random() % 1000, file};
    space.map(region);
    for (uint64_t i = 0; i < region.size; i++)
      expected[region.start + i] = {file, region.file_offset + i};
  }
  decltype(expected) found;
  for (uint64_t address = 0; address < 2 * kAddresses; address++)
    if (const recording::Region *region = space.find(address))
      found[address] = {region->file, region->offset_of(address)};
  CHECK(found == expected);
}

TEST_CASE("a sample may come a round before its mapping") {
  PerfDataBuilder data;
  data.set_time(20);
  data.sample({.address = 0x5001});
  data.set_time(40);
  data.sample({.address = 0x5002});
  data.end_round();
  data.set_time(10);
  data = with_app(data);
  data.set_time(30);
  data.exec(1);
  data.end_round();
  CHECK(samples_of(data.pipe_form()) == "1001:1");
}

TEST_CASE("neighbouring frames in the binary are counted as calls") {
  PerfDataBuilder data = with_app();
  data.sample({.address = 0x5001, .callers = {0x5100, 0x9000, 0x5200, 0x5300}});
  CHECK(show(require_ok(count({data.file_form()})).calls) == "1100-1001:1 1300-1200:1");
}

TEST_CASE("the event that says most about counts is chosen, unless one is named") {
  PerfDataBuilder data = with_app(PerfDataBuilder(
      {"cache-misses", "cpu_core/cycles/u", "cpu_atom/cycles/u", "instructions:u"}));
  for (uint64_t event : {0, 0, 0, 1, 2})
    data.sample({.address = 0x5000 + event, .event = event});
  AddressCounts counts = require_ok(count({data.file_form()}));
  CHECK(show(counts.samples) == "1001:1 1002:1");
  CHECK(counts.report.unused_events == std::vector<std::string>{"cache-misses"});

  data.sample({.address = 0x5003, .event = 3});
  CHECK(samples_of(data.file_form()) == "1003:1");
  data.sample({.address = 0x5000, .branches = {{0x5008, 0x5000}}, .event = 0});
  CHECK(show(require_ok(count({data.file_form()})).branches) == "1008-1000:1");

  auto named = [&](const char *event) { return count({data.file_form()}, {.event = event}); };
  CHECK(show(require_ok(named("cycles")).samples) == "1001:1 1002:1");
  CHECK(show(require_ok(named("cpu_atom/cycles/u")).samples) == "1002:1");
  CHECK(contains(require_error(named("cpu-clock")).what, "has cache-misses, cpu_core/cycles/u"));
}

TEST_CASE("samples that say little about counts get a warning") {
  PerfDataBuilder faults = with_app(PerfDataBuilder({"page-faults"}));
  faults.sample({.address = 0x5001});
  CHECK(contains(warnings_of(faults.file_form()), "page-faults is not known to follow time"));

  PerfDataBuilder calls = with_app(PerfDataBuilder({"cycles"}, PerfDataBuilder::kOnlyCalls));
  calls.sample({.address = 0x5001, .branches = {{0x5008, 0x5000}}});
  CHECK(samples_of(calls.file_form()) == "1001:1");
  CHECK(contains(warnings_of(calls.file_form()), "only some kinds of branch"));
}

TEST_CASE("the binary is known by its build id, then its path, then its name") {
  PerfDataBuilder data;
  uint64_t number = 0;
  auto run_program = [&](const std::string &path) {
    data.map(1, 0x5000, 0x1000, 0, path);
    data.sample({.address = 0x5000 + ++number});
    return data.file_form();
  };
  CHECK(contains(require_error(count({run_program("/bin/other")})).what, "most are in /bin/other"));
  CHECK(samples_of(run_program("/opt/app")) == "2:1");
  CHECK(contains(warnings_of(run_program("/srv/app")), "-Wl,--build-id"));
  data.add_build_id("/opt/app", "\x12\x34");
  CHECK(contains(require_error(count({data.file_form()})).what, "/opt/app had 1234"));
  CHECK(samples_of(run_program(std::filesystem::weakly_canonical("/bin/app"))) == "4:1");
  data.add_build_id("/bin/other", "\xAB\xCD");
  CHECK(samples_of(data.file_form()) == "1:1");
}

TEST_CASE("recordings add up, and one without the binary gets a warning") {
  PerfDataBuilder data = with_app();
  data.sample({.address = 0x5001});
  AddressCounts counts =
      require_ok(count({data.file_form(), PerfDataBuilder().file_form(), data.pipe_form()}));
  CHECK(show(counts.samples) == "1001:2");
  CHECK(contains(counts.report.warnings.back(), "recording-1: it has no samples"));
}

TEST_CASE("a recording that is cut anywhere gives the samples before the cut, and says so") {
  PerfDataBuilder data = with_app();
  data.sample({.address = 0x5001});
  size_t first_sample_end = data.pipe_form().size();
  data.sample({.address = 0x5002});
  CHECK(samples_of(data.pipe_form().substr(0, first_sample_end + 1)) == "1001:1");
  CHECK(contains(warnings_of(data.pipe_form().substr(0, first_sample_end + 1)), "cut short"));

  std::string whole = data.file_form();
  std::string samples;
  for (size_t size = 0; size < whole.size(); size++) {
    CAPTURE(size);
    Result<AddressCounts> counts = count({whole.substr(0, size)});
    REQUIRE((counts.ok() || samples.empty()));
    if (!counts)
      continue;
    REQUIRE(contains(counts->report.warnings.at(0), "cut short"));
    REQUIRE(show(counts->samples).starts_with(samples));
    samples = show(counts->samples);
  }
  CHECK(samples == "1001:1 1002:1");
}

TEST_CASE("a damaged record is an error with its offset") {
  PerfDataBuilder data = with_app();
  size_t offset = data.pipe_form().size();
  data.sample({.address = 0x5001});
  std::string bytes = data.pipe_form();
  bytes[bytes.size() - 8] = 9; // The number of branch records.
  Error error = require_error(count({bytes}));
  CHECK(error.what == "expected a sample's branch records");
  CHECK(error.offset == offset);
}

TEST_CASE("what is not a recording is named") {
  auto [bytes, cure] = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {"2ELIFREP", "big-endian"},
      {"\177ELF", "perf record"},
      {"\x1F\x8B", "gzip -d"},
      {"main:10:1\n 1: 10\n", "neither a perf.data nor"},
  }));
  CHECK(contains(require_error(count({bytes})).what, cure));
}

} // namespace sprof::test
