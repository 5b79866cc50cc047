#include <array>

#include "write/diff/subjects.hpp"
#include "write/json/hists_json.hpp"
#include "write/json/profile_json.hpp"
#include "write/model/tree_allowance.hpp"
#include "write/text/callchain_text.hpp"
#include "write/text/diff_table.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

class EntryDiff {
 public:
  explicit EntryDiff(const DiffJob& job) : job_(job), table_(job.settings, job.profiles, job.events) {
    job.describe(diff_);
  }

  void print() const {
    Output& out = job_.out;
    const TextTable table(table_.columns(), entries_, settings_.separator, diff_.side(0).nr_levels(),
                          [&](std::uint32_t entry) { return diff_.place(entry).level; });
    if (!settings_.quiet) table.print_header(out);
    CallchainPrinter printer(out, settings_.callchain, settings_.separator, 1);
    for (const std::uint32_t entry : entries_) {
      table.print_row(out, entry);
      if (table_.view().callchains()) printer.print(changes(entry, table_.judged_side()), {}, nullptr);
    }
    out.line();
  }

  void write(Json& json) const {
    json.key("periods").begin_array();
    for (std::uint32_t side = 0; side < diff_.nr_sides(); ++side)
      json.integer(table_.whole(diff_.side(side).totals().all.period, side));
    json.end_array();
    json.key("entries").begin_array();
    for (const std::uint32_t entry : entries_) {
      const auto [hists, index] = diff_.source(entry);
      json.begin_object();
      if (settings_.hierarchy) write_place(json, diff_.place(entry), entries_);
      write_keys(json, hists, index, true);
      json.key("sides").begin_array();
      for (std::uint32_t side = 0; side < diff_.nr_sides(); ++side) write_side(json, entry, side);
      json.end_array();
      json.end_object();
    }
    json.end_array();
  }

 private:
  std::int64_t scale(std::uint32_t side) const { return diff_.side(side).totals().scale; }
  Callchain changes(std::uint32_t entry, std::uint32_t side) const {
    Callchain tree = must(create_callchain(diff_, entry, side, allowance_.options()));
    allowance_.spend_on(tree);
    return tree;
  }

  void write_side(Json& json, std::uint32_t entry, std::uint32_t side) const {
    constexpr std::array kNames = {"delta", "delta", "ratio", "wdiff"};
    const DiffValue& value = diff_.value(entry, side);
    json.begin_object();
    json.key("present").boolean(value.is_present());
    json.key("period").integer(table_.whole(value.period, side));
    json.key("percent").real(100 * value.share);
    if (side > 0) {
      json.key(kNames.at(static_cast<std::size_t>(settings_.diff.compute)));
      value.result ? json.real(*value.result * (table_.is_delta() ? 100 : 1)) : json.null();
      if (table_.view().callchains())
        write_callchain(json.key("callchain"), changes(entry, side), settings_.callchain.key,
                        {scale(side), table_.factor(side)}, {scale(0), table_.factor(0)});
    }
    json.end_object();
  }

  const DiffJob& job_;
  const ReportSettings& settings_ = job_.settings;
  mutable TreeAllowance allowance_{settings_.callchain.options()};
  DiffTable table_;
  const DiffOf<Hists>& diff_ = table_.diff();
  const std::vector<std::uint32_t>& entries_ = table_.entries();
};

}  // namespace

void diff_entries(const DiffJob& job) {
  const EntryDiff diff(job);
  job.json != nullptr ? diff.write(*job.json) : diff.print();
}

}  // namespace PERFHIST_NAMESPACE::write
