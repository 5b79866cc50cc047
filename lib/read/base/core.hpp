// The core as readers see it. No other file of `read/` names anything in `detail`.
#pragma once
#include "perfhist/detail/port/reader_port.hpp"

namespace PERFHIST_NAMESPACE::read {

// Threads.
using detail::AdaptiveMutex, detail::WorkerPool, detail::run_unlocked;

// Where samples go.
using detail::EvselTraits, detail::HeldSamples, detail::Preloading, detail::ReaderPort, detail::Resolution;
using detail::SampleBatch, detail::Topology, detail::Warning, detail::WarningKind;

// Frames that a reader has interned.
using detail::DsoId, detail::kNoId, detail::kUnknownDso, detail::LocationId;
using detail::kHeapEvents, detail::unit_ratio, detail::units_differ;

// Address spaces, of which a reader may keep its own, and their objects.
using detail::base_name, detail::dso_at_path, detail::dso_of, detail::kKernelName, detail::module_name;
using detail::CodeLoad, detail::CodeLog, detail::is_anonymous_memory, detail::is_jitdump,
    detail::kDeferredMarker;
using detail::kWholeKernel, detail::Map, detail::map_of, detail::Maps, detail::ObjectSource,
    detail::SharedDso, detail::UnwindRule;

// For the maps of this very process.
using detail::CodeFollower, detail::CodeStamp, detail::is_memfd;

// For formats that name their frames.
using detail::FrameRole, detail::is_signal_trampoline, detail::is_trampoline, detail::role_in_kernel;

// What tells the file that ran from others.
using detail::add_code, detail::EpochTime, detail::Identity, detail::is_injected_code, detail::is_system_path,
    detail::JitProcess, detail::ListedId, detail::MappingUse, detail::Provenance, detail::SymbolTest,
    detail::warning_of_jitdump;

// The errors of the core's limits, which a reader checks before it allocates.
using detail::name_too_long, detail::stack_too_deep, detail::too_many_labels, detail::total_overflows;

// The labels that the sort keys of mem mode show.
using detail::keys::kMemoryLabels, detail::keys::MemoryLabel;

// Time, and the labels for a thread's state and waker and a tracepoint's fields.
using detail::kStateLabel, detail::kStateNames, detail::kUntimed, detail::TimeWindows, detail::WakerId,
    detail::kGuessLabel, detail::keys::kFieldPrefix;

using detail::check_spans, detail::ListedSymbol, detail::LoadedSegment, detail::NamePattern,
    detail::hash_text, detail::hex_digits, detail::to_hex;

}  // namespace PERFHIST_NAMESPACE::read
