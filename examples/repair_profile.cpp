// Usage: repair_profile OLD NEWER OUTPUT
#include <sprof/matcher.h>
#include <sprof/writer.h>

#include <iostream>

sprof::Result<void> repair_profile(const char *old_path, const char *new_path, const char *output) {
  SPROF_TRY(sprof::Reader stale, sprof::Reader::open(old_path));
  SPROF_TRY(sprof::Reader newer, sprof::Reader::open(new_path));
  SPROF_TRY(sprof::Program program, sprof::describe_profile(newer));
  SPROF_TRY(sprof::Match found, sprof::match(stale, program));
  if (found.is_other_program)
    return sprof::Error{sprof::ErrorCode::Incompatible, "this is another program's", old_path};
  for (const sprof::Rename &rename : found.renames)
    std::cout << found.old_name_of(rename) << " is now " << found.new_name_of(rename) << '\n';

  SPROF_TRY(sprof::Profile repaired, sprof::apply_match(stale, found));
  SPROF_CHECK(sprof::write_profile(repaired, output));
  return {};
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  sprof::Result<void> result = repair_profile(argv[1], argv[2], argv[3]);
  if (!result)
    std::cerr << result.error() << '\n';
  return result ? 0 : 1;
}
