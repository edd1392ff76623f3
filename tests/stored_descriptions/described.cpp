#include "stored_descriptions/described.h"

#include "core/random_profile.h"
#include "profile/line_checksum.h"

#include <algorithm>
#include <random>
#include <set>

namespace sprof::test {
namespace {

void describe_node(Profile &profile, FunctionBuilder &builder, NodeId node, NameId name,
                   uint64_t probe_checksum, const std::string &description) {
  uint64_t checksum = profile.traits().probe_based ? probe_checksum : line_checksum_of(description);
  builder.set_checksum(node, checksum);
  profile.set_description(name, checksum, description);
}

template <class Visit> void visit_versions(const Source &source, Visit visit) {
  require_ok(for_each_version(source, 1, [&](Function version, FunctionIndex, unsigned) {
    visit(version);
    return Result<void>();
  }));
}

class Recorder {
public:
  Recorder(uint64_t seed, const Traits &traits, uint32_t builds)
      : random_(seed), profile_(traits), builds_(builds) {}

  Profile record() && {
    for (int function = 0; function < 12; function++) {
      std::vector<Frame> callers(profile_.traits().context_sensitive ? below(3) : 0);
      for (Frame &frame : callers)
        frame = {name(below(2)), {1, 0}};
      uint32_t number = below(10);
      builder_.start(name(number), callers);
      builder_.add_head(below(9));
      fill(NodeId::Root, number, profile_.traits().context_sensitive ? 1 : 2);
      profile_.add(builder_.finish());
    }
    return std::move(profile_);
  }

private:
  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }
  NameId name(uint32_t number) { return profile_.names().intern("f" + std::to_string(number)); }

  // Of each five functions one is never described, one only sometimes, and one never changes.
  void choose_body(NodeId node, uint32_t number) {
    uint64_t build = 1 + (number % 5 == 2 ? 0 : below(builds_));
    if (number % 5 == 0)
      builder_.set_checksum(node, profile_.traits().probe_based ? build : 0);
    else if (number % 5 != 1 || below(2) == 0)
      describe_node(profile_, builder_, node, name(number), build,
                    std::string(number * 9, '\0') + "body " + std::to_string(build));
  }

  void fill(NodeId node, uint32_t number, int depth) {
    choose_body(node, number);
    builder_.add_total(node, below(50));
    builder_.add_line(node, {below(3), 0}, below(100));
    builder_.add_target(node, {below(3), 0}, name(below(200)), below(100));
    for (uint32_t site = 0; depth > 0 && site < 2; site++) {
      // A rare inlinee may be in no version that compilers see.
      uint32_t callee = below(4) == 0 ? below(200) : below(4);
      if (below(3) != 0)
        fill(builder_.add_inlinee(node, {site, 0}, name(callee)), callee, depth - 1);
    }
  }

  std::mt19937_64 random_;
  Profile profile_;
  FunctionBuilder builder_;
  uint32_t builds_;
};

void copy_described(Profile &profile, FunctionBuilder &builder, NodeId to, Node from) {
  builder.add_body(to, from);
  if (from.checksum() != 0)
    describe_node(profile, builder, to, from.name(), from.checksum(),
                  "body " + std::to_string(from.checksum()));
  for (Node inlinee : from.inlinees())
    copy_described(profile, builder, builder.add_inlinee(to, inlinee.site(), inlinee.name()),
                   inlinee);
}

} // namespace

Profile described(std::string_view text, bool probes) {
  Profile parsed = parse(text);
  Profile profile(parsed.traits());
  profile.traits().probe_based = probes;
  profile.names().intern_all(parsed.names());
  FunctionBuilder builder;
  visit_versions(parsed, [&](Function version) {
    builder.start(version.name(), version.callers());
    builder.add_head(version.head());
    copy_described(profile, builder, NodeId::Root, version.root());
    profile.add(builder.finish());
  });
  return profile;
}

Profile random_described(uint64_t seed, const Traits &traits, uint32_t builds) {
  return Recorder(seed, traits, builds).record();
}

SamplesByBody samples_by_body(const Source &source) {
  SamplesByBody samples;
  visit_versions(source, [&](Function version) {
    for (Node node : version.nodes()) {
      std::string description = require_ok(source.description(node.name(), node.checksum()));
      for (const Line &line : node.lines())
        samples[source.names()[node.name()].str() + ": " + description] += line.count;
    }
  });
  return samples;
}

std::vector<std::string> contents_of(const Source &source) {
  std::vector<std::string> versions;
  visit_versions(source, [&](Function version) {
    std::set<std::string> descriptions;
    for (Node node : version.nodes())
      descriptions.insert(Name(source.names()[node.name()].guid()).str() + "#" +
                          std::to_string(node.checksum()) + " is " +
                          require_ok(source.description(node.name(), node.checksum())));
    versions.push_back(describe(version, source.names()));
    for (const std::string &description : descriptions)
      versions.back() += ", " + description;
  });
  std::ranges::sort(versions);
  return versions;
}

std::optional<Section> find_section(const Reader &reader, std::string_view type_name) {
  auto found = std::ranges::find(reader.sections(), type_name, &Section::type_name);
  return found == reader.sections().end() ? std::nullopt : std::optional(*found);
}

} // namespace sprof::test
