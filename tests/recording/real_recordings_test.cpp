// Other people's recordings, against what `perf script` prints for them.
#include "recording/perf/read_recording.h"
#include "support/testing.h"

#include <algorithm>
#include <sstream>

namespace sprof::test {
namespace {

using namespace recording;

/// A line for each sample and mapping, much as perf prints them.
class Transcript final : public RecordSink {
public:
  void on_build_id(std::string_view, std::string_view) override {}
  void on_fork(const Task &) override {}
  void on_exec(ProcessId) override {}
  void on_exit(const Task &) override {}

  void on_mapping(const Mapping &mapping) override {
    std::ostringstream line;
    line << mapping.process << std::hex << std::showbase << " [" << mapping.start << '('
         << mapping.size << ") @ " << mapping.file_offset << ' ' << mapping.path;
    lines.push_back(line.str());
  }

  void on_sample(const Sample &sample) override {
    std::ostringstream line;
    line << sample.process << std::hex << ' ' << sample.place.address;
    for (const Branch &branch : sample.branches)
      line << " 0x" << branch.from << "/0x" << branch.to;
    lines.push_back(line.str());
  }

  std::vector<std::string> lines;
};

Result<std::vector<std::string>> transcribe(const std::filesystem::path &path) {
  SPROF_TRY(InputStream input, InputStream::open(path));
  Transcript transcript;
  SPROF_CHECK(read_recording(input, transcript));
  std::ranges::sort(transcript.lines);
  return std::move(transcript.lines);
}

/// The same lines from perf's own, with no help from sprof's parser.
std::vector<std::string> shorten(const std::string &text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) {
    std::istringstream stream(line);
    std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (words.at(1).starts_with("PERF_RECORD_MMAP")) {
      size_t path = line.find(' ', line.find("]: ") + 3);
      lines.push_back(words[2].substr(0, words[2].find('/')) + " " + words[3] + " @ " +
                      words[5].substr(0, words[5].find(']')) + line.substr(path));
      continue;
    }
    lines.push_back(words[0] + " " + words[1]);
    for (const std::string &branch : std::span(words).subspan(2))
      lines.back() += " " + branch.substr(0, branch.find('/', branch.find('/') + 1));
  }
  std::ranges::sort(lines);
  return lines;
}

} // namespace

TEST_CASE("real recordings give the samples, branches and mappings that perf prints") {
  if (run({"env", "perf", "--version"}).status != 0)
    return report_skip("needs perf, to compare with");
  for (const std::filesystem::path &path : corpus_files("../recordings")) {
    if (!path.filename().string().starts_with("perf.data"))
      continue;
    CAPTURE(path);
    Result<std::vector<std::string>> lines = transcribe(path);
    if (contains(path.filename().string(), "intel_pt")) {
      CHECK(contains(require_error(lines).what, "hardware trace (Intel PT)"));
      continue;
    }
    auto script = [&](const char *fields) {
      return run_ok({"perf", "script", "-f", "-G", "-F", fields, "--show-mmap-events", "-i", path});
    };
    std::string text = script("pid,ip,brstack");
    std::vector<std::string> expected = shorten(text);
    REQUIRE_FALSE(expected.empty());
    CHECK((require_ok(lines) == expected));

    TempDir dir;
    CHECK((require_ok(transcribe(dir.write("short", text))) == expected));
    std::string all_fields = script("comm,pid,tid,time,event,ip,sym,dso,brstack");
    CHECK((require_ok(transcribe(dir.write("long", all_fields))) == expected));
  }
}

} // namespace sprof::test
