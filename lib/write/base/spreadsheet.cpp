#include "write/base/spreadsheet.hpp"

#include <algorithm>
#include <array>

namespace PERFHIST_NAMESPACE::write {

namespace {

/// One number with its sign, and perhaps a percent sign and padding. A spreadsheet computes nothing from
/// that.
bool is_number(std::string_view field) {
  if (field.starts_with('-') || field.starts_with('+')) field.remove_prefix(1);
  return field.find_first_not_of("0123456789.% ") == field.npos;
}

}  // namespace

Output::Take guarding_fields(std::string_view separator, Output::Take sink) {
  if (separator != "," && separator != ";" && separator != "\t") return sink;
  return [ends = std::array{separator[0], '\n'}, sink = std::move(sink)](std::string_view lines) {
    std::string guarded;
    while (!lines.empty()) {
      const std::size_t end = std::min(lines.find_first_of({ends.data(), ends.size()}), lines.size() - 1);
      const std::string_view field = lines.substr(0, end + 1);
      const bool is_figure = is_number(field.substr(0, end));
      if (!is_figure && std::string_view("=+-@").find(field[0]) != field.npos) guarded += '\'';
      for (const char byte : field) byte == '"' ? guarded += "\\x22" : guarded += byte;
      lines.remove_prefix(field.size());
    }
    sink(guarded);
  };
}

}  // namespace PERFHIST_NAMESPACE::write
