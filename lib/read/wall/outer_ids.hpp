#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// A tracepoint's fields have the ids of the outermost pid namespace, and all else those of perf's own. Each
/// sample tells both for its own thread. An outer id may be used again after its thread has exited.
class OuterIds {
 public:
  /// If all calls come in time order, it forgets what no later one needs.
  explicit OuterIds(bool is_in_order) : is_in_order_(is_in_order) {}

  /// `own` is 0 for a thread outside perf's namespace, and negative for one that is being torn down.
  void learn(std::int32_t outer, std::int32_t own, std::uint64_t time);
  void note_exit(std::int32_t outer, std::uint64_t time);

  /// Whether any sample has told which namespace perf ran in.
  bool knows_namespace() const { return are_same_ || !told_.empty(); }
  /// Nothing for a thread that no sample has told.
  std::optional<std::int32_t> own_id_of(std::int32_t outer, std::uint64_t time) const;

 private:
  static constexpr std::int32_t kExited = -1;
  using Told = std::map<std::pair<std::int32_t, std::uint64_t>, std::int32_t>;

  void note(std::int32_t outer, std::int32_t own, std::uint64_t time);

  Told told_;  // By the outer id, and the last time at which it had the own one. Empty if they are the same.
  bool is_in_order_;
  bool are_same_ = false;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
