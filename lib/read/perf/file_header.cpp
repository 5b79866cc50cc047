#include "read/perf/file_header.hpp"

#include <absl/strings/str_cat.h>

#include <array>
#include <bit>
#include <bitset>

#include "read/perf/preamble.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

constexpr std::uint64_t kHeaderSize = 104;
constexpr std::uint64_t kHeaderSizeWithoutFeatures = 72;
constexpr std::uint64_t kSectionSize = 16;
using FeatureMap = std::bitset<256>;

struct Section {
  explicit Section(Cursor& fields) : offset(fields.u64()), size(fields.u64()) {}
  Section(std::uint64_t start, std::uint64_t length) : offset(start), size(length) {}

  bool lies_in(Input& input) const { return offset <= input.size() && size <= input.size() - offset; }

  std::uint64_t offset, size;
};

[[noreturn]] void fail_truncated(Input& input, const char* part) {
  fail(ErrorCode::truncated,
       "truncated: the file ends " + at_byte(input.size()) + ", before the end of " + part);
}

std::string read_section(Input& input, const Section& section, const char* name) {
  if (!section.lies_in(input)) fail_truncated(input, name);
  return input.read(section.offset, section.size);
}

/// The bitmap is in words of the writer's size, 32 or 64 bits. The right reading is the one that has the host
/// name's bit set.
FeatureMap parse_feature_map(Cursor words) {
  constexpr std::size_t kHostname = 3;
  FeatureMap by_64, by_32;
  Cursor half_words = words;
  for (std::size_t bit = 0; bit < by_64.size(); bit += 64) by_64 |= FeatureMap(words.u64()) << bit;
  for (std::size_t bit = 0; bit < by_32.size(); bit += 32) by_32 |= FeatureMap(half_words.u32()) << bit;
  return by_64[kHostname] || !by_32[kHostname] ? by_64 : by_32;
}

void read_attrs(Input& input, bool swapped, const Section& section, std::uint64_t slot_size, Events& events) {
  if (slot_size < PERF_ATTR_SIZE_VER0 + kSectionSize || slot_size > section.size) {
    fail(ErrorCode::format, absl::StrCat("damaged header: ", section.size, " bytes of event attributes, of ",
                                         slot_size, " bytes each"));
  }
  const std::string bytes = read_section(input, section, "its event attributes");
  std::uint64_t id_bytes = 0;
  for (Cursor slots(bytes, swapped); slots.size() >= slot_size;) {
    const Attr attr = parse_attr(slots.part(slot_size - kSectionSize));
    const std::string ids = read_section(input, Section(slots), "its event ids");
    id_bytes += ids.size();
    if (id_bytes > input.size()) fail(ErrorCode::format, "damaged header: the lists of event ids overlap");
    events.add(attr, {ids, swapped});
  }
}

void read_features(Input& input, const FileHeader& header, const FeatureMap& map, Session& session) {
  const std::string bytes =
      read_section(input, {header.data_end, map.count() * kSectionSize}, "its feature table");
  Cursor table(bytes, header.swapped);
  for (std::size_t feature = 0; feature < map.size(); ++feature) {
    if (!map[feature]) continue;
    const Section section(table);
    if (section.lies_in(input)) {
      if (session.wants_feature(feature))
        session.take_feature(feature, {input.read(section.offset, section.size), header.swapped});
      continue;
    }
    // The sections follow one another. If a later one is there, or this one is far off, nothing was cut.
    constexpr std::uint64_t kFar = std::uint64_t{1} << 28;
    bool is_cut =
        section.offset >= header.data_end && section.offset < input.size() + kFar && section.size < kFar;
    for (Cursor later = table; later.size() > 0;) is_cut &= !Section(later).lies_in(input);
    if (is_cut) fail_truncated(input, "its header features");
    session.skip_feature(feature, "damaged: it lies outside the file");
  }
}

}  // namespace

FileHeader read_file_header(Input& input, Session& session) {
  const std::string bytes = input.read(0, kHeaderSize);
  if (bytes.size() < kPreambleSize) fail_truncated(input, "its header");
  const auto [swapped, size] = parse_preamble(bytes);
  FileHeader header{.swapped = swapped};
  Cursor fields(bytes, swapped);
  fields.take(kPreambleSize);
  if (size != kHeaderSize && size != kHeaderSizeWithoutFeatures) {
    fail(ErrorCode::format, "damaged header: its size is " + std::to_string(size));
  }
  if (bytes.size() < size) fail_truncated(input, "its header");

  const std::uint64_t slot_size = fields.u64();
  read_attrs(input, header.swapped, Section(fields), slot_size, session.events());
  const Section data(fields);
  fields.take(kSectionSize);
  if (data.offset < size) fail(ErrorCode::format, "damaged header: its records start inside it");
  header.data_begin = std::min(data.offset, input.size());
  header.data_end = input.size();
  session.environment().is_whole = true;
  session.environment().created_at = input.created_at();
  session.environment().modified_at = input.modified_at();

  try {
    // If perf was killed, the feature bits are set but their table was never written.
    if (data.size == 0) {
      fail(ErrorCode::truncated,
           "truncated: the recording was interrupted, and ends " + at_byte(input.size()));
    }
    if (!data.lies_in(input)) fail_truncated(input, "its records");
    header.data_end = data.offset + data.size;
    if (size == kHeaderSize) read_features(input, header, parse_feature_map(fields), session);
  } catch (const ReadError& error) {
    header.flaw = error.status;
  }
  return header;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
