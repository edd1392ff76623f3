// sprof.Builder. It keeps the GIL, which is what guards it against other threads.
#include "module.h"

#include <deque>
#include <tuple>

namespace sprof::python {
namespace {

/// A profile and the functions that are still being built for it.
struct Drafts {
  Profile profile;
  Settings settings = {};
  std::deque<FunctionBuilder> functions = {};
};

class BuilderHandle {
public:
  explicit BuilderHandle(Drafts drafts)
      : drafts_(std::make_shared<std::optional<Drafts>>(std::move(drafts))) {}

  Drafts &drafts() const {
    if (!*drafts_)
      raise_invalid_argument("the builder has been finished");
    return **drafts_;
  }

  NameId intern(py::handle name) const {
    OwnedName owned = OwnedName::require(name);
    Profile &profile = drafts().profile;
    profile.traits().md5_names |= !owned.view().has_text();
    return profile.names().intern(owned.view());
  }

  ProfileHandle finish() const {
    Drafts finished = std::move(drafts());
    drafts_->reset();
    py::gil_scoped_release released;
    for (; !finished.functions.empty(); finished.functions.pop_front())
      finished.profile.add(finished.functions.front().finish());
    return {std::move(finished.profile), finished.settings};
  }

private:
  /// Empty once it is finished. Each NodeBuilder shares it.
  std::shared_ptr<std::optional<Drafts>> drafts_;
};

struct NodeBuilder {
  BuilderHandle builder;
  size_t function;
  NodeId node;
  uint32_t depth = 0;

  FunctionBuilder &draft() const { return builder.drafts().functions[function]; }

  NodeBuilder described(uint64_t total, uint64_t checksum, uint32_t attributes) const {
    draft().add_total(node, total);
    draft().set_checksum(node, checksum);
    draft().add_attributes(node, attributes);
    return *this;
  }
};

BuilderHandle start(py::handle like, bool probe_based, bool context_sensitive) {
  if (like.is_none())
    return BuilderHandle(
        {Profile({.context_sensitive = context_sensitive, .probe_based = probe_based})});
  if (probe_based || context_sensitive)
    raise_invalid_argument("`like` already says what kind of profile to build");
  ProfileHandle model = to_profile(like);
  return BuilderHandle({model.use(Profile::like), model.settings()});
}

using Callers = std::vector<std::tuple<py::object, uint32_t, uint32_t>>;

void require_contexts(const Profile &profile) {
  if (!profile.traits().context_sensitive)
    raise_invalid_argument("only a context-sensitive profile has callers");
}

NodeBuilder add_function(const BuilderHandle &self, py::handle name, uint64_t total, uint64_t head,
                         uint64_t checksum, uint32_t attributes, const Callers &callers) {
  if (!callers.empty())
    require_contexts(self.drafts().profile);
  std::vector<Frame> frames;
  for (const auto &[caller, line, discriminator] : callers)
    frames.push_back({self.intern(caller), {line, discriminator}});
  NameId id = self.intern(name);
  std::deque<FunctionBuilder> &functions = self.drafts().functions;
  functions.emplace_back().start(id, frames);
  functions.back().add_head(head);
  return NodeBuilder{self, functions.size() - 1, NodeId::Root}.described(total, checksum,
                                                                         attributes);
}

void copy_function(const BuilderHandle &self, const FunctionHandle &function) {
  const Source &source = *value_of(function.owner->profile.source());
  Profile &profile = self.drafts().profile;
  if (source.traits().probe_based != profile.traits().probe_based)
    raise({ErrorCode::Incompatible, "only one of the function and the builder is probe-based"});
  if (!function.node.function().callers().empty())
    require_contexts(profile);
  FunctionBuilder scratch;
  value_of(source.read_versions(function.owner->index, scratch, [&](Function version) {
    Result<FunctionIndex> added = profile.add_from(source, version);
    return added ? Result<void>() : added.error();
  }));
}

/// The method that calls `add`, which takes a target or a vtable.
auto target_adder(void (FunctionBuilder::*add)(NodeId, Location, NameId, uint64_t)) {
  return [add](const NodeBuilder &self, uint32_t line, py::handle name, uint64_t count,
               uint32_t discriminator) {
    NameId id = self.builder.intern(name);
    (self.draft().*add)(self.node, {line, discriminator}, id, count);
  };
}

NodeBuilder add_inlinee(const NodeBuilder &self, uint32_t line, py::handle name, uint64_t total,
                        uint32_t discriminator, uint64_t checksum, uint32_t attributes) {
  // Work on a profile recurses as deep as its inlinees.
  if (self.depth >= self.builder.drafts().settings.limits.profile.max_inline_depth)
    raise({ErrorCode::LimitExceeded, "the inlinee would be nested deeper than max_inline_depth"});
  NameId id = self.builder.intern(name);
  NodeId inlinee = self.draft().add_inlinee(self.node, {line, discriminator}, id);
  NodeBuilder added{self.builder, self.function, inlinee, self.depth + 1};
  return added.described(total, checksum, attributes);
}

} // namespace

void bind_building(py::module_ &module) {
  py::class_<NodeBuilder>(module, "NodeBuilder", "A function or an inlinee that is being built.")
      .def(
          "add_line",
          [](const NodeBuilder &self, uint32_t line, uint64_t count, uint32_t discriminator) {
            self.draft().add_line(self.node, {line, discriminator}, count);
          },
          "line"_a, "count"_a, py::kw_only(), "discriminator"_a = 0,
          "Adds samples at an offset from the function's first line, or at a probe.")
      .def("add_call", target_adder(&FunctionBuilder::add_target), "line"_a, "name"_a, "count"_a,
           py::kw_only(), "discriminator"_a = 0,
           "Adds calls of `name`. It does not add to the line's count.")
      .def("add_vtable", target_adder(&FunctionBuilder::add_vtable), "line"_a, "name"_a, "count"_a,
           py::kw_only(), "discriminator"_a = 0, "Adds calls through the vtable `name`.")
      .def("add_inlinee", add_inlinee, "line"_a, "name"_a, py::kw_only(), "total"_a,
           "discriminator"_a = 0, "checksum"_a = 0, "attributes"_a = 0,
           "Adds a copy of `name` that was inlined at this location.");

  py::class_<BuilderHandle>(module, "Builder", R"(Builds a profile from samples in any order.

Whatever is given twice adds up, except that functions with different checksums stay apart as
versions. Totals are never derived.)")
      .def(py::init(&start), "like"_a = py::none(), py::kw_only(), "probe_based"_a = false,
           "context_sensitive"_a = false,
           "Starts an empty profile of this kind, or with the traits and symbol list of `like`.")
      .def("add_function", add_function, "name"_a, py::kw_only(), "total"_a, "head"_a = 0,
           "checksum"_a = 0, "attributes"_a = 0, "callers"_a = py::tuple(),
           "Starts a function. Each caller is (name, line, discriminator), outermost first.")
      .def("copy_function", copy_function, "function"_a,
           "Adds a function of another profile, with its versions and descriptions.")
      .def("finish", &BuilderHandle::finish, "The profile. The builder cannot be used again.");
}

} // namespace sprof::python
