// The verdict of `compare`, as text or Markdown.
#pragma once
#include <array>
#include <string>
#include <string_view>

#include "analysis/verdict/verdict.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

void print_verdict(Output& out, const Verdict& verdict);
void print_verdict_markdown(Output& out, const Verdict& verdict);

// The page words its verdict with the parts below too.

inline constexpr std::array kFindingHeaders = {"Base", "New",     "Change",        "95% interval",
                                               "p",    "Verdict", "Shared Object", "Symbol"};
using FindingCells = std::array<std::string, kFindingHeaders.size()>;

/// Makes a name safe for one output format.
using Quote = std::string (*)(std::string_view);

/// One row of the table of findings.
FindingCells finding_cells(const Verdict& verdict, const Finding& finding, Quote quote);
/// A sentence or two that state the verdict.
std::string verdict_headline(const Verdict& verdict, Quote quote);
/// Says what was tested, how the total changed, and what is ruled out.
std::string verdict_method(const Verdict& verdict, Quote quote);
/// Says from where to where time has moved, and its net change.
std::string move_text(const Verdict& verdict, const Move& move, Quote quote);
/// Names the line of a regression that gained most, which must be known.
std::string line_text(const Verdict& verdict, const Finding& finding, Quote quote);
/// These two give a regression's call path that gained most.
std::string path_heading(const Verdict& verdict, const Finding& finding, Quote quote);
std::string path_text(const Finding& finding, Quote quote);

}  // namespace PERFHIST_NAMESPACE::write
