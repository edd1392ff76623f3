#include "core/files.h"
#include "core/random_profile.h"

#include <random>
#include <set>
#include <thread>

namespace sprof::test {
namespace {

std::vector<std::string> symbol_texts(const Source &source) {
  std::vector<std::string> texts;
  for (Name symbol : require_ok(source.symbols()))
    texts.push_back(symbol.str());
  return texts;
}

// The rule for contexts, spelled out with no use of their order.
bool is_loaded_for(const Profile &profile, Function function, NameId wanted) {
  std::span<const Frame> callers = function.callers();
  for (size_t depth = 0; depth < callers.size(); depth++)
    if (callers[depth].name == wanted && profile.find(wanted, callers.first(depth)))
      return true;
  return function.name() == wanted;
}

} // namespace

TEST_CASE("writing then reading is the identity for every mix of traits", "[property]") {
  for (unsigned mix = 0; mix < kTraitMixes; mix++) {
    std::optional<Traits> traits = trait_mix(mix);
    if (!traits)
      continue;
    CAPTURE(mix);
    Profile profile = random_profile(mix, *traits, 12);
    WriteOptions options = {.index = mix % 3 != 0};
    Opened file(to_bytes(profile, options));
    CHECK(file->traits() == *traits);
    CHECK(file->indexed() == options.index);
    CHECK(describe(*file) == describe(profile));
    CHECK(symbol_texts(*file) == symbol_texts(profile));
    CHECK(file->stored_summary() == require_ok(compute_summary(profile)));
    require_ok(file->check());
    CHECK(describe(*Opened(to_text(*file))) == describe(profile));
  }
}

TEST_CASE("raw binary holds a line profile", "[property]") {
  Profile profile = random_profile(GENERATE(1, 2, 3), {});
  Opened file(to_bytes(profile, {.format = Format::Binary}));
  CHECK(file->format() == Format::Binary);
  CHECK(describe(*file) == describe(profile));
}

TEST_CASE("any sequence of loads equals that part of a whole load", "[property]") {
  for (unsigned mix = 0; mix < kTraitMixes; mix += 7) {
    std::optional<Traits> traits = trait_mix(mix);
    if (!traits)
      continue;
    CAPTURE(mix);
    Profile profile = random_profile(mix, *traits);
    Format format = mix % 5 == 0 ? Format::Text : Format::ExtBinary;
    Opened file(to_bytes(profile, {.format = format, .index = mix % 3 != 0}));
    std::mt19937 random(mix);
    std::set<std::string> expected;
    for (int request = 0; request < 8; request++) {
      NameId id{static_cast<uint32_t>(random() % profile.names().size())};
      Name name = request % 2 == 0 ? profile.names()[id] : Name(profile.names()[id].guid());
      for (FunctionIndex index : require_ok(file->select({&name, 1})))
        require_ok(file->load(index));
      for (Function function : profile.functions())
        if (is_loaded_for(profile, function, id))
          expected.insert(describe(function, profile.names()));
      CHECK(require_ok(file->find(name)).has_value() == profile.find(id).has_value());

      std::set<std::string> loaded;
      for (FunctionIndex index : file->loaded())
        loaded.insert(describe(require_ok(file->load(index)), file->names()));
      REQUIRE(loaded == expected);
    }
    CHECK(file->records_decoded() ==
          (format == Format::Text ? profile.function_count() : expected.size()));
  }
}

TEST_CASE("output is the same at any thread count", "[property]") {
  Traits traits = {.context_sensitive = GENERATE(false, true),
                   .probe_based = true,
                   .compression = Compression::Zlib};
  Profile profile = random_profile(5, traits, 3000);
  std::string text = to_text(profile);
  std::string binary = to_bytes(profile);
  CHECK(to_bytes(profile, {.format = Format::Text, .threads = 3}) == text);
  CHECK(to_bytes(profile, {.threads = 3}) == binary);
  CHECK(to_text(*Opened(text, {.threads = 3})) == text);
  require_ok(Opened(binary)->check(3));
}

TEST_CASE("threads that load at once decode each record once", "[property]") {
  Profile profile = random_profile(9, {.probe_based = true, .compression = Compression::Zlib}, 400);
  Opened file(to_bytes(profile, {.index = GENERATE(false, true)}));
  std::atomic<unsigned> wrong = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (int i = 0; i < 3; i++)
      threads.emplace_back([&] {
        for (Function expected : profile.functions()) {
          auto loaded = file->load(profile.names()[expected.name()]);
          wrong += !loaded || !*loaded ||
                   describe(**loaded, file->names()) != describe(expected, profile.names());
        }
      });
    wrong += !file->load_all(2);
  }
  CHECK(wrong == 0);
  CHECK(file->records_decoded() == profile.function_count());
}

} // namespace sprof::test
