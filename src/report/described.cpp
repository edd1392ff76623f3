#include "profile/descriptions.h"
#include "sprof/report.h"
#include "support/containers/runs.h"

namespace sprof {

Result<std::optional<DescribedFunctions>> count_described(const Source &source, unsigned threads) {
  if (!source.has_descriptions())
    return std::nullopt;
  SPROF_TRY(std::vector<BodyKey> bodies, list_bodies(source, threads));
  SPROF_TRY(std::vector<DescribedBody> described, find_descriptions(source, bodies));
  DescribedFunctions counts;
  for_each_run(bodies, &BodyKey::name, [&](auto) { counts.all++; });
  for_each_run(
      described, [](const DescribedBody &body) { return body.key.name; },
      [&](auto) { counts.described++; });
  return counts;
}

} // namespace sprof
