#include "read/script/line.hpp"

#include <utility>

#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read::script {
namespace {

using text::take_word;
using text::to_number;

/// A command has at most 15 bytes, so it cannot have more words than this.
constexpr int kMostCommWords = 8;

std::optional<std::uint64_t> to_time(std::string_view word) {
  const std::size_t point = word.find('.');
  if (point == word.npos || !word.ends_with(':')) return std::nullopt;
  const std::string_view decimals = word.substr(point + 1, word.size() - point - 2);
  const auto seconds = to_number<std::uint32_t>(word.substr(0, point));
  auto fraction = to_number<std::uint64_t>(decimals);
  if (!seconds || !fraction || decimals.size() > 9) return std::nullopt;
  for (std::size_t digits = decimals.size(); digits < 9; ++digits) *fraction *= 10;
  return *seconds * std::uint64_t{1'000'000'000} + *fraction;
}

bool take_ids(std::string_view word, HeaderLine& header) {
  const auto pid = to_number<std::int32_t>(word.substr(0, word.find('/')));
  const auto tid = to_number<std::int32_t>(word.substr(word.find('/') + 1));
  if (!pid || !tid) return false;
  header.pid = *pid;
  header.tid = *tid;
  return true;
}

/// The letters of `-F misc`.
bool is_misc(std::string_view word) {
  return !word.empty() && word.find_first_not_of("KUHGgMESp") == word.npos;
}

/// With no number before them, only their padding to six columns tells the letters from a word of the
/// command.
bool is_padded_as_misc(std::string_view rest) {
  const char* start = rest.data();
  take_word(rest);
  const std::string_view next = take_word(rest);
  const std::size_t next_width =
      std::max<std::size_t>(next.size(), to_time(next)           ? next.size() - next.find('.') + 5
                                         : text::is_digits(next) ? 10
                                                                 : 0);
  return !next.empty() && static_cast<std::size_t>(next.data() - start) + next.size() >= 6 + next_width;
}

bool is_date(std::string_view word) {
  return word.size() == 10 && word[4] == '-' && word[7] == '-' && text::is_digits(word.substr(0, 4));
}

/// Takes as many of the fields after the command as there are.
HeaderLine take_fields(std::string_view rest) {
  HeaderLine header;
  const auto take_if = [&](const auto& accepts) {
    if (std::string_view after = rest; accepts(take_word(after))) rest = after;
  };
  take_if([&](std::string_view word) { return take_ids(word, header); });
  take_if([&](std::string_view word) {
    const bool is_bracketed = word.starts_with('[') && word.ends_with(']');
    header.cpu = is_bracketed ? to_number<std::int32_t>(word.substr(1, word.size() - 2)).value_or(-1) : -1;
    return header.cpu != -1;
  });
  take_if([&](std::string_view word) {
    return is_misc(word) && (header.tid != -1 || header.cpu != -1 || is_padded_as_misc(rest));
  });
  // The day and the time of `-F tod`.
  if (std::string_view after = rest; is_date(take_word(after)) && take_word(after).find(':') == 2) {
    header.has_date = true;
    rest = after;
  }
  take_if([&](std::string_view word) { return (header.time = to_time(word)).has_value(); });

  // A number here is a period if an event or nothing follows, or an address does.
  std::string_view after = rest;
  const auto period = to_number<std::int64_t>(take_word(after));
  const std::string_view next = take_word(after);
  if (period && (next.empty() || next.ends_with(':') || text::to_address(next) || header.time)) {
    header.period = period;
    take_word(rest);
  }
  take_if([&](std::string_view word) {
    if (word.size() > 1 && word.ends_with(':') && !to_time(word))
      header.event = word.substr(0, word.size() - 1);
    return !header.event.empty();
  });
  header.rest = rest;
  return header;
}

/// How likely it is that the fields were found in the right place; 0 if not at all.
int merit(const HeaderLine& header) {
  const int numbers = int{header.tid != -1} + int{header.period.has_value()};
  if (header.time) return 9 + numbers;
  if (!header.event.empty() || header.has_date) return 6 + numbers;
  return numbers > 0 && (header.rest.empty() || parse_frame(header.rest))
             ? numbers + (header.rest.empty() ? 2 : 0)
             : 0;
}

/// Removes ` (OBJECT)` from the end, and returns the object. A path may have brackets of its own.
std::string_view take_object(std::string_view& line) {
  if (!line.ends_with(')')) return {};
  std::size_t start = line.size();
  for (std::size_t depth = 0; start-- > 0;) {
    if (line[start] == ')') ++depth;
    if (line[start] == '(' && --depth == 0) break;
  }
  if (start == line.npos || (start > 0 && !text::is_blank(line[start - 1]))) return {};
  const std::string_view object = line.substr(start + 1, line.size() - start - 2);
  line = text::trim(line.substr(0, start));
  return object;
}

}  // namespace

std::optional<FrameLine> parse_frame(std::string_view line) {
  const auto address = text::to_address(take_word(line));
  if (!address) return std::nullopt;
  FrameLine frame{.address = *address, .dso = take_object(line)};
  frame.inlined = frame.dso == "inlined";
  if (const std::size_t plus = frame.dso.rfind("+0x"); frame.inlined || plus != line.npos)
    frame.dso = frame.dso.substr(0, frame.inlined ? 0 : plus);
  if (const std::size_t plus = line.rfind('+'); plus != line.npos && line.substr(plus).starts_with("+0x")) {
    frame.offset = text::to_address(line.substr(plus + 1));
    if (frame.offset) line = line.substr(0, plus);
  }
  if (line != "[unknown]") frame.symbol = line;
  return frame;
}

// A command may contain blanks, digits and colons, so each word is tried as the first field after the
// command.
std::optional<HeaderLine> parse_header(std::string_view line) {
  std::optional<HeaderLine> best;
  // The guest of `-F machine_pid,vcpu`.
  for (const std::string_view field : {"VM:", "VCPU:"}) {
    if (line.starts_with(field) && take_word(line) == field) take_word(line);
  }
  std::string_view rest = line;
  for (int nr_words = 0; nr_words <= kMostCommWords && !rest.empty(); ++nr_words, take_word(rest)) {
    HeaderLine header = take_fields(rest);
    header.comm = text::trim(line.substr(0, line.size() - rest.size()));
    // A lone number may be an id or a period. perf pads a period to ten columns, and an id to at most seven.
    std::string_view after = rest;
    const std::string_view number = take_word(after);
    if (!header.time && !header.period && header.cpu == -1 && header.tid != -1 && header.pid == header.tid &&
        number.find('/') == number.npos && !header.comm.empty() && number.end() - header.comm.end() > 10) {
      header.period = std::exchange(header.tid, -1);
      header.pid = -1;
    }
    const auto before_rest = static_cast<std::size_t>(header.rest.data() - line.data());
    if (!header.rest.empty())
      header.indent_of_rest = before_rest - text::trim(line.substr(0, before_rest)).size();
    if (merit(header) > (best ? merit(*best) : 0)) best = header;
    if (header.time && header.tid != -1) break;
  }
  return best;
}

std::optional<SourceLine> parse_source(std::string_view line) {
  SourceLine source{.inlined = take_object(line) == "inlined"};
  if (const std::size_t open = line.rfind('['); open != line.npos && line.ends_with(']')) {
    return text::to_address(line.substr(open + 1, line.size() - open - 2)) ? std::optional(source)
                                                                           : std::nullopt;
  }
  const std::size_t colon = line.rfind(':');
  const auto number = colon != line.npos ? to_number<std::uint32_t>(line.substr(colon + 1)) : std::nullopt;
  if (!number) return std::nullopt;
  if (line.substr(0, colon) != "??") source = {line.substr(0, colon), *number, source.inlined};
  return source;
}

}  // namespace PERFHIST_NAMESPACE::read::script
