// The text of `perf script`: a header line for each sample, and then a line for each frame of its callchain.
#include <array>
#include <map>
#include <vector>

#include "read/base/foreign_objects.hpp"
#include "read/base/lines.hpp"
#include "read/script/bare_header.hpp"
#include "read/script/columns.hpp"
#include "read/script/deferred_samples.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

using namespace script;

bool is_perf_script(std::string_view head) {
  head = head_as_text(head);
  std::string_view line, next;
  // With --show-round-events, rounds can end before the first sample.
  const auto says_nothing = [](std::string_view candidate) {
    return text::is_blank_or_comment(candidate) || text::trim(candidate).starts_with("PERF_RECORD_FINISHED_");
  };
  while (!head.empty() && says_nothing(line)) line = text::take_line(head);
  while (!head.empty() && says_nothing(next)) next = text::take_line(head);
  const auto is_frame = [](std::string_view candidate) {
    if (candidate.empty() || !text::is_blank(candidate.front())) return false;
    const auto frame = parse_frame(text::trim(candidate));
    return frame && (candidate.starts_with("\t ") || !frame->dso.empty() || frame->address >> 32 != 0);
  };
  if (text::is_blank_or_comment(line)) return false;
  const auto header = parse_header(text::trim(line));
  if (is_frame(line) || parse_bare_sample(line) || (is_frame(next) && (header || next.starts_with("\t"))))
    return true;
  if (!header || header->comm.find(';') != line.npos) return false;
  // With no callchains, the command is padded on the left and the frame is on the same line.
  if (text::is_blank(line.front()) && parse_frame(header->rest) && header->rest.find(' ') != line.npos)
    return true;
  if (header->time) return header->tid != -1 || !header->event.empty() || find_own_frame(*header).frame;
  return !header->event.empty() && (header->rest.empty() || header->rest.ends_with(')'));
}

/// perf starts each frame of a callchain with a tab and a padded address.
bool has_tabbed_frames(std::string_view head) {
  for (head = head_as_text(head); !head.empty();) {
    const std::string_view line = text::take_line(head);
    if (line.starts_with('\t') && parse_frame(text::trim(line))) return true;
  }
  return false;
}

/// An editor may turn a header's padding into a tab, and a command such as `dd` passes for an address.
std::optional<HeaderLine> header_like_frame(std::string_view line, const FrameLine& frame) {
  const bool may_be_id = text::is_digits(frame.symbol.substr(0, 1)) || frame.symbol.starts_with('[');
  const auto header = may_be_id ? parse_header(line) : std::nullopt;
  return header && header->time ? header : std::nullopt;
}

class ScriptReader {
 public:
  ScriptReader(Destination& destination, bool has_tabbed_frames)
      : destination_(destination), has_tabbed_frames_(has_tabbed_frames) {}

  void add_line(std::string_view raw) {
    const std::string_view line = text::trim(raw);
    if (line.empty() && !layout_) finish_sample();  // With no headers, blank lines separate the samples.
    follows_blank_ |= line.empty();
    if (line.ends_with(']') && takes_deferred_header(line)) return;
    if (line.empty() || is_comment(raw, line) || takes_bare_header(raw) || passes_over(raw, line)) return;
    follows_blank_ = false;

    const bool is_indented = text::is_blank(raw.front());
    const auto frame = parse_frame(line);
    auto header = raw.front() == '\t' && frame ? header_like_frame(line, *frame) : parse_header(line);
    if (!header && !is_indented && !frame) header = HeaderLine{.comm = line};
    if (header && (header->event.starts_with("PERF_RECORD_") || header->rest.starts_with("PERF_RECORD_")))
      return start_record();
    if (header && header->event == "metric") return;
    const bool is_flat = !has_chains_ && (layout_ || (header && header->tid != -1 && !frame));
    if (header && (header->time || !is_indented || is_flat || (!header->event.empty() && !frame)) &&
        fits_layout(*header)) {
      start_sample(*header);
    } else if (is_in_record_ && is_indented && (layout_ || !frame)) {
      return;  // Some records take several lines.
    } else if (const auto source = frame && line.find(' ') != line.npos
                                       ? std::nullopt
                                       : parse_source(without_last_columns(line));
               source && nr_frames_ > 0) {
      Pending& last = frames_[nr_frames_ - 1];
      last.file = source->file;
      last.line = source->line;
      last.inlined |= source->inlined;
    } else if (frame && (is_indented || !frame->dso.empty())) {
      // With no headers, a callchain's frames are told from whole samples by their further indent.
      const bool is_whole_sample = !layout_ && raw.front() != '\t' &&
                                   raw.find_first_of(" \t", raw.find_first_not_of(' ')) <= kFlatAddressEnd;
      if (is_whole_sample) finish_sample();
      if (!is_whole_sample) take_commented_header();
      const auto own =
          is_whole_sample
              ? find_own_frame({.rest = line, .indent_of_rest = raw.size() - line.size() + 1}).frame
              : frame;
      add_frame_line(own.value_or(*frame), !is_whole_sample);
    } else {
      finish_sample();
      fail(ErrorCode::format, "it is neither a sample's header nor a frame, as `perf script` prints them");
    }
  }

  void finish_sample() {
    if (Evsel* evsel = std::exchange(evsel_, nullptr)) add_sample(*evsel);
    nr_frames_ = 0;
  }

  void finish() {
    finish_sample();
    deferred_.finish();
    if (nr_trace_errors_ != 0) destination_.warn(WarningKind::trace_errors, nr_trace_errors_);
    if (nr_unclear_ != 0) destination_.warn(WarningKind::unclear_columns, nr_unclear_);
  }

  /// Whether the last sample has yet to get the frames that the others have.
  bool lacks_frames() const { return evsel_ != nullptr && has_chains_ && nr_frames_ == 0; }

 private:
  static constexpr std::size_t kFlatAddressEnd = 17;

  struct Pending {
    std::string symbol, file;
    std::uint64_t address = 0, offset = 0;
    std::uint32_t line = 0;
    DsoId dso = kUnknownDso;
    Mode mode = Mode::user;
    bool inlined = false;
    bool is_at_start = false;  ///< The text gives its offset, and that is 0.
  };

  /// A command may start with `#` too. Its header is then indented as the others are, or frames follow it.
  bool is_comment(std::string_view raw, std::string_view line) {
    constexpr std::size_t kLongestComm = 15;
    if (line.front() != '#') return false;
    const auto header = parse_header(line);
    if (!header || header->comm.size() > kLongestComm) return true;
    const bool is_whole = header->time && header->tid != -1;
    if (is_whole && (!line.starts_with("# ") || (text::is_blank(raw.front()) && !has_chains_))) return false;
    if (is_whole || (follows_blank_ && layout_ == fields_of(*header))) commented_header_ = line;
    return true;
  }

  /// The frames that follow it are taken as those of a sample of any event.
  bool takes_deferred_header(std::string_view line) {
    constexpr std::string_view kMark = "DEFERRED CALLCHAIN [cookie: ";
    const std::size_t at = line.find(kMark);
    const auto cookie =
        at != line.npos
            ? text::to_address(line.substr(at + kMark.size(), line.size() - at - kMark.size() - 1))
            : std::nullopt;
    if (!cookie || evsels_.empty()) return false;
    finish_sample();
    evsel_ = evsels_.begin()->second;
    sample_.context.tid = parse_header(text::trim(line.substr(0, at))).value_or(HeaderLine()).tid;
    cookie_ = cookie;
    is_in_record_ = has_own_frame_ = follows_blank_ = false;
    return true;
  }

  void take_commented_header() {
    const std::string line = std::exchange(commented_header_, {});
    if (const auto header = line.empty() ? std::nullopt : parse_header(line); header && fits_layout(*header))
      start_sample(*header);
  }

  bool takes_bare_header(std::string_view raw) {
    if (layout_ || raw.front() == '\t' || (has_tabbed_frames_ && evsel_ != nullptr)) return false;
    const auto header = has_tabbed_frames_ ? parse_numbers_before_chain(raw) : parse_bare_sample(raw);
    if (header) start_sample(*header);
    return header.has_value();
  }

  /// Takes the lines that are neither headers, frames nor their sources.
  bool passes_over(std::string_view raw, std::string_view line) {
    if (line.starts_with("PERF_RECORD_")) {
      start_record();
      return true;
    }
    if (line.find(" trace error type ") != line.npos && line.find(" code ") != line.npos) {
      ++nr_trace_errors_;
      return true;
    }
    std::string_view rest = line;
    const std::string_view first = text::take_word(rest);
    if (first.starts_with('|') && text::is_digits(first.substr(1))) return true;  // Source code.
    if (evsel_ == nullptr || !text::is_blank(raw.front())) return false;
    // The columns that follow a callchain, on a line of their own.
    if (raw.front() != '\t' || !text::to_address(first) || first.find('/') != first.npos) {
      if (without_last_columns(line, raw.size() - line.size()).empty()) return true;
    }
    // The instructions between branches with their functions, and the bytes of a BPF program.
    const bool is_instruction =
        text::to_address(first) && (rest.starts_with("insn:") || rest.starts_with("ilen:"));
    const bool is_label = raw.front() == '\t' && line.ends_with(':') && !text::to_address(first);
    const bool is_remark = line.starts_with("... not reaching sample") || line.starts_with("mismatch of LBR");
    return is_instruction || is_label || is_remark ||
           (has_dump_ && (first == "BPF" || (first.size() == 5 && first.ends_with(':'))));
  }

  /// For the lines of --show-task-events and its like.
  void start_record() {
    finish_sample();
    is_in_record_ = true;
  }

  static std::array<bool, 3> fields_of(const HeaderLine& header) {
    return {header.time.has_value(), !header.event.empty(),
            header.time || !header.event.empty() || header.period || header.tid != -1};
  }

  /// Whether a header has the same fields as the first one. This keeps other text from passing for a header.
  bool fits_layout(const HeaderLine& header) {
    if (!layout_) layout_ = fields_of(header);
    return *layout_ == fields_of(header);
  }

  void start_sample(const HeaderLine& header) {
    finish_sample();
    open_sample(header);
    commented_header_.clear();
    is_in_record_ = false;
    has_dump_ = header.rest.find("BPF output:") != header.rest.npos;
    const OwnFrame own = find_own_frame(header);
    is_unclear_ = own.is_unclear;
    has_own_frame_ = own.frame.has_value();
    if (own.frame) add_frame(*own.frame);
  }

  void open_sample(const HeaderLine& header) {
    if (!header.time) destination_.refuse_time_ranges();
    const std::string_view name = header.event.empty() ? "samples" : header.event;
    auto known = evsels_.find(name);
    if (known == evsels_.end()) {
      const bool is_clock =
          header.period && (name.starts_with("cpu-clock") || name.starts_with("task-clock"));
      known = evsels_.emplace(name, &destination_.evsel(name, is_clock ? "nanoseconds" : "count")).first;
    }
    evsel_ = known->second;
    comm_ = header.comm.empty() ? kUnknownName : header.comm;
    sample_ = {.weight = {1, header.period.value_or(1)},
               .time = header.time.value_or(0),
               .context = {comm_, header.pid, header.tid, header.cpu}};
  }

  void add_frame_line(FrameLine frame, bool is_of_chain) {
    is_unclear_ = is_in_record_ = false;
    // bpftrace imitates these lines, with no headers and with offsets in decimal.
    if (const std::size_t plus = frame.symbol.rfind('+');
        !layout_ && !frame.offset && plus != frame.symbol.npos) {
      frame.offset = text::to_number<std::uint64_t>(frame.symbol.substr(plus + 1));
      if (frame.offset) frame.symbol = frame.symbol.substr(0, plus);
    }
    if (evsel_ == nullptr) open_sample({});
    if (std::exchange(has_own_frame_, false))
      nr_frames_ = 0;  // A chain follows, so the header's address was not a frame.
    has_chains_ |= is_of_chain;
    Destination::add_traits(*evsel_, {.has_callchains = is_of_chain});
    add_frame(frame);
  }

  void add_frame(const FrameLine& line) {
    if (nr_frames_ == kMaxStackDepth) check(stack_too_deep(nr_frames_ + 1));
    if (nr_frames_ == frames_.size()) frames_.emplace_back();
    auto object = objects_.find(line.dso);
    if (object == objects_.end())
      object = objects_.emplace(line.dso, destination_.intern_dso(named_object(line.dso))).first;
    Pending& frame = frames_[nr_frames_++];
    frame.symbol = line.symbol;
    frame.file.clear();
    frame.line = 0;
    frame.address = line.address;
    frame.offset = line.symbol.empty() ? line.address : line.offset.value_or(0);
    frame.dso = object->second;
    frame.mode = mode_at(line.dso, line.address);
    frame.inlined = line.inlined;
    // A JIT's map may start an entry after each call, for what is inlined there.
    frame.is_at_start = line.offset == 0U && !line.symbol.empty() && !line.dso.ends_with(".map");
  }

  /// perf looks up a return address as it is. After a call that ends its function, that gives the next
  /// function, at offset 0, and the text does not have the true name.
  bool is_named_after_next(std::size_t index) const {
    const Pending &frame = frames_[index], &inner = frames_[index - 1];
    if (!frame.is_at_start || frame.mode != inner.mode || frame.inlined || inner.address == frame.address)
      return false;
    // An interrupted function can be at its start. A frame with no name may be what interrupted it.
    if (inner.symbol.empty() || is_trampoline(frame.symbol) || inner.symbol.starts_with("__x86_indirect_"))
      return false;
    return frame.mode == Mode::kernel
               ? role_in_kernel(inner.symbol) == FrameRole::plain
               : !is_signal_trampoline(inner.symbol) && !inner.symbol.starts_with("runtime.");
  }

  void add_sample(Evsel& evsel) {
    nr_unclear_ += std::exchange(is_unclear_, false) ? 1U : 0U;
    const bool is_deferred = nr_frames_ > 0 && frames_[nr_frames_ - 1].symbol == "(cookie)";
    if (is_deferred) --nr_frames_;
    chain_.resize(nr_frames_);
    std::size_t own = 0;  // As in perf, a sample counts for the function that its leaf was inlined into.
    while (own + 1 < nr_frames_ && frames_[own].inlined && frames_[own + 1].address == frames_[0].address)
      ++own;
    for (std::size_t index = nr_frames_; index-- > 0;) {
      Pending& frame = frames_[index];
      // perf also calls a function inlined if its symbol is an alias, and then leaves out its object.
      const bool is_inlined =
          frame.inlined && index + 1 < nr_frames_ && frames_[index + 1].address == frame.address;
      if (is_inlined) {
        frame.dso = frames_[index + 1].dso;
        frame.offset = frames_[index + 1].offset;
      }
      if (index > 0 && is_named_after_next(index)) [[unlikely]]
        frame = {.symbol = {},
                 .file = {},
                 .address = frame.address,
                 .offset = frame.address,
                 .dso = frame.dso,
                 .mode = frame.mode};
      // A function's address may differ between processes, so its frames are stored by their offset in it.
      chain_[index] = destination_.intern_frame({.function = frame.symbol,
                                                 .file = frame.file,
                                                 .address = frame.offset,
                                                 .line = frame.line,
                                                 .mode = frame.mode,
                                                 .inlined = is_inlined},
                                                frame.dso);
    }
    if (const auto cookie = std::exchange(cookie_, {}))
      return deferred_.join(sample_.context.tid, *cookie, chain_);
    sample_.internal = {.chain = chain_, .leaf = own > 0 ? chain_[own] : kNoId};
    if (nr_frames_ > 0) sample_.context.mode = frames_[0].mode;
    is_deferred ? deferred_.hold(evsel, sample_, frames_[nr_frames_].address)
                : destination_.add(evsel, sample_);
  }

  Destination& destination_;
  const bool has_tabbed_frames_;
  std::map<std::string, Evsel*, std::less<>> evsels_;
  std::map<std::string, DsoId, std::less<>> objects_;
  Evsel* evsel_ = nullptr;  // Null between samples.

  DeferredSamples deferred_{destination_};
  std::optional<std::uint64_t> cookie_;  // Set while the frames are deferred ones.
  std::string comm_;
  Sample sample_;
  std::vector<Pending> frames_;  // The first `nr_frames_`; the rest keep their memory.
  std::size_t nr_frames_ = 0;
  std::vector<LocationId> chain_;
  std::optional<std::array<bool, 3>> layout_;  // Of the first header.
  bool has_chains_ = false, has_own_frame_ = false;
  bool is_in_record_ = false, has_dump_ = false, is_unclear_ = false, follows_blank_ = false;
  std::string commented_header_;  // It counts if frames follow.
  std::uint64_t nr_trace_errors_ = 0, nr_unclear_ = 0;
};

void read_perf_script(Input& input, Destination& destination) {
  if (destination.needs_time_span())
    fail(ErrorCode::unsupported, "give a time range in seconds; one in percent needs a perf.data file");
  if (destination.options().header_only) return;
  ScriptReader reader(destination, has_tabbed_frames(input.read(0, kHeadSize)));
  const bool ends_in_newline =
      for_each_line(input, destination, [&](std::string_view line) { reader.add_line(line); });
  if (!ends_in_newline && reader.lacks_frames())
    fail(ErrorCode::truncated, "truncated: it ends inside the header of a sample");
  reader.finish();
}

}  // namespace

const Format kPerfScript = {"perf script text", is_perf_script, read_perf_script, true};

}  // namespace PERFHIST_NAMESPACE::read
