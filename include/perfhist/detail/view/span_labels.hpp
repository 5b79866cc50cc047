// The labels that samples get from spans.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/store/thread_state.hpp"
#include "perfhist/detail/view/request_index.hpp"

namespace PERFHIST_NAMESPACE::detail {

using LabelKeys = std::set<std::string, std::less<>>;

/// A span must not change what a sample says of its thread's state, so such a label gets another key.
inline Label as_span_label(Label label) {
  constexpr std::array<std::string_view, 3> kRenamed = {"span.state", "span.waker", "span.waker_evidence"};
  for (const std::string_view key : kRenamed) {
    if (label.key == key.substr(key.find('.') + 1)) label.key = key;
  }
  return label;
}

/// Those of `keys` that spans give.
inline LabelKeys keys_of_spans(const SpanLog::Snapshot& spans, LabelKeys keys) {
  using namespace span_label;
  LabelKeys found;
  const auto take = [&](std::string_view key) {
    if (const auto at = keys.find(key); at != keys.end()) found.insert(keys.extract(at));
  };
  const auto search = [&](const SpanPage& page) {
    page.for_each([&](const PackedSpan& span) {
      span.for_each_label([&](const Label& label) { take(as_span_label(label).key); });
    });
  };
  for (const std::string_view key :
       {name, duration, within, request_name, request_duration, request_id, request_speed})
    take(key);
  keys.erase(std::string(kStateLabel));
  for (std::size_t at = 0; at < spans.pages.size() && !keys.empty(); ++at) search(spans.pages[at]);
  for (std::size_t at = 0; at < spans.kept.size() && !keys.empty(); ++at) search(spans.kept[at].spans);
  return found;
}

/// Sets `labels` to those of the samples whose innermost span is `id`. Of several with one key, the innermost
/// counts.
inline void list_labels(const RequestIndex& index, std::uint32_t id, std::vector<Label>& labels) {
  constexpr std::size_t kMostOuterSpans = 64;
  const RequestIndex::Entry& span = index.spans()[id];
  const RequestIndex::Request& request = index.requests()[span.request];
  const auto number = [](std::string_view key, std::uint64_t value) {
    return Label{key, std::nullopt, static_cast<std::int64_t>(value)};
  };
  labels = {{span_label::name, span.name()},
            number(span_label::duration, span.head.end - span.head.start),
            {span_label::request_name, index.head_of(request).name()},
            number(span_label::request_duration, request.duration()),
            number(span_label::request_id, request.id),
            {span_label::request_speed, request.is_slow ? "slow" : "usual"}};
  const auto take = [&](const RequestIndex::Entry& from) {
    const auto nr_inner = static_cast<std::ptrdiff_t>(labels.size());
    from.for_each_label([&](const Label& given) {
      const Label label = as_span_label(given);
      if (labels.size() < kMaxLabels / 2 &&
          std::none_of(labels.begin(), labels.begin() + nr_inner,
                       [&](const Label& inner) { return inner.key == label.key; }))
        labels.push_back(label);
    });
    labels.push_back({span_label::within, from.name()});
  };
  std::uint32_t at = id;
  for (std::size_t count = 0;
       at != kNone && index.spans()[at].request == span.request && count < kMostOuterSpans; ++count) {
    take(index.spans()[at]);
    if (&index.spans()[at] == &index.head_of(request)) return;
    at = index.spans()[at].parent;
  }
  take(index.head_of(request));
}

}  // namespace PERFHIST_NAMESPACE::detail
