#pragma once

#include "profile/descriptions.h"
#include "sprof/reader.h"
#include "support/io/input_file.h"

#include <atomic>
#include <memory>
#include <vector>

namespace sprof {

/// What a Reader needs from a format. Members are as Reader's unless said otherwise. In a
/// context-sensitive profile, functions are numbered in context order, so that the contexts that
/// extend one follow it directly.
class Store {
public:
  Format format = Format::Text;
  uint64_t version = 0;
  Traits traits;
  std::vector<Section> sections;
  std::optional<Summary> summary;
  mutable std::atomic<uint64_t> records_decoded = 0;

  virtual ~Store() = default;

  virtual const Names &names() const = 0;
  virtual uint32_t function_count() const = 0;

  /// For each name, appends the functions whose own name it is, whatever their callers.
  virtual Result<void> find_functions(std::span<const Name> names,
                                      std::vector<FunctionIndex> &found) const = 0;
  /// Replaces `callers`, and returns the function's own name.
  virtual Result<NameId> key_of(FunctionIndex index, std::vector<Frame> &callers) const = 0;
  /// Sets the entry of each function's own name. All of names() is then quick to read.
  virtual Result<void> mark_function_names(std::vector<bool> &marks, unsigned threads) const = 0;
  /// Appends at least the functions' names that have one of these base identifiers, and returns
  /// true, if that can be done without reading all names.
  virtual Result<bool> find_by_base(std::span<const std::string_view> /*identifiers*/,
                                    std::vector<NameId> & /*found*/) const {
    return false;
  }
  virtual Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const = 0;
  virtual void will_read(std::span<const FunctionIndex> indexes) const = 0;
  virtual bool has_versions() const = 0;
  virtual Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                                     const VersionVisitor &visit) const = 0;
  virtual Result<std::optional<NameId>> find_name(Name name) const = 0;

  /// Whether what read() returns lasts as long as the store.
  virtual bool keeps_functions() const { return true; }
  virtual Result<Name> name(NameId id) const { return names()[id]; }

  /// The start of names(), without those that only hidden versions use.
  virtual const Names &visible_names() const { return names(); }

  virtual bool indexed() const { return false; }
  virtual std::vector<std::string> skipped() const { return {}; }
  virtual bool has_symbol_list() const { return false; }
  virtual Result<bool> in_symbol_list(Name /*name*/) const { return false; }
  virtual Result<std::vector<Name>> symbols() const { return std::vector<Name>(); }
  virtual bool has_descriptions() const { return false; }
  virtual Result<std::string_view> description(BodyKey /*body*/) const {
    return std::string_view();
  }
  /// Verifies the descriptions against `bodies`, which list_bodies() gave for this store.
  virtual Result<void> check_descriptions(std::span<const BodyKey> /*bodies*/) const { return {}; }
  virtual Result<void> prepare(unsigned /*threads*/) const { return {}; }
  /// Verifies what reading every function does not.
  virtual Result<void> check_rest(unsigned /*threads*/) const { return {}; }
};

} // namespace sprof
