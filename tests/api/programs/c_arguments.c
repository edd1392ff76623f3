// Gives each call of the C API NULL and numbers out of range, and checks the layout of the structs
// that have been released. Prints each check that fails.
#include <sprof/sprof.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failures;

static void expect(bool holds, const char *text, int line) {
  if (!holds) {
    printf("line %d: %s\n", line, text);
    failures++;
  }
}

// The message must name what was wrong.
static bool is_refusal(sprof_error *error, const char *word) {
  bool refused = error != NULL && sprof_error_code(error) == SPROF_ERROR_INVALID_ARGUMENT &&
                 strstr(sprof_error_message(error), word) != NULL;
  sprof_error_free(error);
  return refused;
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define REFUSED(word, call) EXPECT(is_refusal(call, word))

static void must(sprof_error *error) {
  if (error) {
    puts(sprof_error_message(error));
    exit(1);
  }
}

// Valid arguments, so that each check spoils only one.
static const char kText[] = "f:9:1\n 1: 9 g:9\n";
static const sprof_location kAt = {1, 0};
static sprof_name name, no_name;
static sprof_reader *reader;
static const sprof_function *function;
static sprof_program *program;
static sprof_renames *renames;
static sprof_match *match;
static sprof_profile *profile;
static sprof_bytes *bytes;

static void visit(void *context, const sprof_function *visited) {
  EXPECT(context == NULL && visited == function);
}

static void check_values(void) {
  EXPECT(sprof_version()[0] != '\0');
  EXPECT(sprof_error_code(NULL) == SPROF_ERROR_INVALID_ARGUMENT);
  EXPECT(sprof_error_message(NULL) != NULL);
  EXPECT(sprof_guid_of(no_name) == 0);
  EXPECT(sprof_bytes_data(NULL) == NULL && sprof_bytes_size(NULL) == 0);
  sprof_error_free(NULL);
  sprof_bytes_free(NULL);
  sprof_reader_free(NULL);
  sprof_program_free(NULL);
  sprof_renames_free(NULL);
  sprof_match_free(NULL);
  sprof_profile_free(NULL);
}

static void check_opening(void) {
  REFUSED("path", sprof_reader_open(NULL, NULL, &reader));
  REFUSED("reader", sprof_reader_open("a.prof", NULL, NULL));
  REFUSED("path", sprof_reader_open_copy(NULL, NULL, &reader));
  REFUSED("reader", sprof_reader_open_copy("a.prof", NULL, NULL));
  REFUSED("bytes", sprof_reader_borrow(NULL, 1, NULL, &reader));
  REFUSED("bytes", sprof_reader_borrow(kText, SIZE_MAX, NULL, &reader));
  REFUSED("reader", sprof_reader_borrow(kText, 1, NULL, NULL));
  REFUSED("profile", sprof_reader_of_profile(NULL, &reader));
  REFUSED("reader", sprof_reader_of_profile(profile, NULL));
}

static void check_reading(void) {
  uint64_t count;
  bool found;
  sprof_summary summary;
  sprof_name only_guid = {NULL, 0, 7};
  EXPECT(sprof_reader_traits(NULL) == 0 && sprof_reader_function_count(NULL) == 0);
  EXPECT(sprof_reader_records_decoded(NULL) == 0);
  REFUSED("reader", sprof_reader_thresholds(NULL, &count, &count));
  REFUSED("hot", sprof_reader_thresholds(reader, NULL, &count));
  REFUSED("cold", sprof_reader_thresholds(reader, &count, NULL));
  REFUSED("reader", sprof_reader_summary(NULL, &summary));
  REFUSED("summary", sprof_reader_summary(reader, NULL));
  REFUSED("reader", sprof_reader_check(NULL));
  REFUSED("reader", sprof_reader_name(NULL, 0, &name));
  REFUSED("name", sprof_reader_name(reader, UINT32_MAX, &name));
  REFUSED("name", sprof_reader_name(reader, 0, NULL));
  REFUSED("reader", sprof_reader_canonical_name(NULL, name, 0, &name));
  REFUSED("ir_name", sprof_reader_canonical_name(reader, only_guid, 0, &name));
  REFUSED("policy", sprof_reader_canonical_name(reader, name, SPROF_SUFFIXES_NONE + 1, &name));
  REFUSED("name", sprof_reader_canonical_name(reader, name, 0, NULL));
  REFUSED("reader", sprof_reader_has_name(NULL, name, &found));
  REFUSED("name", sprof_reader_has_name(reader, no_name, &found));
  REFUSED("found", sprof_reader_has_name(reader, name, NULL));
  REFUSED("reader", sprof_reader_in_symbol_list(NULL, name, &found));
  REFUSED("name", sprof_reader_in_symbol_list(reader, no_name, &found));
  REFUSED("found", sprof_reader_in_symbol_list(reader, name, NULL));
  REFUSED("reader", sprof_reader_read_remapping_file(NULL, "a.txt"));
  REFUSED("path", sprof_reader_read_remapping_file(reader, NULL));
  REFUSED("reader", sprof_reader_load(NULL, name, &function));
  REFUSED("name", sprof_reader_load(reader, no_name, &function));
  REFUSED("function", sprof_reader_load(reader, name, NULL));
  REFUSED("reader", sprof_reader_load_at(NULL, 0, &function));
  REFUSED("function 1", sprof_reader_load_at(reader, 1, &function));
  REFUSED("function", sprof_reader_load_at(reader, 0, NULL));
  REFUSED("reader", sprof_reader_load_module(NULL, &name, 1, visit, NULL));
  REFUSED("names", sprof_reader_load_module(reader, NULL, 1, visit, NULL));
  REFUSED("names", sprof_reader_load_module(reader, &no_name, 1, visit, NULL));
  REFUSED("visit", sprof_reader_load_module(reader, &name, 1, NULL, NULL));
  must(sprof_reader_load_module(reader, &name, 1, visit, NULL));
  must(sprof_reader_load_module(reader, NULL, 0, visit, NULL));
}

static void check_walking(void) {
  uint64_t count;
  uint32_t index;
  size_t size = 1;
  sprof_node node;
  EXPECT(sprof_function_head(NULL) == 0 && sprof_function_total(NULL) == 0);
  EXPECT(sprof_function_callers(NULL, &size) == NULL && size == 0);
  EXPECT(sprof_function_callers(function, NULL) == NULL);
  EXPECT(!sprof_function_node(NULL, 0, &node) && !sprof_function_node(function, 0, NULL));
  EXPECT(!sprof_function_node(function, 1, &node));
  EXPECT(!sprof_function_count_at(NULL, 0, kAt, &count));
  EXPECT(!sprof_function_count_at(function, 1, kAt, &count));
  EXPECT(!sprof_function_count_at(function, 0, kAt, NULL));
  EXPECT(!sprof_function_targets_at(NULL, 0, kAt, &size));
  EXPECT(!sprof_function_targets_at(function, 1, kAt, &size));
  EXPECT(!sprof_function_targets_at(function, 0, kAt, NULL));
  REFUSED("reader", sprof_reader_find_inlinee(NULL, function, 0, kAt, name, &index));
  REFUSED("function", sprof_reader_find_inlinee(reader, NULL, 0, kAt, name, &index));
  REFUSED("node 1", sprof_reader_find_inlinee(reader, function, 1, kAt, name, &index));
  REFUSED("callee", sprof_reader_find_inlinee(reader, function, 0, kAt, no_name, &index));
  REFUSED("node", sprof_reader_find_inlinee(reader, function, 0, kAt, name, NULL));
  REFUSED("reader", sprof_reader_head_estimate(NULL, function, 0, &count));
  REFUSED("function", sprof_reader_head_estimate(reader, NULL, 0, &count));
  REFUSED("node 1", sprof_reader_head_estimate(reader, function, 1, &count));
  REFUSED("count", sprof_reader_head_estimate(reader, function, 0, NULL));
}

static sprof_error *add_function(sprof_description description) {
  return sprof_program_add_function(program, &description);
}

static sprof_error *add_details(sprof_details details) {
  sprof_place place = {kAt, 0};
  sprof_description description = {.name = name, .places = &place, .place_count = 1};
  return sprof_program_add_detailed_function(program, &description, &details);
}

static void check_describing(void) {
  sprof_description plain = {.name = name};
  sprof_call call = {kAt, no_name};
  uint32_t hashes[] = {1, 2};
  REFUSED("program", sprof_program_new(0, NULL));
  REFUSED("flags", sprof_program_new(SPROF_PROGRAM_SAMPLED << 1, &program));
  REFUSED("reader", sprof_program_of_reader(NULL, &program));
  REFUSED("program", sprof_program_of_reader(reader, NULL));
  REFUSED("program", sprof_program_add_function(NULL, &plain));
  REFUSED("function", sprof_program_add_function(program, NULL));
  REFUSED("name", add_function((sprof_description){.name = no_name}));
  REFUSED("places", add_function((sprof_description){.name = name, .place_count = 1}));
  REFUSED("calls", add_function((sprof_description){.name = name, .call_count = 1}));
  REFUSED("edges", add_function((sprof_description){.name = name, .edge_count = 1}));
  REFUSED("callee",
          add_function((sprof_description){.name = name, .calls = &call, .call_count = 1}));
  REFUSED("details", sprof_program_add_detailed_function(program, &plain, NULL));
  REFUSED("code", add_details((sprof_details){.code = SPROF_CODE_MACHINE + 1}));
  REFUSED("policy", add_details((sprof_details){.suffix_policy = SPROF_SUFFIXES_NONE + 1}));
  REFUSED("operations", add_details((sprof_details){.operation_count = 1}));
  REFUSED("dead_ends", add_details((sprof_details){.dead_end_count = 1}));
  REFUSED("lines", add_details((sprof_details){.line_count = 1}));
  REFUSED("place_count", add_details((sprof_details){.operations = hashes, .operation_count = 2}));
  REFUSED("kind of code", add_details((sprof_details){.operations = hashes, .operation_count = 1}));
  REFUSED("program", sprof_program_add_alias(NULL, name, name));
  REFUSED("alias", sprof_program_add_alias(program, no_name, name));
  REFUSED("function", sprof_program_add_alias(program, name, no_name));
  REFUSED("file", sprof_program_set_source_file(program, "f", "f", NULL));
  REFUSED("program", sprof_program_add_address_taken(NULL, name));
  REFUSED("name", sprof_program_add_address_taken(program, no_name));
  REFUSED("program", sprof_program_add_elsewhere(NULL, name));
  REFUSED("name", sprof_program_add_elsewhere(program, no_name));
}

static void check_renames(void) {
  REFUSED("renames", sprof_renames_new(NULL));
  REFUSED("path", sprof_renames_read(NULL, &renames));
  REFUSED("renames", sprof_renames_read("a.txt", NULL));
  REFUSED("text", sprof_renames_parse(NULL, 1, &renames));
  REFUSED("renames", sprof_renames_parse("", 0, NULL));
  REFUSED("renames", sprof_renames_settle(NULL, name, name));
  REFUSED("old_name", sprof_renames_settle(renames, no_name, name));
  REFUSED("new_name", sprof_renames_forbid(renames, name, no_name));
  must(sprof_renames_settle(renames, name, sprof_name_of("h")));
  REFUSED("'f h'", sprof_renames_forbid(renames, name, sprof_name_of("h")));
  REFUSED("renames", sprof_renames_check(NULL, reader, program));
  REFUSED("reader", sprof_renames_check(renames, NULL, program));
  REFUSED("program", sprof_renames_check(renames, reader, NULL));
}

static void check_matching(void) {
  sprof_match_options options = {.scope = SPROF_MATCH_PROFILE + 1};
  sprof_rename rename;
  sprof_location_map map;
  sprof_account account;
  REFUSED("reader", sprof_match_new(NULL, program, &match));
  REFUSED("program", sprof_match_new(reader, NULL, &match));
  REFUSED("match", sprof_match_new(reader, program, NULL));
  REFUSED("scope", sprof_match_new_with_options(reader, program, &options, &match));
  EXPECT(!sprof_match_rename(NULL, 0, &rename) && !sprof_match_rename(match, 0, NULL));
  EXPECT(!sprof_match_rename(match, SIZE_MAX, &rename));
  EXPECT(!sprof_match_map(NULL, 0, &map) && !sprof_match_map(match, 0, NULL));
  EXPECT(!sprof_match_map(match, SIZE_MAX, &map));
  REFUSED("match", sprof_match_format_renames(NULL, &bytes));
  REFUSED("text", sprof_match_format_renames(match, NULL));
  REFUSED("match", sprof_match_account(NULL, &account));
  REFUSED("account", sprof_match_account(match, NULL));
  REFUSED("reader", sprof_reader_add_renames(NULL, match));
  REFUSED("match", sprof_reader_add_renames(reader, NULL));
  REFUSED("match", sprof_match_apply(NULL, reader, &profile));
  REFUSED("reader", sprof_match_apply(match, NULL, &profile));
  REFUSED("repaired", sprof_match_apply(match, reader, NULL));
}

static void check_slicing(void) {
  sprof_match_options options = {.scope = SPROF_MATCH_PROFILE};
  sprof_match *of_profile;
  REFUSED("reader", sprof_slice(NULL, program, 0, &profile));
  REFUSED("module", sprof_slice(reader, NULL, 0, &profile));
  REFUSED("flags", sprof_slice(reader, program, SPROF_SLICE_NO_RENAME_CANDIDATES << 1, &profile));
  REFUSED("slice", sprof_slice(reader, program, 0, NULL));
  REFUSED("reader", sprof_repaired_slice(NULL, program, match, 0, &profile));
  REFUSED("module", sprof_repaired_slice(reader, NULL, match, 0, &profile));
  REFUSED("match", sprof_repaired_slice(reader, program, NULL, 0, &profile));
  REFUSED("flags", sprof_repaired_slice(reader, program, match, UINT32_MAX, &profile));
  REFUSED("slice", sprof_repaired_slice(reader, program, match, 0, NULL));
  must(sprof_match_new_with_options(reader, program, &options, &of_profile));
  REFUSED("SPROF_MATCH_MODULE", sprof_repaired_slice(reader, program, of_profile, 0, &profile));
  sprof_match_free(of_profile);
}

static sprof_error *set_entries(const sprof_summary_entry *entries, size_t count) {
  sprof_summary summary = {.entries = entries, .entry_count = count};
  return sprof_profile_set_summary(profile, &summary);
}

static void check_building(void) {
  uint32_t node;
  const sprof_summary_entry entries[] = {{9, 1, 1}, {8, 1, 1}, {1000001, 1, 1}};
  REFUSED("profile", sprof_profile_new(0, NULL));
  REFUSED("reader", sprof_profile_of_reader(NULL, &profile));
  REFUSED("profile", sprof_profile_of_reader(reader, NULL));
  REFUSED("profile", sprof_profile_begin_function(NULL, name, 0, NULL, NULL, 0));
  REFUSED("name", sprof_profile_begin_function(profile, no_name, 0, NULL, NULL, 0));
  REFUSED("callers", sprof_profile_begin_function(profile, name, 0, NULL, &kAt, 1));
  REFUSED("callers", sprof_profile_begin_function(profile, name, 0, &no_name, &kAt, 1));
  REFUSED("sites", sprof_profile_begin_function(profile, name, 0, &name, NULL, 1));

  must(sprof_profile_begin_function(profile, name, 0, NULL, NULL, 0));
  REFUSED("profile", sprof_profile_add_total(NULL, 0, 1));
  REFUSED("profile", sprof_profile_add_line(NULL, 0, kAt, 1));
  REFUSED("profile", sprof_profile_add_target(NULL, 0, kAt, name, 1));
  REFUSED("callee", sprof_profile_add_target(profile, 0, kAt, no_name, 1));
  REFUSED("vtable", sprof_profile_add_vtable(profile, 0, kAt, no_name, 1));
  REFUSED("callee", sprof_profile_add_inlinee(profile, 0, kAt, no_name, &node));
  REFUSED("node", sprof_profile_add_inlinee(profile, 0, kAt, name, NULL));
  REFUSED("node 1", sprof_profile_set_metadata(profile, 1, 0, 0));
  REFUSED("not ended", sprof_profile_encode(profile, NULL, &bytes));
  REFUSED("not ended", sprof_reader_of_profile(profile, &reader));
  REFUSED("profile", sprof_profile_end_function(NULL));
  must(sprof_profile_end_function(profile));

  REFUSED("profile", sprof_profile_add_symbol(NULL, name));
  REFUSED("name", sprof_profile_add_symbol(profile, no_name));
  REFUSED("profile", sprof_profile_set_summary(NULL, NULL));
  REFUSED("entries", set_entries(NULL, 1));
  REFUSED("cutoffs", set_entries(entries, 2));
  REFUSED("cutoffs", set_entries(entries + 2, 1));
}

static void check_writing(void) {
  sprof_write_options options = sprof_slice_write_options();
  options.compression = SPROF_COMPRESSION_ZSTD + 1;
  REFUSED("profile", sprof_profile_write(NULL, "a.prof", NULL));
  REFUSED("path", sprof_profile_write(profile, NULL, NULL));
  REFUSED("reader", sprof_reader_write(NULL, "a.prof", NULL));
  REFUSED("path", sprof_reader_write(reader, NULL, NULL));
  REFUSED("profile", sprof_profile_encode(NULL, NULL, &bytes));
  REFUSED("compression", sprof_profile_encode(profile, &options, &bytes));
  REFUSED("bytes", sprof_profile_encode(profile, NULL, NULL));
  REFUSED("reader", sprof_reader_encode(NULL, NULL, &bytes));
  REFUSED("bytes", sprof_reader_encode(reader, NULL, NULL));
}

// The sizes that 0.1.0 has where pointers have 8 bytes.
static void check_released_layout(void) {
  if (sizeof(void *) != 8)
    return;
  EXPECT(sizeof(sprof_name) == 24 && sizeof(sprof_location) == 8 && sizeof(sprof_line) == 16);
  EXPECT(sizeof(sprof_target) == 24 && sizeof(sprof_frame) == 12 && sizeof(sprof_node) == 88);
  EXPECT(sizeof(sprof_place) == 12 && sizeof(sprof_call) == 32 && sizeof(sprof_edge) == 8);
  EXPECT(sizeof(sprof_description) == 80 && sizeof(sprof_rename) == 56);
  EXPECT(sizeof(sprof_read_options) == 32 && sizeof(sprof_write_options) == 16);
}

int main(void) {
  name = sprof_name_of("f");
  no_name = sprof_name_of(NULL);
  must(sprof_reader_borrow(kText, strlen(kText), NULL, &reader));
  must(sprof_reader_load(reader, name, &function));
  must(sprof_program_new(0, &program));
  must(sprof_renames_new(&renames));
  must(sprof_match_new(reader, program, &match));
  must(sprof_profile_new(SPROF_CONTEXT_SENSITIVE, &profile));

  check_values();
  check_opening();
  check_reading();
  check_walking();
  check_describing();
  check_renames();
  check_matching();
  check_slicing();
  check_building();
  check_writing();
  check_released_layout();
  // No call that failed has touched its output.
  EXPECT(bytes == NULL && sprof_reader_function_count(reader) == 1);

  sprof_profile_free(profile);
  sprof_match_free(match);
  sprof_renames_free(renames);
  sprof_program_free(program);
  sprof_reader_free(reader);
  return failures != 0;
}
