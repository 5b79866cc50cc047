#include <fmt/core.h>

#include "browser/entry_outline.hpp"
#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"
#include "report/text/hists_text.hpp"

namespace cli {
namespace {

class HistsOutline final : public EntryOutline {
 public:
  HistsOutline(const HistsSettings& settings, std::span<const Event> members, std::uint32_t recorded,
               std::uint32_t order)
      : view_(settings, recorded), listing_(view_, members, order) {
    list(view_, listing_.hists(), columns_of(listing_, view_),
         view_.shown_entries(listing_, listing_.size(),
                             [&](std::uint32_t entry) { return percent_of_all(entry); }));
  }

  std::string title() const override {
    std::int64_t count = 0, period = 0;
    for (std::uint32_t member = 0; member < listing_.nr_members(); ++member) {
      const ph_hists_info& info = listing_.hists(member).info();
      count = saturated_sum(count, unscaled(info.visible_count, info.scale));
      period = saturated_sum(period, unscaled(info.visible_period, info.scale));
    }
    return outline_title(listing_.name(), count, period);
  }

 private:
  ph_hist_entry place_of(std::uint32_t entry) const override { return listing_.entry(entry); }
  ph_hist_key key_of(std::uint32_t entry, const ph_sort_key& described, std::uint32_t key) const override {
    return listing_.key(entry, described, key);
  }
  double percent_of_all(std::uint32_t entry) const override {
    return percent_of(listing_.value(entry).children_period, listing_.hists().info().base);
  }

  std::shared_ptr<const TreeLines> create_tree(std::uint32_t entry,
                                               const ph_callchain_opts& opts) const override {
    std::optional<Callchain> tree = listing_.callchain(entry, opts);
    if (!tree) return nullptr;
    return std::make_shared<TreeLines>(*std::move(tree), view_.settings().callchain, listing_.value(entry),
                                       listing_.hists().info());
  }

  HistsView view_;
  Listing listing_;
};

}  // namespace

std::string outline_title(std::string_view event, std::int64_t count, std::int64_t period) {
  return fmt::format("Samples: {} of '{}', Event count: {}", count, printable(event), period);
}

std::unique_ptr<Outline> hists_outline(const HistsSettings& settings, std::span<const Event> members,
                                       std::uint32_t recorded, std::uint32_t group_order) {
  return std::make_unique<HistsOutline>(settings, members, recorded, group_order);
}

}  // namespace cli
