// Usage: beside-llvm PROFILE...
//
// Two threads per profile share its reader, while each also uses the process's libLLVM. Prints the
// digest of each profile's text.
#include <sprof/lookup.h>
#include <sprof/writer.h>

#include <iostream>
#include <thread>

extern "C" {
void *LLVMContextCreate();
void LLVMContextDispose(void *context);
}

namespace {

sprof::Result<sprof::Guid> digest(const sprof::Reader &reader) {
  void *context = LLVMContextCreate();
  SPROF_CHECK(reader.load_all(2));
  SPROF_TRY(std::vector<std::byte> text, sprof::encode(reader, {.format = sprof::Format::Text}));
  LLVMContextDispose(context);
  return sprof::guid_of({reinterpret_cast<const char *>(text.data()), text.size()});
}

sprof::Result<void> run(std::span<char *> paths) {
  std::vector<sprof::Reader> readers;
  for (const char *path : paths) {
    SPROF_TRY(sprof::Reader reader, sprof::Reader::open(path));
    readers.push_back(std::move(reader));
  }
  std::vector<sprof::Result<sprof::Guid>> digests(2 * readers.size(), sprof::Guid{});
  std::vector<std::thread> threads;
  threads.reserve(digests.size());
  for (size_t i = 0; i < digests.size(); i++)
    threads.emplace_back([&, i] { digests[i] = digest(readers[i / 2]); });
  for (std::thread &thread : threads)
    thread.join();
  for (const sprof::Result<sprof::Guid> &result : digests) {
    SPROF_CHECK(result);
    std::cout << static_cast<uint64_t>(*result) << '\n';
  }
  std::cout << sprof::demangle("_Z4brewi") << '\n';
  return {};
}

} // namespace

int main(int argc, char **argv) {
  sprof::Result<void> result = run({argv + 1, argv + argc});
  if (!result)
    std::cerr << result.error().message() << '\n';
  return result ? 0 : 1;
}
