#include "write/annotate/function_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "analysis/base/views.hpp"
#include "perfhist/hists.hpp"
#include "write/base/name_shape.hpp"
#include "write/base/short_names.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::size_t kMostHints = 8;

/// Hottest first, and each once.
std::vector<std::string> sampled_functions(std::span<Evsel* const> events, const ViewOptions& view) {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  for (Evsel* event : events) {
    const Hists functions =
        must(create_hists(*event, {.sort = "symbol",
                                   .order = "overhead",
                                   .view = view_by(view, FrameKey::function, event->is_unwound()),
                                   .children = event->has_callchains()}));
    for (const Hists::Item& entry : functions) {
      if (!entry.key().unknown && seen.emplace(entry.key().text).second) names.emplace_back(entry.key().text);
    }
  }
  return names;
}

/// Whether `end` is the last parts of a plain name. A script's function is followed by its file.
bool has_last_parts(std::string_view name, std::string_view end) {
  for (std::size_t at = name.find(end); !end.empty() && at != name.npos; at = name.find(end, at + 1)) {
    const std::string_view rest = name.substr(at + end.size());
    const bool starts_part = at == 0 || std::string_view(":.*~^+").find(name[at - 1]) != name.npos;
    if (starts_part &&
        (rest.empty() || rest.starts_with(":/") || rest.starts_with(" /") || rest.starts_with(" file:")))
      return true;
  }
  return false;
}

std::string hints_text(std::span<const std::string_view> names, ShortNames& short_names) {
  std::vector<std::string_view> shown;
  for (const std::string_view name : names.first(std::min(names.size(), kMostHints)))
    shown.push_back(short_names.of(name));
  return fmt::format(
      "'{}'{}", fmt::join(shown, "', '"),
      names.size() > shown.size() ? fmt::format(" and {} more", names.size() - shown.size()) : "");
}

}  // namespace

std::string function_meant_by(std::string_view wanted, std::span<Evsel* const> events,
                              const ViewOptions& view) {
  const std::vector<std::string> all = sampled_functions(events, view);
  ShortNames short_names;
  short_names.add(std::vector<std::string_view>(all.begin(), all.end()));
  std::string end = NameShape(wanted.substr(0, wanted.rfind(" #"))).plain();
  if (const std::size_t gap = end.rfind("\u2026::"); gap != end.npos) end.erase(0, end.find("::", gap) + 2);
  std::vector<std::string_view> meant, similar;
  for (const std::string& name : all) {
    if (name == wanted) return name;
    if (has_last_parts(NameShape(name).plain(), end)) meant.emplace_back(name);
    if (name.find(wanted) != name.npos) similar.emplace_back(name);
  }
  const auto shown =
      std::ranges::find(all, wanted, [&](const std::string& name) { return short_names.of(name); });
  if (shown != all.end()) return *shown;
  if (meant.size() == 1) return std::string(meant[0]);
  if (!meant.empty())
    throw Failure(ErrorCode::not_kept,
                  fmt::format("'{}' may be {}; name one", wanted, hints_text(meant, short_names)));
  throw Failure(ErrorCode::not_kept,
                fmt::format("no sample is in a function named '{}'{}", wanted,
                            similar.empty() ? "" : "; there is " + hints_text(similar, short_names)));
}

}  // namespace PERFHIST_NAMESPACE::write
