#include "read/wall/targets.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <bit>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// The map is a list, a mask or a range. Returns 0 for any CPU.
std::uint32_t count_cpus(Cursor map) {
  constexpr std::uint16_t kList = 0, kMask = 1, kRange = 2, kAny = UINT16_MAX;
  const std::uint16_t form = map.u16(), size = map.u16();
  if (form == kList) return size == 0 || map.u16() == kAny ? 0 : size;
  const std::uint16_t first = map.u16();
  if (form == kRange) return size != 0 ? 0 : map.u16() - first + 1U;
  std::uint32_t count = 0;
  while (form == kMask && map.size() >= 2) count += static_cast<std::uint32_t>(std::popcount(map.u16()));
  return count;
}

bool has_flag(const std::vector<std::string>& words, std::string_view name, char letter = '\0') {
  return std::any_of(words.begin(), std::ranges::find(words, "--"), [&](std::string_view word) {
    if (word.starts_with("--")) return word.starts_with(name);
    return word.starts_with('-') && word.find(letter) != word.npos;
  });
}

}  // namespace

void Targets::note(const Record& record) {
  Cursor fields = record.fields();
  if (record.type == kRecordCpuMap) {
    nr_cpus_ = count_cpus(fields);
  } else if (record.type == kRecordThreadMap) {
    for (std::uint64_t count = fields.u64(); count > 0; --count) {
      if (const auto tid = static_cast<std::int32_t>(fields.u64()); tid > 0) tids_.insert(tid);
      fields.take(16);  // Its name.
    }
  } else if (record.type == PERF_RECORD_COMM) {
    const std::int32_t pid = fields.i32(), tid = fields.i32();
    fields.last_text() == kWorkloadName ? workload_ = tid : listed_[tid] = pid;
  }
}

// `perfhist run` uses the control only to learn that perf has started, and names its output so.
bool Targets::may_be_paused() const {
  const std::vector<std::string>& words = environment_.command_line;
  return has_flag(words, "--control") &&
         std::ranges::none_of(words, [](const std::string& word) { return word.ends_with(".perfhist-run"); });
}

std::map<std::int32_t, std::int32_t> Targets::old_threads() const {
  if (lacks_cpus() || has_flag(environment_.command_line, "--cgroup", 'G')) return {};
  std::map<std::int32_t, std::int32_t> threads = listed_;
  std::erase_if(threads, [&](const auto& each) {
    return each.first <= 0 || each.first == workload_ || (is_per_thread() && !tids_.contains(each.first));
  });
  return threads;
}

std::int32_t Targets::program_tid() const {
  if (!is_attached()) return workload_;
  const auto leader = std::ranges::find_if(
      listed_, [&](const auto& each) { return each.first == each.second && tids_.contains(each.first); });
  return leader != listed_.end() ? leader->first : *tids_.begin();
}

std::optional<std::uint64_t> Targets::duration() const {
  constexpr double kClockTick = 0.02;   // The times of a file are no finer.
  constexpr double kLongestFinish = 2;  // A file that was written for longer has been touched or copied.
  const std::vector<std::string>& words = environment_.command_line;
  if (words.size() < 2 || base_name(words[words.size() - 2]) != "sleep" || !environment_.created_at ||
      has_flag(words, "--delay", 'D'))
    return {};
  std::string number = words.back();
  const double unit = number.ends_with('m') ? 60 : number.ends_with('h') ? 3600 : 1;
  if (unit != 1 || number.ends_with('s')) number.pop_back();
  double count = 0;
  const double lifetime =
      (static_cast<double>(environment_.modified_at) - static_cast<double>(*environment_.created_at)) / 1e9;
  const bool fits = absl::SimpleAtod(number, &count) && count > 0 && count * unit <= lifetime + kClockTick &&
                    lifetime <= count * unit + kLongestFinish;
  if (!fits) return {};
  return static_cast<std::uint64_t>(count * unit * 1e9);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
