#pragma once
#include <bit>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/base/errors.hpp"
#include "analysis/base/function_ids.hpp"
#include "perfhist/callchain.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// The function ids of the frames of one snapshot.
class FrameIds {
 public:
  explicit FrameIds(FunctionIds& ids) : ids_(ids) {}
  std::uint32_t of(const Frame& frame) {
    Known& known = recent_[std::bit_cast<std::uintptr_t>(frame.function.data()) * 0x9e3779b97f4a7c15U >> 32 &
                           (recent_.size() - 1)];
    if (known.function != frame.function.data() || known.dso != frame.dso.data() ||
        known.is_inlined != frame.inlined) [[unlikely]]
      known = look_up(frame);
    return known.id;
  }

 private:
  struct Known {
    const char *function = nullptr, *dso = nullptr;
    bool is_inlined = false;
    std::uint32_t id = 0;
  };

  Known look_up(const Frame& frame);

  FunctionIds& ids_;
  std::vector<Known> recent_ = std::vector<Known>(16384);  // Within a snapshot, a name has one address.
};

/// Finds `self` in a chain, outermost first, that ends in `nr_inlined` inlined frames. Returns how many
/// frames follow it. A precise sample's own address can be in another function than its chain's, so it may be
/// missing.
std::optional<std::uint32_t> find_self(std::span<const std::uint32_t> chain, std::size_t nr_inlined,
                                       std::uint32_t self);

/// Turns entries into paths of function ids. The hists count no children, and their first keys are dso and
/// symbol. Each path holds its entry's function, so the paths sum to the Self of a report.
class PathWalker {
 public:
  struct Path {
    std::span<const std::uint32_t> frames;  ///< Outermost first. They last for one visit.
    std::uint32_t nr_after_self;            ///< The inlined frames that follow the entry's own.
    std::int64_t count, period;
  };
  using Visit = std::function<void(const Path&)>;

  PathWalker(const Hists& hists, FunctionIds& ids) : hists_(hists), ids_(ids) {}

  std::uint32_t function_of(std::uint32_t entry) {
    return ids_.of(hists_.key(entry, 1).text, hists_.key(entry, 0).text);
  }
  /// The same, and notes how the function came to be in a frame.
  std::uint32_t self_of(std::uint32_t entry);
  /// `has_chains` says whether the hists keep callchains.
  void walk(std::uint32_t entry, bool has_chains, const Visit& visit);

 private:
  void walk_tree(const Callchain& tree, std::uint32_t self, const Visit& visit);

  const Hists& hists_;
  FunctionIds& ids_;
  FrameIds frame_ids_{ids_};
  std::vector<std::uint32_t> chain_;
  std::vector<bool> is_inlined_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
