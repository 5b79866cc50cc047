// The text of bpftrace, bcc and DTrace: an indented line for each frame, leaf first, and then a value.
#include <absl/strings/str_split.h>

#include <array>
#include <map>
#include <vector>

#include "read/base/foreign_objects.hpp"
#include "read/base/lines.hpp"
#include "read/stacks/stack_line.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

using namespace stacks;

bool is_indented(std::string_view raw) { return !raw.empty() && text::is_blank(raw.front()); }

std::size_t indent_of(std::string_view raw) {
  const std::string_view blanks = raw.substr(0, raw.find_first_not_of(" \t"));
  return blanks.size() + 7 * static_cast<std::size_t>(std::ranges::count(blanks, '\t'));
}

/// A terminal echoes the key that stopped the tool.
std::string_view without_echo(std::string_view raw) { return raw.substr(raw.starts_with("^C@") ? 2 : 0); }

/// What the first lines say of a text.
struct Signs {
  explicit Signs(std::string_view head) {
    bool is_in_entry = false, follows_frame = false;
    for (head = head_as_text(head); !head.empty();) {
      const std::string_view raw = without_echo(text::take_line(head)), line = text::trim(raw);
      if (text::is_blank_or_comment(line)) continue;
      const bool is_value =
          is_indented(raw) && (text::is_digits(line) || (dtrace_indent != 0 && parse_keys_and_value(line)));
      has_tasks |= is_indented(raw) && line.starts_with('-') && parse_task(line);
      is_certain |= has_tasks || (is_in_entry && (is_indented(raw) || parse_build_id_frame(line)));
      if (dtrace_indent == 0 && line.find('`') < line.find(' ')) dtrace_indent = indent_of(raw);
      has_values |= is_value && follows_frame;
      is_in_entry = starts_map_entry(line) && (line.ends_with('[') || line.ends_with(','));
      follows_frame = is_indented(raw) && !is_value;
      const StackFrame frame = follows_frame ? parse_stack_frame(line) : StackFrame();
      has_offsets |= frame.address == 0 && frame.offset != 0 && line.find_first_of(" \t;") == line.npos;
    }
  }

  bool is_certain = false;  ///< It has an entry of bpftrace, or a task of bcc.
  bool has_values = false, has_offsets = false, has_tasks = false;
  std::size_t dtrace_indent = 0;  ///< Of its first frame of the form MODULE`FUNCTION.
};

bool is_stack_text(std::string_view head) {
  const Signs signs(head);
  return signs.is_certain || ((signs.has_values || signs.has_offsets) && !kPerfScript.recognizes(head));
}

class StackTextReader {
 public:
  /// With no values, each stack is one sample, and blank lines separate them.
  StackTextReader(Destination& destination, const Signs& signs)
      : destination_(destination),
        has_values_(signs.is_certain || signs.has_values),
        has_tasks_(signs.has_tasks),
        dtrace_indent_(signs.is_certain ? 0 : signs.dtrace_indent) {}

  void add_line(std::string_view raw) {
    const std::string_view line = text::trim(raw);
    if (const auto value = std::exchange(lone_number_, {}); value && line.empty()) add_sample(*value);
    if (line.empty() && !has_values_) return add_sample(1);
    if (line.empty() || line.front() == '#') return;
    if (starts_map_entry(line) && !is_indented(raw)) return start_entry(line);
    if (map_ && (line.starts_with(',') || line.starts_with("]:"))) return take_keys(line);
    if (!is_indented(raw) && !(map_ && parse_build_id_frame(line))) return take_banner(line);
    if (map_) return add_frame(line);
    if (is_dtrace_banner(line)) return;
    if (dtrace_indent_ != 0) return add_dtrace_line(line, indent_of(raw));
    // An address may be all digits. A value follows the task, or else is not indented as the frames are.
    const bool is_address = line.size() >= 6 && (has_tasks_ ? id_ == -1 : indent_of(raw) == frame_indent_);
    if (const auto value = text::to_number<std::int64_t>(line); value && has_values_ && !is_address)
      return add_sample(*value);
    if (const std::optional<Task> task = parse_task(line)) {
      comm_ = task->comm;
      id_ = task->id;
    } else if (line == "--" || line == "-") {
      for (Pending& frame : frames_) frame.is_kernel = true;
    } else if (line.starts_with("waker:") || line.starts_with("target:")) {
      fail(ErrorCode::format, "the two stacks of offwaketime are read only as folded text; run it with -f");
    } else {
      frame_indent_ = indent_of(raw);
      add_frame(line);
    }
  }

  void finish() {
    if (lone_number_ || !has_values_) add_sample(lone_number_.value_or(1));
    if (map_ || !frames_.empty()) fail(ErrorCode::truncated, "truncated: its last stack has no value");
    if (nr_lost_ != 0) destination_.add_lost_samples(nr_lost_);
    if (nr_lost_ != 0) destination_.warn(WarningKind::lost_samples, nr_lost_);
  }

 private:
  static constexpr std::size_t kMostLines = 1 << 18;

  /// The line of a frame. Most come again and again, and each is parsed and located once.
  struct Line {
    StackFrame frame;
    bool is_kernel = false;  // By itself, whatever calls it.
    // For the kernel or not, and for a caller or not.
    std::array<std::array<std::optional<LocationId>, 2>, 2> locations = {};
  };
  struct Pending {
    Line* line;
    std::size_t stack;  // Which of an entry's keys it is in.
    bool is_kernel = false;
  };
  /// A map is an event only once it has shown a stack. Until then, its entries wait.
  struct Event {
    Evsel* evsel = nullptr;
    std::vector<std::pair<std::string, std::int64_t>> stackless;
  };

  /// `CPU ID FUNCTION:NAME`, or a line under that.
  static bool is_dtrace_banner(std::string_view line) {
    const std::string_view first = text::take_word(line), second = text::take_word(line);
    return ((first == "CPU" && second == "ID") || (text::is_digits(first) && text::is_digits(second))) &&
           line.find(':') != line.npos;
  }

  void take_banner(std::string_view line) {
    if (map_ || !frames_.empty())
      fail(ErrorCode::format, "it is inside a stack, but is no frame, as it is not indented");
    is_off_cpu_ |= line.starts_with("Tracing off-CPU time (us)");
    if (text::take_word(line) == "Lost")
      nr_lost_ += text::to_number<std::uint32_t>(text::take_word(line)).value_or(0);
  }

  void start_entry(std::string_view line) {
    if (map_ || !frames_.empty()) fail(ErrorCode::format, "the stack before it has no value");
    map_ = line.substr(1, line.find('[') - 1);
    take_keys(line.substr(line.find('[') + 1));
  }

  /// Takes what an entry has between its stacks. The first key that is no number is the command.
  void take_keys(std::string_view line) {
    const std::size_t end = line.rfind("]:");
    ++nr_stacks_;
    for (const absl::string_view part :
         absl::StrSplit(absl::string_view(line.data(), std::min(end, line.size())), ',')) {
      const std::string_view key = text::trim({part.data(), part.size()});
      if (comm_.empty() && !text::to_number<std::int64_t>(key)) comm_ = key;
    }
    if (end == line.npos) return;
    const auto value = text::to_number<std::int64_t>(text::trim(line.substr(end + 2)));
    if (!value && !frames_.empty())
      fail(ErrorCode::format, "its value is not one whole number; use count() or sum()");
    add_sample(value.value_or(0));
  }

  void add_frame(std::string_view line) {
    if (frames_.size() == kMaxStackDepth) check(stack_too_deep(frames_.size() + 1));
    if (line.size() > kMaxNameLength) check(name_too_long());
    auto known = lines_.find(line);
    if (known == lines_.end()) {
      known = lines_.emplace(line, Line()).first;
      const StackFrame& frame = known->second.frame = parse_stack_frame(known->first);
      known->second.is_kernel = is_kernel_root(frame.function) || line.ends_with("_[k]") ||
                                frame.dso == "kernel" || frame.dso == "genunix" || frame.dso == "unix" ||
                                mode_at(frame.dso, frame.address) == Mode::kernel;
    }
    frames_.push_back({&known->second, nr_stacks_});
  }

  /// DTrace's other keys are indented less than its frames, or share a line with the value.
  void add_dtrace_line(std::string_view line, std::size_t indent) {
    if (line.starts_with("value ") && line.find("- Distribution -") != line.npos)
      fail(ErrorCode::format, "its value is not one whole number; use count() or sum()");
    const auto last = parse_keys_and_value(line);
    if (!last && (indent >= dtrace_indent_ || line.find('`') != line.npos)) return add_frame(line);
    const std::string_view keys = last ? last->keys : line, first = keys.substr(0, keys.find("  "));
    if (comm_.empty() && !text::to_number<std::int64_t>(first)) comm_ = first;
    if (last && frames_.empty()) lone_number_ = last->value;
    if (last && !frames_.empty()) add_sample(last->value);
  }

  /// All that a stack has up to the kernel's entry is the kernel's.
  void mark_kernel_frames() {
    for (std::size_t index = frames_.size(); index-- > 0;) {
      Pending& frame = frames_[index];
      const bool is_called_by_kernel = index + 1 < frames_.size() &&
                                       frames_[index + 1].stack == frame.stack &&
                                       frames_[index + 1].is_kernel;
      frame.is_kernel |= is_called_by_kernel || frame.line->is_kernel;
    }
  }

  /// A caller's offset is that of a return address, which lies after its call.
  LocationId locate_by_build_id(const StackFrame& frame, bool is_caller) {
    auto object = by_build_id_.find(frame.build_id);
    if (object == by_build_id_.end()) {
      const Dso dso = unnamed_object({.path = frame.build_id, .build_id = frame.build_id}, {});
      object = by_build_id_.emplace(frame.build_id, destination_.intern_dso(dso)).first;
    }
    return destination_.intern_frame({.address = frame.address - (is_caller && frame.address != 0 ? 1 : 0)},
                                     object->second);
  }

  LocationId locate(const Pending& pending, bool is_caller) {
    std::optional<LocationId>& known = pending.line->locations[pending.is_kernel][is_caller];
    return known ? *known : known.emplace(intern(pending.line->frame, pending.is_kernel, is_caller));
  }

  LocationId intern(const StackFrame& frame, bool is_kernel, bool is_caller) {
    if (!frame.build_id.empty()) return locate_by_build_id(frame, is_caller);
    auto object = objects_.find(frame.dso);
    if (object == objects_.end())
      object = objects_.emplace(frame.dso, destination_.intern_dso(named_object(frame.dso))).first;
    return destination_.intern_frame({.function = frame.function,
                                      .file = frame.file,
                                      .address = frame.function.empty() ? frame.address : frame.offset,
                                      .line = frame.line,
                                      .mode = is_kernel ? Mode::kernel : Mode::user,
                                      .inlined = frame.inlined},
                                     object->second);
  }

  void add_sample(std::int64_t value) {
    mark_kernel_frames();
    if (!frames_.empty() && frames_.front().stack != frames_.back().stack &&
        std::ranges::none_of(frames_, &Pending::is_kernel) && !std::exchange(has_doubted_order_, true)) {
      destination_.warn(WarningKind::unclear_stack_order);
    }
    chain_.clear();
    for (const bool is_kernel : {true, false}) {  // bpftrace has its keys in any order.
      for (const Pending& frame : frames_) {
        if (frame.is_kernel == is_kernel)
          chain_.push_back(locate(frame, &frame != frames_.data() && (&frame)[-1].stack == frame.stack));
      }
    }
    const std::string name = !map_.value_or("").empty() ? map_.value_or("")
                             : is_off_cpu_              ? "off-cpu"
                                                        : "samples";
    Event& event = events_[name];
    if (event.evsel == nullptr && (!chain_.empty() || (!map_ && has_values_))) {
      event.evsel = &destination_.evsel(name, is_off_cpu_ ? "microseconds" : "count");
      Destination::add_traits(*event.evsel, {.has_callchains = true});
      for (const auto& [comm, period] : std::exchange(event.stackless, {}))
        add(*event.evsel, comm, period, {}, Mode::user);
    }
    if (event.evsel != nullptr && (has_values_ || !chain_.empty())) {
      add(*event.evsel, comm_, value, chain_,
          std::ranges::any_of(frames_, &Pending::is_kernel) ? Mode::kernel : Mode::user);
    } else if (map_) {
      destination_.expand(64);
      event.stackless.emplace_back(comm_, value);
    }
    frames_.clear();
    if (lines_.size() > kMostLines) lines_.clear();
    comm_.clear();
    map_.reset();
    id_ = -1;
  }

  void add(Evsel& evsel, std::string_view comm, std::int64_t period, std::span<const LocationId> chain,
           Mode mode) {
    if (period == 0) return;
    // offcputime prints the thread, and the other tools the process.
    destination_.add(evsel,
                     {.weight = {1, period},
                      .context = {comm.empty() ? kUnknownName : comm, is_off_cpu_ ? -1 : id_, id_, -1, mode},
                      .internal = {.chain = chain, .is_debit = period < 0}});
  }

  Destination& destination_;
  const bool has_values_, has_tasks_;
  const std::size_t dtrace_indent_;  // 0 for the other tools.
  std::size_t frame_indent_ = 0;
  std::optional<std::int64_t> lone_number_;  // A key if a frame comes next, and else the value of no stack.
  bool is_off_cpu_ = false, has_doubted_order_ = false;
  std::uint64_t nr_lost_ = 0;
  std::map<std::string, Event> events_;
  TextMap<Line> lines_;
  std::map<std::string, DsoId, std::less<>> objects_, by_build_id_;

  std::optional<std::string> map_;  // The name of bpftrace's map, inside one of its entries.
  std::vector<Pending> frames_;
  std::size_t nr_stacks_ = 0;
  std::string comm_;
  std::int32_t id_ = -1;
  std::vector<LocationId> chain_;
};

void read_stack_text(Input& input, Destination& destination) {
  destination.refuse_time_ranges();
  if (destination.options().header_only) return;
  const Signs signs(input.read(0, kHeadSize));
  StackTextReader reader(destination, signs);
  for_each_line(input, destination, [&](std::string_view line) { reader.add_line(without_echo(line)); });
  reader.finish();
}

}  // namespace

const Format kStackText = {"stacks of bpftrace, bcc or DTrace", is_stack_text, read_stack_text, true};

}  // namespace PERFHIST_NAMESPACE::read
