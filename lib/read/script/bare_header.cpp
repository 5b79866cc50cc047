#include "read/script/bare_header.hpp"

#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read::script {
namespace {

constexpr std::size_t kCommWidth = 16, kPeriodWidth = 10, kAddressWidth = 16;

/// Takes the columns up to the first address. Returns false if something else comes first.
bool take_narrow_columns(std::string_view raw, std::size_t at, HeaderLine& header) {
  for (std::size_t start = 0; (start = raw.find_first_not_of(' ', at)) != raw.npos;) {
    const std::size_t end = std::min(raw.find(' ', start), raw.size()), width = end - std::min(at, start);
    const std::string_view word = raw.substr(start, end - start);
    const std::size_t slash = word.find('/');
    const auto number = text::to_number<std::int64_t>(word);
    const auto pid = text::to_number<std::int32_t>(word.substr(0, slash));
    const auto tid = text::to_number<std::int32_t>(word.substr(slash + 1));
    if (width >= kAddressWidth && text::to_address(word)) {
      header.rest = raw.substr(start);
      header.indent_of_rest = start - std::min(at, start) + 1;
      return true;
    }
    at = end + 1;
    if (number && width >= kPeriodWidth && !header.period) {
      header.period = number;
    } else if (pid && tid && header.tid == -1 && !header.period) {
      header.pid = *pid;
      header.tid = *tid;
      if (slash != word.npos) at = std::max(at, start + slash + 7);  // That thread is padded on the right.
    } else if (word.starts_with('[') && word.ends_with(']') &&
               text::is_digits(word.substr(1, word.size() - 2))) {
      header.cpu = text::to_number<std::int32_t>(word.substr(1, word.size() - 2)).value_or(-1);
    } else if (word.find_first_not_of("KUHGgMESp") == word.npos) {
      at = std::max(at, start + 6);  // So are the letters of `-F misc`.
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<HeaderLine> parse_numbers_before_chain(std::string_view raw) {
  HeaderLine header;
  if (!take_narrow_columns(raw, 0, header)) return std::nullopt;
  // What follows a data address is its symbol.
  if (header.rest.empty() && header.tid == -1 && header.cpu == -1 && !header.period) return std::nullopt;
  header.rest = {};
  return header;
}

std::optional<HeaderLine> parse_bare_sample(std::string_view raw) {
  if (raw.size() <= kCommWidth) return std::nullopt;
  const std::string_view first = text::trim(raw.substr(0, kCommWidth));
  // Commands such as `dd` and `cc1` are hex too, but shorter than an address.
  const bool is_comm = raw[kCommWidth] == ' ' && raw[kCommWidth - 1] != ' ' && raw.front() == ' ' &&
                       first.find_first_not_of("0123456789 /[]") != first.npos &&
                       (first.size() < 5 || !text::to_address(first));
  HeaderLine header;
  if (take_narrow_columns(raw, 0, header) && !header.rest.empty() &&
      (header.tid != -1 || header.cpu != -1 || header.period))
    return header;
  header = {.comm = first};
  return is_comm && take_narrow_columns(raw, kCommWidth + 1, header) && !header.rest.empty()
             ? std::optional(header)
             : std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::read::script
