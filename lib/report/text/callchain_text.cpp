#include "report/text/callchain_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/base/numbers.hpp"
#include "report/model/comparison.hpp"
#include "report/text/names.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

using Mode = CallchainSettings::Mode;

constexpr std::size_t kMargin = 12;
constexpr std::size_t kFlatValueMargin = 11;
constexpr std::size_t kFlatFrameMargin = 16;
constexpr std::string_view kLoneRootMark = "---";
constexpr std::string_view kCutMark = "[... cut: the stacks are very deep]";
constexpr std::string_view kOpenLevel = "|          ";
constexpr std::string_view kClosedLevel = "           ";

bool is_same_symbol(const ph_frame& frame, const ph_hist_key& symbol) {
  if ((symbol.flags & PH_HIST_KEY_UNKNOWN) == 0) return std::string_view(frame.function) == symbol.text;
  return *frame.function == '\0' && frame.address == static_cast<std::uint64_t>(symbol.number);
}

std::uint32_t count_top_nodes(const Callchain& callchain) {
  std::uint32_t count = 0;
  for (std::uint32_t index = 0, end = callchain.nr_nodes(); index < end; ++index) {
    if (callchain.node(index).depth == 0) ++count;
  }
  return count;
}

}  // namespace

CallchainPrinter::Amount CallchainPrinter::total_of(const ph_callchain_node& node) {
  return {node.hit + node.children_hit, node.hit_count + node.children_hit_count, node.base, change_of(node)};
}

void CallchainPrinter::print(const Callchain& callchain, const ph_hist_value& entry,
                             const ph_hist_key* row_symbol) {
  if (callchain.nr_nodes() == 0) return;
  if (settings_.mode == Mode::kFlat || settings_.mode == Mode::kFolded) {
    print_paths(callchain);
  } else {
    print_tree(callchain, entry, row_symbol);
  }
}

void CallchainPrinter::print_faded(const ph_hist_value& entry, std::int64_t base) {
  if (settings_.mode == Mode::kFractal) base = entry.children_period;
  if (entry.faded_period == 0 || std::abs(percent_of(entry.faded_period, base)) < settings_.threshold) return;
  if (settings_.mode != Mode::kFolded) out_.text().append(kMargin, ' ');
  append_value({entry.faded_period, entry.faded_count, base});
  out_.text() += ' ';
  out_.line(kFadedCallers);
}

void CallchainPrinter::print_paths(const Callchain& callchain) {
  const bool folded = settings_.mode == Mode::kFolded;
  std::string& text = out_.text();
  for (std::uint32_t index = 0, end = callchain.nr_nodes(); index < end; ++index) {
    const ph_callchain_node node = callchain.node(index);
    if (!folded) text.append(kFlatValueMargin, ' ');
    append_value({node.hit, node.hit_count, node.base});
    text += folded ? ' ' : '\n';
    for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
      if (folded) {
        if (frame > 0) text += separator_;
        append_node_frame(callchain, index, frame);
      } else {
        text.append(kFlatFrameMargin, ' ');
        print_frame(callchain, index, frame);
      }
    }
    if ((node.flags & PH_NODE_CUT) != 0 && folded) text.append(separator_).append(kCutMark);
    if (!folded) print_cut(node, std::string(kFlatFrameMargin, ' '));
    out_.line();
  }
}

void CallchainPrinter::print_tree(const Callchain& callchain, const ph_hist_value& entry,
                                  const ph_hist_key* row_symbol) {
  const std::uint32_t nr_nodes = callchain.nr_nodes();
  const std::uint32_t nr_top_nodes = count_top_nodes(callchain);
  const ph_callchain_node first = callchain.node(0);
  const bool lone_root = settings_.value != CallchainSettings::Value::kChange && nr_top_nodes == 1 &&
                         total_of(first).period == entry.children_period;
  const std::uint32_t skipped = lone_root ? 1 : 0;

  indent_.assign(kMargin, ' ');
  if (lone_root && !print_lone_root(callchain, row_symbol) && nr_nodes == 1) return;
  levels_.assign(1, {lone_root ? first.nr_children : nr_top_nodes,
                     {entry.children_period, entry.children_count, first.base}});
  if (nr_nodes > skipped) {
    for (std::uint32_t index = skipped; index < nr_nodes; ++index) {
      const ph_callchain_node node = callchain.node(index);
      close_levels(node.depth - skipped + 1);
      print_branch(callchain, index, node);
    }
    close_levels(0);
  }
  out_.line();
}

// Returns whether any frame was left to print.
bool CallchainPrinter::print_lone_root(const Callchain& callchain, const ph_hist_key* row_symbol) {
  const std::uint32_t first =
      row_symbol != nullptr && is_same_symbol(callchain.frame(0, 0), *row_symbol) ? 1 : 0;
  std::uint32_t end = callchain.node(0).nr_frames;
  if (settings_.limit != 0 && end - first > settings_.limit) end = first + settings_.limit;
  if (first == end) return false;

  out_.text().append(indent_).append("|\n").append(indent_).append(kLoneRootMark);
  indent_.append(kLoneRootMark.size(), ' ');
  for (std::uint32_t frame = first; frame < end; ++frame) {
    if (frame != first) out_.text() += indent_;
    print_frame(callchain, 0, frame);
  }
  print_cut(callchain.node(0), indent_);
  return true;
}

void CallchainPrinter::print_branch(const Callchain& callchain, std::uint32_t index,
                                    const ph_callchain_node& node) {
  const Amount total = total_of(node);
  Level& level = levels_.back();
  level.rest = {level.rest.period - total.period, level.rest.count - total.count, total.base};
  const bool more_follow = --level.siblings_left > 0 || shows_rest(level);

  out_.text() += indent_;
  out_.line(kOpenLevel);
  append_branch(more_follow ? '|' : ' ', total);
  indent_ += more_follow ? kOpenLevel : kClosedLevel;
  for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
    if (frame > 0) out_.text() += indent_;
    print_frame(callchain, index, frame);
  }
  print_cut(node, indent_);
  if (node.nr_children > 0) {
    levels_.push_back({node.nr_children, total});
  } else {
    indent_.resize(indent_.size() - kOpenLevel.size());
  }
}

void CallchainPrinter::print_cut(const ph_callchain_node& node, std::string_view indent) {
  if ((node.flags & PH_NODE_CUT) == 0) return;
  out_.text() += indent;
  out_.line(kCutMark);
}

void CallchainPrinter::close_levels(std::size_t keep) {
  while (levels_.size() > keep) {
    if (shows_rest(levels_.back())) {
      append_branch(' ', levels_.back().rest);
      out_.line("[...]");
    }
    levels_.pop_back();
    if (!levels_.empty()) indent_.resize(indent_.size() - kOpenLevel.size());
  }
}

bool CallchainPrinter::shows_rest(const Level& level) const {
  return settings_.mode == Mode::kFractal && level.rest.period != 0;
}

void CallchainPrinter::append_branch(char bar, const Amount& amount) {
  out_.text().append(indent_).append(1, bar).append("--");
  append_value(amount);
  out_.text() += "--";
}

void CallchainPrinter::append_value(const Amount& amount) {
  switch (settings_.value) {
    case CallchainSettings::Value::kPercent: append_percent(out_.text(), amount.period, amount.base); break;
    case CallchainSettings::Value::kChange: out_.text() += fmt::format("({:+.2f}%)", amount.change); break;
    case CallchainSettings::Value::kPeriod:
      append_integer(out_.text(), unscaled(amount.period, scale_));
      break;
    case CallchainSettings::Value::kCount: append_integer(out_.text(), unscaled(amount.count, scale_)); break;
  }
}

void CallchainPrinter::append_node_frame(const Callchain& callchain, std::uint32_t node,
                                         std::uint32_t index) {
  const ph_frame frame = callchain.frame(node, index);
  append_frame(out_.text(),
               settings_.value == CallchainSettings::Value::kChange ? shown_by_name(frame) : frame,
               settings_.key());
  if (settings_.branches) append_branch_stats(out_.text(), callchain.branch(node, index));
}

void CallchainPrinter::print_frame(const Callchain& callchain, std::uint32_t node, std::uint32_t index) {
  append_node_frame(callchain, node, index);
  out_.line();
}

}  // namespace PERFHIST_NAMESPACE::report
