#include "write/model/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "perfhist/sort_keys.hpp"
#include "write/base/analysis.hpp"
#include "write/base/parse.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

// Indexed by `Table`.
constexpr std::string_view kDefaultSorts[] = {"comm,dso,symbol", "comm,dso_from,symbol_from,symbol_to,cycles",
                                              "srcline,symbol,dso"};

constexpr std::string_view kMemorySort =
    "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat";

constexpr Figure kSelf{"overhead", "Overhead",
                       [](const Hists& h, std::uint32_t e) { return h.entry(e).self.period; }, true, 8};
constexpr Figure kSys{"overhead_sys", "sys",
                      [](const Hists& h, std::uint32_t e) { return h.entry(e).period_sys; }, true, 8};
constexpr Figure kUser{"overhead_us", "usr",
                       [](const Hists& h, std::uint32_t e) { return h.entry(e).period_us; }, true, 8};
constexpr Figure kGuestSys{"overhead_guest_sys", "guest sys",
                           [](const Hists& h, std::uint32_t e) { return h.entry(e).period_guest_sys; }, true,
                           9};
constexpr Figure kGuestUser{"overhead_guest_us", "guest usr",
                            [](const Hists& h, std::uint32_t e) { return h.entry(e).period_guest_us; }, true,
                            9};
constexpr Figure kChildren{"overhead_children", "Children",
                           [](const Hists& h, std::uint32_t e) { return h.entry(e).children.period; }, true,
                           8};
constexpr Figure kSamples{"sample", "Samples",
                          [](const Hists& h, std::uint32_t e) { return h.entry(e).self.count; }, false, 12};
constexpr Figure kPeriod{"period", "Period",
                         [](const Hists& h, std::uint32_t e) { return h.entry(e).self.period; }, false, 12};
constexpr Figure kMax{"max", "Max", [](const Hists& h, std::uint32_t e) { return h.distribution(e).max(); },
                      false, 12,    true};
constexpr Figure kP50{
    "p50", "p50", [](const Hists& h, std::uint32_t e) { return h.distribution(e).percentile(50); },
    false, 12,    true};
constexpr Figure kP99{
    "p99", "p99", [](const Hists& h, std::uint32_t e) { return h.distribution(e).percentile(99); },
    false, 12,    true};

// The order matters: an abbreviation selects the first figure whose name starts with it.
constexpr const Figure* kFigures[] = {&kSelf,    &kSys,    &kUser, &kGuestSys, &kGuestUser, &kChildren,
                                      &kSamples, &kPeriod, &kMax,  &kP50,      &kP99};

/// An item of -s or -F: a figure, or else a sort key.
struct Item {
  std::string name;  ///< Never abbreviated.
  const Figure* figure = nullptr;
  SortKey key = {};
  bool abbreviated = false;
  bool shares_level = false;  ///< Is in one `{a,b}` group with the previous item.
};

using Items = std::vector<Item>;

Item item_of(const Figure& figure) { return {figure.name, &figure}; }

/// An abbreviation that fits both is a key in -s and a figure in -F.
enum class Prefer { kKey, kFigure };

Item find_item(std::string_view word, Prefer prefer) {
  Item item;
  const Result<SortKey> key = find_sort_key(word);
  const bool is_key = key.ok();
  std::string figure_names;
  for (const Figure* figure : kFigures) {
    const bool fits = abbreviates(word, figure->name) &&
                      (!figure->is_of_distribution || word.size() == std::strlen(figure->name));
    if ((!is_key || prefer == Prefer::kFigure) && fits) return item_of(*figure);
    figure_names.append(figure_names.empty() ? "" : ", ").append(figure->name);
  }
  if (!is_key) throw UsageError(fmt::format("{}; the figures are {}", key.status().message(), figure_names));
  item.key = *key;
  const std::string_view argument = word.substr(std::min(word.find(':'), word.size()));
  item.name = std::string(item.key.name).append(argument);
  item.abbreviated = item.name != word;
  return item;
}

void add(Items& items, const Item& item) {
  if (std::ranges::find(items, item.name, &Item::name) == items.end()) items.push_back(item);
}

void add(Items& items, const Items& more) {
  for (const Item& item : more) add(items, item);
}

Items parse_items(std::string_view list, Prefer prefer) {
  if (list.starts_with('+')) list.remove_prefix(1);
  Items items;
  bool in_group = false;
  for (std::string_view word : split_keys(list)) {
    const bool opens = word.starts_with('{'), closes = word.ends_with('}');
    if (opens ? in_group : closes && !in_group)
      throw UsageError(fmt::format("the braces of '{}' do not pair", list));
    word = word.substr(opens, word.size() - opens - closes);
    Item item = find_item(word, prefer);
    item.shares_level = in_group;
    add(items, item);
    in_group = (in_group || opens) && !closes;
  }
  if (in_group) throw UsageError(fmt::format("the braces of '{}' do not pair", list));
  if (items.empty()) throw UsageError("the list of sort keys or fields is empty");
  return items;
}

std::string join_names(const Items& items) {
  std::string names;
  for (const Item& item : items) names.append(names.empty() ? "" : ",").append(item.name);
  return names;
}

std::string join_levels(const Items& keys) {
  std::string levels;
  for (const Item& key : keys)
    levels.append(levels.empty() ? "{" : key.shares_level ? "," : "},{").append(key.name);
  return levels.empty() ? levels : levels + "}";
}

bool replaces_defaults(const std::optional<std::string>& list) { return list && !list->starts_with('+'); }
bool is_figure(const Item& item) { return item.figure != nullptr; }
bool is_of_distribution(const Item& item) { return is_figure(item) && item.figure->is_of_distribution; }
bool is_symbol(const Item& item) { return !is_figure(item) && item.key.type == KeyType::symbol; }

Items default_figures(const ReportSettings& settings, bool children) {
  Items items;
  if (children) add(items, item_of(kChildren));
  add(items, item_of(kSelf));
  if (settings.cpu_utilization) add(items, Items{item_of(kSys), item_of(kUser)});
  if (settings.nr_samples) add(items, item_of(kSamples));
  if (settings.periods) add(items, item_of(kPeriod));
  return items;
}

/// The figures that sort a table ahead of the items of -s. A figure that -s names is left out.
Items leading_figures(const Items& sort) {
  Items items;
  if (std::ranges::any_of(sort, is_of_distribution)) return items;
  if (std::ranges::find(sort, &kChildren, &Item::figure) == sort.end()) add(items, item_of(kChildren));
  if (std::ranges::none_of(sort, [](const Item& item) { return is_figure(item) && item.figure->is_share; })) {
    add(items, item_of(kSelf));
  }
  return items;
}

/// As in perf, a filter that allows a single value hides the column of its key, unless no key would be left.
void drop_fixed_keys(Items& shown, const ViewOptions& view) {
  Items rest = shown;
  for (const auto& fixed : fixed_keys(view))
    std::erase_if(rest, [&](const Item& item) { return item.name == fixed.key; });
  if (!std::ranges::all_of(rest, is_figure)) shown = rest;
}

Column column_of(const Item& item, const Items& keys, bool children) {
  if (!is_figure(item)) {
    const auto index = std::ranges::find(keys, item.name, &Item::name) - keys.begin();
    return {.kind = Column::Kind::kKey, .key = static_cast<std::uint32_t>(index)};
  }
  const bool available = children || item.figure != &kChildren;
  return {available ? Column::Kind::kFigure : Column::Kind::kUnavailable, item.figure->header, item.figure};
}

}  // namespace

Fields select_fields(const ReportSettings& settings, bool children, Table table) {
  if (settings.hierarchy && settings.fields) throw UsageError("--hierarchy and -F exclude each other");
  const bool own_columns = replaces_defaults(settings.fields);
  const Items fields = settings.fields ? parse_items(*settings.fields, Prefer::kFigure) : Items();
  const Items given_sort = settings.sort ? parse_items(*settings.sort, Prefer::kKey) : Items();
  const Items parent = settings.parent ? parse_items("parent", Prefer::kKey) : Items();
  Items sort;
  if (settings.sort ? !replaces_defaults(settings.sort) : !own_columns)
    sort = parse_items(settings.mem_mode ? kMemorySort : kDefaultSorts[static_cast<std::size_t>(table)],
                       Prefer::kKey);
  add(sort, given_sort);

  Items shown = own_columns ? Items() : default_figures(settings, children);
  add(shown, fields);
  add(shown, sort);
  if (!settings.hierarchy && settings.hides_fixed_keys) drop_fixed_keys(shown, settings.view);
  const auto ipc_position = static_cast<std::ptrdiff_t>(shown.size());
  add(shown, parent);

  Items order = own_columns ? Items() : leading_figures(sort);
  add(order, sort);
  add(order, parent);
  add(order, fields);
  Items keys = order;
  std::erase_if(keys, is_figure);
  if (!children) std::erase_if(order, [](const Item& item) { return item.figure == &kChildren; });

  Fields result{.sort = join_levels(keys)};
  if (settings.fields || std::ranges::any_of(sort, is_figure)) result.order = join_names(order);
  result.led_by_symbol = !settings.fields && !settings.hierarchy && is_symbol(sort.front());
  for (const Item& key : keys) {
    result.needs |= key.key.needs;
    const bool is_of_access =
        key.key.needs == dimension::labels && key.name.find(':') == std::string::npos && key.name != "state";
    if (is_of_access && !settings.mem_mode)
      throw UsageError("the key " + key.name + " needs report --mem-mode");
  }
  if (std::ranges::any_of(shown, is_of_distribution)) result.needs |= dimension::distributions;
  for (const Item& item : shown) {
    Column& column = result.columns.emplace_back(column_of(item, keys, children));
    if (children && !own_columns && item.figure == &kSelf) column.header = "Self";
  }
  const auto is_whole_symbol = [](const Item& item) { return item.name == "symbol" && !item.abbreviated; };
  if (!settings.hierarchy &&
      std::ranges::any_of(table == Table::histories ? sort : given_sort, is_whole_symbol)) {
    result.columns.insert(result.columns.begin() + ipc_position,
                          {Column::Kind::kIpc, "IPC   [IPC Coverage]"});
  }
  return result;
}

}  // namespace write

Result<std::string> parse_sort_word(std::string_view word) {
  return analysis::attempt([&] { return write::find_item(word, write::Prefer::kKey).name; });
}

}  // namespace PERFHIST_NAMESPACE
