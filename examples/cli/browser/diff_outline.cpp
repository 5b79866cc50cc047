#include <fmt/core.h>

#include "browser/entry_outline.hpp"
#include "report/base/printable.hpp"
#include "report/text/diff_table.hpp"

namespace cli {
namespace {

class DiffOutline final : public EntryOutline {
 public:
  DiffOutline(const ReportSettings& settings, std::span<const Profile> profiles, const EventSet& events)
      : table_(settings, profiles, events),
        title_(printable(fmt::format("'{}' of {}: {} {}", events[0].info.name, profiles[side()].name,
                                     unpaired_text(diff().unpaired(side())), profiles[0].name))) {
    list(table_.view(), diff().side(0), table_.columns(), table_.entries());
  }

  std::string title() const override { return title_; }

 private:
  const Diff<Hists>& diff() const { return table_.diff(); }
  std::uint32_t side() const { return table_.judged_side(); }

  ph_hist_entry place_of(std::uint32_t entry) const override { return diff().entry(entry); }
  ph_hist_key key_of(std::uint32_t entry, const ph_sort_key& /*described*/,
                     std::uint32_t key) const override {
    const auto [hists, index] = diff().source(entry);
    return hists.key(index, key);
  }
  double percent_of_all(std::uint32_t entry) const override { return 100 * diff().largest_share(entry); }
  double heat_of(std::uint32_t entry) const override {
    return 100 * (diff().value(entry, side()).share - diff().value(entry, 0).share);
  }

  std::shared_ptr<const TreeLines> create_tree(std::uint32_t entry,
                                               const ph_callchain_opts& opts) const override {
    return std::make_shared<TreeLines>(
        diff().callchain(entry, side(), opts), table_.view().settings().callchain,
        ph_hist_value{.children_period = diff().value(entry, side()).period}, diff().side(side()).info());
  }

  DiffTable table_;
  std::string title_;
};

}  // namespace

std::unique_ptr<Outline> diff_outline(const ReportSettings& settings, std::span<const Profile> profiles,
                                      const EventSet& events) {
  return std::make_unique<DiffOutline>(settings, profiles, events);
}

}  // namespace cli
