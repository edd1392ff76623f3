// Binary files spelled out by hand.
#pragma once

#include "support/testing.h"

#include <initializer_list>

namespace sprof::test {

inline std::string uleb(std::initializer_list<uint64_t> values) {
  std::string bytes;
  for (uint64_t value : values) {
    for (; value >= 0x80; value >>= 7)
      bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }
  return bytes;
}

template <class T> std::string fixed(std::initializer_list<T> values) {
  return {reinterpret_cast<const char *>(values.begin()), values.size() * sizeof(T)};
}

inline std::string strings(std::initializer_list<std::string> names) {
  std::string bytes;
  for (const std::string &name : names)
    bytes += name + '\0';
  return bytes;
}

constexpr uint64_t flag(unsigned bit) { return uint64_t{1} << bit; }

struct RawSection {
  uint64_t type;
  uint64_t flags;
  std::string bytes;
};

inline std::string ext_binary(const std::vector<RawSection> &sections, uint64_t version = 103) {
  std::string file = uleb({0x5350524F46343204, version}) + fixed<uint64_t>({sections.size()});
  std::string payloads;
  uint64_t start = file.size() + 32 * sections.size();
  for (const RawSection &section : sections) {
    file += fixed<uint64_t>(
        {section.type, section.flags, start + payloads.size(), section.bytes.size()});
    payloads += section.bytes;
  }
  return file + payloads;
}

inline RawSection empty_summary(uint64_t flags = 0) { return {1, flags, uleb({0, 0, 0, 0, 0, 0})}; }

/// A reader with the bytes that it borrows.
class Opened {
public:
  explicit Opened(std::string bytes, const ReadOptions &options = {})
      : bytes_(bytes.begin(), bytes.end()),
        reader_(require_ok(Reader::borrow(std::as_bytes(std::span(bytes_)), options))) {}

  const Reader &operator*() const { return reader_; }
  const Reader *operator->() const { return &reader_; }

private:
  std::vector<char> bytes_;
  Reader reader_;
};

/// The error from opening `bytes` or, failing that, from checking them.
inline Error first_error(std::string_view bytes, const ReadOptions &options = {}) {
  Result<Reader> reader = Reader::borrow(bytes_of(bytes), options, "in.prof");
  return reader ? require_error(reader->check()) : reader.error();
}

} // namespace sprof::test
