#include "profile/sum.h"

namespace sprof {
namespace {

using detail::Draft;

template <class T>
void sum_sorted(std::span<const T> left, std::span<const T> right, Buffer<T> &array, Draft &draft) {
  const T *a = left.data();
  const T *b = right.data();
  const T *a_end = a + left.size();
  const T *b_end = b + right.size();
  T *out = array.claim(left.size() + right.size());
  while (a != a_end && b != b_end) {
    if (sort_key(*a) == sort_key(*b)) {
      *out = *a++;
      out->count = draft.sum(out->count, b++->count);
    } else {
      *out = sort_key(*a) < sort_key(*b) ? *a++ : *b++;
    }
    out++;
  }
  for (; a != a_end; a++)
    *out++ = *a;
  for (; b != b_end; b++)
    *out++ = *b;
  array.set_end(out);
}

auto identity(Node node) { return std::tuple(node.site().key(), node.name(), node.checksum()); }

void sum_nodes(Node a, Node b, uint32_t parent, bool extras, Draft &out) {
  uint32_t node = out.push_node(parent, a.site(), a.name(), out.sum(a.total(), b.total()));
  sum_sorted(a.lines(), b.lines(), out.lines, out);
  sum_sorted(a.targets(), b.targets(), out.targets, out);
  if (extras) {
    out.extra(node).checksum = a.checksum();
    out.extra(node).attributes = a.attributes() | b.attributes();
    sum_sorted(a.vtables(), b.vtables(), out.vtables, out);
  }

  auto left = a.inlinees().begin();
  auto right = b.inlinees().begin();
  for (auto left_end = a.inlinees().end(), right_end = b.inlinees().end();
       left != left_end || right != right_end;) {
    std::strong_ordering order = left == left_end     ? std::strong_ordering::greater
                                 : right == right_end ? std::strong_ordering::less
                                                      : identity(*left) <=> identity(*right);
    if (order == 0) {
      sum_nodes(*left++, *right++, node, extras, out);
    } else {
      Node alone = order < 0 ? *left++ : *right++;
      out.append_tree(out.push_node(node, alone.site(), alone.name(), 0), alone, {});
    }
  }
}

} // namespace

Function sum_functions(Function a, Function b, Draft &out) {
  out.clear();
  out.sorted = true;
  out.head = out.sum(a.head(), b.head());
  out.callers.clear();
  out.callers.append(a.callers());
  sum_nodes(a.root(), b.root(), 0, a.data().extras != nullptr || b.data().extras != nullptr, out);
  return out.finish();
}

} // namespace sprof
