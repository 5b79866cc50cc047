// The CPU profiles of gperftools: words of the writer's size and byte order, and then its /proc/PID/maps.
#include <map>
#include <vector>

#include "read/base/cursor.hpp"
#include "read/base/format.hpp"
#include "read/base/listed_maps.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

class Words {
 public:
  Words(std::string_view bytes, std::size_t width, bool swapped) : cursor_(bytes, swapped), width_(width) {}
  std::uint64_t next() { return width_ == 8 ? cursor_.u64() : cursor_.u32(); }
  void skip(std::uint64_t count) { cursor_.take(count, width_); }
  std::uint64_t nr_left() const { return cursor_.size() / width_; }
  std::size_t bytes_left() const { return cursor_.size(); }

 private:
  Cursor cursor_;
  std::size_t width_;
};

/// The words after 0, 3, 0, which start the header.
std::optional<Words> after_magic(std::string_view bytes) {
  for (const std::size_t width : {std::size_t{8}, std::size_t{4}}) {
    for (const bool swapped : {false, true}) {
      Words words(bytes, width, swapped);
      if (words.nr_left() >= 5 && words.next() == 0 && words.next() == 3 && words.next() == 0) return words;
    }
  }
  return std::nullopt;
}

/// Skips the records and their trailer. Returns how many records are whole, and whether the trailer was
/// there.
std::pair<std::uint64_t, bool> skip_records(Words& words) {
  for (std::uint64_t nr_records = 0;; ++nr_records) {
    Words record = words;
    if (record.nr_left() < 2) return {nr_records, false};
    const std::uint64_t count = record.next(), depth = record.next();
    if (depth > record.nr_left()) return {nr_records, false};
    words.skip(2 + depth);
    if (count == 0 && depth == 1 && record.next() == 0) return {nr_records, true};
  }
}

/// Leaf first. As in pprof, a return address is moved back by one, into its call.
void take_stack(Words& record, std::span<const std::uint64_t> own_frames, std::vector<std::uint64_t>& stack) {
  const std::uint64_t depth = record.next();
  if (depth > kMaxStackDepth) check(stack_too_deep(depth));
  stack.clear();
  for (std::uint64_t frame = 0; frame < depth; ++frame) {
    const std::uint64_t address = record.next();
    stack.push_back(frame == 0 || address == 0 ? address : address - 1);
  }
  for (const std::uint64_t own : own_frames) {
    if (stack.size() > 1 && stack[1] == own) stack.erase(stack.begin() + 1);
  }
}

/// Whether the binary says that a function of the program is there.
bool is_program_frame(std::uint64_t address, const Maps& maps, ObjectSource* objects) {
  const Map* map = objects != nullptr ? maps.find(address) : nullptr;
  if (map == nullptr || map->dso->name.starts_with("libprofiler")) return false;
  // A trampoline is returned to at its very start, so the name that counts is that of the return address.
  const std::string_view name =
      objects->object_of(map->dso).find_symbol(address + 1 - map->bias).value_or(Symbol()).name;
  const auto has = [&](const char* part) { return name.find(part) != name.npos; };
  return !name.empty() && !has("restore") && !has("sigreturn") && !has("Profile");
}

/// The profiler's signal handler may be the second frame of every stack, and its trampoline the next. As in
/// pprof, an address counts as such if all stacks but one in 32 have it there.
std::vector<std::uint64_t> find_own_frames(const Words& records, std::uint64_t nr_records, const Maps& maps,
                                           ObjectSource* objects) {
  std::vector<std::uint64_t> own, stack;
  while (own.size() < 2) {
    std::map<std::uint64_t, std::uint64_t> counts;
    Words rest = records;
    for (std::uint64_t index = 0; index < nr_records; ++index) {
      rest.skip(1);
      if (Words(rest).next() > kMaxStackDepth) break;
      take_stack(rest, own, stack);
      if (stack.size() > 1) ++counts[stack[1]];
    }
    const auto common = std::ranges::find_if(
        counts, [&](const auto& entry) { return entry.second >= nr_records - nr_records / 32; });
    if (common == counts.end() || is_program_frame(common->first, maps, objects)) break;
    own.push_back(common->first);
  }
  return own;
}

void read_gperftools(Input& input, Destination& destination) {
  destination.refuse_time_ranges();
  const std::string_view bytes = input.whole();
  Words records = *after_magic(bytes);
  const std::uint64_t microseconds = records.next();
  records.skip(1);
  destination.describe("period", std::to_string(microseconds) + " microseconds");
  Evsel& samples = destination.evsel("samples", "count");
  Evsel& cpu = destination.evsel("cpu", "nanoseconds");
  Destination::add_traits(samples, {.has_moved_callers = true});
  Destination::add_traits(cpu, {.is_default = true, .has_moved_callers = true});
  if (microseconds <= INT64_MAX / 1000)
    destination.add_info({.period = static_cast<std::int64_t>(microseconds * 1000),
                          .period_type = "cpu",
                          .period_unit = "nanoseconds"});
  if (destination.options().header_only) return;

  Words end = records;
  const auto [nr_records, is_whole] = skip_records(end);
  ListedMaps listed({input.modified_at(), input.location()});
  for (std::string_view lines = is_whole ? bytes.substr(bytes.size() - end.bytes_left()) : "";
       !lines.empty();)
    listed.add_line(text::take_line(lines));
  const Maps& maps = listed.maps();
  const std::vector<std::uint64_t> own_frames =
      find_own_frames(records, nr_records, maps, destination.objects());
  std::vector<std::uint64_t> stack;
  for (std::uint64_t index = 0; index < nr_records; ++index) {
    const std::size_t offset = bytes.size() - records.bytes_left();
    if (index % 1024 == 0) destination.report_progress(offset, bytes.size());
    try {
      const std::uint64_t count = records.next();
      take_stack(records, own_frames, stack);
      // Some versions of gperftools give the leaf twice.
      if (stack.size() > 1 && stack[1] + 1 == stack[0]) stack.erase(stack.begin() + 1);
      Weight weight;
      if (__builtin_mul_overflow(count, 1, &weight.count) ||
          __builtin_mul_overflow(count, microseconds, &weight.period) ||
          __builtin_mul_overflow(weight.period, 1000, &weight.period)) {
        check(total_overflows());
      }
      Sample sample{.weight = weight,
                    .context = {listed.program(), -1, -1, -1},
                    .addresses = stack,
                    .internal = {.maps = &maps},
                    .has_call_sites = true};
      destination.add(cpu, sample);
      sample.weight.period = weight.count;
      destination.add(samples, sample);
    } catch (const ReadError& error) {
      throw located("the record " + at_byte(offset), error);
    }
  }
  if (!is_whole) {
    fail(ErrorCode::truncated, "truncated: it ends inside the record " +
                                   at_byte(bytes.size() - end.bytes_left()) +
                                   ", before its list of mappings");
  }
}

}  // namespace

const Format kGperftools = {"gperftools", [](std::string_view head) { return after_magic(head).has_value(); },
                            read_gperftools};

}  // namespace PERFHIST_NAMESPACE::read
