// The descriptions section: its bytes, what it costs, and what damage to it does.
#include "core/random_profile.h"
#include "profile/line_checksum.h"
#include "sprof/transform.h"
#include "stored_descriptions/described.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <random>

namespace sprof::test {
namespace {

constexpr std::string_view kOneBuild = R"(main:300:3
 1: 100 brew:100
 2: pour:150
  1: 150
  !CFGChecksum: 5
 !CFGChecksum: 7
brew:100:100
 1: 100
 !CFGChecksum: 0
)";

constexpr size_t kHeaderBytes = 16;
constexpr size_t kRowBytes = 20;

uint32_t crc(std::string_view bytes) {
  return static_cast<uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data()), bytes.size()));
}

uint32_t size32(std::string_view bytes) { return static_cast<uint32_t>(bytes.size()); }

/// A section of one piece, which is a stored deflate block.
std::string section_of(uint32_t first_name, uint32_t entries, const std::string &piece) {
  auto size = static_cast<uint16_t>(piece.size());
  std::string stored = '\0' + fixed<uint16_t>({size, static_cast<uint16_t>(~size)}) + piece;
  std::string row =
      fixed<uint32_t>({first_name, entries, size32(stored), size32(piece), crc(piece)});
  std::string header = fixed<uint32_t>({1, 1, crc(row)});
  return header + fixed<uint32_t>({crc(header)}) + row + stored;
}

/// `source` without the index, and with this descriptions section.
std::string with_section(const Source &source, const std::string &payload, uint64_t flags = 0) {
  std::string plain = to_bytes(source, {.index = false});
  Opened file(plain);
  std::vector<RawSection> sections;
  for (const Section &section : file->sections())
    sections.push_back({section.type, section.flags, plain.substr(section.offset, section.size)});
  sections.push_back({0x53505244, flags, payload});
  return ext_binary(sections);
}

std::string name_of(uint32_t number) { return "f" + std::to_string(100000 + number); }

/// A line profile with a function for each description.
Profile one_function_each(const std::vector<std::string> &descriptions) {
  Profile profile;
  FunctionBuilder builder;
  for (uint32_t number = 0; number < descriptions.size(); number++) {
    NameId name = profile.names().intern(name_of(number));
    uint64_t checksum = line_checksum_of(descriptions[number]);
    builder.start(name);
    builder.add_line(NodeId::Root, {1, 0}, 1);
    builder.set_checksum(NodeId::Root, checksum);
    profile.add(builder.finish());
    profile.set_description(name, checksum, descriptions[number]);
  }
  return profile;
}

std::vector<std::string> noise(size_t count, size_t bytes) {
  std::mt19937 random(1);
  std::vector<std::string> all(count, std::string(bytes, '\0'));
  for (std::string &one : all)
    for (char &byte : one)
      byte = static_cast<char>(random());
  return all;
}

} // namespace

TEST_CASE("every version and description is read back", "[descriptions][property]") {
  for (unsigned mix = 0; mix < kTraitMixes; mix += 5) {
    std::optional<Traits> traits = trait_mix(mix);
    if (!traits)
      continue;
    CAPTURE(mix);
    Profile profile = random_described(mix, *traits, 1 + (mix % 3));
    std::string bytes = to_bytes(profile);
    REQUIRE(contents_of(*Opened(bytes)) == contents_of(profile));
    Opened file(bytes);
    require_ok(file->check());
    std::string rewritten = to_bytes(*file, {.threads = 2});
    CHECK((to_bytes(require_ok(Profile::copy_of(*file))) == rewritten));
    // Names that have lost their text are put in another order.
    CHECK((traits->md5_names || rewritten == bytes));
    require_ok(Opened(bytes, {.skip_flat = true})->check());
  }
}

TEST_CASE("the section's bytes are as documented", "[descriptions]") {
  // The names are brew, main and pour.
  std::string sole = uleb({0, 1, 13, 13}) + "body 7body 5";
  for (bool probes : {false, true}) {
    Profile profile = described(kOneBuild, probes);
    Opened file(with_section(profile, section_of(1, 2, sole)));
    require_ok(file->check());
    CHECK(contents_of(*file) == contents_of(profile));
  }
  Profile probes = described(kOneBuild, true);
  Opened file(
      with_section(probes, section_of(2, 1, uleb({0, 6}) + fixed<uint64_t>({5}) + "abc") + '\0'));
  require_ok(file->check());
  CHECK(require_ok(file->description(NameId{2}, 5)) == "abc");
  CHECK(require_ok(file->description(NameId{2}, 6)).empty());
  CHECK(require_ok(file->description(NameId{1}, 7)).empty());
}

TEST_CASE("one build needs no versions, and an entry takes under two bytes", "[descriptions]") {
  constexpr size_t kFunctions = 3000;
  constexpr size_t kBytes = 30;
  Profile profile = one_function_each(noise(kFunctions, kBytes));
  Opened file(to_bytes(profile));
  CHECK_FALSE(file->has_versions());
  CHECK(require_some(find_section(*file, kDescriptionsSection)).size < kFunctions * (kBytes + 2));
  CHECK(contents_of(*file) == contents_of(profile));
}

TEST_CASE("a description that no node refers to is not written", "[descriptions]") {
  Profile profile = parse("main:1:1\n 1: 1 leaf:1\n !CFGChecksum: 3\n");
  std::string plain = to_bytes(profile);
  profile.set_description(profile.names().intern("main"), 4, "another build");
  profile.set_description(profile.names().intern("leaf"), 3, "only called");
  CHECK((to_bytes(profile) == plain));
}

TEST_CASE("only the piece that has a name is read for it", "[descriptions]") {
  std::vector<std::string> descriptions = noise(3, 40'000);
  std::string bytes = to_bytes(one_function_each(descriptions));
  Section section = require_some(find_section(*Opened(bytes), kDescriptionsSection));
  bytes[section.offset + (section.size / 2)] ^= 1;
  Opened file(bytes);
  for (uint32_t number = 0; number < 3; number++) {
    FunctionIndex index = require_some(require_ok(file->find(name_of(number))));
    if (number == 1)
      CHECK(require_error(file->extract({&index, 1})).section == kDescriptionsSection);
    else
      CHECK(samples_by_body(require_ok(file->extract({&index, 1}))) ==
            SamplesByBody{{name_of(number) + ": " + descriptions[number], 1}});
  }
}

TEST_CASE("opening and loading touch no page of the section", "[descriptions]") {
  std::string bytes = to_bytes(one_function_each(noise(3, 40'000)));
  Section section = require_some(find_section(*Opened(bytes), kDescriptionsSection));
  // The file is placed so that the section starts a page, and its whole pages are made unreadable.
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  size_t lead = page - (section.offset % page);
  void *memory = mmap(nullptr, lead + bytes.size(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  char *start = static_cast<char *>(memory) + lead;
  bytes.copy(start, bytes.size());
  REQUIRE(mprotect(start + section.offset, section.size / page * page, PROT_NONE) == 0);
  {
    Reader reader = require_ok(Reader::borrow(bytes_of({start, bytes.size()})));
    CHECK(reader.has_descriptions());
    CHECK(require_ok(reader.load(name_of(1))).has_value());
    CHECK(require_ok(reader.load_all()).size() == 3);
  }
  munmap(memory, lead + bytes.size());
}

TEST_CASE("damage to any byte fails the check, and never loading or stripping", "[descriptions]") {
  Profile profile = described(kOneBuild, GENERATE(false, true));
  const std::string sound = to_bytes(profile);
  const std::string stripped = to_bytes(profile, {.descriptions = false});
  Section section = require_some(find_section(*Opened(sound), kDescriptionsSection));
  for (size_t at = 0; at < section.size; at++) {
    CAPTURE(at);
    std::string bytes = sound;
    bytes[section.offset + at] = static_cast<char>(~bytes[section.offset + at]);
    Opened file(bytes);
    CHECK(require_some(require_ok(file->load("main"))).total() == 300);
    CHECK((to_bytes(*file, {.descriptions = false}) == stripped));
    CHECK(to_text(*file) == to_text(profile));
    CHECK(require_error(file->check()).section == kDescriptionsSection);
    CHECK(require_error(encode(*file)).section == kDescriptionsSection);
  }
}

TEST_CASE("a section that contradicts itself or the file is refused", "[descriptions]") {
  Profile profile = described(kOneBuild, true);
  auto refusal = [&](const std::string &payload, uint64_t flags = 0) {
    return first_error(with_section(profile, payload, flags)).what;
  };
  std::string sound = section_of(1, 1, uleb({0, 3}) + "a");
  CHECK(contains(refusal(sound, flag(0)), "flag"));
  CHECK(contains(refusal('\2' + sound.substr(1)), "later sprof"));
  CHECK(contains(refusal(sound.substr(0, kHeaderBytes + kRowBytes + 1)), "a piece"));
  CHECK(contains(refusal(section_of(3, 1, uleb({0, 3}) + "a")), "the file's names"));
  CHECK(contains(refusal(section_of(1, 1, uleb({2, 3}) + "a")), "belongs in the piece"));
  CHECK(contains(refusal(section_of(1, 9, uleb({0, 3}) + "a")), "number of entries"));
  CHECK(contains(refusal(section_of(1, 1, uleb({0, 5}) + "a")), "a description"));
  CHECK(contains(refusal(section_of(1, 1, uleb({0, 3}) + "ab")), "the end"));
  CHECK(contains(refusal(section_of(1, 2, uleb({0, 0, 3, 3}) + "ab")), "one description"));
  CHECK(contains(refusal(section_of(0, 1, uleb({0, 3}) + "a")), "a node with the checksum"));
  CHECK(contains(refusal(section_of(1, 1, uleb({0, 2}) + fixed<uint64_t>({8}) + "a")),
                 "a node with the checksum"));
}

TEST_CASE("descriptions count towards the limits on inflation", "[descriptions]") {
  std::string huge(Limits().max_inflated_bytes + 1, 'x');
  Compression compression = GENERATE(Compression::None, Compression::Zlib);
  std::string bytes = to_bytes(one_function_each({huge}), {.compression = compression});
  require_ok(Opened(bytes)->check());

  Opened strict(bytes, {.limits = {.max_inflation_ratio = 10}});
  CHECK(require_ok(strict->load(name_of(0))).has_value());
  CHECK(require_error(strict->check()).code == ErrorCode::LimitExceeded);
}

TEST_CASE("compilers read a described file as they read an undescribed one",
          "[descriptions][peer]") {
  Traits traits = GENERATE(Traits{}, Traits{.probe_based = true}, Traits{.md5_names = true},
                           Traits{.context_sensitive = true, .probe_based = true},
                           Traits{.split_layout = true, .compression = Compression::Zlib});
  Profile profile = random_described(1, traits, GENERATE(1U, 3U));
  std::string all = to_bytes(profile);
  std::string stripped = to_bytes(*heaviest_versions(*without_descriptions(profile)));
  Opened with(all);
  Opened without(stripped);
  REQUIRE(with->has_descriptions());
  REQUIRE_FALSE(without->has_descriptions());
  for (size_t at = 0; !with->sections()[at].type_name().starts_with("Sprof"); at++) {
    const Section &ours = with->sections()[at];
    const Section &plain = without->sections()[at];
    CHECK(ours.flags == plain.flags);
    CHECK((all.substr(ours.offset, ours.size) == stripped.substr(plain.offset, plain.size)));
  }

  TempDir dir;
  for (const std::string &tool : {std::string("llvm-profdata-14"), llvm_tool("llvm-profdata")}) {
    auto text_of = [&](const std::string &bytes) {
      return run_ok({tool, "merge", "--sample", "--text", dir.write("in", bytes), "-o", "-"});
    };
    std::string text = text_of(all);
    CHECK(contains(text, "!CFGChecksum") == traits.probe_based);
    CHECK(text == text_of(stripped));
  }
}

} // namespace sprof::test
