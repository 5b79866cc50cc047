#pragma once
#include <cstddef>
#include <cstdint>
#include <string>

#include "perfhist/callchain.hpp"
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/detail/snapshot/tree_builder.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Frame Callchain::frame(std::uint32_t node, std::uint32_t index) const {
  const std::size_t place = tree_.first_frame[node] + index;
  if (tree_.frames.empty()) return tree_.named_frames[place];
  return detail::Access::data(hists_).shown_frame(tree_.frames[place].location);
}

namespace detail {

PERFHIST_FUNCTION Status check_callchain(const Hists& hists, std::uint32_t entry, std::uint32_t nr_entries,
                                         const CallchainOptions& options) {
  if (!Access::data(hists).options.callchains)
    return {ErrorCode::not_kept, "the hists was made without callchains"};
  if (entry >= nr_entries) return {ErrorCode::invalid, "entry " + std::to_string(entry) + " is out of range"};
  const bool is_share = options.min_percent >= 0 && options.min_percent <= 100;
  return is_share ? Status() : Status(ErrorCode::invalid, "a callchain's min_percent must be from 0 to 100");
}

}  // namespace detail

PERFHIST_FUNCTION Result<Callchain> create_callchain(const Hists& hists, std::uint32_t entry,
                                                     const CallchainOptions& options) {
  PERFHIST_TRY(detail::check_callchain(hists, entry, hists.size(), options));
  const detail::HistsData& data = detail::Access::data(hists);
  return detail::Access::make<Callchain>(
      hists, hists, detail::TreeBuilder(data, options).build(data.listing[entry]), hists.faded(entry));
}

}  // namespace PERFHIST_NAMESPACE
