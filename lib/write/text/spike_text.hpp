// The phrases about a spike that the text, the JSON and the page share. Names in them are printable.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "write/model/spikes.hpp"

namespace PERFHIST_NAMESPACE::write {

std::string thread_text(std::string_view comm, std::int32_t tid);

/// The frames that tell, outermost first: those around the cause, and the innermost.
std::string path_text(const ThreadPart& thread);

/// "woken by", the thread, and what it did.
std::string waker_text(const ThreadPart& waker);
std::string ending_text(Waker ending);

/// Who waited for whom, in one sentence. Empty unless wake-ups tell that.
std::string chain_text(const Spike& spike);

}  // namespace PERFHIST_NAMESPACE::write
