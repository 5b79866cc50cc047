#include "read/pprof/own_marks.hpp"

#include <algorithm>

#include "syntax/pprof_schema.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

void Marks::take(std::string_view comment) {
  const auto take_number = [&](std::string_view start, auto& number) {
    using Number = std::remove_reference_t<decltype(number)>;
    if (comment.starts_with(start))
      number = std::max(number, text::to_number<Number>(comment.substr(start.size())).value_or(0));
  };
  if (comment == pprof::kOwnComment) version = std::max(version, 1);
  take_number(pprof::kVersionIs, version);
  take_number(pprof::kLostSamples, lost_samples);
  take_number(pprof::kThrottles, throttles);
  has_only_addresses |= comment == pprof::kOnlyAddresses;
  is_user_only |= comment == pprof::kUserOnly;
  has_estimates |= comment == pprof::kEstimates;
  is_truncated |= comment == pprof::kTruncated;
  if (comment.starts_with(pprof::kNameIs))
    names.insert(text::split_at(comment.substr(pprof::kNameIs.size()), '='));
}

void Marks::report(Destination& destination) const {
  destination.add_lost_samples(lost_samples);
  if (lost_samples != 0) destination.warn(WarningKind::lost_samples, lost_samples);
  destination.add_gaps({.throttles = throttles, .is_truncated = is_truncated});
  if (throttles != 0) destination.warn(WarningKind::throttled, throttles);
}

bool OwnLabels::take(const Marks& marks, const Label& label, std::span<const LocationId> leaf,
                     Sample& sample) {
  if (!marks.is_own()) return false;
  if (label.key == pprof::kCount) {
    sample.weight.count = label.number;
  } else if (label.key == pprof::kMode) {
    sample.context.mode =
        static_cast<Mode>(std::clamp<std::int64_t>(label.number, 0, static_cast<int>(Mode::unknown)));
  } else if (label.key == pprof::kOuterSelf) {
    if (!leaf.empty()) sample.internal.leaf = leaf.back();
  } else if (marks.version >= 2 && (label.key == pprof::kThreadName || label.key == pprof::kProcessName)) {
    if (label.text) name_ = {std::string(*label.text), label.key == pprof::kProcessName};
  } else {
    return false;
  }
  return true;
}

void OwnLabels::end_sample(const Context& context) {
  if (name_) last_names_[{context.pid, context.tid}] = *std::move(name_);
  name_.reset();
}

void OwnLabels::name_threads(Destination& destination, std::uint64_t time) const {
  for (const auto& [thread, name] : last_names_)
    destination.name_thread(thread.first, thread.second, name.text, time + (name.is_of_process ? 2 : 1));
}

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
