#include "perfhist/report_table.hpp"

#include <algorithm>

#include "write/model/comparison.hpp"
#include "write/stored/sides.hpp"
#include "write/text/callchain_text.hpp"
#include "write/text/diff_table.hpp"
#include "write/text/hists_text.hpp"
#include "write/text/names.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

TableStyle style_of(const HistsView& view) {
  const CallGraph& graph = view.settings().callchain;
  return {.table = view.table(),
          .key_needs = view.fields().needs,
          .children = view.children(),
          .call_graph = {.layout = view.callchains() ? graph.layout : Layout::none,
                         .order = view.chain_order(),
                         .value = graph.value,
                         .branches = graph.branches,
                         .frame_key = graph.key,
                         .threshold = graph.threshold,
                         .limit = graph.limit}};
}

/// What the tables of one profile and of a diff have in common. Their columns point to them.
class LaidOutTable : public ReportTable {
 public:
  LaidOutTable(const LaidOutTable&) = delete;
  LaidOutTable& operator=(const LaidOutTable&) = delete;

  const Summary& summary() const final { return summary_; }
  std::string header_text() const final { return text_->header_line(); }
  std::vector<std::size_t> column_starts() const final { return text_->column_starts(); }

  std::string row_text(std::uint32_t entry) const final {
    std::string text;
    text_->append_row(text, entry);
    return text;
  }

  std::string amount_text(const CallchainNode& node) const final {
    std::string text;
    append_amount(text, amount_of(node), settings_.callchain, scale_);
    return text;
  }

  std::string frame_text(const Frame& frame) const final {
    std::string text;
    append_frame(text, settings_.callchain.shows_changes ? shown_by_name(frame) : frame,
                 settings_.callchain.key, settings_.callchain.names.get());
    return text;
  }

 protected:
  explicit LaidOutTable(ReportSettings settings) : settings_(std::move(settings)) {}

  const ReportSettings& settings() const { return settings_; }

  /// Call it once `place` can answer. `hists` are those whose trees are shown.
  void lay_out(Summary summary, const Hists& hists, std::vector<TableColumn> columns) {
    summary_ = std::move(summary);
    for (std::uint32_t key = 0; key < hists.nr_keys(); ++key) summary_.keys.push_back(hists.sort_key(key));
    scale_ = hists.totals().scale;
    // A viewer spells only the rows that it shows, so all may be aligned.
    text_.emplace(
        std::move(columns), summary_.entries, settings_.separator, hists.nr_levels(),
        [this](std::uint32_t entry) { return place(entry).level; }, 1, SIZE_MAX);
  }

  CallchainOptions tree_options(double threshold) const {
    CallchainOptions options = settings_.callchain.options();
    options.min_percent = threshold;
    return options;
  }

 private:
  ReportSettings settings_;
  Summary summary_;
  std::int64_t scale_ = 1;
  std::optional<TextTable> text_;
};

class TableOfEvents final : public LaidOutTable {
 public:
  TableOfEvents(const ReportSettings& given, const Recorded& recorded, const Events& members)
      : LaidOutTable(given), view_(settings(), recorded), listing_(view_, members) {
    lay_out({.name = listing_.name(),
             .visible = listing_.total(true),
             .style = style_of(view_),
             .entries = view_.shown_entries(listing_, [this](std::uint32_t entry) { return percent(entry); }),
             .unit = members.size() == 1 ? listing_.unit(0) : ""},
            listing_.hists(), columns_of(listing_, view_));
  }

  HistPlace place(std::uint32_t entry) const override { return listing_.place(entry); }
  HistKey key(std::uint32_t entry, std::uint32_t key) const override { return listing_.key(entry, key); }
  double percent(std::uint32_t entry) const override { return percent_of(listing_.period(entry), base()); }
  std::optional<double> change(std::uint32_t /*entry*/) const override { return std::nullopt; }

  Result<std::optional<Tree>> create_tree(std::uint32_t entry, double threshold) const override {
    return attempt([&]() -> std::optional<Tree> {
      std::optional<Callchain> callchain = listing_.callchain(entry, tree_options(threshold));
      if (!callchain) return std::nullopt;
      const std::int64_t period = listing_.period(entry);
      const CallchainNode faded{.hit = callchain->faded(),
                                .base = settings().callchain.layout == Layout::fractal ? period : base()};
      return Tree{*std::move(callchain), period, faded};
    });
  }

 private:
  std::int64_t base() const { return listing_.hists().totals().base; }

  HistsView view_;
  Listing listing_;
};

class TableOfChanges final : public LaidOutTable {
 public:
  TableOfChanges(const ReportSettings& given, std::span<const ShownProfile> profiles, const EventSet& events)
      : LaidOutTable(given), table_(settings(), profiles, events) {
    const Hists& judged = diff().side(side());
    lay_out({.name = events[0]->name(),
             .visible = unscaled(judged.totals().visible, judged.totals().scale),
             .side = side(),
             .unpaired = diff().unpaired(side()),
             .style = style_of(table_.view()),
             .entries = table_.entries()},
            judged, table_.columns());
  }

  HistPlace place(std::uint32_t entry) const override { return diff().place(entry); }
  HistKey key(std::uint32_t entry, std::uint32_t key) const override {
    const auto [hists, index] = diff().source(entry);
    return hists.key(index, key);
  }
  double percent(std::uint32_t entry) const override { return 100 * diff().largest_share(entry); }
  std::optional<double> change(std::uint32_t entry) const override {
    return 100 * (diff().value(entry, side()).share - diff().value(entry, 0).share);
  }

  Result<std::optional<Tree>> create_tree(std::uint32_t entry, double threshold) const override {
    return attempt([&] {
      return std::optional(Tree{must(create_callchain(diff(), entry, side(), tree_options(threshold))),
                                diff().value(entry, side()).period});
    });
  }

 private:
  const DiffOf<Hists>& diff() const { return table_.diff(); }
  std::uint32_t side() const { return table_.judged_side(); }

  DiffTable table_;
};

ReportSettings settings_of_tables(std::span<const ShownProfile> profiles, const WriteOptions& options) {
  ReportOptions report = options.report;
  report.subject = Subject::entries;
  ReportSettings settings(options.view, report, profiles.size() > 1, kept_by(profiles));
  settings.hides_fixed_keys = false;
  return settings;
}

class TableList final : public ReportTables {
 public:
  TableList(std::span<const Profile> profiles, const WriteOptions& options)
      : sides_({profiles, options, {}}, Content::subject),
        profiles_(shown_profiles(sides_.profiles(), options.event, options.view.has_window())),
        settings_(settings_of_tables(profiles_, options)),
        has_own_layout_(options.report.call_graph.layout.has_value()) {
    const ShownProfile& first = profiles_[0];
    const Events events = first.shown_events();
    recorded_ = recorded_by(events).for_table();
    for (const ShownProfile& other : std::span(profiles_).subspan(1))
      recorded_.has_callchains |= recorded_by(other.events).has_callchains;
    style_ = style_of(HistsView(settings_, recorded_));
    settings_.warn_by_default(*profiles_[is_diff() ? 1 : 0].evlist);
    tables_ = is_diff() ? pair_events(profiles_, settings_.warn)
                        : tables_of(*first.evlist, events_with(events, style_.table),
                                    first.event ? false : settings_.group);
  }

  std::size_t size() const override { return tables_.size(); }
  std::span<Evsel* const> events(std::size_t table) const override { return tables_[table]; }
  bool has_callchains() const override { return recorded_.has_callchains; }
  const TableStyle& style() const override { return style_; }

  Result<std::unique_ptr<ReportTable>> create_table(std::size_t table) const override {
    return attempt([&]() -> std::unique_ptr<ReportTable> {
      if (table >= size()) throw UsageError("table " + std::to_string(table) + " is out of range");
      const Events& events = tables_[table];
      if (!is_diff()) return std::make_unique<TableOfEvents>(settings_, recorded_, events);
      ReportSettings settings = settings_;
      pair_frames(settings.view, tables_[0]);
      if (!has_own_layout_ && (kept_by(profiles_) & dimension::callchain) != 0 &&
          std::ranges::all_of(events, &Evsel::has_callchains))
        settings.callchain.layout = Layout::graph;
      return std::make_unique<TableOfChanges>(settings, profiles_, events);
    });
  }

 private:
  bool is_diff() const { return profiles_.size() > 1; }

  JobSides sides_;
  std::vector<ShownProfile> profiles_;
  ReportSettings settings_;
  bool has_own_layout_;
  Recorded recorded_;
  TableStyle style_;
  std::vector<Events> tables_;
};

}  // namespace
}  // namespace write

Result<std::unique_ptr<ReportTables>> list_tables(std::span<const Profile> profiles,
                                                  const WriteOptions& options) {
  if (profiles.empty()) return Status(ErrorCode::invalid, "a report needs a profile");
  return analysis::attempt([&]() -> std::unique_ptr<ReportTables> {
    return std::make_unique<write::TableList>(profiles, options);
  });
}

std::vector<Evsel*> sampled_events(Evlist& evlist) { return analysis::events_of(evlist); }

}  // namespace PERFHIST_NAMESPACE
