// The file is text, with each hash in hexadecimal:
//
//   sprof-bisect-1 PROFILES TEST
//   TRIAL pass|fail|skip                for each run
#include "bisect/run_log.h"

#include "sprof/files.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace sprof {
namespace {

constexpr llvm::StringRef kMagic = "sprof-bisect-1";
constexpr unsigned kHexadecimal = 16;
/// In the order of Outcome.
constexpr std::array<llvm::StringRef, 3> kOutcomeWords = {"pass", "fail", "skip"};

llvm::SmallVector<llvm::StringRef> words_of(const ListLine &line) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(line.text, words);
  return words;
}

Result<void> check_header(std::span<const ListLine> lines, SearchIdentity identity,
                          const std::string &file) {
  auto refuse = [&](ErrorCode code, const std::string &why) {
    return Error{code, why + "; remove it to start again, or keep the state in another file", file};
  };
  llvm::SmallVector<llvm::StringRef> words;
  if (!lines.empty())
    words = words_of(lines.front());
  if (words.size() != 3 || words[0] != kMagic)
    return refuse(ErrorCode::UnknownFormat, "this is not the state of a bisection");
  if (words[1] != llvm::utohexstr(identity.profiles))
    return refuse(ErrorCode::Incompatible,
                  "this is the state of a bisection of other profiles, or in another format");
  if (words[2] != llvm::utohexstr(identity.test))
    return refuse(ErrorCode::Incompatible, "this is the state of a bisection with another command");
  return {};
}

} // namespace

Result<RunLog> RunLog::open(const std::filesystem::path &path, SearchIdentity identity) {
  RunLog log(path, identity);
  // An empty file is one that was made to reserve the name, as by mktemp.
  std::error_code unknown;
  if (std::filesystem::exists(path, unknown) && !std::filesystem::is_empty(path, unknown))
    SPROF_CHECK(log.read());
  return log;
}

Result<void> RunLog::read() {
  SPROF_TRY(std::vector<ListLine> lines, read_list(path_));
  SPROF_CHECK(check_header(lines, identity_, path_));
  for (const ListLine &line : std::span(lines).subspan(1)) {
    llvm::SmallVector<llvm::StringRef> words = words_of(line);
    uint64_t trial = 0;
    const auto *outcome = std::ranges::find(kOutcomeWords, words.size() == 2 ? words[1] : "");
    if (outcome == kOutcomeWords.end() || words[0].getAsInteger(kHexadecimal, trial))
      return Error{.code = ErrorCode::Malformed,
                   .what = "expected a hash, then pass, fail or skip",
                   .file = path_,
                   .line = line.number};
    outcomes_[trial] = static_cast<Outcome>(outcome - kOutcomeWords.begin());
  }
  return {};
}

std::optional<Outcome> RunLog::find(uint64_t trial) const {
  auto found = outcomes_.find(trial);
  return found == outcomes_.end() ? std::nullopt : std::optional(found->second);
}

Result<void> RunLog::add(uint64_t trial, Outcome outcome) {
  outcomes_[trial] = outcome;
  if (path_.empty())
    return {};
  std::string text = kMagic.str() + " " + llvm::utohexstr(identity_.profiles) + " " +
                     llvm::utohexstr(identity_.test) + "\n";
  for (const auto &[hash, known] : outcomes_)
    text += llvm::utohexstr(hash) + " " + kOutcomeWords[static_cast<size_t>(known)].str() + "\n";
  SPROF_TRY(OutputFile file, OutputFile::create(path_));
  SPROF_CHECK(file.write(text));
  return file.commit(/*sync=*/true);
}

void RunLog::remove_file() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

} // namespace sprof
