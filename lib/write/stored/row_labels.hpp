// The names and labels that pprof and OTLP share.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "write/stored/stored_places.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Pyroscope and Parca take only letters, digits, `_` and `.` in the names of types, units and labels.
class PlainNames {
 public:
  /// `add_mark` gets the comment that leads back to each name that had to change.
  explicit PlainNames(std::function<void(std::string)> add_mark) : add_mark_(std::move(add_mark)) {}

  /// Each name, and each `variant` of one, gets its own. It lasts as long as this does.
  std::string_view of(std::string_view name, std::size_t variant = 0);
  /// No name will get this one.
  void reserve(std::string_view plain) { taken_.emplace(plain); }

 private:
  std::function<void(std::string)> add_mark_;
  std::map<std::string, std::vector<std::string_view>, std::less<>> known_;  // By name and variant.
  std::set<std::string> taken_;
};

/// What a format calls the parts of a context.
struct ContextKeys {
  std::string_view comm, pid, tid, cpu;
  /// No key may come twice. If not, it still must not have both a text and a number.
  bool are_unique;
};

/// The labels of a row as they are written. Each result lasts until the next call for such a result.
class RowLabels {
 public:
  RowLabels(WriterPort& port, const StoredPlaces& places, PlainNames& names, ContextKeys keys);

  /// `labels` are those of the context's own that are to be written.
  std::span<const Label> of_context(const Context& context, std::span<const Label> labels);
  /// What the row's frames do not tell of it.
  std::span<const Label> of_stack(const OutputRow& row, std::span<const LocationId> stack);

 private:
  WriterPort& port_;
  const StoredPlaces& places_;
  PlainNames& names_;
  ContextKeys keys_;
  std::vector<Label> of_context_, of_stack_;
};

/// The comments that say who wrote the file, and what its samples lack.
std::vector<std::string> marks_of(const StoredJob& job);

/// The job's own, and where it has none that of the files that were read.
ProfileInfo info_of(const StoredJob& job);

/// The first event that is a default, or else the first. Null if there is none.
const Evsel* preferred_event(const StoredJob& job);

/// `info` with a period and its type. Where nothing says otherwise, that is the event's mean period.
ProfileInfo with_period(ProfileInfo info, const Evsel& event);

}  // namespace PERFHIST_NAMESPACE::write
