#include "write/base/duration_text.hpp"

namespace PERFHIST_NAMESPACE {

std::string period_text(std::int64_t period, std::string_view unit) {
  if (unit == "nanoseconds")
    return period > -1000 && period < 1000 ? fmt::format("{} ns", period) : write::time_text(period);
  if (unit != "bytes") return std::to_string(period);
  auto amount = static_cast<double>(period);
  std::string_view prefixes = " kMGTPE";
  for (; std::abs(amount) >= 999.95; amount /= 1000) prefixes.remove_prefix(1);
  return prefixes[0] == ' ' ? fmt::format("{} B", period) : fmt::format("{:.1f} {}B", amount, prefixes[0]);
}

}  // namespace PERFHIST_NAMESPACE
