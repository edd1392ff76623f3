// The C API: errors, names, bytes and the version.
#include "c/handles.h"

#include <algorithm>
#include <new>

struct sprof_error { // NOLINT(readability-identifier-naming)
  sprof_error_kind kind;
  const char *message;
  /// Holds the message, unless the error is one of the constants below.
  std::string *owned;
};

namespace sprof::c {
namespace {

static_assert(SPROF_ERROR_INVALID_ARGUMENT == static_cast<int>(ErrorCode::InvalidArgument));

// Reporting these must not need memory.
constexpr sprof_error kOutOfMemory{SPROF_ERROR_OUT_OF_MEMORY, "out of memory", nullptr};
constexpr sprof_error kUnexpected{SPROF_ERROR_UNEXPECTED, "unexpected exception", nullptr};

} // namespace

sprof_error *new_error(const Error &error) {
  auto message = std::make_unique<std::string>(error.message());
  auto *made =
      new sprof_error{static_cast<sprof_error_kind>(error.code), message->c_str(), nullptr};
  made->owned = message.release();
  return made;
}

sprof_error *current_error() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc &) {
    return const_cast<sprof_error *>(&kOutOfMemory);
  } catch (...) {
    return const_cast<sprof_error *>(&kUnexpected);
  }
}

Result<void> require_present(std::string_view names, std::initializer_list<bool> is_present) {
  constexpr std::string_view kSeparator = ", ";
  for (bool present : is_present) {
    std::string_view name = names.substr(0, names.find(kSeparator));
    if (!present)
      return invalid_argument(std::string(name) + " is NULL");
    names.remove_prefix(std::min(names.size(), name.size() + kSeparator.size()));
  }
  return {};
}

} // namespace sprof::c

const char *sprof_version() { return SPROF_VERSION; }

sprof_error_kind sprof_error_code(const sprof_error *error) {
  return error != nullptr ? error->kind : SPROF_ERROR_INVALID_ARGUMENT;
}

const char *sprof_error_message(const sprof_error *error) {
  return error != nullptr ? error->message : "no error";
}

void sprof_error_free(sprof_error *error) {
  if (error != nullptr && error->owned != nullptr) {
    delete error->owned;
    delete error;
  }
}

sprof_name sprof_name_of(const char *text) {
  return text != nullptr ? sprof::c::to_c(text) : sprof::c::kNullName;
}

uint64_t sprof_guid_of(sprof_name name) {
  return static_cast<uint64_t>(sprof::c::from_c(name).guid());
}

const void *sprof_bytes_data(const sprof_bytes *bytes) {
  return bytes != nullptr ? bytes->bytes.data() : nullptr;
}

size_t sprof_bytes_size(const sprof_bytes *bytes) {
  return bytes != nullptr ? bytes->bytes.size() : 0;
}

void sprof_bytes_free(sprof_bytes *bytes) { delete bytes; }
