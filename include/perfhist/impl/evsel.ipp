#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/sample_adder.hpp"
#include "perfhist/detail/store/heap_events.hpp"
#include "perfhist/evsel.hpp"

namespace PERFHIST_NAMESPACE {

[[gnu::hot]] PERFHIST_FUNCTION Status Evsel::add(const Sample& sample) {
  detail::SampleArray source{{&sample, 1}};
  return detail::SampleAdder(*state_, *rows_, source).add_one(0);
}

PERFHIST_FUNCTION Status Evsel::add_all(std::span<const Sample> samples) {
  detail::SampleArray source{samples};
  std::size_t next = 0;
  const Status status = detail::SampleAdder(*state_, *rows_, source).add_all(next, samples.size());
  return status.ok() ? status
                     : Status(status.code(), "sample " + std::to_string(next) + ": " + status.message());
}

PERFHIST_FUNCTION const Weight& Evsel::total() const { return (*rows_)[Table::samples].total(); }

PERFHIST_FUNCTION std::int64_t Evsel::scale() const { return state_->writer.scale(); }

PERFHIST_FUNCTION std::size_t Evsel::nr_rows() const { return (*rows_)[Table::samples].nr_live(); }

PERFHIST_FUNCTION bool Evsel::has_callchains() const { return rows_->traits.has_callchains; }

PERFHIST_FUNCTION bool Evsel::has_branches() const { return rows_->traits.has_branches; }

PERFHIST_FUNCTION bool Evsel::has_cycles() const { return rows_->traits.has_cycles; }

PERFHIST_FUNCTION bool Evsel::is_unwound() const { return rows_->traits.is_unwound; }

PERFHIST_FUNCTION bool Evsel::is_default() const { return rows_->traits.is_default; }

PERFHIST_FUNCTION bool Evsel::has_spans() const { return rows_->traits.has_spans; }

PERFHIST_FUNCTION bool Evsel::is_estimate() const { return rows_->traits.is_estimate; }

PERFHIST_FUNCTION bool Evsel::is_level() const { return rows_->traits.is_level; }

PERFHIST_FUNCTION bool Evsel::is_logged() const { return state_->writer.log().has_event(index_); }

PERFHIST_FUNCTION Evsel::Evsel(detail::EvlistState& state, std::uint32_t index, std::string name,
                               std::string unit)
    : state_(&state),
      rows_(&state.writer.add_event()),
      index_(index),
      name_(std::move(name)),
      unit_(std::move(unit)) {
  for (const detail::HeapEvent& event : detail::kHeapEvents) {
    rows_->traits.is_of_heap |= name_ == event.name;
    rows_->traits.is_level |= name_ == event.name && event.is_level;
  }
}

}  // namespace PERFHIST_NAMESPACE
