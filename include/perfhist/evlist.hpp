#pragma once
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "perfhist/evlist_options.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/mapping.hpp"
#include "perfhist/span.hpp"
#include "perfhist/symbolizer.hpp"
#include "perfhist/warning.hpp"

namespace PERFHIST_NAMESPACE {

/// A profile: its events, the mappings that their addresses refer to, and one store of the strings, stacks
/// and contexts that they share. It allows one writer or many readers, and making a snapshot is a write.
class Evlist {
 public:
  /// With no `symbolizer`, only frames that come with a name have one.
  explicit Evlist(const EvlistOptions& options = {}, std::unique_ptr<Symbolizer> symbolizer = nullptr);

  /// The evsel lives as long as the evlist, even if that is moved.
  Evsel& add_evsel(std::string_view name, std::string_view unit = {});

  /// An event in nanoseconds whose samples each last for their period, from their time on, as waits do. A
  /// window of time takes the part of a sample that lies in it.
  Evsel& add_evsel_of_spans(std::string_view name);

  std::size_t nr_evsels() const { return evsels_.size(); }
  Evsel& evsel(std::size_t index) { return evsels_[index]; }
  const Evsel& evsel(std::size_t index) const { return evsels_[index]; }

  /// The mapping replaces whatever it overlaps, for the samples that are added after it. With the library's
  /// symbolizer, its file is identified and held now, so that it keeps its names whatever becomes of the
  /// process or the path. A mapped `jit-PID.dump` is followed as it grows.
  Status add_mapping(const Mapping& mapping);

  /// Adds one stack to several events, and interns it once. The evsel at index `i` gets the sample's count
  /// with `periods[i]`, unless that is 0. Adds nothing if it fails or throws.
  Status add_to_evsels(const Sample& sample, std::span<const std::int64_t> periods);

  /// Any thread may call it at any time, even while another writes the evlist, and before or after the spans'
  /// samples are added. Give all spans of a request in one call, so that they are kept and dropped together.
  /// It needs the time log and threads. Adds nothing if it fails or throws.
  Status add_spans(std::span<const Span> spans);

  /// For samples that the host has lost.
  void add_lost_samples(std::uint64_t count);

  /// For a process that has ended. Its samples stay.
  void remove_mappings(std::int32_t pid);

  /// Interns the stack of `sample`, whose context selects the mappings and the mode. The id stays good
  /// through decay, merge and reset. Interning the same again gives the same id; release it once for each
  /// time.
  Result<InternedId> intern_stack(const Sample& sample);
  Result<InternedId> intern_context(const Context& context);

  /// Likewise, for `Sample::frame_ids`. The frame needs a function, or else an object, in which its address
  /// is looked up as it is.
  Result<InternedId> intern_frame(const Frame& frame);

  /// Samples that were added with the id stay.
  Status release(InternedId id);

  /// Counts and periods are in units of 1/`scale()`, which is 1 until the evlist decays.
  std::int64_t scale() const;

  /// What a user should know, such as that a binary was rebuilt. Reading and snapshots append to the list,
  /// and a warning keeps its index and its address.
  const std::deque<std::string>& warnings() const;

  /// The same warnings, by the same indexes, as data.
  const std::deque<WarningInfo>& warning_infos() const;

  /// Appends one of the host's own, unless the list has it.
  void add_warning(std::string_view text, WarningCode code = WarningCode::other);
  Audience audience() const;

  /// The bits of `dimension` that it keeps of each sample.
  std::uint32_t kept() const;
  /// How many threads each step of a call may use.
  std::uint32_t max_threads() const;

  /// As reported by recordings, rings and the host.
  std::uint64_t lost_samples() const;

  /// The memory held for samples and spans. Symbol tables are not counted.
  std::size_t bytes() const;

  /// The time log has every sample from this time on. It is 0 until the log drops any.
  std::uint64_t logged_from() const;

  /// These two are what the library's symbolizer holds: for a shared cache, on behalf of all its evlists.
  std::size_t symbol_bytes() const;
  std::size_t nr_descriptors() const;

  /// How many samples have gone to an `[overflow]` row, since the start.
  std::uint64_t overflowed_samples() const;

 private:
  friend struct detail::Access;
  struct DeleteState {
    void operator()(detail::EvlistState* state) const;
  };

  std::unique_ptr<detail::EvlistState, DeleteState> state_;
  std::deque<Evsel> evsels_;
};

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/evlist.ipp"
#endif
