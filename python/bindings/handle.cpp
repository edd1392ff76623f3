#include "handle.h"

#include "common/unpack.h"

#include <span>

namespace sprof::python {
namespace {

// A read passes through every view, so a loop of edits would get ever slower and then overflow the
// stack. At this depth the result is copied instead.
constexpr unsigned kMaxViewDepth = 64;

// The members are destroyed from the last to the first, so `source` goes before what it reads.
template <class T> struct Dependent {
  std::shared_ptr<const void> read;
  std::shared_ptr<const void> also_read;
  T source;
};

// The last share may be given up on any thread.
std::shared_ptr<const void> share(py::bytes bytes) {
  return {bytes.release().ptr(), [](PyObject *object) {
            py::gil_scoped_acquire held;
            Py_DECREF(object);
          }};
}

Result<Keys> decode_keys(const Source &source) {
  Keys keys;
  SPROF_CHECK(for_each_function(source, [&](Function function, FunctionIndex index) {
    const Names &names = source.names();
    if (function.callers().empty())
      keys.table.intern(names[function.name()]);
    else
      keys.table.intern(key_text(names, function.name(), function.callers()));
    keys.functions.resize(keys.table.size(), index);
  }));
  return keys;
}

} // namespace

Settings to_settings(unsigned threads, const LimitsByName &limits) {
  if (threads == 0)
    raise_invalid_argument("threads is at least 1");
  Settings settings{.threads = threads};
  if (limits)
    for (const auto &[name, value] : *limits)
      value_of(settings.limits.set(name + "=" + std::to_string(value)));
  return settings;
}

ProfileHandle::ProfileHandle(Profile profile, const Settings &settings)
    : ProfileHandle(std::make_shared<Profile>(std::move(profile)), nullptr, settings) {}

ProfileHandle::ProfileHandle(std::shared_ptr<const Source> source, const Reader *file,
                             const Settings &settings)
    : source_(std::move(source)), file_(file), settings_(settings) {}

Result<void> ProfileHandle::check_unchanged() const {
  return file_ != nullptr ? file_->check_unchanged() : Result<void>();
}

Result<const Source *> ProfileHandle::source() const {
  SPROF_CHECK(check_unchanged());
  return source_.get();
}

ProfileHandle ProfileHandle::adopt_view(View view, const std::shared_ptr<const void> &kept) const {
  auto owner = std::make_shared<Dependent<View>>(Dependent<View>{source_, kept, std::move(view)});
  ProfileHandle adopted({owner, owner->source.get()}, file_, settings_);
  adopted.view_depth_ = view_depth_ + 1;
  return adopted.view_depth_ < kMaxViewDepth ? adopted : adopted.derive(Profile::copy_of);
}

const Result<Keys> &ProfileHandle::decoded_keys() const {
  std::call_once(lazy_->once, [&] { lazy_->keys.emplace(decode_keys(*source_)); });
  return *lazy_->keys;
}

Result<std::optional<FunctionIndex>> ProfileHandle::find(Name key) const {
  if (has_stored_keys())
    return file_->find(key);
  const Result<Keys> &keys = decoded_keys();
  SPROF_CHECK(keys);
  std::optional<NameId> id = keys->table.find(key);
  return id ? std::optional(keys->functions[index_of(*id)]) : std::nullopt;
}

Result<std::vector<Name>> ProfileHandle::keys() const {
  std::vector<Name> listed;
  if (has_stored_keys()) {
    SPROF_CHECK(file_->prepare(threads()));
    for (uint32_t index = 0; index < function_count(); index++) {
      SPROF_TRY(NameId id, file_->name_of(FunctionIndex{index}));
      listed.push_back(file_->names()[id]);
    }
    return listed;
  }
  const Result<Keys> &keys = decoded_keys();
  SPROF_CHECK(keys);
  for (uint32_t id = 0; id < keys->table.size(); id++)
    listed.push_back(keys->table[NameId{id}]);
  return listed;
}

ReaderHandle::ReaderHandle(const std::shared_ptr<const Reader> &reader, const Settings &settings,
                           std::string name)
    : ProfileHandle(reader, reader.get(), settings), name_(std::move(name)) {}

ReaderHandle ReaderHandle::open(py::handle file, const Settings &settings, bool copy,
                                const std::string &name) {
  ReadOptions options{.limits = settings.limits.profile,
                      .threads = settings.threads,
                      .file = {.copy = copy, .unpack = tool::unpack}};
  if (!py::isinstance<py::buffer>(file)) {
    std::filesystem::path path = to_path(file);
    return {std::make_shared<Reader>(without_gil([&] { return Reader::open(path, options); })),
            settings, path};
  }
  // This copies any buffer but `bytes`, which cannot change.
  py::bytes bytes = py::module_::import("builtins").attr("bytes")(file);
  std::span contents = std::as_bytes(std::span(static_cast<std::string_view>(bytes)));
  Reader reader = without_gil([&] { return Reader::borrow(contents, options, name); });
  auto owner = std::make_shared<Dependent<Reader>>(
      Dependent<Reader>{share(std::move(bytes)), {}, std::move(reader)});
  return {{owner, &owner->source}, settings, name};
}

ProfileHandle to_profile(py::handle profile, const Settings &settings) {
  if (py::isinstance<ProfileHandle>(profile))
    return profile.cast<ProfileHandle>();
  return ReaderHandle::open(profile, settings);
}

py::iterable profiles_of(py::handle profiles) {
  if (py::isinstance<ProfileHandle>(profiles) || py::isinstance<py::buffer>(profiles))
    return py::make_tuple(profiles);
  return iterable_of(profiles);
}

py::object key_to_python(const Names &names, NameId name, std::span<const Frame> callers) {
  return callers.empty() ? to_python(names[name]) : to_str(key_text(names, name, callers));
}

} // namespace sprof::python
