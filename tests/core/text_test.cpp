#include "core/files.h"
#include "core/random_profile.h"
#include "sprof/files.h"

#include <random>

namespace sprof::test {
namespace {

constexpr std::string_view kClean = "main:30:2\n 1: 10 foo:4 bar:3\n 2.1: bar:20\n  1: 20\n";

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string out;
  for (char c : text)
    out += c == from ? std::string(to) : std::string(1, c);
  return out;
}

std::string as_utf16(std::string_view text) {
  std::string out = "\xFF\xFE";
  for (char c : text)
    out += {c, '\0'};
  return out;
}

} // namespace

TEST_CASE("text as people save it gives the clean file's result", "[text]") {
  std::string text =
      GENERATE(replaced(kClean, '\n', "\r\n"), replaced(kClean, '\n', "\r"),
               replaced(kClean, '\n', " \t\n"), replaced(kClean, '\n', "\n\n  \n # note\n"),
               replaced(kClean, ' ', "\t"), "\xEF\xBB\xBF# note\n" + std::string(kClean),
               std::string(kClean.substr(0, kClean.size() - 1)), as_utf16(kClean),
               std::string("main:30:2\n 1:10  foo:4 bar:3\n 2.1:  bar:20\n  1: 20\n"));
  CAPTURE(text);
  CHECK(to_text(parse(text)) == kClean);
}

TEST_CASE("a list as people save it gives the clean lines", "[text]") {
  std::string text =
      GENERATE(std::string("a b\rc"), std::string("\xEF\xBB\xBF a b\t\r\n\r\n# x\r\nc\r\n"),
               as_utf16("a b\r\nc\r\n"));
  std::vector<ListLine> lines = require_ok(parse_list(text));
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].text == "a b");
  CHECK(lines[1].text == "c");
}

TEST_CASE("bad text gets its line, column and what was expected", "[text]") {
  auto [text, message] = GENERATE(table<std::string, std::string>({
      {"f:1:1\n 1: 5 g\n", "in.prof:2:7: expected a target, name:count"},
      {"f:1:1\n x: 5\n", "in.prof:2:2: expected a location"},
      {"f:1:1\r\n 70000.1: 5\r\n", "in.prof:2:2: expected a line offset up to 65535"},
      {"f:1:1\n 1: 99999999999999999999\n", "in.prof:2:5: expected a count below 2^64"},
      {"f:1:1\n 1: g:1\n\t1: 1\n", "in.prof:3:1: expected indentation by spaces or by tabs"},
      {"f:1:1\n 1: 1,000 g:4\n", "in.prof:2:5: expected a count"},
      {"f:1:1\n# sprof: guids\n7:1:1\n", "in.prof:2:1: expected this comment before"},
      {"f:1:1\n !Hot\n", "in.prof:2:2: expected !CFGChecksum:"},
      {"\n[a:-1 @ b]:1:1\n", "in.prof:2:4: expected a line offset from 0 to 65535"},
      {"hello\n", "in.prof:1:1: not a sample profile"},
      {as_utf16(kClean).substr(2), "NUL byte"},
  }));
  CHECK_THAT(
      first_error(text).message(),
      Catch::Predicate<std::string>(
          [part = message](const std::string &actual) { return contains(actual, part); }, message));
}

TEST_CASE("text loses nothing to order, repeats or odd names", "[text]") {
  CHECK(to_text(parse(
            "f:1:1\n !Attributes: 2\n !CFGChecksum: 9\n 2: 1 g:1 g:2\n 1: 1\nf:1:1\n 2: 1\n")) ==
        "f:2:2\n 1: 1\n 2: 2 g:3\n !CFGChecksum: 9\n !Attributes: 2\n");
  std::string same = GENERATE("[a::b:1 @ c::d]:1:1\n", "f:9:1\n 1: 9 z w:4 x::y<char *>:3\n", "",
                              "f:9:1\n 1: 4\n 1: vtables _ZTV1A:3 \n 3: vtables _ZTV1C:1 \n 1: "
                              "g:5\n 2: g:0\n 2: vtables _ZTV1B:1 \n");
  CHECK(to_text(parse(same)) == same);
}

TEST_CASE("GUIDs survive text, even LLVM's", "[text]") {
  Opened hashed(to_bytes(parse("f.__uniq.1:30:2\n 2: bar:20\n"), {.md5_names = true}));
  std::string text = to_text(*hashed);
  REQUIRE(text.starts_with("# sprof: guids unique-suffixes\n"));
  CHECK(to_bytes(parse(text)) == to_bytes(*hashed));
  CHECK(describe(parse(text.substr(text.find('\n')))) == describe(*hashed));
}

TEST_CASE("no name can forge a line or be misread", "[text][property]") {
  const std::vector<std::string> parts = {
      "\n",           "\r",      " ",       "\t", ":", "1",    "99999999999",
      " @ ",          "@",       "[",       "]",  "#", "!",    "\\",
      "\\x41",        "vtables", "a",       ".",  "-", "\x1B", "\xC2\x9B",
      "\xEF\xBB\xBF", "adcg",    "PERFILE2"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; round++) {
    std::string name;
    for (size_t count = random() % 5; count > 0; count--)
      name += parts[random() % parts.size()];
    Profile profile({.context_sensitive = round % 2 == 0});
    NameId id = profile.names().intern(name);
    FunctionBuilder builder;
    builder.start(id, std::vector<Frame>(round % 2 == 0 ? 2 : 0, {id, {1, 0}}));
    builder.add_target(NodeId::Root, {1, 0}, id, 3);
    builder.add_target(NodeId::Root, {1, 0},
                       profile.names().intern(round % 3 == 0 ? Name(Guid{7}) : Name("other")), 4);
    builder.add_vtable(NodeId::Root, {1, 0}, id, 3);
    builder.add_inlinee(NodeId::Root, {2, 0}, id);
    profile.add(builder.finish());
    std::string text = to_text(profile);
    CAPTURE(name, text);
    REQUIRE(text.find_first_of("\r\t\x1B\x9B") == std::string::npos);
    REQUIRE(describe(parse(text)) == describe(profile));
  }
}

TEST_CASE("UTF-16 is read in either byte order, and a fault in it is located", "[text]") {
  using namespace std::string_literals;
  CHECK(to_text(parse("\xFE\xFF\0f\0:\0\x31\0:\0\x32\0\n"s)) == "f:1:2\n");
  CHECK(first_error("\xFF\xFE"
                    "f\0:"s)
            .offset == 4);
  CHECK(first_error("\xFF\xFE"
                    "f\0\0\xDC"
                    "f\0"s)
            .offset == 4);
}

} // namespace sprof::test
