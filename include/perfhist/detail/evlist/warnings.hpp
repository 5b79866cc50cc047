#pragma once
#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/evlist/warning.hpp"
#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The warnings that a host can read, each once. The list is only appended to, so a warning keeps its index
/// and its text keeps its address. The list has a limit, so that it cannot make a long-lived evlist grow.
class Warnings {
 public:
  explicit Warnings(Audience audience) : audience_(audience) {}

  void add(const Warning& warning);
  void add(std::string text, WarningInfo info);
  /// Adds the figures of a running warning to those that the list has for it, or else adds the warning.
  void add_to(const Warning& more);
  void add_all(const Warnings& other);

  /// Adds the warnings of one snapshot, those about the objects with the most period in `rows` first. The
  /// rows are read only if there are warnings to rank.
  void add_ranked(std::vector<Warning> warnings, const RowTable& rows, Store& store);

  const std::deque<std::string>& texts() const { return texts_; }
  const std::deque<WarningInfo>& infos() const { return infos_; }
  Audience audience() const { return audience_; }

 private:
  static constexpr std::size_t kMost = 1000;

  /// Null if the list lacks it.
  WarningInfo* find(const std::string& text);

  Audience audience_;
  std::deque<std::string> texts_;
  std::deque<WarningInfo> infos_;
  IdIndex<> index_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/evlist/warnings.ipp"
#endif
