#include "flags/event_flags.hpp"

#include <fmt/core.h>

#include <perfhist/text.hpp>
#include "base/errors.hpp"
#include "flags/filter_flags.hpp"
#include "flags/values.hpp"

namespace cli {
namespace {

constexpr std::string_view kFieldKey = "field:";

void want_field(InputSettings& input, std::string_view name) {
  if (std::ranges::count(input.read.fields, name) == 0) input.read.fields.emplace_back(name);
}

void add_states(Filters& filters, const std::string& list) {
  constexpr ThreadState kStates[] = {ThreadState::running, ThreadState::blocked, ThreadState::preempted,
                                     ThreadState::unknown};
  for (const std::string_view state : items_in(list)) {
    if (std::ranges::count(kStates, state, [](ThreadState each) { return to_text(each); }) == 0)
      throw UsageError(fmt::format("'{}' is not running, blocked, preempted or unknown", state));
    filters.push_back({FilterKind::label, std::string(state), "state"});
  }
}

/// The commas between an event's slashes separate its terms.
void add_events(InputSettings& input, const std::string& list) {
  bool is_in_terms = false;
  for (const std::string_view item : items_in(list)) {
    is_in_terms ? input.read.events.back().append(",").append(item) : input.read.events.emplace_back(item);
    is_in_terms = std::ranges::count(input.read.events.back(), '/') == 1 &&
                  input.read.events.back().find('=') != std::string::npos;
  }
}

void read_for_list(std::string& list, InputSettings& input) {
  std::string spelled;
  std::size_t done = 0;
  for (std::string_view word : split_keys(list)) {
    word.remove_prefix(std::min(word.find_first_not_of("+{"), word.size()));
    if (word.ends_with('}')) word.remove_suffix(1);
    if (word.empty()) continue;
    if (const Result<std::string> name = parse_sort_word(word); name.ok()) {
      if (name->starts_with(kFieldKey)) want_field(input, name->substr(kFieldKey.size()));
      if (*name == "state") input.read.wall = Wall::yes;
    } else {
      const auto start = static_cast<std::size_t>(word.data() - list.data());
      spelled.append(list, done, start - done).append(kFieldKey);
      done = start;
      want_field(input, word);
      if (!input.unknown_key) input.unknown_key = message_of(name.status());
    }
  }
  list = spelled + list.substr(done);
}

void derive(Settings& settings, Derived event) {
  InputSettings& input = settings.input;
  if (input.derived != Derived::none && input.derived != event)
    throw UsageError("--critical-path and --latency exclude each other");
  input.derived = event;
  input.read.wall = Wall::yes;
  take_thread_of_path(settings);
}

}  // namespace

void take_thread_of_path(Settings& settings) {
  Filters& filters = settings.view.filters;
  const auto found = std::ranges::find(filters, FilterKind::tid, &Filter::kind);
  if (settings.input.derived != Derived::critical_path || found == filters.end()) return;
  if (std::ranges::count(filters, FilterKind::tid, &Filter::kind) > 1 || found->min != found->max ||
      found->min <= 0 || found->min > INT32_MAX)
    throw UsageError("a critical path is of one thread, so give --tid one id");
  settings.input.critical_path.tid = static_cast<std::int32_t>(found->min);
  filters.erase(found);
}

Flags event_flags(Settings& settings) {
  InputSettings& input = settings.input;
  Filters& filters = settings.view.filters;
  return {
      {"--wall", nullptr,
       "Count the time that threads run and wait, as one event. Leave\nout idle threads with --tid, --comms "
       "or --ignore",
       [&input](const std::string&) { input.read.wall = Wall::yes; }},
      {"--critical-path", nullptr,
       "Give each moment of the program's first thread, or of --tid,\nto the thread that it was in the end "
       "waiting for",
       [&settings](const std::string&) { derive(settings, Derived::critical_path); }},
      {"--latency", nullptr, "Weigh running time by one over the number of threads that ran",
       [&settings](const std::string&) { derive(settings, Derived::latency); }},
      {"--state", "STATES", "Only wall time that is running, blocked or preempted",
       [&input, &filters](const std::string& list) {
         add_states(filters, list);
         input.read.wall = Wall::yes;
       }},
      switch_flag("--waits-in-callers", "With --wall, a wait is the Self of the function that waited",
                  settings.view.waits_in_callers),
      {"--field", "NAME=VALUE", "Only tracepoints with this field; VALUE may be MIN-MAX",
       [&input, &filters](const std::string& pair) {
         add_label_filter(filters, pair, kFieldKey);
         want_field(input, std::string_view(pair).substr(0, pair.find('=')));
       }},
      {"--weight", "FIELD", "Weigh a tracepoint by this field, such as bytes_alloc",
       [&input](const std::string& name) {
         input.read.weight = name.substr(name.starts_with(kFieldKey) ? kFieldKey.size() : 0);
         if (input.read.weight.empty()) throw UsageError("name a field");
       }},
  };
}

Flags span_flags(Settings& settings) {
  Filters& filters = settings.view.filters;
  return {
      {"--spans", "FILE", "Label the samples by the spans of this trace-event JSON",
       [&settings](const std::string& path) { settings.input.spans.push_back(path); }},
      {"--span", "NAME", "Only samples within a span of this name",
       [&filters](const std::string& name) {
         filters.push_back({FilterKind::label, name, std::string(span_label::within)});
       }},
      {"--request", "ID", "Only samples of this request, as `requests` prints it",
       [&filters](const std::string& id) {
         const auto range = range_in(id);
         if (!range)
           throw UsageError(fmt::format("'{}' is no number; for a text, use --label KEY={}", id, id));
         filters.push_back({FilterKind::label, std::nullopt, std::string(span_label::request_id),
                            range->first, range->second});
       }},
  };
}

Flag events_flag(InputSettings& input) {
  return {"-e,--event", "NAMES", "Only these events",
          [&input](const std::string& list) { add_events(input, list); }};
}

void read_for_keys(Settings& settings) {
  InputSettings& input = settings.input;
  ReportOptions& report = settings.report;
  if (report.sort) read_for_list(*report.sort, input);
  if (report.fields) read_for_list(*report.fields, input);
  if (input.unknown_key && (report.mem_mode || input.reads_wall()))
    throw UsageError(*input.unknown_key + "; a tracepoint's field goes with neither --wall nor --mem-mode");
  if (int{input.reads_fields()} + int{report.mem_mode} + int{input.reads_wall()} > 1)
    throw UsageError("wall time, --mem-mode and the fields of tracepoints exclude each other");
}

}  // namespace cli
