#include <memory>

#include "errors.hpp"
#include "hists_output.hpp"
#include "profile_json.hpp"

namespace cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  perfhist report                               Functions with their callees, from ./perf.data
  perfhist report -i app.data --no-children     Where the samples fell, with their callers
  perfhist report --no-children -g none -n      A flat profile with sample counts
  perfhist report -s comm,dso -g none           By command and library
  perfhist report --hierarchy -g none           By command, then library, then function
  perfhist report --focus '^parse' -c worker    What one thread does under the parser
  perfhist report --percent-limit 1 --json      For a script)";

struct Report {
  InputFlags input;
  HistsFlags hists;
  std::string separator;
  bool json = false;
  bool has_argument = false;

  Flags flags() {
    const Flags own = {
        {"-t,--field-separator", "TEXT", "Put this between columns; in a name it becomes a dot",
         [this](const std::string& value) {
           if (value.starts_with('.')) throw UsageError("a dot cannot separate fields, as they contain dots");
           separator = value;
         }},
        switch_flag("--json", "Print JSON", json),
    };
    return join({input.flags(), hists.flags(), own});
  }

  /// As in perf, a lone word is a symbol filter. A file's name there is far more likely a forgotten -i.
  void take_argument(const std::string& word) {
    if (std::exchange(has_argument, true) || word.find('/') != std::string::npos || word.ends_with(".data")) {
      throw UsageError("unexpected argument '" + word + "'; name a profile with -i");
    }
    hists.view.filters.set_symbol_part(word);
  }

  int run(Output& out) const {
    Profile profile(input, HistsView::needs(hists));
    const HistsView view(hists, profile.has_callchains());
    const bool wants_callchains =
        hists.callchain.requested && hists.callchain.mode != CallchainFlags::Mode::kNone;
    if (wants_callchains && !view.callchains() && !profile.events().empty()) {
      throw std::runtime_error(profile.path() +
                               " has no callchains for -g to show; record with `perf record -g`");
    }
    return profile.show(out, [&] { json ? print_json(out, profile, view) : print_text(out, profile, view); });
  }

  void print_text(Output& out, const Profile& profile, const HistsView& view) const {
    const TextStyle style{.separator = separator, .headers = !input.quiet};
    if (style.headers) print_fixed_keys(out, view);
    if (style.headers) out.line("#\n# Total Lost Samples: " + std::to_string(profile.lost_samples()) + "\n#");
    for (const Event& event : profile.events()) {
      print_hists(out, event.info.name, view.create_hists(event.evsel), view, style);
    }
  }

  static void print_json(Output& out, const Profile& profile, const HistsView& view) {
    print_events_json(out, profile, profile.events(), [&](Json& writer, const Event& event) {
      write_hists(writer, view.create_hists(event.evsel), view);
    });
  }
};

}  // namespace

Command report_command() {
  const auto report = std::make_shared<Report>();
  return {"report",
          "Show where the samples fell, as perf report does",
          kExamples,
          report->flags(),
          [report](Output& out) { return report->run(out); },
          nullptr,
          [report](const std::string& word) { report->take_argument(word); }};
}

}  // namespace cli
