// The ids of what an evlist stores. They mean something only in their own store, and never decide an order.
#pragma once
#include <cstdint>

#include "perfhist/detail/base/id.hpp"

namespace PERFHIST_NAMESPACE::detail {

enum class StringId : std::uint32_t {};
enum class DsoId : std::uint32_t {};
enum class SourceId : std::uint32_t {};
enum class LocationId : std::uint32_t {};
enum class StackId : std::uint32_t {};
enum class LabelId : std::uint32_t {};
enum class LabelSetId : std::uint32_t {};
enum class ContextId : std::uint32_t {};
enum class RowId : std::uint32_t {};
using EntryId = std::uint32_t;  ///< Of a hists, in the order in which its entries were made.

// Every store starts with these records.
inline constexpr StringId kEmptyString{0};
inline constexpr StringId kUnknownString{1};  // "[unknown]"
inline constexpr StringId kOtherString{2};    // "[other]"
inline constexpr DsoId kUnknownDso{0};
inline constexpr SourceId kNoSource{0};
inline constexpr LabelSetId kNoLabels{0};

}  // namespace PERFHIST_NAMESPACE::detail
