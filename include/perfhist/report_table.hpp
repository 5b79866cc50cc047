// A report's tables row by row, for a host that draws them itself. Part of perfhist::io with reports, not of
// the header-only core.
#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/callchain.hpp"
#include "perfhist/write.hpp"

namespace PERFHIST_NAMESPACE {

/// By how many columns each level of a hierarchy is indented.
inline constexpr std::size_t kLevelIndent = 3;

/// What a report calls the part of an entry that has lost its callers to decay.
inline constexpr std::string_view kFadedCallers = "[callers faded]";

/// What the options of a report come to, for what its profiles recorded.
struct TableStyle {
  Table table = Table::samples;
  std::uint32_t key_needs = 0;  ///< The bits of `dimension` that the columns need.
  bool children = false;
  CallGraphOptions call_graph = {};  ///< Every member has a value. With no trees, the layout is `none`.
};

/// The entries of one event, of a group, or of a diff, as a report's text has them. It is an immutable
/// snapshot, and outlives its profiles. Every key keeps its column, even if a filter allows it one value.
/// Indices must be in range.
class ReportTable {
 public:
  struct Summary {
    std::string name = {};  ///< Of the event or group; in a diff, of the baseline's event. Not yet printable.
    Weight visible = {};    ///< In whole units, of all members; in a diff, of `side`.
    std::uint32_t side = 0;  ///< In a diff, the profile that orders the entries and whose trees are shown.
    std::optional<Unpaired> unpaired = {};  ///< In a diff, of `side`.
    TableStyle style = {};
    std::vector<SortKey> keys = {};
    /// Those that reach the percent limit. They are numbered depth first, so this ascends.
    std::vector<std::uint32_t> entries = {};
    std::string unit = {};  ///< Of `visible`. A group and a diff have none.
  };

  /// An entry's callchains: a group's are its leader's, and a diff's are a tree of changes.
  struct Tree {
    Callchain callchain;
    std::int64_t period = 0;   ///< Of the whole entry.
    CallchainNode faded = {};  ///< What is in no path, as a node for `amount_text`.
  };

  virtual ~ReportTable() = default;

  virtual const Summary& summary() const = 0;
  /// The names of the columns, in line with the rows.
  virtual std::string header_text() const = 0;
  /// Where each column starts in that line. The keys of a hierarchy count as one column.
  virtual std::vector<std::size_t> column_starts() const = 0;

  virtual std::string row_text(std::uint32_t entry) const = 0;
  virtual HistPlace place(std::uint32_t entry) const = 0;
  /// `key` is an index of `Summary::keys`, of the entry's level or one above.
  virtual HistKey key(std::uint32_t entry, std::uint32_t key) const = 0;
  /// What the percent limit tests: the share of the leader, or in a diff the largest of any side.
  virtual double percent(std::uint32_t entry) const = 0;
  /// In a diff, by how many percentage points the share of `Summary::side` exceeds the baseline's.
  virtual std::optional<double> change(std::uint32_t entry) const = 0;

  /// `threshold` replaces the style's. Nothing if the leader of a group lacks the entry.
  virtual Result<std::optional<Tree>> create_tree(std::uint32_t entry, double threshold) const = 0;
  /// These two word a tree's nodes and frames.
  virtual std::string amount_text(const CallchainNode& node) const = 0;
  virtual std::string frame_text(const Frame& frame) const = 0;
};

/// The tables that a report would print. The profiles' evlists must outlive it.
class ReportTables {
 public:
  virtual ~ReportTables() = default;

  /// 0 if there are no samples.
  virtual std::size_t size() const = 0;
  /// A table's event, the members of its group, or in a diff one event of each profile.
  virtual std::span<Evsel* const> events(std::size_t table) const = 0;
  /// Whether any event that has samples has callchains.
  virtual bool has_callchains() const = 0;
  virtual const TableStyle& style() const = 0;

  /// Resolves symbols, which is a write to the evlists. Trees are made only on demand, so unless the options
  /// name a layout, a table of a diff has them if all its events have callchains.
  virtual Result<std::unique_ptr<ReportTable>> create_table(std::size_t table) const = 0;
};

/// Of one profile, or of a diff whose first profile is the baseline. Reads no samples. The format and the
/// subject of `options` are ignored.
Result<std::unique_ptr<ReportTables>> list_tables(std::span<const Profile> profiles,
                                                  const WriteOptions& options);

/// The events that a report shows: those that have samples.
std::vector<Evsel*> sampled_events(Evlist& evlist);

}  // namespace PERFHIST_NAMESPACE
