// The C ABI's handles with ownership, and with exceptions for its error codes.
#pragma once
#include <perfhist/perfhist.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "report/base/errors.hpp"

namespace PERFHIST_NAMESPACE::report {

inline void check(int code) {
  if (code != PH_OK) throw Failure(code, ph_last_error());
}

/// Calls a getter whose last parameter is a size-tagged result.
template <class Result, class Getter, class... Arguments>
Result get(Getter getter, Arguments... arguments) {
  Result result{.sz = sizeof(Result)};
  check(getter(arguments..., &result));
  return result;
}

/// Calls a function whose last parameter receives a pointer.
template <class Pointee, class Function, class... Arguments>
Pointee* receive(Function function, Arguments... arguments) {
  Pointee* pointer = nullptr;
  check(function(arguments..., &pointer));
  return pointer;
}

template <auto Delete>
struct Deleter {
  void operator()(auto* handle) const { Delete(handle); }
};

class Callchain {
 public:
  explicit Callchain(ph_callchain* owned) : handle_(owned) {}
  std::uint32_t nr_nodes() const { return ph_callchain__nr_nodes(handle_.get()); }
  ph_callchain_node node(std::uint32_t index) const {
    return get<ph_callchain_node>(ph_callchain__node, handle_.get(), index);
  }
  ph_frame frame(std::uint32_t node, std::uint32_t index) const {
    return get<ph_frame>(ph_callchain__frame, handle_.get(), node, index);
  }
  ph_branch_stats branch(std::uint32_t node, std::uint32_t index) const {
    return get<ph_branch_stats>(ph_callchain__branch, handle_.get(), node, index);
  }

 private:
  std::unique_ptr<ph_callchain, Deleter<ph_callchain__delete>> handle_;
};

class Hists {
 public:
  Hists(ph_evsel* evsel, const ph_hists_opts& opts)
      : handle_(receive<ph_hists>(ph_evsel__create_hists, evsel, &opts)),
        info_(get<ph_hists_info>(ph_hists__info, handle_.get())) {}
  const ph_hists* handle() const { return handle_.get(); }
  const ph_hists_info& info() const { return info_; }
  ph_hist_entry entry(std::uint32_t index) const {
    return get<ph_hist_entry>(ph_hists__entry, handle_.get(), index);
  }
  ph_sort_key sort_key(std::uint32_t key) const {
    return get<ph_sort_key>(ph_hists__sort_key, handle_.get(), key);
  }
  ph_hist_value value(std::uint32_t entry) const {
    return get<ph_hist_value>(ph_hists__value, handle_.get(), entry);
  }
  ph_hist_key key(std::uint32_t entry, std::uint32_t key) const {
    return get<ph_hist_key>(ph_hists__key, handle_.get(), entry, key);
  }
  Callchain callchain(std::uint32_t entry, const ph_callchain_opts& opts) const {
    return Callchain(receive<ph_callchain>(ph_hists__create_callchain, handle_.get(), entry, &opts));
  }

 private:
  std::unique_ptr<ph_hists, Deleter<ph_hists__delete>> handle_;
  ph_hists_info info_;
};

class Evlist {
 public:
  explicit Evlist(const ph_evlist_opts& opts)
      : owned_(receive<ph_evlist>(ph_evlist__new, &opts)), handle_(owned_.get()) {}
  explicit Evlist(ph_evlist* borrowed) : handle_(borrowed) {}
  ph_evlist* handle() { return handle_; }
  /// From now on it is only borrowed, from the caller.
  ph_evlist* release() { return owned_.release(); }
  ph_evlist_info info() const { return get<ph_evlist_info>(ph_evlist__info, handle_); }
  const char* warning(std::uint32_t index) const {
    return receive<const char>(ph_evlist__warning, handle_, index);
  }
  ph_evsel* evsel(std::uint32_t index) { return receive<ph_evsel>(ph_evlist__evsel, handle(), index); }
  ph_evsel* add_evsel() { return receive<ph_evsel>(ph_evlist__add_evsel, handle(), nullptr); }

 private:
  std::unique_ptr<ph_evlist, Deleter<ph_evlist__delete>> owned_;
  ph_evlist* handle_;
};

/// Borrowed from an EvlistStreams.
class EvselStreams {
 public:
  explicit EvselStreams(const ph_evsel_streams* borrowed) : handle_(borrowed) {}
  const ph_evsel_streams* handle() const { return handle_; }
  ph_branch_stats branch(std::uint32_t stream, std::uint32_t index) const {
    return get<ph_branch_stats>(ph_evsel_streams__branch, handle_, stream, index);
  }
  ph_evsel_streams_info info() const { return get<ph_evsel_streams_info>(ph_evsel_streams__info, handle_); }
  std::uint32_t nr_streams() const { return ph_evsel_streams__nr_streams(handle_); }
  ph_stream stream(std::uint32_t index) const {
    return get<ph_stream>(ph_evsel_streams__stream, handle_, index);
  }
  ph_frame frame(std::uint32_t stream, std::uint32_t index) const {
    return get<ph_frame>(ph_evsel_streams__frame, handle_, stream, index);
  }

 private:
  const ph_evsel_streams* handle_;
};

class EvlistStreams {
 public:
  EvlistStreams(Evlist& evlist, std::uint32_t max_streams, const ph_view_opts& view)
      : handle_(receive<ph_evlist_streams>(ph_evlist__create_streams, evlist.handle(), max_streams, &view)) {}
  EvselStreams entry(std::uint32_t index) const {
    return EvselStreams(receive<const ph_evsel_streams>(ph_evlist_streams__entry, handle_.get(), index));
  }

 private:
  std::unique_ptr<ph_evlist_streams, Deleter<ph_evlist_streams__delete>> handle_;
};

class BlockHists {
 public:
  BlockHists(ph_evsel* evsel, const ph_view_opts& view)
      : handle_(receive<ph_block_hists>(ph_evsel__create_block_hists, evsel, &view)) {}
  const ph_block_hists* handle() const { return handle_.get(); }
  ph_block_hists_info info() const { return get<ph_block_hists_info>(ph_block_hists__info, handle()); }
  ph_block block(std::uint32_t index) const { return get<ph_block>(ph_block_hists__block, handle(), index); }
  /// The block's first and last frame.
  std::pair<ph_frame, ph_frame> range(std::uint32_t index) const {
    ph_frame start{.sz = sizeof start};
    const auto end = get<ph_frame>(ph_block_hists__range, handle(), index, &start);
    return {start, end};
  }

 private:
  std::unique_ptr<ph_block_hists, Deleter<ph_block_hists__delete>> handle_;
};

/// Snapshots of one kind, side by side. The first is the baseline.
template <class Side>
class Diff {
 public:
  template <class Create, class... Options>
  Diff(std::vector<Side> sides, Create create, Options... options) : sides_(std::move(sides)) {
    std::vector<decltype(sides_[0].handle())> handles(sides_.size());
    std::ranges::transform(sides_, handles.begin(), &Side::handle);
    handle_.reset(receive<ph_diff>(create, handles.data(), nr_sides(), options...));
  }

  std::uint32_t nr_sides() const { return static_cast<std::uint32_t>(sides_.size()); }
  const Side& side(std::uint32_t index) const { return sides_[index]; }
  std::uint32_t size() const { return get<ph_diff_info>(ph_diff__info, handle_.get()).nr_entries; }
  ph_diff_side unpaired(std::uint32_t side) const {
    return get<ph_diff_side>(ph_diff__side, handle_.get(), side);
  }
  ph_hist_entry entry(std::uint32_t index) const {
    return get<ph_hist_entry>(ph_diff__entry, handle_.get(), index);
  }
  ph_diff_value value(std::uint32_t entry, std::uint32_t side) const {
    return get<ph_diff_value>(ph_diff__value, handle_.get(), entry, side);
  }
  Callchain callchain(std::uint32_t entry, std::uint32_t side, const ph_callchain_opts& opts) const {
    return Callchain(receive<ph_callchain>(ph_diff__create_callchain, handle_.get(), entry, side, &opts));
  }

  /// The largest magnitude of an entry's shares.
  double largest_share(std::uint32_t entry) const {
    double largest = 0;
    for (std::uint32_t side = 0; side < nr_sides(); ++side)
      largest = std::max(largest, std::abs(value(entry, side).share));
    return largest;
  }

  /// The first side that has the entry, and the entry's index in that side.
  std::pair<const Side&, std::uint32_t> source(std::uint32_t entry) const {
    std::uint32_t side = 0;
    while (value(entry, side).index == PH_NONE) ++side;
    return {sides_[side], value(entry, side).index};
  }

 private:
  std::vector<Side> sides_;
  std::unique_ptr<ph_diff, Deleter<ph_diff__delete>> handle_;
};

}  // namespace PERFHIST_NAMESPACE::report
