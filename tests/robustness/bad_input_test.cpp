// Files that are cut, corrupted, or small yet costly. Each is read under caps on memory and time.
#include "child.h"
#include "common/properties.h"
#include "common/samples.h"
#include "common/verify.h"
#include "hostile.h"
#include "sprof/lookup.h"

#include <random>

using namespace sprof;
using namespace sprof::test;
using fuzz::must;
using fuzz::verify;

namespace {

std::string nested(size_t depth) {
  return with_records(uleb({0, 0}) + repeat(uleb({1, 0, 1, 1, 0, 0}), depth) + uleb({1, 0, 0}));
}

} // namespace

TEST_CASE("every truncation ends in an answer or a located error") {
  for (const fuzz::Sample &sample : fuzz::profile_samples()) {
    CAPTURE(sample.name);
    bool extended = !require_ok(Reader::borrow(bytes_of(sample.bytes))).sections().empty();
    CHECK(in_capped_child([&] {
            verify(!fuzz::read_as_compiler(sample.bytes), "the whole file is sound");
            for (size_t size = 1; size < sample.bytes.size(); size++) {
              std::vector<char> cut(sample.bytes.data(), sample.bytes.data() + size);
              fuzz::read_as_compiler({cut.data(), size});
              verify(!extended || !Reader::borrow(std::as_bytes(std::span(cut))),
                     "extended binary cut to " + std::to_string(size) + " bytes does not open");
            }
            return 0;
          }) == 0);
  }
}

TEST_CASE("10,000 bit flips of each file end in an answer or a located error") {
  for (const fuzz::Sample &sample : fuzz::profile_samples()) {
    CAPTURE(sample.name);
    CHECK(in_capped_child([&] {
            // A file has under 10,000 bits, so each try flips up to three.
            std::mt19937 random(1);
            for (int i = 0; i < (SPROF_INSTRUMENTED ? 500 : 10'000); i++) {
              std::vector<char> bytes(sample.bytes.begin(), sample.bytes.end());
              for (int flips = 0; flips <= i % 3; flips++) {
                size_t bit = random() % (8 * bytes.size());
                bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
              }
              fuzz::read_as_compiler({bytes.data(), bytes.size()});
            }
            return 0;
          }) == 0);
  }
}

TEST_CASE("counts that lie are refused before anything is allocated for them") {
  for (uint64_t huge : {uint64_t{0x7FFFFFFF}, uint64_t{0xFFFFFFFF}, ~uint64_t{0}}) {
    CAPTURE(huge);
    check_refused(with_records(uleb({0, 0, 1, huge})), "LBRProfileSection");
    check_refused(with_records(uleb({0, 0, 1, 1, 1, 0, 1, huge})), "LBRProfileSection");
    check_refused(with_records(uleb({0, 0, 1, 0, huge})), "LBRProfileSection");
    check_refused(with_records(uleb({0, 0, 1, 0, 0}), uleb({huge})), "FuncOffsetTableSection");
    for (uint64_t flags : {uint64_t{0}, flag(32), flag(32) | flag(33)})
      check_refused(ext_binary({empty_summary(), {2, flags, uleb({huge})}, {32, 0, ""}}),
                    "NameTableSection");
    check_refused(ext_binary({{1, 0, uleb({0, 0, 0, 0, 0, huge})}}), "ProfileSummarySection");
    check_refused(ext_binary({}).substr(0, 10) + fixed<uint64_t>({huge}), "section table");
  }
}

TEST_CASE("sections may not overlap") {
  std::string file = nested(0);
  constexpr size_t kFirstOffset = 18 + 16;
  file.replace(kFirstOffset + 32, 8, file.substr(kFirstOffset, 8));
  check_refused(file, "overlap");
}

TEST_CASE("many offsets to one large record do not multiply the work") {
  constexpr size_t kCount = 60'000;
  std::string record = uleb({0, 0, 1, kCount});
  std::string names = uleb({kCount});
  std::string offsets = uleb({kCount});
  for (size_t i = 0; i < kCount; i++) {
    record += uleb({i, 0, 1, 0});
    names += strings({"f" + std::to_string(i)});
    offsets += uleb({i, 0});
  }
  record += uleb({0});
  check_survived(with_records(record, uleb({kCount}) + repeat(uleb({0, 0}), kCount)));
  check_refused(ext_binary({empty_summary(), {2, 0, names}, {4, 0, offsets}, {32, 0, record}}), "");
}

TEST_CASE("one key stored many times is summed in linear time") {
  std::string records;
  std::string text;
  for (uint64_t i = 0; i < 60'000; i++) {
    records += uleb({0, 0, 1, 1, i, 0, 1, 0, 0});
    text += "f:1:0\n " + std::to_string(i) + ": 1\n";
  }
  check_survived(with_records(records, ""));
  check_survived(text);
}

TEST_CASE("GUIDs that collide in their high or low bits do not make look-up quadratic") {
  unsigned shift = GENERATE(0U, 40U);
  Profile profile({.md5_names = true});
  FunctionBuilder builder;
  for (uint64_t i = 0; i < 100'000; i++) {
    builder.start(profile.names().intern(Guid{i << shift}));
    profile.add(builder.finish());
  }
  check_survived(to_bytes(profile));
  check_survived(to_bytes(profile, {.index = false}));
}

TEST_CASE("one long name, mentioned many times, is not copied or hashed for each") {
  constexpr size_t kCount = 100'000;
  std::string record = uleb({0, 0, 1, 0, kCount});
  for (size_t i = 0; i < kCount; i++)
    record += uleb({1, i, 0, 1, 0, 0});
  check_survived(ext_binary({empty_summary(),
                             {2, 0, uleb({1}) + strings({std::string(1'000'000, 'f')})},
                             {4, 0, uleb({1, 0, 0})},
                             {32, 0, record}}));
}

TEST_CASE("nesting, contexts and names are usable up to their limits, which can be moved") {
  constexpr Limits kLimits;
  auto context = [](size_t frames) { return "[" + repeat("f:1 @ ", frames - 1) + "f]:1:1\n"; };
  auto name = [](size_t size) { return std::string(size, 'f') + ":1:1\n"; };
  for (const std::string &file :
       {nested(kLimits.max_inline_depth), context(kLimits.max_context_frames),
        name(kLimits.max_name_bytes)}) {
    require_ok(require_ok(Reader::borrow(bytes_of(file))).check());
    check_survived(file);
  }
  check_refused(nested(kLimits.max_inline_depth + 1), "max_inline_depth");
  check_refused(nested(500'000), "max_inline_depth");
  check_refused(context(500'000), "max_context_frames");
  check_refused(name(kLimits.max_name_bytes + 1), "max_name_bytes");
  check_refused("[" + repeat(std::string(2000, 'f') + ":1 @ ", 600) + "f]:1:1\n", "max_name_bytes");
  check_refused(nested(3), "max_inline_depth", {.limits = {.max_inline_depth = 2}});
}

TEST_CASE("names that would blow up a demangler are handled as plain text") {
  // Each parameter is a template of the one before, twice.
  std::string doubling = "_Z1f1AIiE";
  for (char previous : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    doubling += std::string("S_IS") + previous + "_S" + previous + "_E";
  // The same in Rust: each tuple refers twice to the one before.
  constexpr std::string_view kBase62 =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string tuples = "_RINvC1a1fTllE";
  for (size_t previous = 8; tuples.size() < 500;) {
    std::string reference = {'B', kBase62[(previous - 1) / 62], kBase62[(previous - 1) % 62], '_'};
    previous = tuples.size() - 2;
    tuples += "T" + repeat(reference, 2) + "E";
  }
  CHECK(demangle("_RINvC1a1fTllETB7_B7_EE") == "a::f::<(i32, i32), ((i32, i32), (i32, i32))>");
  TempDir dir;
  std::string remapping = dir.write("remap", "type i l\n");
  for (const std::string &name :
       {doubling, tuples + "E", "_Z1f" + repeat("P", 500'000) + "i",
        "_Z1f" + repeat("P", 8000) + "i", "_Z1f" + repeat("1AI", 2000) + "i" + repeat("E", 2000),
        "_RINvC1a1f" + repeat("R", 100'000) + "lE"}) {
    std::string text = name + ":1:1\n 1: 1\n";
    check_survived(text);
    CHECK(in_capped_child([&] {
            Reader reader = must(Reader::borrow(bytes_of(text)));
            Lookup lookup(reader);
            must(lookup.read_remapping_file(remapping));
            must(lookup.function(name + "i"));
            return demangle(name).size() <= name.size() + (1 << 20) ? 0 : 1;
          }) == 0);
  }
}
