#include "core/files.h"
#include "core/random_profile.h"

namespace sprof::test {
namespace {

constexpr uint64_t kIndexType = 0x53505249;

Section section_of(const std::string &file, uint64_t type) {
  Opened opened(file);
  auto section = std::ranges::find(opened->sections(), type, &Section::type);
  REQUIRE(section != opened->sections().end());
  return *section;
}

std::vector<std::string> describe_each(const std::vector<Function> &functions,
                                       const Reader &reader) {
  std::vector<std::string> described;
  described.reserve(functions.size());
  for (Function function : functions)
    described.push_back(describe(function, reader.names()));
  return described;
}

} // namespace

TEST_CASE("contexts are found the same with the index, without it and in text", "[index]") {
  Profile profile = random_profile(GENERATE(1U, 2U), {.context_sensitive = true}, 200);
  Opened plain(to_bytes(profile, {.index = false}));
  Opened file(to_bytes(profile, GENERATE(WriteOptions{}, WriteOptions{.index = false},
                                         WriteOptions{.compression = Compression::Zlib},
                                         WriteOptions{.format = Format::Text})));
  auto id_of = [&](NameId id) {
    return require_some(require_ok(file->find_name(profile.names()[id])));
  };
  for (Function function : profile.functions()) {
    std::vector<Frame> callers(function.callers().begin(), function.callers().end());
    for (Frame &frame : callers)
      frame.name = id_of(frame.name);
    FunctionIndex found = require_some(require_ok(file->find(id_of(function.name()), callers)));
    CHECK(require_ok(file->load(found)).total() == function.total());
    callers.push_back({id_of(function.name()), {12345}});
    CHECK_FALSE(require_ok(file->find(id_of(function.name()), callers)));

    Name name = profile.names()[function.name()];
    CHECK(require_ok(file->find(name)).has_value() == profile.find(name).has_value());
    CHECK(require_ok(file->select({&name, 1})).size() ==
          require_ok(plain->select({&name, 1})).size());
  }
}

TEST_CASE("names and symbols are found without decoding a record", "[index]") {
  Profile profile = parse("main:30:2\n 1: 10 called:4\n 2: inlined:20\n  1: 20\n");
  profile.add_symbol("never_sampled");
  Opened file(to_bytes(profile, {.compression = GENERATE(Compression::None, Compression::Zstd),
                                 .md5_names = GENERATE(false, true),
                                 .index = GENERATE(false, true)}));
  for (const char *name : {"main", "called", "inlined"}) {
    NameId id = require_some(require_ok(file->find_name(name)));
    CHECK(require_ok(file->name(id)) == Name(name));
    CHECK(require_ok(file->find_name(guid_of(name))) == id);
  }
  CHECK_FALSE(require_ok(file->find_name("never_sampled")));
  CHECK_FALSE(require_ok(file->find("inlined")));
  CHECK(require_ok(file->in_symbol_list("never_sampled")));
  CHECK(require_ok(file->in_symbol_list(guid_of("never_sampled"))));
  CHECK_FALSE(require_ok(file->in_symbol_list("never")));
  CHECK(require_error(file->name(NameId{3})).code == ErrorCode::InvalidArgument);
  CHECK(require_ok(file->function_names()) ==
        std::vector{require_some(require_ok(file->find_name("main")))});
  CHECK(file->records_decoded() == 0);
}

TEST_CASE("functions are found by base name, with the index or by reading all names", "[index]") {
  std::string text;
  for (int filler = 0; filler < 9000; filler++)
    text += "filler" + std::to_string(filler) + ":1:1\n";
  std::vector<std::string> feeds = {"?feed@Hen@@QEAAXH@Z",
                                    "_RNvCs1_4farm4feed",
                                    "_Z4feedi",
                                    "_ZN4farm3HenIXadL_Z3layvEEE4feedEv",
                                    "_ZN4farm3HenIiLi5ENS_4CornEE4feedB5cxx11IS1_EEvT_",
                                    "_ZN4farm4feed17h0123456789abcdefE",
                                    "_ZN4feedC2Ev",
                                    "_ZNK4feedclEi",
                                    "feed.cold"};
  for (const std::string &name : feeds)
    text += name + ":1:1\n";
  text += "_ZN4feed3layEv:1:1\n_ZN3HenI4feedE3layE4feed:1:1\n 1: 1 _Z4feedl:1\n";
  bool index = GENERATE(false, true);
  Opened file(to_bytes(parse(text), {.index = index}));
  std::string_view wanted = "feed";
  std::vector<std::string> found;
  for (NameId id : require_ok(file->function_names_with_base({&wanted, 1})))
    found.push_back(file->names()[id].str());
  CHECK(found == feeds);
  require_ok(file->check());
}

TEST_CASE("a damaged index gives an error or the right answer, and fails the check", "[index]") {
  Profile profile = random_profile(3,
                                   {.context_sensitive = GENERATE(false, true),
                                    .probe_based = true,
                                    .compression = GENERATE(Compression::None, Compression::Zlib)},
                                   10);
  std::string good = to_bytes(profile);
  Opened intact(good);
  Section index = section_of(good, kIndexType);
  // The first four bytes are the version, and a newer index is not damaged.
  for (uint64_t at = index.offset + 4; at < index.offset + index.size; at++) {
    CAPTURE(at);
    std::string bad = good;
    bad[at] = static_cast<char>(bad[at] ^ (1 << at % 8));
    Result<Reader> reader = Reader::borrow(bytes_of(bad));
    if (!reader)
      continue;
    for (Function function : profile.functions()) {
      IrName name{profile.names()[function.name()].text(), SuffixPolicy::None};
      if (auto loaded = reader->load_module({&name, 1}))
        REQUIRE(describe_each(*loaded, *reader) ==
                describe_each(require_ok(intact->load_module({&name, 1})), *intact));
    }
    REQUIRE_FALSE(reader->check());
  }
}

TEST_CASE("a newer or left-over index is ignored", "[index]") {
  std::string file = to_bytes(parse("main:30:2\n 1: 30\n"));
  bool newer = GENERATE(false, true);
  file[section_of(file, newer ? kIndexType : 1).offset] += 2;
  Opened opened(file);
  CHECK_FALSE(opened->indexed());
  CHECK(require_some(require_ok(opened->load("main"))).total() == 30);
  CHECK(contains(opened->skipped().at(0), newer ? "newer" : "left over"));
  require_ok(opened->check());
}

TEST_CASE("an index that no longer fits the names gives no false hit", "[index]") {
  std::string file = to_bytes(parse("main:30:2\n 1: 30\n"));
  file[file.find("main")] = 'r';
  CHECK_FALSE(require_ok(Opened(file)->find("main")));
  CHECK(contains(first_error(file).what, "agrees with the contents"));
}

TEST_CASE("a compressed file is inflated only where it is read", "[index]") {
  Profile profile =
      random_profile(4, {.compression = GENERATE(Compression::Zlib, Compression::Zstd)}, 8000);
  std::string file = to_bytes(profile);
  Section records = section_of(file, 32);
  file[records.offset + records.size - 100] ^= 0x55;
  Opened opened(file);
  CHECK(opened->load(FunctionIndex{0}).ok());
  CHECK_FALSE(opened->load(FunctionIndex{opened->function_count() - 1}).ok());
}

TEST_CASE("a compiler after a ThinLTO link sees only functions with inlinees", "[index]") {
  Profile profile = parse("nested:9:1\n 1: leaf:9\n  1: 9\nflat:5:1\n 1: 5\n");
  Opened file(to_bytes(profile, {.format = GENERATE(Format::ExtBinary, Format::Text),
                                 .split_layout = true,
                                 .index = GENERATE(false, true)}),
              {.skip_flat = true});
  CHECK(require_ok(file->find("nested")));
  CHECK_FALSE(require_ok(file->find("flat")));
  CHECK(to_text(*file) == "nested:9:1\n 1: leaf:9\n  1: 9\n");
}

TEST_CASE("sections that are large enough to be read by copies give the same functions",
          "[index]") {
  Profile profile({.probe_based = true});
  FunctionBuilder builder;
  auto name = [](uint32_t number) {
    return std::string(number % 7 * 1000, 'f') + std::to_string(number);
  };
  for (uint32_t number = 0; number < 3000; number++) {
    builder.start(profile.names().intern(name(number)));
    builder.set_checksum(NodeId::Root, number + 1);
    for (uint32_t line = 0; line < 300; line++)
      builder.add_line(NodeId::Root, {line}, uint64_t{number} << 40);
    profile.add(builder.finish());
  }
  TempDir dir;
  require_ok(write_profile(profile, dir / "large"));
  Reader reader = require_ok(Reader::open(dir / "large"));
  for (uint64_t type : {2U, 32U})
    REQUIRE(std::ranges::find(reader.sections(), type, &Section::type)->size > 8 << 20);
  for (uint32_t number = 0; number < 3000; number += 97) {
    Function function = require_some(require_ok(reader.load(name(number))));
    CHECK(reader.names()[function.name()] == Name(name(number)));
    CHECK(function.root().checksum() == number + 1);
    CHECK(function.root().count_at({299}) == uint64_t{number} << 40);
  }
  CHECK_FALSE(require_ok(reader.find("absent")));
}

} // namespace sprof::test
