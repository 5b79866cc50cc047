// From -s, -F and their like to the columns of a table, and to the keys and the order of its hists.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "handles.hpp"
#include "view_flags.hpp"

namespace cli {

/// One of an entry's numbers.
struct Figure {
  const char* name;  ///< In -s, -F and the hists' order.
  const char* header;
  std::int64_t ph_hist_value::* member;
  bool is_share;
  std::size_t width;
};

struct Column {
  enum class Kind {
    kFigure,
    kKey,
    kUnavailable,  ///< A figure that this report does not compute.
    kIpc           ///< perf's column of instructions per cycle, which is dashes without branch stacks.
  };

  Kind kind;
  const char* header = nullptr;    ///< Null for a key, which the hists describes.
  const Figure* figure = nullptr;  ///< For kFigure and kUnavailable.
  std::uint32_t key = 0;           ///< For kKey: its index in the hists.
};

struct FieldFlags {
  std::optional<std::string> sort, fields;
  bool hierarchy = false;
  bool mem_mode = false;
  bool nr_samples = false;
  bool total_period = false;
  bool cpu_utilization = false;

  Flags flags();
};

struct Fields {
  std::vector<Column> columns;
  std::string sort, order;     ///< As ph_hists_opts takes them.
  std::uint32_t needs = 0;     ///< enum ph_dimension
  bool led_by_symbol = false;  ///< Key 0 is a symbol and leads the row, so a callchain need not repeat it.
};

/// Follows perf's rules. `table` is an enum ph_table, which decides the default keys. Throws UsageError on an
/// unknown name.
Fields select_fields(const FieldFlags& flags, bool children, const ViewFlags& view, std::uint32_t table);

}  // namespace cli
