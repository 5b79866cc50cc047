#include "flags/event_flags.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "flags/filter_flags.hpp"
#include "report/base/parse.hpp"
#include "report/model/timeline.hpp"

namespace cli {
namespace {

constexpr std::string_view kFieldKey = "field:";

void want_field(InputSettings& input, std::string_view name) {
  if (std::ranges::count(input.fields, name) == 0) input.fields.emplace_back(name);
}

void add_states(FilterSettings& filters, const std::string& list) {
  if (split_list(list).empty()) throw UsageError("the list is empty");
  for (const std::string_view state : split_list(list)) {
    if (std::ranges::count(kThreadStates, state) == 0)
      throw UsageError(fmt::format("'{}' is not running, blocked, preempted or unknown", state));
    filters.add({.text = filters.keep(state), .key = "state"}, PH_FILTER_LABEL);
  }
}

/// The commas between an event's slashes separate its terms.
void add_events(InputSettings& input, const std::string& list) {
  if (split_list(list).empty()) throw UsageError("the list is empty");
  bool is_in_terms = false;
  for (const std::string_view item : split_list(list)) {
    is_in_terms ? input.events.back().append(",").append(item) : input.events.emplace_back(item);
    is_in_terms = std::ranges::count(input.events.back(), '/') == 1 &&
                  input.events.back().find('=') != std::string::npos;
  }
}

void read_for_list(std::string& list, InputSettings& input) {
  std::string spelled;
  std::size_t done = 0;
  for (std::string_view word : split_keys(list)) {
    word.remove_prefix(std::min(word.find_first_not_of("+{"), word.size()));
    if (word.ends_with('}')) word.remove_suffix(1);
    if (word.empty()) continue;
    try {
      const std::string name = full_name_of(word);
      if (name.starts_with(kFieldKey)) want_field(input, name.substr(kFieldKey.size()));
      if (name == "state") input.read_flags |= PH_READ_WALL;
    } catch (const UsageError& error) {
      const auto start = static_cast<std::size_t>(word.data() - list.data());
      spelled.append(list, done, start - done).append(kFieldKey);
      done = start;
      want_field(input, word);
      if (!input.unknown_key) input.unknown_key = error.what();
    }
  }
  list = spelled + list.substr(done);
}

}  // namespace

Flags event_flags(InputSettings& input, ViewSettings& view) {
  FilterSettings& filters = view.filters;
  return {
      {"--wall", nullptr,
       "Count the time that threads run and wait, as one event. Leave\nout idle threads with --tid, --comms "
       "or --ignore",
       [&input](const std::string&) { input.read_flags |= PH_READ_WALL; }},
      {"--state", "STATES", "Only wall time that is running, blocked or preempted",
       [&input, &filters](const std::string& list) {
         add_states(filters, list);
         input.read_flags |= PH_READ_WALL;
       }},
      switch_flag("--waits-in-callers", "With --wall, a wait is the Self of the function that waited",
                  view.waits_in_callers),
      {"--field", "NAME=VALUE", "Only tracepoints with this field; VALUE may be MIN-MAX",
       [&input, &filters](const std::string& pair) {
         add_label_filter(filters, pair, kFieldKey);
         want_field(input, std::string_view(pair).substr(0, pair.find('=')));
       }},
      {"--weight", "FIELD", "Weigh a tracepoint by this field, such as bytes_alloc",
       [&input](const std::string& name) {
         input.weight = name.substr(name.starts_with(kFieldKey) ? kFieldKey.size() : 0);
         if (input.weight == "") throw UsageError("name a field");
       }},
  };
}

Flag events_flag(InputSettings& input) {
  return {"-e,--event", "NAMES", "Only these events",
          [&input](const std::string& list) { add_events(input, list); }};
}

void read_for_keys(FieldSettings& settings, InputSettings& input) {
  if (settings.sort) read_for_list(*settings.sort, input);
  if (settings.fields) read_for_list(*settings.fields, input);
  const bool has_fields = !input.fields.empty() || input.weight;
  if (input.unknown_key && (settings.mem_mode || (input.read_flags & PH_READ_WALL) != 0))
    throw UsageError(*input.unknown_key + "; a tracepoint's field goes with neither --wall nor --mem-mode");
  if (int{has_fields} + int{settings.mem_mode} + int{(input.read_flags & PH_READ_WALL) != 0} > 1)
    throw UsageError("wall time, --mem-mode and the fields of tracepoints exclude each other");
}

}  // namespace cli
