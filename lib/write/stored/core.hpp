// The core as the writers of stored profiles see it. No other file of theirs names anything in `detail`.
#pragma once
#include "perfhist/detail/port/writer_port.hpp"

namespace PERFHIST_NAMESPACE::write {

using detail::base_name, detail::kKernelName, detail::last_moment, detail::LoadedSegment,
    detail::LoggedSample, detail::RowId, detail::to_index;
using detail::ContextId, detail::DsoId, detail::kNoId, detail::kUnknownDso, detail::LocationId,
    detail::StackId;
using detail::dso_at_path, detail::hex_digits, detail::PagedVector;
using detail::EvlistCopy, detail::evsels_of, detail::WantedLabels;
using detail::IdIndex, detail::OutputRow, detail::WriterPort;

}  // namespace PERFHIST_NAMESPACE::write
