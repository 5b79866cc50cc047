// The manual page, from the same data as --help.
#include <perfhist/perfhist.h>

#include "flags/command.hpp"

namespace cli {
namespace {

std::string as_roff(std::string_view text) {
  std::string roff = "\\&";
  for (const char c : text)
    roff += c == '-'    ? "\\-"
            : c == '\\' ? "\\e"
            : c == '\'' ? "\\(aq"
            : c == '\n' ? "\n\\&"
                        : std::string(1, c);
  return roff;
}

}  // namespace

void print_man_page(Output& out, std::span<const Command> commands) {
  out.line(std::string(".TH PERFHIST 1 \"\" \"perfhist ") + ph_version() + "\"");
  out.line(".SH NAME\nperfhist \\- histograms, call trees, hot streams and comparisons of profiles");
  out.line(".SH SYNOPSIS\n.B perfhist\n.I command\n.RI [ flags ]");
  out.line(
      ".SH DESCRIPTION\nIt reads perf.data, pprof and gperftools profiles, folded stacks and the text of "
      "perf script.");
  for (const Command& command : commands) {
    out.line(std::string(".SH \"perfhist ") + command.name + "\"\n" + as_roff(command.summary) + ".");
    for (const Flag& flag : command.flags) {
      out.text() += ".TP\n\\fB" + as_roff(flag.names) + "\\fR";
      out.line(flag.value_name != nullptr ? " \\fI" + as_roff(flag.value_name) + "\\fR" : "");
      out.line(as_roff(flag.help));
    }
    out.line(".PP\n.nf\n" + as_roff(command.examples) + "\n.fi");
  }
  out.line(".SH EXIT STATUS\n0 when done, 1 on bad input or a failure, and 2 on wrong usage.");
  out.line("compare adds 3 for a regression and 4 for too few runs.\n.SH SEE ALSO\n.BR perf (1)");
}

}  // namespace cli
