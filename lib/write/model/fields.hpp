// Turns -s, -F and related settings into the columns of a table, and the keys and order of its hists.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "perfhist/hists.hpp"
#include "write/base/analysis.hpp"
#include "write/base/core.hpp"
#include "write/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::write {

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

struct Fields {
  std::vector<Column> columns;
  std::string sort, order;     ///< As `HistsOptions` takes them.
  std::uint32_t needs = 0;     ///< Bits of `dimension`.
  bool led_by_symbol = false;  ///< Key 0 is a symbol and leads the row, so a callchain need not repeat it.
};

/// Follows perf's rules. `table` decides the default keys. Throws UsageError on an unknown name.
Fields select_fields(const ReportSettings& settings, bool children, Table table);

}  // namespace PERFHIST_NAMESPACE::write
