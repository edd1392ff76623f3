#include "api/c_handles.h"

using namespace sprof;
using namespace sprof::test;

namespace {

Owned<sprof_profile> new_profile(uint32_t traits) {
  sprof_profile *profile = nullptr;
  ok(sprof_profile_new(traits, &profile));
  return {profile, sprof_profile_free};
}

std::string text_of(const sprof_profile *profile) {
  TempDir dir;
  ok(sprof_profile_write(profile, (dir / "out").c_str(), nullptr));
  return to_text(require_ok(Reader::open(dir / "out")));
}

std::string name_of(const sprof_reader *reader, uint32_t id) {
  sprof_name name;
  ok(sprof_reader_name(reader, id, &name));
  return name.text ? std::string(name.text, name.size) : std::to_string(name.guid);
}

} // namespace

TEST_CASE("C: a function is loaded on demand and walked") {
  bool md5 = GENERATE(false, true);
  Profile profile = parse(kText);
  profile.add_symbol("cold");
  std::string bytes = to_bytes(profile, {.md5_names = md5});
  Owned<sprof_reader> owned = borrow(bytes);
  const sprof_reader *reader = owned.get();
  auto spelled = [&](Name name) { return md5 ? Name(name.guid()).str() : name.str(); };
  CHECK(sprof_reader_traits(reader) == (md5 ? SPROF_MD5_NAMES : 0));
  CHECK(sprof_reader_function_count(reader) == 2);

  bool found = false;
  ok(sprof_reader_has_name(reader, sprof_name_of("tidy"), &found));
  CHECK(found);
  ok(sprof_reader_in_symbol_list(reader, sprof_name_of("tidy"), &found));
  CHECK_FALSE(found);
  ok(sprof_reader_in_symbol_list(reader, sprof_name_of("cold"), &found));
  CHECK(found);
  uint64_t hot = 0;
  uint64_t cold = 0;
  ok(sprof_reader_thresholds(reader, &hot, &cold));
  CHECK(hot == 100);
  CHECK(sprof_reader_records_decoded(reader) == 0);

  const sprof_function *serve = nullptr;
  const sprof_function *other = nullptr;
  ok(sprof_reader_load(reader, sprof_name_of("serve"), &serve));
  ok(sprof_reader_load(reader, {nullptr, 0, sprof_guid_of(sprof_name_of("serve"))}, &other));
  CHECK(serve == other);
  ok(sprof_reader_load(reader, sprof_name_of("absent"), &other));
  CHECK(other == nullptr);
  CHECK(sprof_reader_records_decoded(reader) == 1);
  CHECK(sprof_function_head(serve) == 7);
  CHECK(sprof_function_total(serve) == 900);

  sprof_node node;
  REQUIRE(sprof_function_node(serve, 0, &node));
  CHECK(node.subtree_end == 2);
  REQUIRE(node.target_count == 1);
  CHECK(name_of(reader, node.targets[0].name_id) == spelled("brew"));
  CHECK(node.targets[0].count == 100);
  REQUIRE(sprof_function_node(serve, 1, &node));
  CHECK(name_of(reader, node.name_id) == spelled("tidy"));
  CHECK(node.site.discriminator == 3);
  CHECK(node.lines[0].count == 800);
  CHECK_FALSE(sprof_function_node(serve, 2, &node));
  ok(sprof_reader_check(reader));
}

TEST_CASE("C: a context-sensitive profile is built, and loaded by module") {
  Owned<sprof_profile> profile = new_profile(SPROF_CONTEXT_SENSITIVE | SPROF_PROBE_BASED);
  sprof_name caller = sprof_name_of("serve");
  sprof_location site = {4, 0};
  ok(sprof_profile_begin_function(profile.get(), sprof_name_of("brew"), 2, &caller, &site, 1));
  ok(sprof_profile_add_total(profile.get(), 0, 9));
  ok(sprof_profile_add_line(profile.get(), 0, {1, 0}, 9));
  ok(sprof_profile_set_metadata(profile.get(), 0, 77, 1));
  ok(sprof_profile_end_function(profile.get()));
  std::string text = text_of(profile.get());
  CHECK(text == "[serve:4 @ brew]:9:2\n 1: 9\n !CFGChecksum: 77\n !Attributes: 1\n");

  Owned<sprof_reader> reader = borrow(text);
  std::vector<const sprof_function *> loaded;
  sprof_name name = sprof_name_of("brew.llvm.12");
  auto keep = [](void *list, const sprof_function *function) {
    static_cast<decltype(loaded) *>(list)->push_back(function);
  };
  ok(sprof_reader_load_module(reader.get(), &name, 1, keep, &loaded));
  REQUIRE(loaded.size() == 1);
  size_t count = 0;
  const sprof_frame *callers = sprof_function_callers(loaded[0], &count);
  REQUIRE(count == 1);
  CHECK(name_of(reader.get(), callers[0].name_id) == "serve");
  CHECK(callers[0].location.line == 4);

  auto throws = [](void *, const sprof_function *) { throw std::runtime_error("callback"); };
  CHECK(kind_of(sprof_reader_load_module(reader.get(), &name, 1, throws, nullptr)) ==
        SPROF_ERROR_UNEXPECTED);
}

TEST_CASE("C: inlinees, vtables and symbols are written, and a reader is converted") {
  Owned<sprof_profile> profile = new_profile(0);
  uint32_t tidy = 0;
  ok(sprof_profile_begin_function(profile.get(), sprof_name_of("serve"), 1, nullptr, nullptr, 0));
  ok(sprof_profile_add_inlinee(profile.get(), 0, {2, 0}, sprof_name_of("tidy"), &tidy));
  ok(sprof_profile_add_target(profile.get(), tidy, {1, 0}, sprof_name_of("wipe"), 5));
  ok(sprof_profile_add_vtable(profile.get(), tidy, {1, 0}, sprof_name_of("_ZTV5Cloth"), 5));
  ok(sprof_profile_end_function(profile.get()));
  ok(sprof_profile_add_symbol(profile.get(), sprof_name_of("cold")));
  std::string text = text_of(profile.get());
  CHECK(contains(text, " 2: tidy:0\n  1: 0 wipe:5\n  1: vtables _ZTV5Cloth:5"));

  TempDir dir;
  sprof_write_options options = {SPROF_FORMAT_EXTENDED_BINARY, SPROF_COMPRESSION_ZLIB, 2, true,
                                 true};
  ok(sprof_reader_write(borrow(kText).get(), (dir / "out").c_str(), &options));
  CHECK(read_file(dir / "out") ==
        to_bytes(parse(kText),
                 {.compression = Compression::Zlib, .md5_names = true, .index = false}));
}

TEST_CASE("C: inlinees nest as deep as a reader allows, and no deeper") {
  Owned<sprof_profile> profile = new_profile(0);
  uint32_t max_depth = Limits().max_inline_depth;
  if (GENERATE(false, true)) {
    sprof_read_options options = {};
    options.max_inline_depth = max_depth = max_depth + 5;
    sprof_reader *reader = nullptr;
    ok(sprof_reader_borrow("", 0, &options, &reader));
    sprof_profile *copy = nullptr;
    ok(sprof_profile_of_reader(reader, &copy));
    sprof_reader_free(reader);
    profile.reset(copy);
  }
  sprof_name name = sprof_name_of("serve");
  ok(sprof_profile_begin_function(profile.get(), name, 1, nullptr, nullptr, 0));
  uint32_t node = 0;
  for (uint32_t depth = 0; depth < max_depth; depth++)
    ok(sprof_profile_add_inlinee(profile.get(), node, {1, 0}, name, &node));
  CHECK(kind_of(sprof_profile_add_inlinee(profile.get(), node, {1, 0}, name, &node)) ==
        SPROF_ERROR_LIMIT_EXCEEDED);

  ok(sprof_profile_add_inlinee(profile.get(), 0, {2, 0}, name, &node));
  ok(sprof_profile_end_function(profile.get()));
  TempDir dir;
  ok(sprof_profile_write(profile.get(), (dir / "out").c_str(), nullptr));
}

TEST_CASE("C: a rename is matched and applied, in a module or the whole program") {
  uint32_t flags = GENERATE(0U, uint32_t{SPROF_PROGRAM_WHOLE});
  sprof_program *program = nullptr;
  ok(sprof_program_new(flags, &program));
  sprof_place place = {{1, 0}, 0};
  sprof_edge loop = {0, 0};
  for (auto [name, callee] : {std::pair("serve", "brew_tea"), std::pair("brew_tea", "pour")}) {
    sprof_call call = {{1, 0}, sprof_name_of(callee)};
    sprof_description function = {sprof_name_of(name), 0, &place, 1, &call, 1, &loop, 1};
    ok(sprof_program_add_function(program, &function));
  }
  ok(sprof_program_add_elsewhere(program, sprof_name_of("tidy")));

  Owned<sprof_reader> reader = borrow(kText);
  sprof_match *match = nullptr;
  ok(sprof_match_new(reader.get(), program, &match));
  sprof_program_free(program);
  sprof_rename rename;
  REQUIRE(sprof_match_rename(match, 0, &rename));
  CHECK(std::string_view(rename.old_name.text, rename.old_name.size) == "brew");
  CHECK(std::string_view(rename.new_name.text, rename.new_name.size) == "brew_tea");
  CHECK_FALSE(sprof_match_rename(match, 1, &rename));

  sprof_profile *repaired = nullptr;
  ok(sprof_match_apply(match, reader.get(), &repaired));
  CHECK(contains(text_of(repaired), "brew_tea:300:100\n"));
  sprof_profile_free(repaired);
  sprof_match_free(match);
}

TEST_CASE("C: bad input and misuse are errors") {
  CHECK(std::string_view(sprof_version()) == SPROF_VERSION);
  TempDir dir;
  sprof_reader *reader = nullptr;
  CHECK(kind_of(sprof_reader_open((dir / "none").c_str(), nullptr, &reader)) == SPROF_ERROR_IO);
  sprof_read_options options = {};
  options.max_name_bytes = 2;
  CHECK(kind_of(sprof_reader_borrow(kText.data(), kText.size(), &options, &reader)) ==
        SPROF_ERROR_LIMIT_EXCEEDED);
  CHECK(reader == nullptr);

  auto refused = [](sprof_error *error) { return kind_of(error) == SPROF_ERROR_INVALID_ARGUMENT; };
  options.discriminator_passes = 5;
  CHECK(refused(sprof_reader_borrow(kText.data(), kText.size(), &options, &reader)));
  const sprof_function *function = nullptr;
  CHECK(refused(sprof_reader_load_at(borrow(kText).get(), 2, &function)));
  ok(sprof_reader_load_at(borrow(kText).get(), 1, &function));

  sprof_profile *unmade = nullptr;
  CHECK(refused(sprof_profile_new(1U << 20, &unmade)));
  Owned<sprof_profile> owned = new_profile(0);
  sprof_profile *profile = owned.get();
  sprof_name name = sprof_name_of("f");
  sprof_location site = {1, 0};
  CHECK(refused(sprof_profile_add_total(profile, 0, 1)));
  CHECK(refused(sprof_profile_begin_function(profile, name, 0, &name, &site, 1)));
  sprof_write_options unknown = {};
  unknown.format = 9;
  CHECK(refused(sprof_profile_write(profile, (dir / "out").c_str(), &unknown)));
  ok(sprof_profile_begin_function(profile, name, 0, nullptr, nullptr, 0));
  CHECK(refused(sprof_profile_add_line(profile, 1, site, 1)));
  CHECK(refused(sprof_profile_begin_function(profile, name, 0, nullptr, nullptr, 0)));
  CHECK(refused(sprof_profile_write(profile, (dir / "out").c_str(), nullptr)));
}
