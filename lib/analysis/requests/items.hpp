// The requests and inner spans that a view chooses, by name.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "perfhist/detail/port/span_check.hpp"
#include "perfhist/detail/view/span_labels.hpp"
#include "perfhist/requests.hpp"

namespace PERFHIST_NAMESPACE::requests {

using namespace detail;

/// A request, or one of its inner spans.
struct Item {
  std::uint64_t duration() const { return end - start; }

  std::uint64_t start, end;
  std::uint32_t span;  ///< The one that names it.
  bool is_old;         ///< It ended before the log starts, and was kept for being slow.
  bool has_samples;
};

struct NamedItems {
  std::string_view name;
  bool is_inner;
  std::vector<Item> items = {};  ///< In the order of the index.
  double total = 0;
};

struct ItemChoice {
  const RequestsOptions& options;
  const LabelKeys& span_keys;  ///< The view's filters of these labels are for spans.
  TimeReach sampled;
  bool is_of_a_recording;  ///< Then no more samples will come.
};

/// In the order of `Requests::groups`. It counts the requests that lie outside a recording.
std::vector<NamedItems> choose_items(const RequestIndex& index, const ItemChoice& choice,
                                     std::uint64_t& nr_outside);

}  // namespace PERFHIST_NAMESPACE::requests
