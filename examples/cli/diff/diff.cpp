#include <fmt/core.h>

#include <memory>

#include "diff/subjects.hpp"
#include "page/page.hpp"
#include "printable.hpp"

namespace cli {
namespace {

constexpr const char* kDiffExamples = R"(The files are OLD NEW...; perf.data.old and perf.data by default.

Examples:
  perfhist diff old.data new.data                 Which functions gained and lost
  perfhist diff -g old.data new.data              And through which callers
  perfhist diff --stream old.data new.data        Which hot paths came, went or stayed
  perfhist diff --html d.html old.data new.data   A page to explore
  perfhist diff -c cycles old.data new.data       Which basic blocks got slower (perf record -b))";

Needs needs_of(const DiffFlags& flags) {
  if (flags.subject == DiffFlags::Subject::kStreams) return flags.streams.needs(flags.hists.view);
  if ((select_fields(flags.hists.fields, false, flags.hists.view, PH_TABLE_SAMPLES).needs &
       PH_DIM_BRANCHES) != 0) {
    throw UsageError("diff compares samples, so it takes no key of branches; try -c cycles or --stream");
  }
  Needs needs = HistsView::needs(flags.hists);
  if (flags.html) return page_needs(flags.hists.view);
  if (flags.subject == DiffFlags::Subject::kBlocks) needs.dimensions |= PH_DIM_BLOCKS;
  return needs;
}

int run_diff(DiffFlags& flags, Output& out) {
  flags.settle();
  const Needs needs = needs_of(flags);
  std::optional<OutputFile> page;
  if (flags.html) page.emplace(*flags.html);
  std::vector<Profile> profiles;
  profiles.reserve(flags.paths.size());
  for (const std::string& path : flags.paths) profiles.emplace_back(flags.input, needs, path);
  const std::vector<EventSet> sets = flags.pairing.pair_events(profiles);
  flags.pairing.apply(flags.hists.view, sets[0]);
  const auto compare =
      std::array{diff_entries, diff_blocks, diff_streams}[static_cast<std::size_t>(flags.subject)];

  return show(profiles, out, [&] {
    if (page) {
      return write_page({{{flags.paths[0], &profiles[0].evlist()}, {flags.paths[1], &profiles[1].evlist()}},
                         sets,
                         flags.hists.view},
                        *page);
    }
    if (!flags.json) {
      for (const EventSet& events : sets) compare({flags, profiles, events, out, nullptr});
      return;
    }
    Json json(out);
    json.begin_object();
    json.key("files").begin_array();
    for (const std::string& path : flags.paths) json.string(path);
    json.end_array();
    json.key("truncated").boolean(std::ranges::any_of(profiles, [](const Profile& p) {
      return p.truncation().has_value();
    }));
    json.key("lost_samples").integer(static_cast<std::int64_t>(lost_samples_of(profiles)));
    json.key("events").begin_array();
    for (const EventSet& events : sets) {
      json.begin_object();
      json.key("name").string(events[0].info.name);
      json.key("unit").string(events[0].info.unit);
      compare({flags, profiles, events, out, &json});
      json.end_object();
    }
    json.end_array();
    json.end_object();
    out.line();
  });
}

}  // namespace

bool DiffJob::all_have(std::uint32_t flag) const {
  return std::ranges::all_of(events, [&](const Event& event) { return (event.info.flags & flag) != 0; });
}

void DiffJob::require(std::uint32_t table) const {
  const ph_view_opts view{.sz = sizeof view, .table = table};
  const ph_hists_opts opts{.sz = sizeof opts, .sort = "", .view = &view};
  for (std::size_t side = 0; side < events.size(); ++side) {
    try {
      const Hists probe(events[side].evsel, opts);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(profiles[side].path() + ": " + error.what());
    }
  }
}

void DiffJob::describe_sides(const std::function<ph_diff_side(std::uint32_t side)>& unpaired) const {
  if (json != nullptr) {
    json->key("unpaired").begin_array();
    for (std::uint32_t side = 1; side < events.size(); ++side) {
      json->begin_object();
      json->key("baseline_percent").real(100 * unpaired(side).only_in_baseline);
      json->key("percent").real(100 * unpaired(side).only_here);
      json->end_object();
    }
    json->end_array();
    return;
  }
  if (flags.input.quiet) return;
  constexpr std::array kScopes = {"", ", by cycles", ", among the streams listed"};
  append_printable(out.text() += "# Event '", events[0].info.name);
  out.line("'\n#");
  for (std::uint32_t side = 0; side < events.size(); ++side) {
    append_printable(out.text() += fmt::format("#  [{}] ", side), profiles[side].path());
    out.line(side == 0 ? " (Baseline)"
                       : fmt::format(": no partner for {:.2f}% of it and {:.2f}% of the baseline{}",
                                     100 * unpaired(side).only_here, 100 * unpaired(side).only_in_baseline,
                                     kScopes.at(static_cast<std::size_t>(flags.subject))));
  }
  out.line("#");
}

Command diff_command() {
  const auto flags = std::make_shared<DiffFlags>();
  return {.name = "diff",
          .summary = "Show what changed between profiles, as perf diff does",
          .examples = kDiffExamples,
          .flags = flags->flags(),
          .run = [flags](Output& out) { return run_diff(*flags, out); },
          .take_argument = [flags](const std::string& path) { flags->paths.push_back(path); }};
}

}  // namespace cli
