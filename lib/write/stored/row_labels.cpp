#include "write/stored/row_labels.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "syntax/pprof_schema.hpp"

namespace PERFHIST_NAMESPACE::write {

std::string_view PlainNames::of(std::string_view name, std::size_t variant) {
  if (name.empty()) return name;
  auto found = known_.find(name);
  if (found == known_.end()) found = known_.try_emplace(std::string(name)).first;
  while (found->second.size() <= variant) {
    std::string stem(name);
    std::ranges::replace_if(stem, [](unsigned char c) { return !absl::ascii_isalnum(c) && c != '.'; }, '_');
    if (absl::ascii_isdigit(static_cast<unsigned char>(stem[0]))) stem.insert(0, "_");
    std::string plain = stem;
    // The count is soon past all earlier tries, however many names share a stem.
    for (std::size_t number = 2; taken_.contains(plain); number = std::max(number + 1, taken_.size()))
      plain = stem + "_" + std::to_string(number);
    if (plain != name) add_mark_(std::string(pprof::kNameIs).append(plain).append("=").append(name));
    found->second.emplace_back(*taken_.insert(plain).first);
  }
  return found->second[variant];
}

RowLabels::RowLabels(WriterPort& port, const StoredPlaces& places, PlainNames& names, ContextKeys keys)
    : port_(port), places_(places), names_(names), keys_(keys) {
  for (const std::string_view key : {keys.comm, keys.pid, keys.tid, keys.cpu}) {
    if (keys.are_unique) names.reserve(key);
  }
}

std::span<const Label> RowLabels::of_context(const Context& context, std::span<const Label> labels) {
  of_context_.clear();
  std::map<std::string_view, std::size_t> nr_uses;
  for (const bool is_text : {true, false}) {
    for (const Label& label : labels) {
      if (label.text.has_value() != is_text) continue;
      const std::string_view key = label.key.empty() ? "[unknown]" : label.key;
      std::size_t& count = nr_uses[key];
      const std::size_t variant = keys_.are_unique ? count++ : is_text ? (count = 1, 0) : count;
      of_context_.push_back({names_.of(key, variant), label.text, label.number});
    }
  }
  const auto has_label = [&](std::string_view key, const std::string& value) {
    return !keys_.are_unique && std::ranges::any_of(labels, [&](const Label& label) {
      return label.key == key && (label.text ? *label.text == value : std::to_string(label.number) == value);
    });
  };
  if (!context.comm.empty() && context.comm != "[unknown]" &&
      !has_label(keys_.comm, std::string(context.comm)))
    of_context_.push_back({keys_.comm, context.comm});
  for (const auto& [key, number] :
       {std::pair(keys_.pid, context.pid), {keys_.tid, context.tid}, {keys_.cpu, context.cpu}}) {
    if (number != -1 && !has_label(key, std::to_string(number)))
      of_context_.push_back({key, std::nullopt, number});
  }
  const std::string_view name = port_.thread_name(context.tid);
  if (!places_.has_main_thread(context.pid) && name == port_.process_name(context.pid) && context.pid != -1) {
    of_context_.push_back({names_.of(pprof::kProcessName), name});
  } else if (name != context.comm && context.tid != -1) {
    of_context_.push_back({names_.of(pprof::kThreadName), name});
  }
  return of_context_;
}

std::span<const Label> RowLabels::of_stack(const OutputRow& row, std::span<const LocationId> stack) {
  of_stack_.clear();
  if (const Mode mode = port_.mode_of(row.context); mode != port_.mode_of(stack[0]))
    of_stack_.push_back({names_.of(pprof::kMode), std::nullopt, static_cast<int>(mode)});
  if (port_.is_inlined(stack[0]) && stack[0] != row.leaf)
    of_stack_.push_back({names_.of(pprof::kOuterSelf), std::nullopt, 1});
  return of_stack_;
}

std::vector<std::string> marks_of(const StoredJob& job) {
  std::vector<std::string> marks = {std::string(pprof::kOwnComment),
                                    std::string(pprof::kVersionIs) + std::to_string(pprof::kVersion)};
  if (job.options.addresses) marks.emplace_back(pprof::kOnlyAddresses);
  for (const auto& [start, count] : {std::pair(pprof::kLostSamples, job.port.lost_samples()),
                                     std::pair(pprof::kThrottles, job.port.throttles())}) {
    if (count != 0) marks.push_back(std::string(start) + std::to_string(count));
  }
  if (!job.evsels.empty() && std::ranges::all_of(job.evsels, WriterPort::is_user_only))
    marks.emplace_back(pprof::kUserOnly);
  if (std::ranges::any_of(job.evsels, &Evsel::is_estimate)) marks.emplace_back(pprof::kEstimates);
  if (job.port.is_truncated()) marks.emplace_back(pprof::kTruncated);
  return marks;
}

ProfileInfo info_of(const StoredJob& job) {
  const ProfileInfo& given = job.options.info;
  ProfileInfo info = job.port.info();
  if (!given.period_type.empty())
    std::tie(info.period, info.period_type, info.period_unit) = std::tuple(0, given.period_type, "");
  if (given.time != 0) std::tie(info.time, info.clock_offset) = std::pair(given.time, std::nullopt);
  if (given.clock_offset) info.clock_offset = given.clock_offset;
  if (given.duration != 0) info.duration = given.duration;
  if (given.period != 0) info.period = given.period;
  if (!given.period_unit.empty()) info.period_unit = given.period_unit;
  if (!given.program.empty()) info.program = given.program;
  return info;
}

const Evsel* preferred_event(const StoredJob& job) {
  const auto found = std::ranges::find_if(job.evsels, &Evsel::is_default);
  return found != job.evsels.end() ? *found : job.evsels.empty() ? nullptr : job.evsels[0];
}

ProfileInfo with_period(ProfileInfo info, const Evsel& event) {
  if (!info.period_type.empty()) return info;
  const Weight& total = event.total();
  if (info.period == 0 && total.count > 0)
    info.period = std::max<std::int64_t>(total.period / total.count, 0);
  info.period_type = event.name();
  if (info.period_unit.empty()) info.period_unit = event.unit();
  return info;
}

}  // namespace PERFHIST_NAMESPACE::write
