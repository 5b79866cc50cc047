#include "write/model/fields.hpp"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>

#include "perfhist/parse.hpp"
#include "perfhist/sort_keys.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

// Indexed by `Table`.
constexpr std::string_view kDefaultSorts[] = {"comm,dso,symbol", "comm,dso_from,symbol_from,symbol_to,cycles",
                                              "srcline,symbol,dso"};

constexpr std::string_view kMemorySort =
    "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat";

/// An item of -s or -F: a figure, or else a sort key.
struct Item {
  std::string name;  ///< Never abbreviated.
  const Figure* figure = nullptr;
  SortKey key = {};
  bool abbreviated = false;
  bool shares_level = false;  ///< Is in one `{a,b}` group with the previous item.
};

using Items = std::vector<Item>;

Item item_of(const Figure& figure) { return {std::string(figure.name), &figure}; }

/// An abbreviation that fits both is a key in -s and a figure in -F.
enum class Prefer { kKey, kFigure };

Item find_item(std::string_view word, Prefer prefer) {
  Item item;
  const Result<SortKey> key = find_sort_key(word);
  const bool is_key = key.ok();
  std::vector<std::string_view> figure_names;
  for (const Figure* figure : kFigures) {
    // Only perf's figures can be abbreviated, so that ours hide none of its keys.
    const bool fits = abbreviates(word, figure->name) &&
                      (!figure->is_of_distribution() || word.size() == figure->name.size());
    if ((!is_key || prefer == Prefer::kFigure) && fits) return item_of(*figure);
    figure_names.push_back(figure->name);
  }
  if (!is_key)
    throw UsageError(
        fmt::format("{}; the figures are {}", key.status().message(), fmt::join(figure_names, ", ")));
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
  for (const SortWord& word : must(split_sort_list(list))) {
    Item item = find_item(word.text, prefer);
    item.shares_level = word.shares_level;
    add(items, item);
  }
  if (items.empty()) throw UsageError("the list of sort keys or fields is empty");
  return items;
}

std::string join_names(const Items& items) {
  return absl::StrJoin(items, ",", [](std::string* names, const Item& item) { *names += item.name; });
}

std::string join_levels(const Items& keys) {
  std::string levels;
  for (const Item& key : keys)
    levels.append(levels.empty() ? "{" : key.shares_level ? "," : "},{").append(key.name);
  return levels.empty() ? levels : levels + "}";
}

bool replaces_defaults(const std::optional<std::string>& list) { return list && !list->starts_with('+'); }
bool is_figure(const Item& item) { return item.figure != nullptr; }
bool is_of_distribution(const Item& item) { return is_figure(item) && item.figure->is_of_distribution(); }
bool is_symbol(const Item& item) { return !is_figure(item) && item.key.type == KeyType::symbol; }

Items default_figures(const ReportSettings& settings, bool children) {
  Items items;
  if (children) add(items, item_of(figures::children));
  add(items, item_of(figures::overhead));
  if (settings.cpu_utilization) add(items, Items{item_of(figures::sys), item_of(figures::us)});
  if (settings.nr_samples) add(items, item_of(figures::sample));
  if (settings.periods) add(items, item_of(figures::period));
  return items;
}

/// The figures that sort a table ahead of the items of -s. A figure that -s names is left out.
Items leading_figures(const Items& sort) {
  Items items;
  if (std::ranges::any_of(sort, is_of_distribution)) return items;
  if (std::ranges::find(sort, &figures::children, &Item::figure) == sort.end())
    add(items, item_of(figures::children));
  if (std::ranges::none_of(sort, [](const Item& item) { return is_figure(item) && item.figure->is_share; })) {
    add(items, item_of(figures::overhead));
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
  const bool available = children || item.figure != &figures::children;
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
  if (!children) std::erase_if(order, [](const Item& item) { return item.figure == &figures::children; });

  Fields result{.sort = join_levels(keys)};
  if (settings.fields || std::ranges::any_of(sort, is_figure)) result.order = join_names(order);
  result.led_by_symbol = !settings.fields && !settings.hierarchy && is_symbol(sort.front());
  for (const Item& key : keys) {
    result.needs |= key.key.needs;
    if (key.key.is_of_access && !settings.mem_mode)
      throw UsageError("the key " + key.name + " needs report --mem-mode");
  }
  if (std::ranges::any_of(shown, is_of_distribution)) result.needs |= dimension::distributions;
  for (const Item& item : shown) {
    Column& column = result.columns.emplace_back(column_of(item, keys, children));
    if (children && !own_columns && item.figure == &figures::overhead) column.header = "Self";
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
