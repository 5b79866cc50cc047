// The manual page, from the same data as --help.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "flags/command.hpp"

namespace cli {
namespace {

std::string as_roff(const char* text) {
  return "\\&" + absl::StrReplaceAll(text, {{"-", "\\-"}, {"\\", "\\e"}, {"'", "\\(aq"}, {"\n", "\n\\&"}});
}

constexpr const char* kManHead = ".TH PERFHIST 1 \"\" \"perfhist " PERFHIST_VERSION R"("
.SH NAME
perfhist \- histograms, call trees, hot streams and comparisons of profiles
.SH SYNOPSIS
.B perfhist
.I command
.RI [ flags ]
.SH DESCRIPTION
It reads perf.data, pprof, OTLP, V8's .cpuprofile, gperftools profiles, heap dumps of jemalloc and Go, folded stacks,
and the text of perf script, bpftrace, bcc and DTrace.
)";

constexpr const char* kManTail = R"(.SH EXIT STATUS
0 when done, 1 on bad input or a failure, and 2 on wrong usage.
compare adds 3 for a regression and 4 for too little evidence.
.SH SEE ALSO
.BR perf (1)
)";

}  // namespace

std::string man_page(std::span<const Command> commands) {
  std::string page = kManHead;
  for (const Command& command : commands) {
    page += fmt::format(".SH \"perfhist {}\"\n{}.\n", command.name, as_roff(command.summary));
    for (const Flag& flag : command.flags) {
      page += fmt::format(".TP\n\\fB{}\\fR", as_roff(flag.names));
      if (flag.value_name != nullptr) page += fmt::format(" \\fI{}\\fR", as_roff(flag.value_name));
      page += fmt::format("\n{}\n", as_roff(flag.help));
    }
    page += fmt::format(".PP\n.nf\n{}\n.fi\n", as_roff(command.examples));
  }
  return page + kManTail;
}

}  // namespace cli
