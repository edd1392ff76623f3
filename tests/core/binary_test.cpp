#include "core/files.h"
#include "sprof/slice.h"

namespace sprof::test {
namespace {

// Names bar, foo, main; and "main:30:2 { 1: 10 foo:4; 2.1: bar:20 { 1: 20 } }".
constexpr std::string_view kExample = "main:30:2\n 1: 10 foo:4\n 2.1: bar:20\n  1: 20\n";
RawSection names() { return {2, 0, uleb({3}) + strings({"bar", "foo", "main"})}; }
RawSection offsets() { return {4, 0, uleb({1, 2, 0})}; }
RawSection records() {
  return {32, 0, uleb({2, 2, 30, 1, 1, 0, 10, 1, 1, 4, 1, 2, 1, 0, 20, 1, 1, 0, 20, 0, 0})};
}

/// A function with the one line "1: count".
std::string record(uint64_t key, uint64_t count) {
  return uleb({1, key, count, 1, 1, 0, count, 0, 0});
}

uint64_t guid(const char *name) { return static_cast<uint64_t>(guid_of(name)); }

uint64_t total_of(const Reader &reader, Name name) {
  return require_some(require_ok(reader.load(name))).total();
}

std::string gcov_string(const std::string &text) {
  return fixed<uint32_t>({static_cast<uint32_t>(text.size() + 1)}) + text + '\0';
}

} // namespace

TEST_CASE("four sections make a profile, in version 103 or 104", "[binary]") {
  uint64_t version = GENERATE(103, 104);
  Opened file(ext_binary({empty_summary(), names(), offsets(), records()}, version));
  CHECK(file->version() == version);
  CHECK(to_text(*file) == kExample);
  CHECK(file->sections()[3].type_name() == "LBRProfileSection");
  CHECK(file->sections()[3].size == 21);
}

TEST_CASE("what cannot be read is refused by name", "[binary]") {
  std::vector<RawSection> sections = {empty_summary(), names(), offsets(), records()};
  CHECK(contains(first_error(ext_binary(sections, 106)).what, "version 106"));
  sections[1].flags = flag(40);
  CHECK(first_error(ext_binary(sections)).message() ==
        "in.prof: NameTableSection, byte 152: flag bit 40 is not one that sprof knows");
  CHECK(contains(first_error(std::string("PERFILE2\0\0", 10)).what, "sprof-gen"));
  CHECK(contains(first_error("\x1F\x8B\x08").what, "gzip -d"));
  CHECK(contains(first_error("\xFFlprofi\x81").what, "instrumentation"));
}

TEST_CASE("an unknown section is skipped and reported", "[binary]") {
  Opened file(
      ext_binary({{flag(32) + 2, 1, "junk"}, empty_summary(), names(), offsets(), records()}));
  CHECK(to_text(*file) == kExample);
  CHECK(contains(file->skipped().at(0), "4294967298"));
}

TEST_CASE("damage is located, and the other functions stay readable", "[binary]") {
  std::string bad = uleb({1, 0, 5, 1, 1, 0, 5, 1, 9, 5, 0});
  Opened file(ext_binary({empty_summary(),
                          names(),
                          {4, 0, uleb({2, 0, 0, 1, bad.size()})},
                          {32, 0, bad + record(1, 7)}}));
  CHECK(total_of(*file, "foo") == 7);
  Error error = require_error(file->load("bar"));
  CHECK(error.section == "LBRProfileSection");
  CHECK(error.offset == file->sections()[3].offset + 8);
  CHECK(error.what == "expected the number of a name in the name table");
}

TEST_CASE("an offset table that disagrees with the records is refused", "[binary]") {
  auto with_offsets = [](std::initializer_list<uint64_t> table) {
    return first_error(ext_binary({empty_summary(),
                                   names(),
                                   {4, 0, uleb(table)},
                                   {32, 0, record(0, 5) + record(1, 7)}}))
        .what;
  };
  CHECK(contains(with_offsets({2, 0, 0, 1, 99}), "within the records"));
  CHECK(contains(with_offsets({2, 0, 9, 1, 0}), "whose offset points here"));
  CHECK(contains(with_offsets({2, 0, 0, 1, 0}), "two entries"));
  CHECK(contains(with_offsets({1, 0, 0}), "offset table lists"));
}

TEST_CASE("records that compilers would miss are read, and the check says so", "[binary]") {
  std::string file = GENERATE(ext_binary({empty_summary(), names(), records()}),
                              ext_binary({empty_summary(), names(), records(), offsets()}),
                              ext_binary({names(), offsets(), records()}));
  CHECK(to_text(*Opened(file)) == kExample);
  CHECK(contains(first_error(file).what, "compilers need"));
}

TEST_CASE("the check wants sections in the order that compilers need", "[binary]") {
  RawSection metadata = {5, flag(32), uleb({2, 77, 0})};
  for (const std::string &file :
       {ext_binary({empty_summary(), names(), metadata, offsets(), records()}),
        ext_binary({empty_summary(), offsets(), records(), names()})})
    CHECK(contains(first_error(file).what, "in that order"));
}

TEST_CASE("raw binary that is cut between records is refused", "[binary]") {
  std::string whole = to_bytes(parse("a:9:1\nb:5:1\n"), {.format = Format::Binary});
  for (size_t size = 1; size < whole.size(); size++)
    CHECK(first_error(whole.substr(0, size)).code == ErrorCode::Truncated);
}

TEST_CASE("a GUID that is stored twice is one name", "[binary]") {
  Opened file(ext_binary(
      {empty_summary(),
       {2, flag(32) | flag(33), uleb({3}) + fixed<uint64_t>({guid("f"), guid("g"), guid("g")})},
       {4, 0, uleb({1, 0, 0})},
       {32, 0, uleb({1, 0, 9, 1, 1, 0, 9, 2, 1, 4, 2, 5, 0})}}));
  CHECK(require_ok(file->load_all())[0].all_targets()[0].count == 9);
}

TEST_CASE("text that would be huge is refused by its limit", "[writer]") {
  CHECK(contains(
      require_error(encode(parse(kExample), {.format = Format::Text, .max_function_text_bytes = 5}))
          .what,
      "max_function_text_bytes"));
}

TEST_CASE("metadata applies wherever it lies", "[binary]") {
  Opened file(ext_binary({empty_summary(),
                          names(),
                          {5, flag(32), uleb({2, 77, 1, 2, 1, 0, 88, 0})},
                          offsets(),
                          records()}));
  Function main = require_some(require_ok(file->load("main")));
  CHECK(main.root().checksum() == 77);
  CHECK(main.node(1).checksum() == 88);
}

TEST_CASE("a key or a name that is stored twice is summed", "[binary]") {
  std::string both = record(0, 5) + record(0, 7);
  CHECK(total_of(*Opened(ext_binary(
                     {empty_summary(), names(), {4, 0, uleb({2, 0, 0, 0, 9})}, {32, 0, both}})),
                 "bar") == 12);
  Opened repeated_name(ext_binary({empty_summary(),
                                   {2, 0, uleb({3}) + strings({"f", "g", "g"})},
                                   {4, 0, uleb({1, 0, 0})},
                                   {32, 0, uleb({1, 0, 9, 1, 1, 0, 9, 2, 1, 4, 2, 5, 0})}}));
  CHECK(to_text(*repeated_name) == "f:9:1\n 1: 9 g:9\n");
}

TEST_CASE("a slice has each record of a rename candidate whose name is stored twice", "[binary]") {
  std::string calls_old = uleb({1, 0, 9, 1, 1, 0, 9, 1, 1, 9, 0});
  Opened file(ext_binary({empty_summary(),
                          {2, 0, uleb({3}) + strings({"f", "old", "old"})},
                          {4, 0, uleb({3, 0, 0, 1, 11, 2, 20})},
                          {32, 0, calls_old + record(1, 5) + record(2, 7)}}));
  Program module = require_ok(describe_profile(parse("f:9:1\n 1: 9 new:9\nnew:1:1\n 1: 1\n")));
  CHECK(to_text(require_ok(slice(*file, module))) == "old:12:2\n 1: 12\nf:9:1\n 1: 9 old:9\n");
}

TEST_CASE("contexts that differ only in their last location are one, in any order", "[binary]") {
  Opened file(ext_binary({empty_summary(flag(33)),
                          names(),
                          {6, 0, uleb({3, 2, 2, 1, 0, 1, 4, 0, 1, 2, 0, 0, 2, 2, 1, 0, 1, 0, 0})},
                          {4, 0, uleb({3, 0, 0, 1, 9, 2, 18})},
                          {32, 0, record(0, 5) + record(1, 1) + record(2, 7)}}));
  CHECK(to_text(*file) == "[main:1 @ foo]:12:2\n 1: 12\n[main]:1:1\n 1: 1\n");
  Name main = "main";
  CHECK(require_ok(file->select({&main, 1})).size() == 2);
}

TEST_CASE("a flow-sensitive mask sums locations and keeps checksums", "[binary]") {
  Profile profile = parse(
      "f:9:1\n 1.1: 2\n 1.257: 3\n 2.256: g:4\n  1: 4\n  !CFGChecksum: 6\n !CFGChecksum: 5\n");
  profile.traits().flow_sensitive = true;
  Opened file(to_bytes(profile, {.format = GENERATE(Format::ExtBinary, Format::Text)}),
              {.discriminator_pass = DiscriminatorPass::Base, .flow_sensitive = true});
  CHECK(to_text(*file) == "f:9:1\n 1.1: 5\n 2: g:4\n  1: 4\n  !CFGChecksum: 6\n !CFGChecksum: 5\n");
}

TEST_CASE("every form of MD5 table is read", "[binary]") {
  std::vector<RawSection> sections = {empty_summary(),
                                      {},
                                      {4, 0, uleb({2, 0, 0, 1, 9})},
                                      {32, 0, record(0, 5) + record(1, 7)},
                                      {3, flag(32), fixed<uint64_t>({guid("cold")})}};
  std::string guids = fixed<uint64_t>({guid("bar"), guid("foo")});
  SECTION("variable") { sections[1] = {2, flag(32), uleb({2, guid("bar"), guid("foo")})}; }
  SECTION("fixed") { sections[1] = {2, flag(32) | flag(33), uleb({2}) + guids}; }
  SECTION("Eytzinger") {
    sections[1] = {2, flag(32) | flag(33) | flag(35), uleb({2, 0, 0}) + guids};
    sections[2] = {4, flag(33), fixed<uint32_t>({0, 9})};
  }
  Opened original(ext_binary(sections));
  Opened rewritten(to_bytes(*original));
  for (const Reader *file : {&*original, &*rewritten}) {
    CHECK(total_of(*file, "bar") == 5);
    CHECK(total_of(*file, "foo") == 7);
    CHECK(require_ok(file->in_symbol_list("cold")));
    require_ok(file->check());
  }
}

TEST_CASE("composite records are read, and unknown blocks reported", "[binary]") {
  std::string root = uleb({2, 30, 1, 1, 0, 10, 1, 1, 4});
  std::string inlinee = uleb({20, 1, 1, 0, 20, 0});
  std::string record = uleb({2, 2, 9, 1, 0, 0, root.size()}) + root +
                       uleb({1, 2, 1, 0, 1, 0, inlinee.size()}) + inlinee + uleb({0});
  std::vector<RawSection> sections = {
      empty_summary(), names(), {7, 0, uleb({1, 2, 0})}, {33, 0, record}};
  Opened file(ext_binary(sections, 105));
  CHECK(to_text(*file) == kExample);
  CHECK(contains(file->skipped().at(0), "composite"));
  CHECK(contains(first_error(ext_binary(sections, 104)).what, "version 105"));
}

TEST_CASE("compact binary is read", "[binary]") {
  std::string head = uleb({0x5350524F46343202, 103, 0, 0, 0, 0, 0, 0, 1, guid("foo")});
  uint64_t start = head.size() + 8;
  Opened file(head + fixed<uint64_t>({start + 9}) + record(0, 7) + uleb({1, 0, start}));
  CHECK(file->format() == Format::CompactBinary);
  CHECK(total_of(*file, "foo") == 7);
}

TEST_CASE("gcov 3 is read with and without timestamps", "[gcov]") {
  std::string timestamp = GENERATE(std::string(), fixed<uint64_t>({1700000000}));
  Opened file("adcg" + fixed<uint32_t>({3, 0, 0xA8000000}) + fixed<uint64_t>({0, 0, 0, 0, 0, 0}) +
              fixed<uint32_t>({0xAA000000, 0, 1}) + gcov_string("a.c") + fixed<uint32_t>({1}) +
              gcov_string("main") + fixed<uint32_t>({0, 0xAC000000, 0, 1}) + fixed<uint64_t>({2}) +
              timestamp + fixed<uint32_t>({0, 1, 0, 3 << 16 | 1, 0}) + fixed<uint64_t>({50}));
  CHECK(to_text(*file) == "main:50:2\n 3.1: 50\n");
}

TEST_CASE("gcov is written and read back", "[gcov]") {
  Opened file(to_bytes(parse(kExample), {.format = Format::Gcov}));
  CHECK(file->format() == Format::Gcov);
  CHECK(to_text(*file) == kExample);
}

TEST_CASE("a format refuses what it would misstate, and names what it leaves out", "[writer]") {
  for (Format format : {Format::Binary, Format::Gcov})
    for (const char *text :
         {"[a:1 @ b]:1:1\n", "a:1:1\n !CFGChecksum: 4\n", "6699318081062747564:1:1\n"})
      CHECK(require_error(encode(parse(text), {.format = format})).code == ErrorCode::Unsupported);
  CHECK(contains(require_error(encode(parse("[a]:1:1\n"), {.split_layout = true})).what,
                 "split layout"));

  Opened full(read_file(source_path("tests/data/cases/rewrite-keeps-extras/full.extbin")));
  auto discard = [](std::string_view) { return Result<void>(); };
  CHECK(require_ok(write_to(*full, discard)).losses.empty());
  CHECK(require_ok(write_to(*full, discard, {.format = Format::Text})).losses ==
        std::vector<std::string>{
            "text cannot hold the partial flag", "text cannot hold compression",
            "text cannot hold the split layout", "text cannot hold the symbol list (2 names)"});
}

} // namespace sprof::test
