#include <array>

#include "report/diff/subjects.hpp"
#include "report/json/hists_json.hpp"
#include "report/json/profile_json.hpp"
#include "report/model/tree_allowance.hpp"
#include "report/text/callchain_text.hpp"
#include "report/text/diff_table.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

class EntryDiff {
 public:
  explicit EntryDiff(const DiffJob& job) : job_(job), table_(job.settings, job.profiles, job.events) {
    job.describe(diff_);
  }

  void print() const {
    Output& out = job_.out;
    const Table table(table_.columns(), entries_, settings_.separator, diff_.side(0).info().nr_levels,
                      [&](std::uint32_t entry) { return diff_.entry(entry).level; });
    if (!settings_.quiet) table.print_header(out);
    CallchainPrinter printer(out, settings_.hists.callchain, settings_.separator, 1);
    for (const std::uint32_t entry : entries_) {
      table.print_row(out, entry);
      if (table_.view().callchains()) printer.print(changes(entry, table_.judged_side()), {}, nullptr);
    }
    out.line();
  }

  void write(Json& json) const {
    json.key("periods").begin_array();
    for (std::uint32_t side = 0; side < diff_.nr_sides(); ++side)
      json.integer(table_.whole(diff_.side(side).info().period, side));
    json.end_array();
    json.key("entries").begin_array();
    for (const std::uint32_t entry : entries_) {
      const auto [hists, index] = diff_.source(entry);
      json.begin_object();
      if (settings_.hists.fields.hierarchy) write_place(json, diff_.entry(entry), entries_);
      write_keys(json, hists, index, true);
      json.key("sides").begin_array();
      for (std::uint32_t side = 0; side < diff_.nr_sides(); ++side) write_side(json, entry, side);
      json.end_array();
      json.end_object();
    }
    json.end_array();
  }

 private:
  std::uint32_t scale(std::uint32_t side) const { return diff_.side(side).info().scale; }
  Callchain changes(std::uint32_t entry, std::uint32_t side) const {
    Callchain tree = diff_.callchain(entry, side, allowance_.opts());
    allowance_.spend_on(tree);
    return tree;
  }

  void write_side(Json& json, std::uint32_t entry, std::uint32_t side) const {
    constexpr std::array kNames = {"delta", "delta", "ratio", "wdiff"};
    const ph_diff_value value = diff_.value(entry, side);
    json.begin_object();
    json.key("present").boolean(value.index != PH_NONE);
    json.key("period").integer(table_.whole(value.period, side));
    json.key("percent").real(100 * value.share);
    if (side > 0) {
      json.key(kNames.at(settings_.opts.compute));
      has_result(value) ? json.real(value.result * (table_.is_delta() ? 100 : 1)) : json.null();
      if (table_.view().callchains())
        write_callchain(json.key("callchain"), changes(entry, side), settings_.hists.callchain.key(),
                        scale(side), scale(0));
    }
    json.end_object();
  }

  const DiffJob& job_;
  const ReportSettings& settings_ = job_.settings;
  mutable TreeAllowance allowance_{settings_.hists.callchain.opts()};
  DiffTable table_;
  const Diff<Hists>& diff_ = table_.diff();
  const std::vector<std::uint32_t>& entries_ = table_.entries();
};

}  // namespace

void diff_entries(const DiffJob& job) {
  const EntryDiff diff(job);
  job.json != nullptr ? diff.write(*job.json) : diff.print();
}

}  // namespace PERFHIST_NAMESPACE::report
