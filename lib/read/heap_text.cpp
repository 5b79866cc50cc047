// Heap profiles as text: jemalloc's dumps, and those of gperftools and of Go's `debug=1`. Each lists stacks
// with their objects and bytes, in use and ever allocated, and then the process's mappings.
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "read/base/lines.hpp"
#include "read/base/listed_maps.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

constexpr std::string_view kJemallocStart = "heap_v2/", kGperftoolsStart = "heap profile:";

bool is_heap_text(std::string_view head) {
  for (head = head_as_text(head); !head.empty();) {
    const std::string_view line = text::trim(text::take_line(head));
    if (line.empty()) continue;
    return line.starts_with(kJemallocStart)
               ? text::is_digits(line.substr(kJemallocStart.size()))
               : line.starts_with(kGperftoolsStart) && line.find('@') != line.npos;
  }
  return false;
}

struct HeapFigures {
  Weight in_use, allocated;
};

/// `OBJECTS: BYTES [OBJECTS: BYTES]`
HeapFigures heap_figures_in(std::string_view line) {
  std::array<std::int64_t, 4> numbers{};
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const std::size_t end = line.find(":[:]"[index]);
    const auto number = text::to_number<std::int64_t>(text::trim(line.substr(0, end)));
    if (end == line.npos || !number || *number < 0)
      fail(ErrorCode::format,
           "it lacks the figures `OBJECTS: BYTES [OBJECTS: BYTES]`, of at most 63 bits each");
    numbers[index] = *number;
    line.remove_prefix(end + 1);
  }
  return {{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
}

class HeapTextReader {
 public:
  HeapTextReader(Destination& destination, ProfileFile file)
      : destination_(destination), maps_(std::move(file)) {}

  void add_line(std::string_view line) {
    line = text::trim(line);
    if (line.empty()) return;
    if (line.starts_with(kJemallocStart) || line.starts_with(kGperftoolsStart)) return take_header(line);
    if (line == "MAPPED_LIBRARIES:" || line == "--- Memory map: ---") {
      has_maps_ = true;
    } else if (has_maps_) {
      maps_.add_line(line);
    } else if (line.starts_with('#')) {
      take_comment(line);
    } else if (!is_jemalloc_) {
      const auto [figures, addresses] = text::split_at(line, '@');
      add_stack(addresses, heap_figures_in(figures));
    } else if (line.starts_with('@')) {
      add_stack(line.substr(1), std::nullopt);
    } else if (line.starts_with("t*:") && !stacks_.empty()) {
      stacks_.back().figures = heap_figures_in(line.substr(3));
    } else if (line.find(':') == line.npos) {  // The others are the figures of single threads and objects.
      fail(ErrorCode::format, "it is neither a stack nor its figures");
    }
  }

  void finish() {
    destination_.add_info({.period = interval_, .period_type = "space", .period_unit = "bytes"});
    // jemalloc counts what was ever allocated only with `prof_accum`, and zeros would be no true figures.
    const bool has_allocated = std::ranges::any_of(
        stacks_, [](const HeapStack& each) { return each.figures && each.figures->allocated != Weight(); });
    std::array<Evsel*, 4> events{};
    for (std::size_t index = has_allocated ? 0 : 2; index < events.size(); ++index) {
      events[index] = &destination_.evsel(kHeapEvents[index].name, kHeapEvents[index].unit);
      destination_.describe(
          "event", std::string(kHeapEvents[index].name).append(" in ").append(kHeapEvents[index].unit));
      Destination::add_traits(*events[index],
                              {.has_callchains = true, .is_default = index == 3, .has_moved_callers = true});
      if (interval_ > 1) destination_.mark_as_estimates(*events[index]);
    }
    if (destination_.options().header_only) return;
    for (const HeapStack& stack : stacks_) {
      if (!stack.figures) fail(ErrorCode::truncated, "truncated: one of its stacks has no figures");
      locate(stack);
      add(events[0], events[1], stack.figures->allocated);
      add(events[2], events[3], stack.figures->in_use);
    }
  }

  /// For a last line with no newline. A whole text ends in Go's figures, or in a mapping such as `[stack]`.
  bool is_cut(std::string_view line) {
    line = text::trim(line);
    const bool is_usual_end =
        is_go_ ? line.starts_with('#') && line.find(" = ") != line.npos : has_maps_ && line.ends_with(']');
    return is_cut_ = has_header_ && !line.empty() && !is_usual_end;
  }

  void check_end() const {
    // Only Go's text has no mappings.
    if (!has_maps_ && !is_go_) fail(ErrorCode::truncated, "truncated: it ends before its list of mappings");
    if (is_cut_)
      fail(ErrorCode::truncated,
           "truncated: its last line has no newline, so it may be cut, and is left out");
  }

 private:
  struct HeapStack {
    std::optional<HeapFigures> figures;
    std::vector<std::uint64_t> addresses;
    std::vector<LocationId> named = {};
  };

  void take_header(std::string_view line) {
    if (std::exchange(has_header_, true))
      fail(ErrorCode::format, "a second profile starts here; give each in a file of its own");
    is_jemalloc_ = line.starts_with(kJemallocStart);
    const auto [kind, number] =
        text::split_at(is_jemalloc_ ? line : text::trim(text::split_at(line, '@').second), '/');
    if (kind == "heapprofile") return;
    const auto interval = text::to_number<std::int64_t>(number);
    if ((kind != "heap" && kind != "heap_v2" && kind != "heapz_v2") ||
        (!number.empty() && interval.value_or(-1) < 0))
      fail(ErrorCode::format, "it is of the kind '" + std::string(kind.substr(0, 40)) +
                                  "', and no profile of the heap with a valid interval");
    // Go writes twice its interval.
    is_go_ = kind == "heap" && interval;
    interval_ = is_go_ ? interval.value_or(0) / 2 : interval.value_or(0);
  }

  void add_stack(std::string_view words, const std::optional<HeapFigures>& figures) {
    std::vector<std::uint64_t>& addresses = stacks_.emplace_back(HeapStack{figures}).addresses;
    for (words = text::trim(words); !words.empty();) {
      const auto address = text::to_address(text::take_word(words));
      if (!address) fail(ErrorCode::format, "its stack has a word that is no address");
      if (addresses.size() == kMaxStackDepth) check(stack_too_deep(addresses.size() + 1));
      addresses.push_back(*address);
    }
    destination_.expand(addresses.size() + 16);
  }

  /// Go names the frames of the stack above in lines of `# ADDRESS FUNCTION+OFFSET FILE:LINE`.
  void take_comment(std::string_view line) {
    line = text::trim(line.substr(1));
    const std::string_view address = text::take_word(line);
    if (stacks_.empty() || !address.starts_with("0x") || !text::to_address(address)) return;
    const std::size_t offset = line.find("+0x"), colon = line.rfind(':');
    Frame frame{.address = text::to_address(address).value_or(0)};
    if (offset != line.npos && colon != line.npos && colon > offset) {
      std::string_view place = line.substr(offset, colon - offset);
      text::take_word(place);
      frame = {.function = line.substr(0, offset),
               .file = place,
               .line = text::to_number<std::uint32_t>(line.substr(colon + 1)).value_or(0)};
    }
    if (stacks_.back().named.size() == kMaxStackDepth) check(stack_too_deep(kMaxStackDepth + 1));
    stacks_.back().named.push_back(destination_.intern_frame(frame, kUnknownDso));
  }

  /// All are return addresses, and are moved back by one, into their calls.
  void locate(const HeapStack& stack) {
    chain_ = stack.named;
    if (!chain_.empty()) return;
    for (std::uint64_t address : stack.addresses) {
      address -= address != 0 ? 1 : 0;
      const Map* map = maps_.maps().find(address);
      const auto [object, is_new] = objects_.try_emplace(map, kUnknownDso);
      if (is_new && map != nullptr) object->second = destination_.intern_dso(*map->dso);
      chain_.push_back(destination_.intern_frame({.address = map != nullptr ? address - map->bias : address},
                                                 object->second));
    }
  }

  /// As jeprof and pprof do it: each sample of a stack is taken to have their mean size.
  Weight scaled(const Weight& sampled) const {
    if (interval_ <= 1 || sampled.count == 0 || sampled.period == 0) return sampled;
    const auto count = static_cast<double>(sampled.count), bytes = static_cast<double>(sampled.period);
    const double factor = -1 / std::expm1(-bytes / count / static_cast<double>(interval_));
    if (std::max(count, bytes) * factor >= 0x1p63) check(total_overflows());
    return {std::llround(count * factor), std::llround(bytes * factor)};
  }

  void add(Evsel* objects, Evsel* space, const Weight& sampled) {
    if (sampled == Weight()) return;
    Sample sample{
        .weight = scaled(sampled), .context = {maps_.program(), -1, -1, -1}, .internal = {.chain = chain_}};
    destination_.add(*space, sample);
    sample.weight.period = sample.weight.count;
    destination_.add(*objects, sample);
  }

  Destination& destination_;
  ListedMaps maps_;
  bool has_header_ = false, has_maps_ = false, is_jemalloc_ = false, is_go_ = false, is_cut_ = false;
  std::int64_t interval_ = 0;
  std::vector<HeapStack> stacks_;  // They wait for the mappings.
  std::map<const Map*, DsoId> objects_;
  std::vector<LocationId> chain_;
};

void read_heap_text(Input& input, Destination& destination) {
  destination.refuse_time_ranges();
  HeapTextReader reader(destination, {input.modified_at(), input.location()});
  for_each_line(
      input, destination, [&](std::string_view line) { reader.add_line(line); },
      [&](std::string_view line) { return reader.is_cut(line); });
  reader.finish();
  reader.check_end();
}

}  // namespace

const Format kHeapText = {"heap text of jemalloc, gperftools or Go", is_heap_text, read_heap_text, true};

}  // namespace PERFHIST_NAMESPACE::read
