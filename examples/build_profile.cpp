// Usage: build_profile OUTPUT
#include <sprof/profile.h>
#include <sprof/writer.h>

#include <iostream>

sprof::Result<void> build_profile(const char *path) {
  sprof::Profile profile;
  sprof::NameId serve = profile.names().intern("serve");
  sprof::NameId brew = profile.names().intern("brew");

  sprof::FunctionBuilder builder;
  constexpr sprof::NodeId kBody = sprof::NodeId::Root;
  builder.start(serve);
  builder.add_head(10);                         // It was entered 10 times,
  builder.add_line(kBody, {1, 0}, 500);         // ran the line after its first 500 times,
  builder.add_target(kBody, {1, 0}, brew, 500); // and called brew() from there.
  builder.add_total(kBody, 500);                // Totals are stored, and never derived.
  profile.add(builder.finish());

  SPROF_CHECK(sprof::write_profile(profile, path, {.format = sprof::Format::Text}));
  return {};
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  sprof::Result<void> result = build_profile(argv[1]);
  if (!result)
    std::cerr << result.error() << '\n';
  return result ? 0 : 1;
}
