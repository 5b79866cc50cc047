// Turns -s, -F and related settings into the columns of a table, and the keys and order of its hists.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "report/base/handles.hpp"
#include "report/model/view_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

/// One of an entry's numbers.
struct Figure {
  const char* name;  ///< As written in -s, -F and ph_hists_opts.order.
  const char* header;
  std::int64_t ph_hist_value::* member;
  bool is_share;
  std::size_t width;
  bool is_of_distribution = false;  ///< It is not scaled, and only its whole name selects it.
};

struct Column {
  enum class Kind {
    kFigure,
    kKey,
    kUnavailable,  ///< A figure that this report does not compute.
    kIpc           ///< perf's column of instructions per cycle, which is dashes without branch stacks.
  };

  Kind kind;
  const char* header = nullptr;    ///< Null for a key, whose header comes from the hists.
  const Figure* figure = nullptr;  ///< For kFigure and kUnavailable.
  std::uint32_t key = 0;           ///< For kKey: its index in the hists.
};

struct FieldSettings {
  std::optional<std::string> sort, fields;
  bool hierarchy = false;
  bool mem_mode = false;
  bool nr_samples = false;
  bool total_period = false;
  bool cpu_utilization = false;
};

struct Fields {
  std::vector<Column> columns;
  std::string sort, order;     ///< As ph_hists_opts takes them.
  std::uint32_t needs = 0;     ///< enum ph_dimension
  bool led_by_symbol = false;  ///< Key 0 is a symbol and leads the row, so a callchain need not repeat it.
};

/// The key or figure that a word of -s selects. Throws UsageError if there is none.
std::string full_name_of(std::string_view word);

/// Follows perf's rules. `table` is an enum ph_table, which decides the default keys. Throws UsageError on an
/// unknown name.
Fields select_fields(const FieldSettings& settings, bool children, const ViewSettings& view,
                     std::uint32_t table);

}  // namespace PERFHIST_NAMESPACE::report
