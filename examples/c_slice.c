// Usage: c_slice PROFILE > SLICE
//
// Writes the repaired slice for a module that has one function, brew_tea(). The profile knows it as
// brew(), and a person has reviewed that rename.
#include <sprof/sprof.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(sprof_error *error) {
  if (error) {
    fprintf(stderr, "%s\n", sprof_error_message(error));
    exit(1);
  }
}

static sprof_program *describe_module(void) {
  sprof_place place = {.location = {3, 0}, .block = 0};
  sprof_call call = {.location = {3, 0}, .callee = sprof_name_of("pour")};
  sprof_description brew = {.name = sprof_name_of("brew_tea"),
                            .places = &place,
                            .place_count = 1,
                            .calls = &call,
                            .call_count = 1};
  sprof_program *module;
  check(sprof_program_new(0, &module));
  check(sprof_program_add_function(module, &brew));
  return module;
}

static void print_count(const sprof_profile *slice) {
  sprof_reader *repaired;
  const sprof_function *brew;
  uint64_t count;
  check(sprof_reader_of_profile(slice, &repaired));
  check(sprof_reader_load(repaired, sprof_name_of("brew_tea"), &brew));
  if (sprof_function_count_at(brew, 0, (sprof_location){3, 0}, &count))
    fprintf(stderr, "line +3: %" PRIu64 "\n", count);
  sprof_reader_free(repaired);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  sprof_program *module = describe_module();

  sprof_renames *reviewed;
  check(sprof_renames_new(&reviewed));
  check(sprof_renames_settle(reviewed, sprof_name_of("brew"), sprof_name_of("brew_tea")));

  sprof_reader *reader;
  sprof_match *match;
  sprof_profile *slice;
  sprof_match_options options = {.reviewed = reviewed};
  check(sprof_reader_open(argv[1], NULL, &reader));
  check(sprof_match_new_with_options(reader, module, &options, &match));
  check(sprof_repaired_slice(reader, module, match, 0, &slice));

  sprof_bytes *bytes;
  sprof_write_options for_loader = sprof_slice_write_options();
  check(sprof_profile_encode(slice, &for_loader, &bytes));
  fwrite(sprof_bytes_data(bytes), 1, sprof_bytes_size(bytes), stdout);
  print_count(slice);

  sprof_bytes_free(bytes);
  sprof_profile_free(slice);
  sprof_match_free(match);
  sprof_reader_free(reader);
  sprof_renames_free(reviewed);
  sprof_program_free(module);
  return fflush(stdout) != 0 || ferror(stdout);
}
