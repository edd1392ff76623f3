// What a sprof.Profile is: a share in a Source that never changes. Whatever is made from one and
// still reads it, such as a view or a function, holds a share too, so none outlives its data.
#pragma once

#include "convert.h"
#include "sprof/limit_settings.h"
#include "sprof/reader.h"
#include "sprof/transform.h"

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace sprof::python {

/// A profile passes these on to all that is made from it.
struct Settings {
  unsigned threads = 1;
  LimitSettings limits = {};
};

using LimitsByName = std::optional<std::map<std::string, uint64_t>>;
Settings to_settings(unsigned threads, const LimitsByName &limits);

/// The keys of a source's functions, as a mapping spells them: a name, or else key_text().
struct Keys {
  NameTable table;
  std::vector<FunctionIndex> functions; ///< By id in `table`.
};

class ProfileHandle {
public:
  ProfileHandle(Profile profile, const Settings &settings);

  const Settings &settings() const { return settings_; }
  unsigned threads() const { return settings_.threads; }
  TransformOptions transform_options() const {
    return {.threads = threads(), .limits = settings_.limits.profile};
  }
  const Traits &traits() const { return source_->traits(); }
  bool has_summary_of_whole() const { return source_->has_summary_of_whole(); }
  uint32_t function_count() const { return source_->function_count(); }

  /// Reading a mapped file that has been overwritten could crash, so this refuses to give it out.
  Result<const Source *> source() const;
  Result<void> check_unchanged() const;

  /// As without_gil(), for `work(source)`.
  template <class Work> auto use(const Work &work) const {
    return without_gil([&]() -> decltype(work(*source_)) {
      SPROF_CHECK(check_unchanged());
      auto result = work(*source_);
      SPROF_CHECK(check_unchanged());
      return result;
    });
  }

  /// The Result<View> that `make(source)` gives. It may also refer to `kept`.
  template <class Make>
  ProfileHandle view(const Make &make, const std::shared_ptr<const void> &kept = {}) const {
    return adopt_view(use([&](const Source &source) -> Result<View> { return make(source); }),
                      kept);
  }

  /// The Result<Profile> that `make(source)` gives.
  template <class Make> ProfileHandle derive(const Make &make) const {
    return {use(make), settings_};
  }

  /// These may decode every function, so call them within use().
  Result<std::optional<FunctionIndex>> find(Name key) const;
  Result<std::vector<Name>> keys() const;

protected:
  ProfileHandle(std::shared_ptr<const Source> source, const Reader *file, const Settings &settings);

  const Reader *file() const { return file_; }

private:
  struct LazyKeys {
    std::once_flag once;
    std::optional<Result<Keys>> keys;
  };

  ProfileHandle adopt_view(View view, const std::shared_ptr<const void> &kept) const;
  /// Whether the reader's own tables give the keys, without decoding a function.
  bool has_stored_keys() const { return file_ == source_.get() && !traits().context_sensitive; }
  const Result<Keys> &decoded_keys() const;

  std::shared_ptr<const Source> source_;
  /// What `source_` is or reads from, or null if that is a Profile.
  const Reader *file_;
  Settings settings_;
  /// The views between `source_` and a Reader or a Profile.
  unsigned view_depth_ = 0;
  std::shared_ptr<LazyKeys> lazy_ = std::make_shared<LazyKeys>();
};

/// A sprof.Reader.
class ReaderHandle : public ProfileHandle {
public:
  /// `file` is a path or has the buffer protocol. Errors call the latter `name`.
  static ReaderHandle open(py::handle file, const Settings &settings, bool copy = false,
                           const std::string &name = {});

  const Reader &reader() const { return *file(); }
  /// The path, or the name that the bytes were given.
  const std::string &name() const { return name_; }

private:
  ReaderHandle(const std::shared_ptr<const Reader> &reader, const Settings &settings,
               std::string name);

  std::string name_;
};

/// A sprof.Profile as it is; a path or bytes opened with `settings`.
ProfileHandle to_profile(py::handle profile, const Settings &settings = {});

/// As iterable_of(), where a sprof.Profile or any buffer is one item too.
py::iterable profiles_of(py::handle profiles);

/// A key as Python sees it.
py::object key_to_python(const Names &names, NameId name, std::span<const Frame> callers);

/// A sprof.Function, or a sprof.Node of one.
struct NodeHandle {
  struct Owner {
    ProfileHandle profile;
    FunctionIndex index;
    FunctionBuilder scratch = {};
  };

  std::shared_ptr<const Owner> owner;
  Node node;

  const Names &names() const { return value_of(owner->profile.source())->names(); }
};

struct FunctionHandle : NodeHandle {};

using ProfileClass = py::class_<ProfileHandle>;

} // namespace sprof::python
