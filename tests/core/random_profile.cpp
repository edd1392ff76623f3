#include "core/random_profile.h"

#include <random>

namespace sprof::test {
namespace {

class Generator {
public:
  Generator(uint64_t seed, const Traits &traits, unsigned functions)
      : random_(seed), profile_(traits), name_count_(functions * 2) {}

  Profile run(unsigned functions) && {
    for (unsigned i = 0; i < functions; i++) {
      std::vector<Frame> callers(profile_.traits().context_sensitive ? below(4) : 0);
      for (Frame &frame : callers)
        frame = {name(4), {below(2), 0}};
      builder_.start(name(profile_.traits().context_sensitive ? 8 : name_count_), callers);
      builder_.add_head(count());
      fill();
      profile_.add(builder_.finish());
    }
    for (unsigned i = below(2) * 5; i > 0; i--)
      profile_.add_symbol("cold" + std::to_string(below(100)));
    return std::move(profile_);
  }

private:
  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }
  uint64_t count() { return random_() >> (12 + below(52)); }

  // Lengths cross the boundaries of MD5's blocks.
  NameId name(uint32_t among) {
    uint32_t number = below(among);
    return profile_.names().intern("_Z" + std::string(number * 7 % 140, 'n') +
                                   std::to_string(number));
  }

  Location location() {
    uint32_t line = below(10) == 0 ? 65535 - below(3) : below(6);
    return {line,
            below(3) == 0 ? below(3) << (profile_.traits().flow_sensitive ? below(30) : 0) : 0};
  }

  void fill() {
    const Traits &traits = profile_.traits();
    std::vector<NodeId> nodes = {NodeId::Root};
    auto any_node = [&] { return nodes[below(static_cast<uint32_t>(nodes.size()))]; };
    for (unsigned step = below(16); step > 0; step--) {
      NodeId node = any_node();
      Location at = location();
      NameId other = name(name_count_);
      uint32_t kind = below(4);
      if (kind == 0 && !traits.context_sensitive)
        nodes.push_back(builder_.add_inlinee(node, at, other));
      else if (kind == 1)
        builder_.add_target(node, at, other, count());
      else if (kind == 2 && traits.vtables)
        builder_.add_vtable(node, at, other, count());
      else
        builder_.add_line(node, at, count());
    }
    for (NodeId node : nodes) {
      builder_.add_total(node, count());
      builder_.set_checksum(node, traits.probe_based ? random_() | 1 : 0);
      builder_.add_attributes(node, traits.pre_inlined ? below(8) : 0);
    }
  }

  std::mt19937_64 random_;
  Profile profile_;
  uint32_t name_count_;
  FunctionBuilder builder_;
};

std::string spell(Location location) {
  return std::to_string(location.line) + "." + std::to_string(location.discriminator);
}

std::string spell(Name name) { return Name(name.guid()).str(); }

std::string describe(Node node, const Names &names) {
  std::vector<std::string> parts;
  for (const Line &line : node.lines())
    parts.push_back("line " + spell(line.location) + " " + std::to_string(line.count));
  for (auto [label, targets] : {std::pair("call ", node.targets()), {"vtable ", node.vtables()}})
    for (const Target &target : targets)
      parts.push_back(label + spell(target.location) + " " + spell(names[target.name]) + " " +
                      std::to_string(target.count));
  for (Node inlinee : node.inlinees())
    parts.push_back("inlinee " + spell(inlinee.site()) + " " + describe(inlinee, names));
  std::ranges::sort(parts);
  std::string text = spell(names[node.name()]) + " total " + std::to_string(node.total()) +
                     " checksum " + std::to_string(node.checksum()) + " attributes " +
                     std::to_string(node.attributes()) + " {";
  for (const std::string &part : parts)
    text += part + "; ";
  return text + "}";
}

} // namespace

Profile random_profile(uint64_t seed, const Traits &traits, unsigned functions) {
  return Generator(seed, traits, functions).run(functions);
}

std::optional<Traits> trait_mix(unsigned mix) {
  Traits traits;
  for (bool Traits::*flag : {&Traits::context_sensitive, &Traits::probe_based, &Traits::pre_inlined,
                             &Traits::flow_sensitive, &Traits::partial, &Traits::md5_names,
                             &Traits::vtables, &Traits::split_layout}) {
    traits.*flag = (mix & 1) != 0;
    mix >>= 1;
  }
  traits.compression = static_cast<Compression>(mix);
  return traits.context_sensitive && traits.split_layout ? std::nullopt : std::optional(traits);
}

std::string describe(Function function, const Names &names) {
  std::string text;
  for (const Frame &frame : function.callers())
    text += spell(names[frame.name]) + ":" + spell(frame.location) + " @ ";
  return text + describe(function.root(), names) + " head " + std::to_string(function.head());
}

std::vector<std::string> describe(const Source &source) {
  std::vector<std::string> functions;
  require_ok(for_each_function(source, 1, [&](Function function, FunctionIndex, unsigned) {
    functions.push_back(describe(function, source.names()));
    return Result<void>();
  }));
  std::ranges::sort(functions);
  return functions;
}

} // namespace sprof::test
