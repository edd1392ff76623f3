// The C API's handles and errors, for tests in C++.
#pragma once

#include "sprof/sprof.h"
#include "support/testing.h"

#include <memory>
#include <string_view>

namespace sprof::test {

inline void ok(sprof_error *error) {
  if (error != nullptr)
    FAIL(sprof_error_message(error));
}

inline sprof_error_kind kind_of(sprof_error *error) {
  REQUIRE(error != nullptr);
  sprof_error_kind kind = sprof_error_code(error);
  CHECK(*sprof_error_message(error) != '\0');
  sprof_error_free(error);
  return kind;
}

template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;

inline Owned<sprof_reader> borrow(std::string_view bytes,
                                  const sprof_read_options *options = nullptr) {
  sprof_reader *reader = nullptr;
  ok(sprof_reader_borrow(bytes.data(), bytes.size(), options, &reader));
  return {reader, sprof_reader_free};
}

inline constexpr std::string_view kText = "serve:900:7\n"
                                          " 1: 100 brew:100\n"
                                          " 2.3: tidy:800\n"
                                          "  1: 800\n"
                                          "brew:300:100\n"
                                          " 1: 300 pour:300\n";

} // namespace sprof::test
