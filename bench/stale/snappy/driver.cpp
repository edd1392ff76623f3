// Compresses pages, records and columns, and restores them in each way that Snappy offers. Usage: driver ROUNDS
#include <snappy-sinksource.h>
#include <snappy.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

static unsigned next(unsigned bound) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (state >> 33) % bound;
}

static std::string generate(int kind, size_t size) {
  static std::vector<std::string> words;
  while (words.size() < 400) {
    words.emplace_back(2 + next(8), ' ');
    for (char &letter : words.back()) letter = 'a' + next(26);
  }
  auto word = [] { return words[next(1 + next(400))]; };
  std::string data;
  while (data.size() < size) {
    if (kind == 0) {
      data += "    <li class=\"entry\"><a href=\"/wiki/" + word() + "\">";
      for (unsigned n = 1 + next(14); n > 0; --n) data += word() + ' ';
      data += "</a></li>\n";
    } else if (kind == 1) {
      data += "{\"id\":" + std::to_string(next(999999)) + ",\"user\":\"" + word() + "\",\"active\":" +
              (next(4) ? "true" : "false") + ",\"tags\":[\"" + word() + "\"]}\n";
    } else if (next(10) == 0) {
      for (unsigned n = next(400); n > 0; --n) data += char(next(256));
    } else {
      unsigned value = next(5000);
      for (unsigned n = 1 + next(next(4) ? 3 : 30); n > 0; --n) data.append(reinterpret_cast<char *>(&value), 4);
    }
  }
  return data;
}

// Hands over its bytes a packet at a time.
class Packets : public snappy::Source {
public:
  explicit Packets(const std::string &data) : at_(data.data()), left_(data.size()) {}
  size_t Available() const override { return left_; }
  const char *Peek(size_t *length) override { return *length = std::min<size_t>(left_, 1400), at_; }
  void Skip(size_t count) override { at_ += count, left_ -= count; }

private:
  const char *at_;
  size_t left_;
};

class Appender : public snappy::Sink {
public:
  explicit Appender(std::string &out) : out_(out) { out.clear(); }
  void Append(const char *bytes, size_t count) override { out_.append(bytes, count); }

private:
  std::string &out_;
};

static bool restore(unsigned way, const std::string &packed, std::string &out) {
  if (way == 0) {
    Packets source(packed);
    Appender sink(out);
    return snappy::Uncompress(&source, &sink);
  }
  if (way == 1) {
    size_t half = out.size() / 2;
    iovec parts[] = {{out.data(), half}, {out.data() + half, out.size() - half}};
    return snappy::RawUncompressToIOVec(packed.data(), packed.size(), parts, 2);
  }
  if (way == 2 && !snappy::IsValidCompressedBuffer(packed.data(), packed.size())) return false;
  return snappy::Uncompress(packed.data(), packed.size(), &out);
}

int main(int argc, char **argv) {
  std::vector<std::string> inputs;
  for (int i = 0; i < 24; ++i) inputs.push_back(generate(i % 3, i < 3 ? 80000 : 300 + next(8000)));
  size_t total = 0;
  std::string packed, restored;
  for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; --round)
    for (const std::string &input : inputs) {
      total += snappy::Compress(input.data(), input.size(), &packed);
      for (int reads = 0; reads < 2; ++reads) {
        restored.assign(input.size(), 0);
        if (!restore(next(6), packed, restored) || restored != input)
          return fputs("the data did not come back\n", stderr), 1;
      }
    }
  printf("%zu\n", total);
}
