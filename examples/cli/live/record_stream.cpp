#include "live/record_stream.hpp"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <array>
#include <charconv>
#include <cstring>

namespace cli::live {
namespace {

constexpr std::uint64_t kMagic = 0x32454c4946524550;  // "PERFILE2", if little-endian.
constexpr std::uint32_t kRecordAttr = 64, kRecordFinishedRound = 68;

// Samples have the lower limit, because a dropped name or fork would spoil all later refreshes.
constexpr std::size_t kRoomForSamples = std::size_t{32} << 20, kRoomForOthers = std::size_t{16} << 20;

/// The start of a sample with kSampleType.
struct SampleHead {
  perf_event_header header;
  std::uint64_t ip;
  std::uint32_t pid, tid;
  std::uint64_t time, id;
  std::uint32_t cpu, reserved;
};

struct LostRecord {
  perf_event_header header;
  std::uint64_t id, lost;
};

template <class Head>
Head head_of(std::string_view record) {
  Head head{};
  std::memcpy(&head, record.data(), std::min(sizeof head, record.size()));
  return head;
}

template <class... Values>
std::string pack(const Values&... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

/// The end of a synthesized record: its padded text, then the thread, time, id and CPU.
std::string text_and_trailer(std::string_view text, std::uint64_t time = 0) {
  constexpr std::size_t kLongestText = 4096;
  constexpr std::uint64_t kNone = 0;
  std::string bytes(text.substr(0, kLongestText));
  return bytes.append(8 - bytes.size() % 8, '\0') + pack(kNone, time, kNone, kNone);
}

constexpr std::uint32_t kProtection = PROT_READ | PROT_EXEC, kFlags = MAP_PRIVATE;

}  // namespace

void RecordStream::begin(const perf_event_attr& attr) {
  room_ = kRoomForSamples * (attr.sample_stack_user != 0 ? 6 : 1);
  bytes_ = pack(kMagic, std::uint64_t{16});
  add_record(kRecordAttr, 0, pack(attr));  // A lone event needs no ids.
}

void RecordStream::add_comm(std::int32_t pid, std::int32_t tid, std::string_view comm) {
  add_record(PERF_RECORD_COMM, 0, pack(pid, tid) + text_and_trailer(comm));
}

void RecordStream::add_mapping(const perfhist::Mapping& mapping) {
  constexpr std::uint64_t kUnknownGeneration = 0;
  add_record(PERF_RECORD_MMAP2,
             mapping.mode == perfhist::Mode::kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
             pack(mapping.pid, mapping.pid, mapping.start, mapping.end - mapping.start, mapping.file_offset,
                  major(mapping.device), minor(mapping.device), mapping.inode, kUnknownGeneration,
                  kProtection, kFlags) +
                 text_and_trailer(mapping.path.empty() ? "//anon" : mapping.path));
}

void RecordStream::add_loaded(const perfhist::proc::KernelCode& code, std::uint64_t time) {
  if (!code.is_module()) return add_ksymbol(code, 0, time);
  constexpr std::int32_t kNoTask = -1;
  constexpr std::size_t kLongestId = 20;
  std::array<std::uint8_t, 4 + kLongestId> id{};  // Its size, padding and its bytes.
  const std::size_t size = code.build_id.size() <= 2 * kLongestId ? code.build_id.size() / 2 : 0;
  id[0] = static_cast<std::uint8_t>(size);
  for (std::size_t index = 0; index < size; ++index)
    std::from_chars(&code.build_id[2 * index], &code.build_id[2 * index + 2], id[4 + index], 16);
  add_record(
      PERF_RECORD_MMAP2, PERF_RECORD_MISC_KERNEL | (size != 0 ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
      pack(kNoTask, kNoTask, code.start, code.end - code.start, std::uint64_t{0}, id, kProtection, kFlags) +
          text_and_trailer(code.name, time));
}

// No record says that a module has gone, but this one clears any range.
void RecordStream::add_unloaded(const perfhist::proc::KernelCode& code, std::uint64_t time) {
  add_ksymbol(code, PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER, time);
}

void RecordStream::add_ksymbol(const perfhist::proc::KernelCode& code, std::uint16_t flags,
                               std::uint64_t time) {
  add_record(PERF_RECORD_KSYMBOL, PERF_RECORD_MISC_KERNEL,
             pack(code.start, static_cast<std::uint32_t>(code.end - code.start),
                  std::uint16_t{PERF_RECORD_KSYMBOL_TYPE_BPF}, flags) +
                 text_and_trailer(code.name, time));
}

void RecordStream::add_captured(std::string_view record) {
  const std::uint32_t type = head_of<perf_event_header>(record).type;
  const bool is_sample = type == PERF_RECORD_SAMPLE;
  if (type == PERF_RECORD_LOST) {
    losses_.overrun += head_of<LostRecord>(record).lost;
    note_loss();
  } else if (type == PERF_RECORD_MMAP2) {
    mappings_ += record;
  } else if (bytes_.size() >= room_ + (is_sample ? 0 : kRoomForOthers)) {
    ++losses_.dropped;
    if (!is_sample) note_loss();
  } else if (!is_sample || !is_second_copy(record)) {
    bytes_ += record;
  }
}

// The reader must know that exits may be missing. The record counts nothing, as `losses` has the figures.
void RecordStream::note_loss() {
  if (!std::exchange(has_lost_, true))
    add_record(PERF_RECORD_LOST, 0, pack(std::uint64_t{0}, std::uint64_t{0}));
}

void RecordStream::finish_round() { add_record(kRecordFinishedRound, 0, {}); }

std::string RecordStream::take_bytes() {
  event_of_thread_on_cpu_.clear();
  return std::exchange(bytes_, {});
}

void RecordStream::add_record(std::uint32_t type, std::uint16_t misc, std::string_view body) {
  bytes_ += pack(
      perf_event_header{type, misc, static_cast<std::uint16_t>(sizeof(perf_event_header) + body.size())});
  bytes_ += body;
}

// A thread that starts while its process is being attached may both inherit an event and be given one. Both
// events sample all of the thread's time, so only the first to deliver a sample counts.
bool RecordStream::is_second_copy(std::string_view sample) {
  const auto head = head_of<SampleHead>(sample);
  const std::uint64_t key = std::uint64_t{head.tid} << 32 | head.cpu;
  return event_of_thread_on_cpu_.try_emplace(key, head.id).first->second != head.id;
}

}  // namespace cli::live
