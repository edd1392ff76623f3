#pragma once

#include "sprof/export.h"
#include "sprof/files.h"
#include "sprof/limits.h"
#include "sprof/profile.h"
#include "sprof/section.h"
#include "sprof/source.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// How many bits of a flow-sensitive discriminator a reader keeps. Locations that become equal are
/// summed. A compiler's IR loader uses Base, and its later passes the others.
enum class DiscriminatorPass : uint8_t { Base, Pass1, Pass2, Pass3, PassLast };

struct ReadOptions {
  DiscriminatorPass discriminator_pass = DiscriminatorPass::PassLast;
  /// Says that the profile is flow-sensitive, which only extended binary can say for itself.
  bool flow_sensitive = false;
  /// Leaves out functions that are marked as flat, as a compiler does after a ThinLTO link.
  bool skip_flat = false;
  Limits limits = {};
  /// For parsing text and inflating while opening, and for load_module() and extract().
  unsigned threads = 1;
  FileOptions file = {};
};

/// A function of the module being compiled, as the IR names it.
struct IrName {
  std::string_view name;
  SuffixPolicy policy = SuffixPolicy::Selected;
};

/// Which versions of a function to take; see Source::has_versions().
enum class Versions : uint8_t { All, Heaviest };

/// A profile opened for look-up. In extended binary, opening decodes no function, and each is
/// decoded on first use; the other formats are read whole by open(). The reader is the cache:
/// loading twice is free and changes nothing. Const members may be called from any thread. Views
/// stay valid until the Reader is destroyed, and moving it does not disturb them. Every NameId here
/// indexes names().
class SPROF_EXPORT Reader final : public Source {
public:
  /// Maps `path` and detects its format. A pipe, or "-" for standard input, is read into memory.
  /// The file may be replaced or deleted while it is open. If it may be overwritten in place, set
  /// FileOptions::copy.
  static Result<Reader> open(const std::filesystem::path &path, const ReadOptions &options = {});

  /// As open(), over bytes that the caller keeps alive. Nothing past the span is read. Errors give
  /// `name` as their file.
  static Result<Reader> borrow(std::span<const std::byte> bytes, const ReadOptions &options = {},
                               std::string name = {});

  Reader(Reader &&) noexcept;
  Reader &operator=(Reader &&) noexcept;
  ~Reader() override;

  Format format() const;
  /// The number in the file's header; 0 for text.
  uint64_t version() const;
  uint64_t file_size() const;
  /// In table order. Empty unless the format is extended binary.
  std::span<const Section> sections() const;
  /// Whether the file has an index that this reader uses.
  bool indexed() const;
  /// The last argument of canonical_name() for this file: Traits::unique_suffixes in extended
  /// binary, and always true in the other formats, as in a compiler.
  bool keeps_unique_suffix() const;
  /// Sentences that name what the file holds and the reader passes over, such as unknown sections.
  /// Complete once every function has been read.
  std::vector<std::string> skipped() const;

  /// The record with exactly this name or GUID and no callers. Decodes no function. Most functions
  /// have no profile, so a miss is not an error.
  Result<std::optional<FunctionIndex>> find(Name name) const;

  /// The record of `name` under exactly these callers, outermost first. Decodes no function.
  Result<std::optional<FunctionIndex>> find(NameId name, std::span<const Frame> callers) const;

  /// All that a compiler loads for these names, in index order: each one's record or, in a
  /// context-sensitive profile, every context that ends in it and all contexts that extend those.
  /// Decodes no function.
  Result<std::vector<FunctionIndex>> select(std::span<const Name> names) const;

  /// The name of a function, without decoding it.
  Result<NameId> name_of(FunctionIndex index) const;

  /// Every name that has a record or context, once, in id order. It reads the whole name table and
  /// offset table, but decodes no function.
  Result<std::vector<NameId>> function_names(unsigned threads = 1) const;

  /// Those of function_names() whose base name is one of `identifiers`, and perhaps a few that have
  /// one elsewhere. The base name of `farm::Hen::feed(int)` is "feed", and that of a constructor or
  /// an operator is its class's. The index of a large file finds them without reading other names.
  Result<std::vector<NameId>>
  function_names_with_base(std::span<const std::string_view> identifiers,
                           unsigned threads = 1) const;

  /// Damage inside a function is reported here, not by open(); the others stay readable.
  Result<Function> load(FunctionIndex index) const;
  /// find(), then load().
  Result<std::optional<Function>> load(Name name) const;
  /// Loads select() of the canonical form of each name.
  Result<std::vector<Function>> load_module(std::span<const IrName> names) const;
  /// Loads and keeps every function, in index order.
  Result<std::vector<Function>> load_all(unsigned threads = 1) const;
  /// The functions that have been loaded so far, in index order.
  std::vector<FunctionIndex> loaded() const;

  /// A profile of just these functions, each once and in index order, with this one's traits but no
  /// symbol list. It stores the summary of the whole, so that what is hot stays the same. It has
  /// name ids of its own. Versions::All also takes the descriptions of their nodes.
  Result<Profile> extract(std::span<const FunctionIndex> functions,
                          Versions versions = Versions::All) const;

  /// Whether the name is anywhere in the profile: as a function, an inlinee, a call target or a
  /// caller. Decodes no function. Like a compiler, it does not see the names of the versions
  /// section, which only hidden versions use and which come last in names().
  Result<std::optional<NameId>> find_name(Name name) const;
  /// Any name by number, with an error if the id is out of range or its bytes are damaged.
  Result<Name> name(NameId id) const;

  bool has_symbol_list() const;
  /// Decodes no function.
  Result<bool> in_symbol_list(Name name) const;

  /// Decodes and verifies everything, and keeps nothing. That includes the index, unless
  /// ReadOptions::skip_flat hides part of what it describes.
  Result<void> check(unsigned threads = 1) const;

  /// An error if the mapped file has been written to since it was opened, in which case nothing
  /// that was read from it can be trusted.
  Result<void> check_unchanged() const;

  /// How many records have been decoded since opening, by any member.
  uint64_t records_decoded() const;

  const Traits &traits() const override;
  const Names &names() const override;
  uint32_t function_count() const override;
  Result<void> prepare(unsigned threads) const override;
  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const override;
  void will_read(std::span<const FunctionIndex> indexes) const override;
  bool has_versions() const override;
  /// Damage to the stored versions is reported here and by check(), never by read() or load(). So
  /// is damage to the descriptions of a line profile, which give its nodes their checksums.
  Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                             const VersionVisitor &visit) const override;
  bool has_descriptions() const override;
  /// Inflates only the piece of the descriptions section that has this name, and keeps it.
  Result<std::string> description(NameId name, uint64_t checksum) const override;
  Result<std::vector<Name>> symbols() const override;
  std::optional<Summary> stored_summary() const override;

private:
  friend class Lookup;
  struct Impl;

  explicit Reader(std::unique_ptr<Impl> impl);
  /// A second handle to `impl`, which does not own it.
  explicit Reader(Impl *impl);
  const Reader &pinned() const override;
  /// The start of names(), without those that only hidden versions use.
  const Names &visible_names() const;

  std::unique_ptr<Impl> owned_;
  Impl *impl_;
};

} // namespace sprof
