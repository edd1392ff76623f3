#include "transform/keys.h"

#include "sprof/transform.h"

namespace sprof {

Result<std::vector<KeyedTotal>> list_keys(const Source &source, unsigned threads) {
  std::vector<KeyedTotal> keys(source.function_count());
  SPROF_CHECK(for_each_function(
      source, threads, [&](Function function, FunctionIndex index, unsigned) -> Result<void> {
        keys[index_of(index)] = {index,
                                 function.name(),
                                 {function.callers().begin(), function.callers().end()},
                                 function.total()};
        return {};
      }));
  return keys;
}

std::string location_text(Location location) {
  std::string text = std::to_string(location.line);
  return location.discriminator == 0 ? text : text + "." + std::to_string(location.discriminator);
}

std::string key_text(const Names &names, NameId name, std::span<const Frame> callers) {
  std::string text;
  for (const Frame &frame : callers)
    text += names[frame.name].str() + ":" + location_text(frame.location) + " @ ";
  return text + names[name].str();
}

} // namespace sprof
