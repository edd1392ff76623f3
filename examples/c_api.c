// Usage: c_api FILE
//
// Writes a profile in which serve() calls brew(), opens it, and finds brew's samples after it has
// been renamed to brew_tea().
#include <sprof/sprof.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(sprof_error *error) {
  if (error) {
    fprintf(stderr, "%s\n", sprof_error_message(error));
    sprof_error_free(error);
    exit(1);
  }
}

// Every function here is one call, on the line after its first.
static const sprof_location kCall = {1, 0};

static void record(sprof_profile *profile, const char *name, const char *callee, uint64_t count) {
  check(sprof_profile_begin_function(profile, sprof_name_of(name), count, NULL, NULL, 0));
  check(sprof_profile_add_total(profile, 0, count));
  check(sprof_profile_add_line(profile, 0, kCall, count));
  check(sprof_profile_add_target(profile, 0, kCall, sprof_name_of(callee), count));
  check(sprof_profile_end_function(profile));
}

static void describe(sprof_program *module, const char *name, const char *callee) {
  sprof_place place = {kCall, 0};
  sprof_call call = {kCall, sprof_name_of(callee)};
  sprof_description function = {.name = sprof_name_of(name),
                                .places = &place,
                                .place_count = 1,
                                .calls = &call,
                                .call_count = 1};
  check(sprof_program_add_function(module, &function));
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  const char *path = argv[1];

  sprof_profile *profile;
  check(sprof_profile_new(0, &profile));
  record(profile, "serve", "brew", 500);
  record(profile, "brew", "pour", 2000);
  check(sprof_profile_write(profile, path, NULL));
  sprof_profile_free(profile);

  sprof_program *module;
  check(sprof_program_new(0, &module));
  describe(module, "serve", "brew_tea");
  describe(module, "brew_tea", "pour");

  sprof_reader *reader;
  sprof_match *match;
  check(sprof_reader_open(path, NULL, &reader));
  check(sprof_match_new(reader, module, &match));
  check(sprof_reader_add_renames(reader, match));

  const sprof_function *function;
  sprof_node node;
  check(sprof_reader_load(reader, sprof_name_of("brew_tea"), &function));
  for (uint32_t n = 0; function && sprof_function_node(function, n, &node); n++)
    for (size_t i = 0; i < node.line_count; i++)
      printf("line +%" PRIu32 ": %" PRIu64 "\n", node.lines[i].location.line, node.lines[i].count);

  sprof_match_free(match);
  sprof_reader_free(reader);
  sprof_program_free(module);
}
