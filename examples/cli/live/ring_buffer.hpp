#pragma once
#include <sys/mman.h>

#include <atomic>
#include <cstring>

#include "live/descriptor.hpp"
#include "live/record_stream.hpp"

namespace cli::live {

/// The memory that the kernel writes one CPU's records to.
class RingBuffer {
 public:
  /// The amount of memory that any user may lock for each CPU, by default.
  static constexpr std::size_t kDataSize = std::size_t{512} << 10;

  /// `event` must stay open.
  explicit RingBuffer(int event)
      : event_(event), memory_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0)) {
    if (memory_ != MAP_FAILED) return;
    const int cause = errno;
    fail(cause, "cannot map a sample buffer; raise `ulimit -l` or kernel.perf_event_mlock_kb");
  }
  RingBuffer(const RingBuffer&) = delete;
  RingBuffer& operator=(const RingBuffer&) = delete;
  ~RingBuffer() { munmap(memory_, size_); }

  int event() const { return event_; }

  /// Moves the records that are in the buffer now to `stream`. Records that arrive meanwhile wait for the
  /// next call.
  void drain(RecordStream& stream) {
    auto& control = *static_cast<perf_event_mmap_page*>(memory_);
    const std::string_view data(static_cast<const char*>(memory_) + (size_ - kDataSize), kDataSize);
    const auto head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
    for (auto tail = control.data_tail; tail < head;) {
      // Records are aligned to 8 bytes, so a header never wraps.
      perf_event_header header{};
      std::memcpy(&header, &data[tail % kDataSize], sizeof header);
      if (header.size < sizeof header) break;
      std::string_view record = data.substr(tail % kDataSize, header.size);
      if (record.size() < header.size) {
        record = wrapped_.assign(record).append(data.substr(0, header.size - record.size()));
      }
      stream.add_captured(record);
      tail += header.size;
    }
    std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
  }

 private:
  const std::size_t size_ = static_cast<std::size_t>(getpagesize()) + kDataSize;
  int event_;
  void* memory_;
  std::string wrapped_;
};

}  // namespace cli::live
