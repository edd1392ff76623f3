#include "match/findings.h"

#include "common/name_printer.h"
#include "common/table.h"
#include "common/tool.h"

#include <algorithm>
#include <map>

namespace sprof::tool {
namespace {

/// Adds `more` to `items`, summing the `weight` of those with an equal `key`. The heaviest come
/// first, and ties stay in the order in which they came.
template <class Item, class Key>
void add_items(std::vector<Item> &items, std::vector<Item> more, uint64_t Item::*weight, Key key) {
  if (items.empty()) {
    items = std::move(more);
    return;
  }
  std::map<std::invoke_result_t<Key, Item>, size_t> positions;
  for (size_t i = 0; i < items.size(); i++)
    positions.emplace(key(items[i]), i);
  for (Item &item : more) {
    auto [known, is_new] = positions.emplace(key(item), items.size());
    if (is_new)
      items.push_back(std::move(item));
    else
      items[known->second].*weight = saturating_add(items[known->second].*weight, item.*weight);
  }
  std::ranges::sort(items, [&](const Item &a, const Item &b) {
    return a.*weight != b.*weight ? a.*weight > b.*weight
                                  : positions.at(key(a)) < positions.at(key(b));
  });
}

void warn_of_cause(const std::string &path, const Match &found, Loss::Cause cause,
                   const std::string &why) {
  auto has_cause = [&](const Loss &loss) { return loss.cause == cause; };
  auto hottest = std::ranges::find_if(found.losses, has_cause);
  if (hottest == found.losses.end())
    return;
  auto others = static_cast<size_t>(std::ranges::count_if(found.losses, has_cause)) - 1;
  warn(path + ": could not repair " +
       NamePrinter(found.names, /*demangled=*/true)(hottest->old_name) +
       (others == 0 ? "" : " and " + counted(others, "other function")) + ": " + why);
}

} // namespace

void Findings::add(const Match &found, double faulty_share) {
  std::vector<NameId> ids = sum.names.intern_all(found.names);
  std::vector<Rename> renames = found.renames;
  for (Rename &rename : renames) {
    rename.old_name = ids[index_of(rename.old_name)];
    rename.new_name = ids[index_of(rename.new_name)];
  }
  std::vector<Loss> losses = found.losses;
  for (Loss &loss : losses)
    loss.old_name = ids[index_of(loss.old_name)];

  add_items(sum.renames, std::move(renames), &Rename::samples,
            [](const Rename &rename) { return std::pair(rename.old_name, rename.new_name); });
  add_items(sum.losses, std::move(losses), &Loss::samples, [](const Loss &loss) {
    return std::tuple(loss.old_name, loss.whole_function, loss.cause);
  });
  add_items(sum.rules, found.rules, &Rule::renames,
            [](const Rule &rule) { return std::pair(rule.from, rule.to); });
  sum.explanations.insert(sum.explanations.end(), found.explanations.begin(),
                          found.explanations.end());
  sum.account += found.account;
  double faulty = faulty_share * double(found.account.total());
  bool covers_unchecked = faulty >= double(found.account.unchecked);
  wrongly_recorded = saturating_add(
      wrongly_recorded, covers_unchecked ? found.account.unchecked : static_cast<uint64_t>(faulty));
}

void warn_of_unrepaired(const std::string &path, const Match &found) {
  warn_of_cause(path, found, Loss::Cause::MisplacedCalls,
                "there are sampled calls where the code has none. Either an edit could not be "
                "followed, or the profile sums different builds, which sprof-match must get apart");
  warn_of_cause(
      path, found, Loss::Cause::Unaligned,
      "the code was edited, and has too few calls to tell where the counts belong. --from "
      "with the code that was recorded would tell");
  warn_of_cause(path, found, Loss::Cause::FitsNoBody,
                "the program has several bodies under one name, and the profile fits none. If NEW "
                "holds several configurations, give only the one that will use the profile");
}

Result<void> check_staleness(const Findings &findings, bool has_failed_sources, double max_stale) {
  const SampleAccount &account = findings.sum.account;
  if (account.compared() == 0)
    return failure("--max-stale has nothing to compare: the profile has no samples in the "
                   "functions of this program");
  std::string allowed = ", and --max-stale allows " + percent(max_stale, 2);
  double stale = account.stale_percent() / 100;
  if (stale > max_stale)
    return failure(percent(stale, 2) + " of the samples are stale" + allowed);

  // Nothing says which functions a source that did not compile would have defined.
  auto doubtful = double(has_failed_sources ? account.unchecked : findings.wrongly_recorded);
  auto compared = double(account.compared());
  double at_worst = (stale * compared + doubtful) / (compared + doubtful);
  if (doubtful > 0 && at_worst > max_stale)
    return failure(percent(at_worst, 2) + " of the samples are stale or went unchecked because " +
                   (has_failed_sources ? "sources did not compile"
                                       : "the recorded program was built wrongly") +
                   allowed);
  return {};
}

} // namespace sprof::tool
