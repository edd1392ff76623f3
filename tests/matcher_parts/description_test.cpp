#include "program/description.h"
#include "support/testing.h"

#include <random>

using namespace sprof;
using namespace sprof::test;

TEST_CASE("a description has the bytes of the example in docs/formats.md", "[description]") {
  Description example{.code = CodeKind::LlvmIr,
                      .digest = 0x1234,
                      .blocks = {{0x5C, 1, 2}, {0x07, 2, 3}, {0xE1, 3, 3}},
                      .sites = {{{1}}, {{2}, 0x9A}, {{3}}},
                      .successors = {1, 2, 2}};
  CHECK(encode_description(example) == "\x12\x34\x12"
                                       "\x0D\x5C\x0C\x10"
                                       "\x0C\x07\x11\x9A"
                                       "\x08\xE1\x10");
}

TEST_CASE("any description is read as it was written, and no part of one passes for it",
          "[description]") {
  std::mt19937 random(GENERATE(range(0U, 100U)));
  auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
  Description code{.code = CodeKind::MachineCode, .digest = static_cast<uint16_t>(random())};
  uint32_t blocks = 1 + below(40);
  for (uint32_t block = 0; block < blocks; block++) {
    for (uint32_t successor = below(blocks); successor < blocks; successor += 1 + below(blocks))
      code.successors.push_back(successor);
    for (uint32_t sites = below(20), line = below(70000); sites != 0; sites--, line += 1 + below(9))
      code.sites.push_back({{line, below(200)}, static_cast<CalleeHash>(below(3))});
    code.blocks.push_back({static_cast<uint8_t>(random()), static_cast<uint32_t>(code.sites.size()),
                           static_cast<uint32_t>(code.successors.size())});
  }
  std::string bytes = encode_description(code);
  CHECK(require_ok(decode_description(bytes)) == code);
  Result<Description> part = decode_description(bytes.substr(0, random() % bytes.size()));
  CHECK((part ? *part != code : part.error().code == ErrorCode::Malformed));
}

TEST_CASE("a description of a later layout is refused by name", "[description]") {
  Error error = require_error(decode_description("\x22\x34\x12\x08\xE1\x10"));
  CHECK(error.code == ErrorCode::Unsupported);
  CHECK(contains(error.what, "layout 2"));
}
