#include "report/samples.h"
#include "sprof/report.h"
#include "support/parallel.h"

#include <atomic>
#include <deque>

namespace sprof {
namespace {

// Demangling costs far more than printing, so each name is spelled once, when first needed.
class Labels {
public:
  Labels(const Names &names, bool demangled)
      : names_(names), demangled_(demangled), labels_(names.size()) {}

  /// A new label is kept in `store`, which belongs to the calling thread.
  const std::string &get(NameId id, std::deque<std::string> &store) {
    std::atomic<const std::string *> &label = labels_[index_of(id)];
    if (const std::string *known = label.load(std::memory_order_acquire))
      return *known;
    label.store(&store.emplace_back(spell(names_[id])), std::memory_order_release);
    return store.back();
  }

private:
  std::string spell(Name name) const {
    std::string text =
        printable(demangled_ && name.has_text() ? demangle(name.text()) : name.str());
    for (size_t at = text.find(';'); at != std::string::npos; at = text.find(';', at))
      text.replace(at, 1, "\\x3b");
    return text;
  }

  const Names &names_;
  bool demangled_;
  std::vector<std::atomic<const std::string *>> labels_;
};

struct Folder {
  FunctionBuilder scratch;
  std::deque<std::string> store;
  std::vector<NameId> path;
  std::string text;

  void fold(Function function, Labels &labels) {
    path.clear();
    for (const Frame &caller : function.callers())
      path.push_back(caller.name);
    fold(function.root(), labels);
  }

  void fold(Node node, Labels &labels) {
    path.push_back(node.name());
    if (uint64_t samples = sum_of(node.lines()); samples > 0) {
      for (NameId name : path)
        text.append(labels.get(name, store)).push_back(';');
      text.back() = ' ';
      text.append(std::to_string(samples)).push_back('\n');
    }
    for (Node inlinee : node.inlinees())
      if (!is_duplicate(inlinee))
        fold(inlinee, labels);
    path.pop_back();
  }
};

} // namespace

Result<void> write_folded(const Source &source, const ByteSink &sink, const FoldOptions &options) {
  constexpr size_t kBatch = 32;
  SPROF_CHECK(source.prepare(options.threads));
  Labels labels(source.names(), options.demangle);
  std::vector<PerWorker<Folder>> folders(std::max(options.threads, 1U));
  size_t count = source.function_count();
  return parallel_ordered(
      (count + kBatch - 1) / kBatch, options.threads,
      [&](size_t batch, unsigned worker) -> Result<void> {
        Folder &folder = folders[worker];
        folder.text.clear();
        for (size_t i = batch * kBatch; i < std::min(count, (batch + 1) * kBatch); i++) {
          SPROF_TRY(Function function,
                    source.read(FunctionIndex{static_cast<uint32_t>(i)}, folder.scratch));
          folder.fold(function, labels);
        }
        return {};
      },
      [&](size_t, unsigned worker) { return sink(folders[worker].text); });
}

} // namespace sprof
