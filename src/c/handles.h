// What the C API's handles hold, and the conversions that its files share.
#pragma once

#include "sprof/lookup.h"
#include "sprof/matcher.h"
#include "sprof/profile.h"
#include "sprof/reader.h"
#include "sprof/sprof.h"

#include <bit>
#include <cstddef>
#include <initializer_list>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the C API names these.
struct sprof_reader {
  sprof_reader(sprof::Reader opened, const sprof::Limits &chosen, std::vector<std::byte> own = {})
      : bytes(std::move(own)), reader(std::move(opened)), lookup(reader), limits(chosen) {}

  std::vector<std::byte> bytes; ///< What `reader` borrows, if the caller does not keep it.
  sprof::Reader reader;
  sprof::Lookup lookup;
  sprof::Limits limits; ///< Also for writing what it has read.
  /// Kept from its first use, since the caller gets a pointer to its entries.
  mutable std::optional<sprof::Summary> summary;
  mutable std::mutex summary_mutex;
};

struct sprof_program {
  sprof::Program program;
};

struct sprof_renames {
  sprof::RenameList list;
};

struct sprof_match {
  sprof::Match found;
  bool is_of_module; ///< It comes from match_module().
};

struct sprof_bytes {
  std::vector<std::byte> bytes;
};

struct sprof_profile {
  struct Node {
    sprof::NodeId id;
    uint32_t depth; ///< 0 for the function itself.
  };

  sprof::Profile profile;
  sprof::FunctionBuilder builder = {};
  /// By the number that the caller knows. Empty between functions.
  std::vector<Node> nodes = {};
  sprof::Limits limits = {}; ///< For building and writing: those of the reader that it came from.
};
// NOLINTEND(readability-identifier-naming)

namespace sprof::c {

/// A copy of `error` that the C caller owns. May throw.
sprof_error *new_error(const Error &error);
/// For the exception being handled.
sprof_error *current_error() noexcept;

/// Runs `body`, which returns Result<void>, and lets no exception out.
template <class Body> sprof_error *guarded(Body &&body) noexcept {
  try {
    Result<void> result = body();
    return result.ok() ? nullptr : new_error(result.error());
  } catch (...) {
    return current_error();
  }
}

inline Error invalid_argument(std::string what) {
  return {ErrorCode::InvalidArgument, std::move(what)};
}

inline Error no_such_node(uint32_t node) {
  return invalid_argument("the function has no node " + std::to_string(node));
}

/// What sprof_name_of(NULL) gives: text that has a size and is not there.
inline constexpr sprof_name kNullName = {nullptr, 1, 0};

inline bool is_present(const sprof_name &name) {
  return name.text != nullptr || name.size == 0 || name.guid != 0;
}

template <class T> bool is_present(T *pointer) { return pointer != nullptr; }

/// An error for the first argument that is not present. `names` has them all, between commas.
Result<void> require_present(std::string_view names, std::initializer_list<bool> is_present);

template <class... Arguments>
Result<void> require_arguments(std::string_view names, const Arguments &...arguments) {
  return require_present(names, {is_present(arguments)...});
}

/// Returns an error that names the first of these pointers or sprof_names that is NULL.
#define SPROF_REQUIRE(...) SPROF_CHECK(sprof::c::require_arguments(#__VA_ARGS__, __VA_ARGS__))

/// The caller's array, which errors call `name`.
template <class T>
Result<std::span<const T>> array_of(std::string_view name, const T *items, size_t count) {
  if (items == nullptr && count != 0)
    return invalid_argument(std::string(name) + " is NULL, but its count is not 0");
  if (count > PTRDIFF_MAX / sizeof(T))
    return invalid_argument("the count of " + std::string(name) + " is more than memory can hold");
  return std::span(items, count);
}

/// In C, an option that is 0 keeps its default.
template <class T> void override_default(T &option, std::type_identity_t<T> given) {
  option = given != 0 ? given : option;
}

inline Result<SuffixPolicy> suffix_policy_of(uint32_t number) {
  // By SPROF_SUFFIXES_*.
  constexpr SuffixPolicy kPolicies[] = {SuffixPolicy::Selected, SuffixPolicy::All,
                                        SuffixPolicy::None};
  if (number >= std::size(kPolicies))
    return invalid_argument("unknown suffix policy " + std::to_string(number));
  return kPolicies[number];
}

inline Result<void> require_no_open_function(const sprof_profile *profile) {
  if (!profile->nodes.empty())
    return invalid_argument("a function was begun and not ended");
  return {};
}

/// Hands the caller a profile that was made from `source`, or passes its error on.
inline Result<void> give_profile(Result<Profile> made, const sprof_reader &source,
                                 sprof_profile **profile) {
  SPROF_CHECK(made);
  *profile = new sprof_profile{.profile = *std::move(made), .limits = source.limits};
  return {};
}

inline Name from_c(sprof_name name) {
  return name.text ? Name(std::string_view(name.text, name.size)) : Name(Guid{name.guid});
}

inline sprof_name to_c(Name name) {
  if (!name.has_text())
    return {nullptr, 0, static_cast<uint64_t>(name.guid())};
  return {name.text().data(), name.text().size(), 0};
}

inline Location from_c(sprof_location location) { return {location.line, location.discriminator}; }

// A Function is one pointer to what its reader owns, so it can serve as the handle.
inline const sprof_function *handle_of(Function function) {
  return std::bit_cast<const sprof_function *>(function);
}

inline Function function_of(const sprof_function *handle) {
  return std::bit_cast<Function>(handle);
}

/// In the order of their bits.
inline constexpr bool Traits::*kTraitBits[] = {
    &Traits::context_sensitive, &Traits::probe_based, &Traits::pre_inlined,
    &Traits::flow_sensitive,    &Traits::partial,     &Traits::md5_names,
    &Traits::unique_suffixes,   &Traits::vtables,     &Traits::split_layout};

} // namespace sprof::c
