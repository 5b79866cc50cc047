#pragma once
#include <string>
#include <vector>

#include "perfhist/callchain.hpp"
#include "perfhist/report_table.hpp"
#include "write/base/output.hpp"
#include "write/model/call_graph.hpp"

namespace PERFHIST_NAMESPACE::write {

/// What a node of a tree, or the rest of one, amounts to.
struct NodeAmount {
  std::int64_t period, count, base;
  double change = 0;
};

NodeAmount amount_of(const CallchainNode& node);
void append_amount(std::string& out, const NodeAmount& amount, const CallGraph& settings, std::int64_t scale);

/// Prints the callchains under the rows of a table, in perf's four layouts. Reuses its memory between rows.
class CallchainPrinter {
 public:
  /// `separator` joins folded frames; empty means a semicolon. All arguments must outlive the printer.
  CallchainPrinter(Output& out, const CallGraph& settings, std::string_view separator, std::int64_t scale)
      : out_(out), settings_(settings), separator_(separator.empty() ? ";" : separator), scale_(scale) {}

  /// `entry` is the row's weight, with its children. A tree with a single root leaves out its first frame if
  /// that is `row_symbol`, which may be null.
  void print(const Callchain& callchain, const Weight& entry, const HistKey* row_symbol);

  /// Says how much of an entry has lost its callers to decay, unless that is under the threshold. `base` is
  /// that of the hists.
  void print_faded(const Weight& faded, const Weight& entry, std::int64_t base);

 private:
  /// The siblings under one node of the current path.
  struct Level {
    std::uint32_t siblings_left;
    NodeAmount rest;  ///< The parent's amount, minus the siblings printed so far.
  };

  void print_paths(const Callchain& callchain);
  void print_tree(const Callchain& callchain, const Weight& entry, const HistKey* row_symbol);
  bool print_lone_root(const Callchain& callchain, const HistKey* row_symbol);
  void print_branch(const Callchain& callchain, std::uint32_t index, const CallchainNode& node);
  void print_cut(const CallchainNode& node, std::string_view indent);
  void close_levels(std::size_t keep);
  bool shows_rest(const Level& level) const;
  void append_branch(char bar, const NodeAmount& amount);
  void append_value(const NodeAmount& amount) { append_amount(out_.text(), amount, settings_, scale_); }
  void append_node_frame(const Callchain& callchain, std::uint32_t node, std::uint32_t index);
  void print_frame(const Callchain& callchain, std::uint32_t node, std::uint32_t index);

  Output& out_;
  const CallGraph& settings_;
  std::string_view separator_;
  std::int64_t scale_;
  std::vector<Level> levels_;
  std::string indent_;  ///< The margin, then a bar or a blank for each level but the innermost.
};

}  // namespace PERFHIST_NAMESPACE::write
