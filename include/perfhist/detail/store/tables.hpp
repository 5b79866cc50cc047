#pragma once
// The records that an evlist interns. Rows, entries and trees hold only ids into them.
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/arena.hpp"
#include "perfhist/detail/base/paged_vector.hpp"
#include "perfhist/detail/store/ids.hpp"
#include "perfhist/detail/store/maps.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline constexpr const char* kUnknownDsoName = "[unknown]";

struct DsoRecord {
  SharedDso dso;
  StringId name = kEmptyString;
  /// Subtracting this from an offset gives a value that is the same from one boot to the next.
  std::uint64_t origin = 0;
  std::uint64_t map_size = 0;  ///< That of its largest mapping, when it was first sampled.
};

/// The name of a location. All locations in one symbol share one record.
struct Source {
  std::uint64_t start = 0;  ///< The symbol's offset.
  StringId function = kEmptyString;
  StringId file = kEmptyString;
  std::uint32_t line = 0;
  std::uint32_t size = 0;               ///< The symbol's, or 0.
  StringId declared_in = kEmptyString;  ///< These two are known only of some inlined functions.
  std::uint32_t declared_at = 0;
  std::uint32_t start_line = 0;  ///< Of a function that came with its name, if that came too.
  bool inlined = false;
  bool has_own_file =
      false;  ///< `file` is the function's and tells it from others, where it could be one line's.
  bool is_from_host = false;  ///< A host's symbolizer named it, and so knows its lines too.

  // The store derives these three from `function`. See stable_name.hpp.
  bool ends_in_offset = false;
  StringId stable_function = kEmptyString;
  StringId stable_mark = kEmptyString;

  bool operator==(const Source& other) const {
    return start == other.start && function == other.function && file == other.file && line == other.line &&
           size == other.size && declared_in == other.declared_in && declared_at == other.declared_at &&
           start_line == other.start_line && inlined == other.inlined && has_own_file == other.has_own_file &&
           is_from_host == other.is_from_host;
  }
  template <typename H>
  friend H AbslHashValue(H state, const Source& s) {
    return H::combine(std::move(state), s.start, s.function, s.file, s.line, s.inlined);
  }
};

/// An offset in an object, or a frame that came with its name. An address that no map covers is an offset
/// in the unknown object, whatever its process.
class Location {
 public:
  Location() = default;
  Location(DsoId dso, std::uint64_t offset, Mode mode, SourceId named = kNoSource, bool is_return = false)
      : offset_(offset),
        named_(named),
        dso_and_mode_(to_index(dso) << kFlagBits | (is_return ? kReturn : 0) |
                      static_cast<std::uint32_t>(mode)) {}

  DsoId dso() const { return DsoId{dso_and_mode_ >> kFlagBits}; }
  /// A return address lies after its call, which may be on another line or in another function.
  bool is_return() const { return (dso_and_mode_ & kReturn) != 0; }
  std::uint64_t call_site() const { return offset_ - (is_return() && offset_ != 0 ? 1 : 0); }
  std::uint64_t offset() const { return offset_; }
  Mode mode() const { return static_cast<Mode>(dso_and_mode_ & (kReturn - 1)); }
  SourceId named() const { return named_; }

  bool operator==(const Location&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Location& l) {
    return H::combine(std::move(state), l.offset_, std::uint64_t{to_index(l.named_)} << 32 | l.dso_and_mode_);
  }

 private:
  static constexpr unsigned kFlagBits = 4;
  static constexpr std::uint32_t kReturn = 8;  // Above the mode.
  std::uint64_t offset_ = 0;
  SourceId named_ = kNoSource;
  std::uint32_t dso_and_mode_ = 0;
};

struct LabelRecord {
  StringId key = kEmptyString;
  StringId text = kNoId;  ///< `kNoId` for a number.
  std::int64_t number = 0;

  bool operator==(const LabelRecord&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const LabelRecord& l) {
    return H::combine(std::move(state), l.key, l.text, l.number);
  }
};

struct ContextRecord {
  std::uint64_t time = 0;  ///< The start of the samples' time bucket.
  StringId comm = kEmptyString;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::int32_t cpu = -1;
  LabelSetId labels = kNoLabels;
  Mode mode = Mode::user;
  bool is_debit = false;     ///< See `ReaderHints`.
  bool is_overflow = false;  ///< Its rows hold the samples that the memory cap had no room for.

  bool operator==(const ContextRecord&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const ContextRecord& c) {
    return H::combine(std::move(state), c.time, c.comm, c.pid, c.tid, c.cpu, c.labels, c.mode);
  }
};

/// What the ids of a stack are. Some kinds end in plain words, which are numbers and not locations.
enum class StackKind : std::uint8_t {
  chain,           ///< Locations, leaf first. The leaf is the sample's own location.
  leaf_and_chain,  ///< The sample's own location, then a chain that starts elsewhere or is empty.
  stub,            ///< The leaf of rows that have faded. Their callers are forgotten.
  branch,          ///< Target and source; then as plain words the cycles and the flags.
  /// The sample's own location, the target and source of each branch, and the sample's chain. Then as plain
  /// words the kinds of each branch, and the number of branches.
  history,
  block,  ///< The branch that ends the block, and then the block's start if that is known.
};

/// Stores a number among the ids of a stack.
constexpr LocationId plain_word(std::uint32_t number) { return LocationId{number}; }

struct Stack {
  StackKind kind;
  std::span<const LocationId> ids;

  std::uint32_t word(std::size_t index) const { return to_index(ids[index]); }
  /// For a history.
  std::uint32_t nr_branches() const { return to_index(ids.back()); }

  /// The ids without the plain words after them.
  std::span<const LocationId> locations() const {
    if (kind == StackKind::branch) return ids.first(2);
    return kind == StackKind::history ? ids.first(ids.size() - 1 - nr_branches()) : ids;
  }
};

struct LineRecord {
  StringId file = kNoId;  ///< `kNoId` until the line is looked up, and empty if there is no line.
  StringId file_name = kEmptyString;
  StringId srcline = kEmptyString;  ///< `file:line`, or with no line a text such as `main+12`.
  std::uint32_t line = 0;
  StringId path = kEmptyString;  ///< `file` without its `.` and `..`, so that one file has one path.
  LocationId innermost = kNoId;  ///< The frame of the innermost function there, once that is looked up.
};

/// All records of one evlist. The tables only grow, so a snapshot takes a copy that shares their pages, and
/// reads the copy on any thread.
struct Tables {
  /// A stored stack is these plain words and then its ids.
  enum StackWord : std::size_t { kRowHint, kSizeAndKind, kFirstId };
  static constexpr unsigned kKindBits = 4;

  Arena<char> characters;
  PagedVector<std::string_view, StringId> strings;  ///< Each is followed by a NUL.
  PagedVector<DsoRecord, DsoId> dsos;
  PagedVector<Source, SourceId> sources;
  PagedVector<Location, LocationId> locations;
  PagedVector<LabelRecord, LabelId> labels;
  Arena<LabelId, LabelSetId> label_sets;  ///< Each set is its size and then its ids, ascending.
  PagedVector<ContextRecord, ContextId> contexts;
  Arena<LocationId, StackId> stacks;
  /// These two are filled as locations are resolved. A snapshot reads only the locations that it resolved.
  PagedVector<SourceId, LocationId> symbols;
  PagedVector<LineRecord, LocationId> lines;

  bool has_inlined_frames = false;  ///< If not, no source is of an inlined function.

  Stack stack(StackId id) const {
    const LocationId* words = stacks[id];
    const std::uint32_t head = to_index(words[kSizeAndKind]);
    return {static_cast<StackKind>(head & ((1U << kKindBits) - 1)), {words + kFirstId, head >> kKindBits}};
  }

  std::span<const LabelId> label_set(LabelSetId id) const {
    return {label_sets[id] + 1, to_index(*label_sets[id])};
  }

  Label label(LabelId id) const {
    const LabelRecord& record = labels[id];
    if (record.text == kNoId) return {strings[record.key], std::nullopt, record.number};
    return {strings[record.key], strings[record.text]};
  }

  /// The result points into `buffer`.
  Context context(ContextId id, std::vector<Label>& buffer) const {
    const ContextRecord& record = contexts[id];
    buffer.clear();
    for (const LabelId each : label_set(record.labels)) buffer.push_back(label(each));
    return {strings[record.comm], record.pid, record.tid, record.cpu, record.mode, buffer};
  }

  /// Whether the location is a named frame that was inlined into its caller.
  bool is_inlined(LocationId id) const { return sources[locations[id].named()].inlined; }

  const DsoRecord& dso_at(LocationId id) const { return dsos[locations[id].dso()]; }

  /// The location must be resolved. With no symbol, the result's `function` is empty.
  const Source& symbol_at(LocationId id) const { return sources[symbols[id]]; }

  std::size_t bytes() const {
    return characters.bytes() + strings.bytes() + dsos.bytes() + dsos.size() * sizeof(Dso) + sources.bytes() +
           locations.bytes() + labels.bytes() + contexts.bytes() + label_sets.bytes() + stacks.bytes() +
           symbols.bytes() + lines.bytes();
  }
};

}  // namespace PERFHIST_NAMESPACE::detail
