#include "api/compiler_in_c.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

sprof_error *describe_in_c(sprof_program *module) {
  const sprof_place serve_places[] = {{{1, 0}, 0}, {{2, 3}, 0}};
  const sprof_call serve_calls[] = {{{1, 0}, sprof_name_of("brew_tea")},
                                    {{2, 3}, sprof_name_of("tidy")}};
  const sprof_description serve = {.name = sprof_name_of("serve"),
                                   .places = serve_places,
                                   .place_count = COUNT_OF(serve_places),
                                   .calls = serve_calls,
                                   .call_count = COUNT_OF(serve_calls)};

  const sprof_place places[] = {{{0, 0}, 0}, {{3, 0}, 0}, {{4, 0}, 1}, {{5, 0}, 2}};
  const uint32_t operations[] = {0, 11, 22, 33};
  const sprof_call calls[] = {{{3, 0}, sprof_name_of("pour")}, {{4, 0}, {NULL, 0, 0}}};
  const sprof_edge edges[] = {{0, 1}, {0, 2}};
  const uint32_t dead_ends[] = {1};
  const sprof_line lines[] = {{{3, 0}, 8}};
  const sprof_description brew = {.name = sprof_name_of("brew_tea"),
                                  .checksum = 77,
                                  .places = places,
                                  .place_count = COUNT_OF(places),
                                  .calls = calls,
                                  .call_count = COUNT_OF(calls),
                                  .edges = edges,
                                  .edge_count = COUNT_OF(edges)};
  const sprof_details details = {.code = SPROF_CODE_MACHINE,
                                 .suffix_policy = SPROF_SUFFIXES_ALL,
                                 .operations = operations,
                                 .operation_count = COUNT_OF(operations),
                                 .dead_ends = dead_ends,
                                 .dead_end_count = COUNT_OF(dead_ends),
                                 .lines = lines,
                                 .line_count = COUNT_OF(lines),
                                 .optimised = true,
                                 .has_prologue = true,
                                 .prologue = 0};

  sprof_error *error = sprof_program_add_function(module, &serve);
  if (!error)
    error = sprof_program_add_detailed_function(module, &brew, &details);
  if (!error)
    error = sprof_program_add_elsewhere(module, sprof_name_of("cold"));
  if (!error)
    error = sprof_program_add_alias(module, sprof_name_of("wait_on"), sprof_name_of("serve"));
  if (!error)
    error = sprof_program_add_address_taken(module, sprof_name_of("pour"));
  return error;
}

sprof_error *slice_in_c(const void *profile, size_t size, const sprof_program *module,
                        const sprof_match_options *options, uint32_t flags, sprof_bytes **bytes) {
  sprof_reader *reader = NULL;
  sprof_match *match = NULL;
  sprof_profile *slice = NULL;
  const sprof_write_options for_loader = sprof_slice_write_options();

  sprof_error *error = sprof_reader_borrow(profile, size, NULL, &reader);
  if (!error && options)
    error = sprof_match_new_with_options(reader, module, options, &match);
  if (!error)
    error = match ? sprof_repaired_slice(reader, module, match, flags, &slice)
                  : sprof_slice(reader, module, flags, &slice);
  // A slice outlives what it was made from.
  sprof_match_free(match);
  sprof_reader_free(reader);
  if (!error)
    error = sprof_profile_encode(slice, &for_loader, bytes);
  sprof_profile_free(slice);
  return error;
}
