// Usage: print_function PROFILE NAME
#include <sprof/reader.h>
#include <sprof/search.h>

#include <iostream>

sprof::Result<void> print_function(const char *path, const char *name) {
  SPROF_TRY(sprof::Reader reader, sprof::Reader::open(path));            // Decodes no function.
  SPROF_TRY(std::optional<sprof::Function> function, reader.load(name)); // Decodes just this one.
  if (!function) { // The name may be demangled, or lack a static function's ".__uniq." suffix.
    SPROF_CHECK(reader.prepare(1));
    for (sprof::NameId id : sprof::search_names(reader.names(), name)) {
      SPROF_TRY(function, reader.load(reader.names()[id]));
      if (function)
        break;
    }
  }
  if (!function)
    return sprof::Error{sprof::ErrorCode::InvalidArgument, "the function has no record", path};

  for (sprof::Node node : function->nodes()) { // Its body, then all that was inlined into it.
    std::cout << sprof::demangle(reader.names()[node.name()].str()) << '\n';
    for (const sprof::Line &line : node.lines())
      std::cout << "  line +" << line.location.line << ": " << line.count << '\n';
  }
  return {};
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  sprof::Result<void> result = print_function(argv[1], argv[2]);
  if (!result)
    std::cerr << result.error() << '\n';
  return result ? 0 : 1;
}
