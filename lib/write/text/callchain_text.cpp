#include "write/text/callchain_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "write/base/number_text.hpp"
#include "write/model/comparison.hpp"
#include "write/text/names.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::size_t kMargin = 12;
constexpr std::size_t kFlatValueMargin = 11;
constexpr std::size_t kFlatFrameMargin = 16;
constexpr std::string_view kLoneRootMark = "---";
constexpr std::string_view kCutMark = "[... cut: the stacks are very deep]";
constexpr std::string_view kOpenLevel = "|          ";
constexpr std::string_view kClosedLevel = "           ";

bool is_same_symbol(const Frame& frame, const HistKey& symbol) {
  if (!symbol.unknown) return frame.function == symbol.text;
  return frame.function.empty() && frame.address == static_cast<std::uint64_t>(symbol.number);
}

std::uint32_t count_top_nodes(const Callchain& callchain) {
  return static_cast<std::uint32_t>(std::ranges::count(callchain.nodes(), 0, &CallchainNode::depth));
}

}  // namespace

NodeAmount amount_of(const CallchainNode& node) {
  return {node.total().period, node.total().count, node.base, change_of(node)};
}

void append_amount(std::string& out, const NodeAmount& amount, const CallGraph& settings,
                   std::int64_t scale) {
  using Value = CallGraphOptions::Value;
  if (settings.shows_changes) {
    out += fmt::format("({:+.2f}%)", amount.change);
  } else if (settings.value == Value::percent) {
    append_percent(out, amount.period, amount.base);
  } else {
    append_integer(out, unscaled(settings.value == Value::period ? amount.period : amount.count, scale));
  }
}

void CallchainPrinter::print(const Callchain& callchain, const Weight& entry, const HistKey* row_symbol) {
  if (callchain.nodes().empty()) return;
  if (settings_.is_flat()) {
    print_paths(callchain);
  } else {
    print_tree(callchain, entry, row_symbol);
  }
}

void CallchainPrinter::print_faded(const Weight& faded, const Weight& entry, std::int64_t base) {
  if (settings_.layout == Layout::fractal) base = entry.period;
  if (faded.period == 0 || std::abs(percent_of(faded.period, base)) < settings_.threshold) return;
  if (settings_.layout != Layout::folded) out_.text().append(kMargin, ' ');
  append_value({faded.period, faded.count, base});
  out_.text() += ' ';
  out_.line(kFadedCallers);
}

void CallchainPrinter::print_paths(const Callchain& callchain) {
  const bool folded = settings_.layout == Layout::folded;
  std::string& text = out_.text();
  for (const Callchain::Item& node : callchain) {
    if (!folded) text.append(kFlatValueMargin, ' ');
    append_value({node.hit.period, node.hit.count, node.base});
    text += folded ? ' ' : '\n';
    for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
      if (folded) {
        if (frame > 0) text += separator_;
        append_node_frame(callchain, node.index, frame);
      } else {
        text.append(kFlatFrameMargin, ' ');
        print_frame(callchain, node.index, frame);
      }
    }
    if (node.is_cut && folded) text.append(separator_).append(kCutMark);
    if (!folded) print_cut(node, std::string(kFlatFrameMargin, ' '));
    out_.line();
  }
}

void CallchainPrinter::print_tree(const Callchain& callchain, const Weight& entry,
                                  const HistKey* row_symbol) {
  const std::size_t nr_nodes = callchain.nodes().size();
  const std::uint32_t nr_top_nodes = count_top_nodes(callchain);
  const CallchainNode& first = callchain.nodes()[0];
  const bool lone_root =
      !settings_.shows_changes && nr_top_nodes == 1 && amount_of(first).period == entry.period;
  const std::uint32_t skipped = lone_root ? 1 : 0;

  indent_.assign(kMargin, ' ');
  if (lone_root && !print_lone_root(callchain, row_symbol) && nr_nodes == 1) return;
  levels_.assign(1, {lone_root ? first.nr_children : nr_top_nodes, {entry.period, entry.count, first.base}});
  if (nr_nodes > skipped) {
    for (std::uint32_t index = skipped; index < nr_nodes; ++index) {
      const CallchainNode& node = callchain.nodes()[index];
      close_levels(node.depth - skipped + 1);
      print_branch(callchain, index, node);
    }
    close_levels(0);
  }
  out_.line();
}

// Returns whether any frame was left to print.
bool CallchainPrinter::print_lone_root(const Callchain& callchain, const HistKey* row_symbol) {
  const std::uint32_t first =
      row_symbol != nullptr && is_same_symbol(callchain.frame(0, 0), *row_symbol) ? 1 : 0;
  std::uint32_t end = callchain.nodes()[0].nr_frames;
  if (settings_.limit != 0 && end - first > settings_.limit) end = first + settings_.limit;
  if (first == end) return false;

  out_.text().append(indent_).append("|\n").append(indent_).append(kLoneRootMark);
  indent_.append(kLoneRootMark.size(), ' ');
  for (std::uint32_t frame = first; frame < end; ++frame) {
    if (frame != first) out_.text() += indent_;
    print_frame(callchain, 0, frame);
  }
  print_cut(callchain.nodes()[0], indent_);
  return true;
}

void CallchainPrinter::print_branch(const Callchain& callchain, std::uint32_t index,
                                    const CallchainNode& node) {
  const NodeAmount total = amount_of(node);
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

void CallchainPrinter::print_cut(const CallchainNode& node, std::string_view indent) {
  if (!node.is_cut) return;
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
  return settings_.layout == Layout::fractal && level.rest.period != 0;
}

void CallchainPrinter::append_branch(char bar, const NodeAmount& amount) {
  out_.text().append(indent_).append(1, bar).append("--");
  append_value(amount);
  out_.text() += "--";
}

void CallchainPrinter::append_node_frame(const Callchain& callchain, std::uint32_t node,
                                         std::uint32_t index) {
  const Frame frame = callchain.frame(node, index);
  append_frame(out_.text(), settings_.shows_changes ? shown_by_name(frame) : frame, settings_.key,
               settings_.names.get());
  if (settings_.branches) append_branch_stats(out_.text(), callchain.branch(node, index));
}

void CallchainPrinter::print_frame(const Callchain& callchain, std::uint32_t node, std::uint32_t index) {
  append_node_frame(callchain, node, index);
  out_.line();
}

}  // namespace PERFHIST_NAMESPACE::write
