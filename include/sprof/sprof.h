// The C API: a thin layer over the C++ API, whose headers give the details of each operation.
//
// - Errors: a call that can fail returns a sprof_error, which the caller frees, or NULL for
//   success. On failure its outputs are left alone. No exception crosses this API.
// - Ownership: a handle that a call makes belongs to the caller, who frees it with the _free call
//   of its type; those accept NULL. Arguments are copied unless a call says otherwise. A pointer or
//   name that a handle gives out lasts until that handle is freed.
// - Threads: calls that take a const handle may run on any threads at once.
// - Arguments: options may be NULL, and so may an array whose count is 0. Any other NULL, and any
//   number out of range, is SPROF_ERROR_INVALID_ARGUMENT. A call that returns no error gives 0,
//   false or NULL instead.
// - ABI: a struct keeps its layout from one release to the next. More members come in a new struct.
#ifndef SPROF_SPROF_H
#define SPROF_SPROF_H

#include "sprof/export.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming, modernize-*): this is C.

typedef struct sprof_error sprof_error;
typedef struct sprof_reader sprof_reader;
typedef struct sprof_function sprof_function;
typedef struct sprof_program sprof_program;
typedef struct sprof_match sprof_match;
typedef struct sprof_profile sprof_profile;
typedef struct sprof_renames sprof_renames;
typedef struct sprof_bytes sprof_bytes;

/// Such as "0.1.0".
SPROF_EXPORT const char *sprof_version(void);

// Errors

/// The cases of sprof::ErrorCode, and two of this API's own.
typedef enum {
  SPROF_ERROR_IO,
  SPROF_ERROR_UNKNOWN_FORMAT,
  SPROF_ERROR_UNSUPPORTED,
  SPROF_ERROR_TRUNCATED,
  SPROF_ERROR_MALFORMED,
  SPROF_ERROR_LIMIT_EXCEEDED,
  SPROF_ERROR_INCOMPATIBLE,
  SPROF_ERROR_INVALID_ARGUMENT,
  /// A handle that the call was changing may only be freed.
  SPROF_ERROR_OUT_OF_MEMORY = 100,
  /// An exception from the C++ runtime, or from the caller's own callback.
  SPROF_ERROR_UNEXPECTED,
} sprof_error_kind;

/// SPROF_ERROR_INVALID_ARGUMENT if `error` is NULL.
SPROF_EXPORT sprof_error_kind sprof_error_code(const sprof_error *error);
/// One line that says what went wrong and where. It is never NULL.
SPROF_EXPORT const char *sprof_error_message(const sprof_error *error);
SPROF_EXPORT void sprof_error_free(sprof_error *error);

// Values

/// `size` bytes with no final NUL or, if `text` is NULL, only a GUID.
typedef struct {
  const char *text;
  size_t size;
  uint64_t guid;
} sprof_name;

/// Borrows a NUL-terminated string. NULL gives a name that every call refuses.
SPROF_EXPORT sprof_name sprof_name_of(const char *text);
/// Hashes the text, if there is one.
SPROF_EXPORT uint64_t sprof_guid_of(sprof_name name);

/// `line` counts from the function's first line, or is a probe's index.
typedef struct {
  uint32_t line;
  uint32_t discriminator;
} sprof_location;

typedef struct {
  sprof_location location;
  uint64_t count;
} sprof_line;

/// A callee or a vtable. sprof_reader_name() turns a `name_id` into a name.
typedef struct {
  sprof_location location;
  uint32_t name_id;
  uint64_t count;
} sprof_target;

/// One caller in a calling context.
typedef struct {
  uint32_t name_id;
  sprof_location location;
} sprof_frame;

/// The bits of a profile's traits.
enum {
  SPROF_CONTEXT_SENSITIVE = 1 << 0,
  SPROF_PROBE_BASED = 1 << 1,
  SPROF_PRE_INLINED = 1 << 2,
  SPROF_FLOW_SENSITIVE = 1 << 3,
  SPROF_PARTIAL = 1 << 4,
  SPROF_MD5_NAMES = 1 << 5,
  SPROF_UNIQUE_SUFFIXES = 1 << 6,
  SPROF_VTABLES = 1 << 7,
  SPROF_SPLIT_LAYOUT = 1 << 8,
};

/// Which endings the compiler cuts from an IR name. See sprof::SuffixPolicy.
enum { SPROF_SUFFIXES_SELECTED, SPROF_SUFFIXES_ALL, SPROF_SUFFIXES_NONE };

/// The bytes of a file, in memory. They have no final NUL.
SPROF_EXPORT const void *sprof_bytes_data(const sprof_bytes *bytes);
SPROF_EXPORT size_t sprof_bytes_size(const sprof_bytes *bytes);
SPROF_EXPORT void sprof_bytes_free(sprof_bytes *bytes);

/// The `num_counts` largest counts, the least of which is `min_count`, make up `cutoff` millionths
/// of the sum.
typedef struct {
  uint32_t cutoff;
  uint64_t min_count;
  uint64_t num_counts;
} sprof_summary_entry;

/// What a compiler takes its hot and cold thresholds from. See sprof::Summary.
typedef struct {
  uint64_t total_count;
  uint64_t max_count;
  uint64_t max_function_count;
  uint64_t num_counts;
  uint64_t num_functions;
  /// By rising cutoff.
  const sprof_summary_entry *entries;
  size_t entry_count;
} sprof_summary;

// Reading

/// A member that is 0 takes its default. See sprof::ReadOptions and sprof::Limits.
typedef struct {
  /// 1 keeps the base discriminator, 2 to 4 the bits up to passes 1 to 3, and 0 all of them.
  uint32_t discriminator_passes;
  uint32_t threads;
  uint32_t max_inline_depth;
  uint32_t max_context_frames;
  uint32_t max_name_bytes;
  uint32_t max_inflation_ratio;
  uint64_t max_inflated_bytes;
} sprof_read_options;

/// Opens a profile in any format. In extended binary, that decodes no function. The file is mapped,
/// so it may be replaced or deleted while it is open, but not overwritten in place.
SPROF_EXPORT sprof_error *sprof_reader_open(const char *path, const sprof_read_options *options,
                                            sprof_reader **reader);
/// As sprof_reader_open(), but reads the file into memory, so that it may then be overwritten.
SPROF_EXPORT sprof_error *
sprof_reader_open_copy(const char *path, const sprof_read_options *options, sprof_reader **reader);
/// As sprof_reader_open(), over bytes that the caller keeps alive until the reader is freed.
SPROF_EXPORT sprof_error *sprof_reader_borrow(const void *bytes, size_t size,
                                              const sprof_read_options *options,
                                              sprof_reader **reader);
/// Reads a profile that is in memory, such as a repaired slice, as if it had been written as
/// extended binary and opened. The reader has its own copy.
SPROF_EXPORT sprof_error *sprof_reader_of_profile(const sprof_profile *profile,
                                                  sprof_reader **reader);
SPROF_EXPORT void sprof_reader_free(sprof_reader *reader);

SPROF_EXPORT uint32_t sprof_reader_traits(const sprof_reader *reader);
SPROF_EXPORT uint32_t sprof_reader_function_count(const sprof_reader *reader);
SPROF_EXPORT uint64_t sprof_reader_records_decoded(const sprof_reader *reader);
/// A count at or above `hot` is hot, and one at or below `cold` is cold.
SPROF_EXPORT sprof_error *sprof_reader_thresholds(const sprof_reader *reader, uint64_t *hot,
                                                  uint64_t *cold);
/// The stored summary, or else one that is computed from the functions.
SPROF_EXPORT sprof_error *sprof_reader_summary(const sprof_reader *reader, sprof_summary *summary);
/// Decodes and verifies the whole file.
SPROF_EXPORT sprof_error *sprof_reader_check(const sprof_reader *reader);

SPROF_EXPORT sprof_error *sprof_reader_name(const sprof_reader *reader, uint32_t name_id,
                                            sprof_name *name);
/// The start of `ir_name` that this profile knows it by, under one of SPROF_SUFFIXES_*.
SPROF_EXPORT sprof_error *sprof_reader_canonical_name(const sprof_reader *reader,
                                                      sprof_name ir_name, uint32_t suffix_policy,
                                                      sprof_name *name);
/// Whether the name is anywhere in the profile. Decodes no function.
SPROF_EXPORT sprof_error *sprof_reader_has_name(const sprof_reader *reader, sprof_name name,
                                                bool *found);
SPROF_EXPORT sprof_error *sprof_reader_in_symbol_list(const sprof_reader *reader, sprof_name name,
                                                      bool *found);

/// Loads the record with this name, or with the old name of a rename that was added to the reader.
/// Gives NULL, and no error, if there is none. The reader owns the function.
SPROF_EXPORT sprof_error *sprof_reader_load(const sprof_reader *reader, sprof_name name,
                                            const sprof_function **function);
/// Makes look-ups by name follow a file of equivalent manglings, as -fprofile-remapping-file does.
SPROF_EXPORT sprof_error *sprof_reader_read_remapping_file(sprof_reader *reader, const char *path);
/// Loads a record by its number, which is below sprof_reader_function_count().
SPROF_EXPORT sprof_error *sprof_reader_load_at(const sprof_reader *reader, uint32_t index,
                                               const sprof_function **function);
/// Loads all that a compiler needs for these IR names, calling contexts included, and passes each
/// record to `visit`.
SPROF_EXPORT sprof_error *
sprof_reader_load_module(const sprof_reader *reader, const sprof_name *names, size_t name_count,
                         void (*visit)(void *context, const sprof_function *function),
                         void *context);

// Walking. A function is a tree of nodes in preorder: node 0 is its own body, and the others were
// inlined. The first child of node N is N + 1, and the sibling after a child is its `subtree_end`.

typedef struct {
  uint32_t name_id;
  uint32_t subtree_end;
  sprof_location site;
  uint64_t total;
  uint64_t checksum;
  uint32_t attributes;
  /// Each array is sorted by location.
  const sprof_line *lines;
  size_t line_count;
  const sprof_target *targets;
  size_t target_count;
  const sprof_target *vtables;
  size_t vtable_count;
} sprof_node;

SPROF_EXPORT uint64_t sprof_function_head(const sprof_function *function);
SPROF_EXPORT uint64_t sprof_function_total(const sprof_function *function);
/// The calling context, outermost first.
SPROF_EXPORT const sprof_frame *sprof_function_callers(const sprof_function *function,
                                                       size_t *count);
/// False if the function has no such node.
SPROF_EXPORT bool sprof_function_node(const sprof_function *function, uint32_t index,
                                      sprof_node *node);
/// False if the node has no entry at `location`, which is not the same as a count of 0.
SPROF_EXPORT bool sprof_function_count_at(const sprof_function *function, uint32_t node,
                                          sprof_location location, uint64_t *count);
/// The `count` targets of the call at `location`.
SPROF_EXPORT const sprof_target *sprof_function_targets_at(const sprof_function *function,
                                                           uint32_t node, sprof_location location,
                                                           size_t *count);
/// The node of the copy of `callee` that was inlined at `site` of `parent`, or 0 if there is none.
/// It follows renames as sprof_reader_load() does. `function` must be one of this reader's.
SPROF_EXPORT sprof_error *sprof_reader_find_inlinee(const sprof_reader *reader,
                                                    const sprof_function *function, uint32_t parent,
                                                    sprof_location site, sprof_name callee,
                                                    uint32_t *node);
/// How often a node of one of this reader's functions was entered, as a compiler estimates it.
SPROF_EXPORT sprof_error *sprof_reader_head_estimate(const sprof_reader *reader,
                                                     const sprof_function *function, uint32_t node,
                                                     uint64_t *count);

// Describing the new code. See sprof/program.h.

typedef struct {
  sprof_location location;
  /// UINT32_MAX if it is not known.
  uint32_t block;
} sprof_place;

typedef struct {
  sprof_location location;
  /// All zero if the call is indirect.
  sprof_name callee;
} sprof_call;

typedef struct {
  uint32_t from;
  uint32_t to;
} sprof_edge;

typedef struct {
  sprof_name name;
  uint64_t checksum;
  const sprof_place *places;
  size_t place_count;
  const sprof_call *calls;
  size_t call_count;
  const sprof_edge *edges;
  size_t edge_count;
} sprof_description;

/// What `operations` are hashes of. See sprof::CodeKind.
enum { SPROF_CODE_UNKNOWN, SPROF_CODE_LLVM_IR, SPROF_CODE_MACHINE };

/// The rest of sprof::ProgramFunction. All zero adds nothing to a sprof_description.
typedef struct {
  /// One of SPROF_CODE_*. Unless it is unknown, matching a whole profile stores a description of
  /// the function in the result, and the program must list the functions whose address is taken.
  uint32_t code;
  /// One of SPROF_SUFFIXES_*.
  uint32_t suffix_policy;
  /// What the code at each place does: the sum of a hash of each instruction, or 0 if there are
  /// only jumps. There is one for each place, or none.
  const uint32_t *operations;
  size_t operation_count;
  /// Blocks that leave the function without returning.
  const uint32_t *dead_ends;
  size_t dead_end_count;
  /// Only if the description comes from a profile.
  const sprof_line *lines;
  size_t line_count;
  /// The optimiser has been at this body, so a location or call that is absent may still exist.
  bool optimised;
  /// The place at the line offset `prologue` has no instruction, only the back end's prologue.
  bool has_prologue;
  uint32_t prologue;
} sprof_details;

/// The bits of a program's flags.
enum {
  SPROF_PROGRAM_WHOLE = 1 << 0,       ///< Without it, the program is one module.
  SPROF_PROGRAM_PROBE_BASED = 1 << 1, ///< Locations are probes.
  SPROF_PROGRAM_SAMPLED = 1 << 2,     ///< The description comes from a profile.
};

SPROF_EXPORT sprof_error *sprof_program_new(uint32_t flags, sprof_program **program);
/// The program that a newer profile was recorded from.
SPROF_EXPORT sprof_error *sprof_program_of_reader(const sprof_reader *reader,
                                                  sprof_program **program);
SPROF_EXPORT void sprof_program_free(sprof_program *program);
SPROF_EXPORT sprof_error *sprof_program_add_function(sprof_program *program,
                                                     const sprof_description *function);
SPROF_EXPORT sprof_error *sprof_program_add_detailed_function(sprof_program *program,
                                                              const sprof_description *function,
                                                              const sprof_details *details);
/// Declares a second symbol for a function, such as a constructor's `C1` beside its `C2`.
SPROF_EXPORT sprof_error *sprof_program_add_alias(sprof_program *program, sprof_name alias,
                                                  sprof_name function);
/// Gives the source file of the function `name`, for a compiler that looks records up by that, as
/// GCC does from 16. `symbol` is `name` without the suffix that tells it from its namesakes.
SPROF_EXPORT sprof_error *sprof_program_set_source_file(sprof_program *program, const char *name,
                                                        const char *symbol, const char *file);
/// Declares that a call through a pointer may reach this function.
SPROF_EXPORT sprof_error *sprof_program_add_address_taken(sprof_program *program, sprof_name name);
/// Declares a function that lives in another module, so that its record is not taken for the old
/// record of a renamed function.
SPROF_EXPORT sprof_error *sprof_program_add_elsewhere(sprof_program *program, sprof_name name);

// Reviewed renames. A match takes these pairs as settled, or never makes them. See sprof/renames.h.

SPROF_EXPORT sprof_error *sprof_renames_new(sprof_renames **renames);
/// Reads a renames file, as sprof-match writes it.
SPROF_EXPORT sprof_error *sprof_renames_read(const char *path, sprof_renames **renames);
/// As sprof_renames_read(), from the file's contents.
SPROF_EXPORT sprof_error *sprof_renames_parse(const char *text, size_t size,
                                              sprof_renames **renames);
SPROF_EXPORT void sprof_renames_free(sprof_renames *renames);
/// A pair cannot be both settled and forbidden.
SPROF_EXPORT sprof_error *sprof_renames_settle(sprof_renames *renames, sprof_name old_name,
                                               sprof_name new_name);
SPROF_EXPORT sprof_error *sprof_renames_forbid(sprof_renames *renames, sprof_name old_name,
                                               sprof_name new_name);
/// Finds typing mistakes, which a match does not. It gives SPROF_ERROR_INCOMPATIBLE for an old name
/// that the profile lacks, or a settled new name that a whole program lacks.
SPROF_EXPORT sprof_error *sprof_renames_check(const sprof_renames *renames,
                                              const sprof_reader *reader,
                                              const sprof_program *program);

// Matching. See sprof/matcher.h.

/// How much of the profile a match reads.
enum {
  SPROF_MATCH_DEFAULT, ///< All of it if the program is whole or sampled; otherwise the next.
  SPROF_MATCH_MODULE,  ///< The program's records and candidates for a rename: sprof::match_module.
  SPROF_MATCH_PROFILE, ///< All of it: sprof::match.
};

/// A member that is 0 takes its default. See sprof::MatchOptions and sprof::MatchLimits.
typedef struct {
  const sprof_renames *reviewed;
  /// One of SPROF_MATCH_*.
  uint32_t scope;
  uint32_t threads;
  uint32_t max_function_locations;
  uint32_t max_alignment_cells;
  uint32_t max_parsed_name_bytes;
  uint32_t max_candidates;
  /// For a module, a record that is not loaded already is no candidate for a rename.
  bool no_load_candidates;
} sprof_match_options;

typedef struct {
  sprof_location from;
  sprof_location to;
} sprof_move;

/// Where the samples of one old function go. It leaves out code that moved to another function,
/// which only a repaired profile follows. See sprof::LocationMap.
typedef struct {
  sprof_name old_name;
  sprof_name new_name;
  /// The map is for the version with this checksum or, if it is 0, for all the others.
  uint64_t old_checksum;
  /// The checksum that repaired nodes get; 0 leaves theirs.
  uint64_t checksum;
  /// Every location that has a place in the new body, in order.
  const sprof_move *moves;
  size_t move_count;
} sprof_location_map;

/// What became of the line counts that were matched. See sprof::SampleAccount.
typedef struct {
  uint64_t fresh;
  uint64_t moved;
  uint64_t renamed;
  uint64_t unplaced;
  uint64_t elsewhere;
  uint64_t unchecked;
  /// Next to nothing of the profile belongs to the program, so the match should not be applied.
  bool is_other_program;
} sprof_account;

typedef struct {
  sprof_name old_name;
  sprof_name new_name;
  /// From 0 to 1.
  double confidence;
} sprof_rename;

/// For a module, this reads only its own records and those of candidates for a rename. The match
/// may outlive the reader and the program.
SPROF_EXPORT sprof_error *sprof_match_new(const sprof_reader *reader, const sprof_program *program,
                                          sprof_match **match);
SPROF_EXPORT sprof_error *sprof_match_new_with_options(const sprof_reader *reader,
                                                       const sprof_program *program,
                                                       const sprof_match_options *options,
                                                       sprof_match **match);
SPROF_EXPORT void sprof_match_free(sprof_match *match);
/// The renames, hottest first. False past the last.
SPROF_EXPORT bool sprof_match_rename(const sprof_match *match, size_t index, sprof_rename *rename);
/// The text of a renames file, with the evidence for each pair, for a person to review.
SPROF_EXPORT sprof_error *sprof_match_format_renames(const sprof_match *match, sprof_bytes **text);
/// The maps of the functions whose locations, calls or checksum change. False past the last.
SPROF_EXPORT bool sprof_match_map(const sprof_match *match, size_t index, sprof_location_map *map);
SPROF_EXPORT sprof_error *sprof_match_account(const sprof_match *match, sprof_account *account);
/// Makes sprof_reader_load() find each renamed function's old record by its new name.
SPROF_EXPORT sprof_error *sprof_reader_add_renames(sprof_reader *reader, const sprof_match *match);
/// The repaired profile, or for a module the repaired records of that module. `reader` is the one
/// that was matched. A module's records are written with the summary of the whole profile.
SPROF_EXPORT sprof_error *sprof_match_apply(const sprof_match *match, const sprof_reader *reader,
                                            sprof_profile **repaired);

// Slicing. See sprof/slice.h.

/// The bits of a slice's flags.
enum {
  /// Leaves out the records that only LLVM's own rename matching reads.
  SPROF_SLICE_NO_RENAME_CANDIDATES = 1 << 0,
};

/// The part of the profile that LLVM consults when it compiles `module`, with the summary of the
/// whole. Encoded with sprof_slice_write_options(), it gives the same object as the whole profile.
SPROF_EXPORT sprof_error *sprof_slice(const sprof_reader *reader, const sprof_program *module,
                                      uint32_t flags, sprof_profile **slice);
/// As sprof_slice(), with the renames and moves of `match`. That must have been made from the same
/// reader and module, and not with the scope of the whole profile.
SPROF_EXPORT sprof_error *sprof_repaired_slice(const sprof_reader *reader,
                                               const sprof_program *module,
                                               const sprof_match *match, uint32_t flags,
                                               sprof_profile **slice);

// Building. Begin a function, add samples to its nodes in any order, then end it. Node 0 is its own
// body. Whatever is given twice adds up, and totals are never derived. See sprof/builder.h.

SPROF_EXPORT sprof_error *sprof_profile_new(uint32_t traits, sprof_profile **profile);
/// A copy of all that `reader` has, to add to or to give a summary.
SPROF_EXPORT sprof_error *sprof_profile_of_reader(const sprof_reader *reader,
                                                  sprof_profile **profile);
SPROF_EXPORT void sprof_profile_free(sprof_profile *profile);

/// A calling context is `caller_count` callers, outermost first, and where each makes its call.
SPROF_EXPORT sprof_error *sprof_profile_begin_function(sprof_profile *profile, sprof_name name,
                                                       uint64_t head, const sprof_name *callers,
                                                       const sprof_location *sites,
                                                       size_t caller_count);
SPROF_EXPORT sprof_error *sprof_profile_add_total(sprof_profile *profile, uint32_t node,
                                                  uint64_t count);
SPROF_EXPORT sprof_error *sprof_profile_add_line(sprof_profile *profile, uint32_t node,
                                                 sprof_location location, uint64_t count);
SPROF_EXPORT sprof_error *sprof_profile_add_target(sprof_profile *profile, uint32_t node,
                                                   sprof_location location, sprof_name callee,
                                                   uint64_t count);
SPROF_EXPORT sprof_error *sprof_profile_add_vtable(sprof_profile *profile, uint32_t node,
                                                   sprof_location location, sprof_name vtable,
                                                   uint64_t count);
/// Refuses to nest deeper than max_inline_depth: that of the reader which the profile came from, or
/// else the default.
SPROF_EXPORT sprof_error *sprof_profile_add_inlinee(sprof_profile *profile, uint32_t parent,
                                                    sprof_location site, sprof_name callee,
                                                    uint32_t *node);
SPROF_EXPORT sprof_error *sprof_profile_set_metadata(sprof_profile *profile, uint32_t node,
                                                     uint64_t checksum, uint32_t attributes);
/// If the profile has this function with another checksum, both versions stay, each with its own
/// sum, and compilers see the heavier.
SPROF_EXPORT sprof_error *sprof_profile_end_function(sprof_profile *profile);
SPROF_EXPORT sprof_error *sprof_profile_add_symbol(sprof_profile *profile, sprof_name name);
/// Keeps this summary whatever functions the profile has, so that a part is as hot as it was in the
/// whole. Binary and extended binary store it. After NULL, a writer computes one again.
SPROF_EXPORT sprof_error *sprof_profile_set_summary(sprof_profile *profile,
                                                    const sprof_summary *summary);

// Writing. The file appears whole or not at all.

enum { SPROF_FORMAT_EXTENDED_BINARY, SPROF_FORMAT_TEXT, SPROF_FORMAT_BINARY, SPROF_FORMAT_GCOV };
enum {
  SPROF_COMPRESSION_KEEP,
  SPROF_COMPRESSION_NONE,
  SPROF_COMPRESSION_ZLIB,
  SPROF_COMPRESSION_ZSTD, ///< No LLVM reads it.
};

/// All zero writes indexed extended binary that keeps the source's compression and kind of names.
typedef struct {
  uint32_t format;
  uint32_t compression;
  uint32_t threads;
  bool md5_names;
  bool no_index;
} sprof_write_options;

/// What LLVM's loader wants of a slice. Equal slices then give equal bytes.
SPROF_EXPORT sprof_write_options sprof_slice_write_options(void);

SPROF_EXPORT sprof_error *sprof_profile_write(const sprof_profile *profile, const char *path,
                                              const sprof_write_options *options);
SPROF_EXPORT sprof_error *sprof_reader_write(const sprof_reader *reader, const char *path,
                                             const sprof_write_options *options);
/// As sprof_profile_write(), into memory.
SPROF_EXPORT sprof_error *sprof_profile_encode(const sprof_profile *profile,
                                               const sprof_write_options *options,
                                               sprof_bytes **bytes);
/// As sprof_reader_write(), into memory.
SPROF_EXPORT sprof_error *sprof_reader_encode(const sprof_reader *reader,
                                              const sprof_write_options *options,
                                              sprof_bytes **bytes);

// NOLINTEND(readability-identifier-naming, modernize-*)

#ifdef __cplusplus
}
#endif

#endif
