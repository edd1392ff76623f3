// Every level of vector code that this processor has gives what the portable code gives.
#include "core/files.h"
#include "core/random_profile.h"
#include "names/guids.h"
#include "profile/access.h"
#include "reader/record_decoder.h"
#include "support/containers/buffer.h"

#include <numeric>
#include <random>

using namespace sprof;
using namespace sprof::test;

namespace {

std::vector<Vectors> levels() {
  std::vector<Vectors> all;
  for (int level = 0; level <= static_cast<int>(best_vectors()); level++)
    all.push_back(static_cast<Vectors>(level));
  if (best_vectors() != Vectors::Avx512Bytes)
    report_skip("this processor lacks some of AVX-512");
  return all;
}

// Runs of plain lines of every length, which is what the vectors are for.
Profile long_bodies(unsigned seed, const Traits &traits) {
  std::mt19937 random(seed);
  Profile profile(traits);
  FunctionBuilder builder;
  builder.start(profile.names().intern("f"));
  NodeId node = NodeId::Root;
  for (uint32_t site = 0; site < 30; site++) {
    for (uint32_t line = random() % 20; line != 0; line--)
      builder.add_line(node, {line / 2, uint32_t(line % 2 * (random() % 300))}, random() % 1000);
    node = builder.add_inlinee(random() % 2 ? node : NodeId::Root, {site, 0}, NameId{});
  }
  profile.add(builder.finish());
  return profile;
}

// The size and text of the record that `bytes` start with, or where and why it is refused.
std::string outcome(std::string_view bytes, const Grammar &grammar) {
  Profile profile({.vtables = grammar.vtables});
  for (uint32_t id = 0; id < grammar.name_count; id++)
    profile.names().intern("f" + std::to_string(id));
  FunctionBuilder builder;
  builder.start({});
  Fault fault;
  Decoded decoded = decode_record(bytes, grammar, false, draft_of(builder), fault);
  if (fault)
    return std::to_string(fault.at - bytes.data()) + ": " + fault.expected;
  profile.add(builder.finish());
  return std::to_string(decoded.size) + " bytes\n" + to_text(profile);
}

} // namespace

TEST_CASE("numbers of any length are read as a plain cursor reads them") {
  std::vector<Vectors> all = levels();
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; round++) {
    std::string bytes;
    unsigned most_bits = round % 2 == 0 ? 28 : 64;
    for (size_t count = random() % 3000; count != 0; count--)
      bytes += uleb({random() >> (63 - random() % most_bits)});
    bytes.append(random() % 12, round % 3 == 0 ? '\x80' : '\xFF');
    std::vector<char> exact(bytes.begin(), bytes.end());
    for (Vectors level : all) {
      Fault expected;
      Fault found;
      Cursor plain({exact.data(), exact.size()}, expected);
      NumberWindow window({exact.data(), exact.size()}, found, level);
      NumberCursor in(window);
      bool same = true;
      while (same && !expected)
        same = in.uleb("a number") == plain.uleb("a number") &&
               (random() % 64 != 0 || expected || in.bytes().position() == plain.position());
      CAPTURE(round, level);
      CHECK((same && found.at == expected.at && found.code == expected.code));
    }
  }
}

TEST_CASE("sound and damaged records decode the same at every level") {
  std::vector<Vectors> all = levels();
  for (unsigned seed = 0; seed < 100; seed++) {
    Traits traits = {.flow_sensitive = seed % 2 == 0, .vtables = seed % 5 == 0};
    std::string file = to_bytes(
        seed % 3 == 0 ? random_profile(seed, traits) : long_bodies(seed, traits), {.index = false});
    Reader reader = require_ok(Reader::borrow(bytes_of(file)));
    Section section = *std::ranges::find(reader.sections(), 32, &Section::type);
    std::string records = file.substr(section.offset, section.size);
    Grammar grammar = {.name_count = reader.names().size(),
                       .discriminator_mask = seed % 4 == 0 ? 0xFF : ~0U,
                       .vtables = traits.vtables,
                       .limits = {}};
    std::mt19937 random(seed);
    for (int damage = 0; damage < 8 && !records.empty(); damage++) {
      grammar.vectors = Vectors::None;
      std::string portable = outcome(records, grammar);
      REQUIRE((damage != 0 || contains(portable, " bytes\n")));
      for (Vectors level : all) {
        grammar.vectors = level;
        CHECK(outcome(records, grammar) == portable);
      }
      records[random() % std::min<size_t>(records.size(), 200)] = static_cast<char>(random());
    }
  }
}

TEST_CASE("names of every length hash the same at every level") {
  std::string text;
  for (int i = 0; i < 300; i++)
    text += static_cast<char>(i * 7);
  std::vector<Name> names = {Guid{5}};
  for (size_t size = 0; size <= text.size(); size++)
    names.emplace_back(std::string_view(text).substr(0, size));
  for (Vectors level : levels()) {
    std::vector<Guid> guids(names.size());
    hash_names(names, guids.data(), level);
    CHECK(std::ranges::equal(guids, names, {}, {}, &Name::guid));
  }
}

TEST_CASE("a buffer keeps its contents as it grows through huge pages") {
  constexpr size_t kCount = 3 * kHugePage / sizeof(size_t);
  Buffer<size_t> buffer;
  for (size_t i = 0; i < kCount; i++)
    buffer.push_back(i);
  std::vector<size_t> expected(kCount);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(std::ranges::equal(buffer, expected));
}
