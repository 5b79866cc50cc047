#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// A sample must pass a filter of each kind that is given; those of one kind, and of one label key, are
/// alternatives. They work on any dimension that is kept, whether it is a sort key or not.
enum class FilterKind : std::uint8_t {
  // What fails these is in no total.
  cpu = 1,  ///< From `min` to `max`.
  time,     ///< The start of the sample's time bucket is from `min` to `max`.
  // What fails these is hidden, but stays in the absolute total.
  comm,    ///< Is `text`.
  pid,     ///< The process is from `min` to `max`.
  tid,     ///< From `min` to `max`.
  label,   ///< Has the label `key` with `text`, or if there is none a number in the range.
  focus,   ///< The regular expression `text` matches a function of the stack.
  ignore,  ///< It matches none. All of these must pass.
  // These test the leaf for self, and each frame for children.
  dso,          ///< The object's name or path is `text`.
  symbol,       ///< The name is `text`; or that, in hex, is its start or the bare address.
  symbol_part,  ///< The name contains `text`.
  mode,         ///< The frame's `Mode` is from `min` to `max`.
  /// The sample's time is from `min` to `max`, by the time log. What fails this is in no total.
  window,
};

/// The bit of `dimension` that rows must keep for a filter of this kind, or 0. A window needs the time log.
constexpr std::uint32_t dimension_of(FilterKind kind) {
  switch (kind) {
    case FilterKind::cpu: return dimension::cpu;
    case FilterKind::time: return dimension::time;
    case FilterKind::comm: return dimension::comm;
    case FilterKind::pid:
    case FilterKind::tid: return dimension::thread;
    case FilterKind::label: return dimension::labels;
    case FilterKind::focus:
    case FilterKind::ignore: return dimension::callchain;
    default: return 0;
  }
}

struct Filter {
  FilterKind kind = {};
  std::optional<std::string> text = {};
  std::string key = {};
  std::int64_t min = 0;
  std::int64_t max = 0;  ///< Inclusive.
};

}  // namespace PERFHIST_NAMESPACE
