#pragma once
#include <linux/perf_event.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "perfhist/sample.hpp"
#include "read/base/cursor.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Newer than the oldest kernel headers that we build with.
inline constexpr std::uint32_t kRecordDeferredCallchain = 22;

/// The record types that perf adds to the kernel's.
enum PerfRecordType : std::uint32_t {
  kRecordAttr = 64,
  kRecordEventType = 65,
  kRecordTracingData = 66,
  kRecordBuildId = 67,
  kRecordFinishedRound = 68,
  kRecordAuxtrace = 71,
  kRecordThreadMap = 73,
  kRecordCpuMap = 74,
  kRecordEventUpdate = 78,
  kRecordTimeConv = 79,
  kRecordFeature = 80,
  kRecordCompressed = 81,
  kRecordCompressed2 = 83,
};

inline constexpr std::size_t kRecordHeaderSize = 8;
inline constexpr std::size_t kMostTracingData = std::size_t{64} << 20;

/// simpleperf's older record of tracing data has that inside it.
inline bool holds_its_data(std::size_t payload_size) { return payload_size > 8; }

struct RecordHeader {
  [[gnu::always_inline]] RecordHeader(const char* bytes, bool swapped) {
    Cursor fields({bytes, kRecordHeaderSize}, swapped);
    type = fields.u32();
    misc = fields.u16();
    size = fields.u16();
  }

  /// Two records are followed by data that their size does not include.
  bool has_data_after() const {
    return type == kRecordAuxtrace ||
           (type == kRecordTracingData && !holds_its_data(size - kRecordHeaderSize));
  }

  std::uint32_t type;
  std::uint16_t misc, size;
};

/// Bytes of a record that have not been read yet, and so hold junk.
class Hole {
 public:
  /// Reads at least up to `wanted`, or all if that lies past the hole. Throws `ReadError`.
  virtual void fill_until(const char* wanted) = 0;

  const char *first = nullptr, *last = nullptr;  ///< `last` is exclusive.

 protected:
  ~Hole() = default;
};

/// A view of one record.
struct Record {
  std::uint32_t type = 0;
  std::uint16_t misc = 0;
  bool swapped = false;
  std::string_view payload;
  std::uint64_t offset = 0;  ///< Of its header in the input, or of the compressed record that held its end.
  std::uint64_t serial = 0;  ///< Its place among the recording's records.

  Cursor fields() const { return {payload, swapped}; }

  Mode mode() const {
    static constexpr std::array kModes = {Mode::unknown,    Mode::kernel,       Mode::user,
                                          Mode::hypervisor, Mode::guest_kernel, Mode::guest_user,
                                          Mode::unknown,    Mode::unknown};
    return kModes[misc & PERF_RECORD_MISC_CPUMODE_MASK];
  }
};

}  // namespace PERFHIST_NAMESPACE::read::perf
