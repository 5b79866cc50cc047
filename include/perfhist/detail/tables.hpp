#pragma once
// The records that an evlist interns. Rows, entries and trees hold only ids into them.
#include <cstdint>
#include <span>
#include <string_view>

#include "perfhist/detail/arena.hpp"
#include "perfhist/detail/maps.hpp"
#include "perfhist/detail/paged_vector.hpp"
#include "perfhist/sample.hpp"

namespace perfhist::detail {

using StringId = std::uint32_t;
using DsoId = std::uint32_t;
using SourceId = std::uint32_t;
using LocationId = std::uint32_t;
using ListId = std::uint32_t;
using ContextId = std::uint32_t;

// Every store starts with these.
inline constexpr StringId kEmptyString = 0;
inline constexpr StringId kUnknownString = 1;  // "[unknown]"
inline constexpr StringId kOtherString = 2;    // "[other]"
inline constexpr DsoId kUnknownDso = 0;
inline constexpr const char* kUnknownDsoName = "[unknown]";
inline constexpr SourceId kNoSource = 0;
inline constexpr ListId kEmptyList = 0;

struct DsoRecord {
  SharedDso dso;
  StringId name = kEmptyString;
  /// Offsets less this are the same from one boot to the next.
  std::uint64_t origin = 0;
};

/// What a location is called. All locations in one symbol share it.
struct Source {
  std::uint64_t start = 0;  ///< The symbol's offset.
  StringId function = kEmptyString;
  StringId file = kEmptyString;
  std::uint32_t line = 0;
  bool inlined = false;

  bool operator==(const Source&) const = default;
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
  Location(DsoId dso, std::uint64_t offset, Mode mode, SourceId named = kNoSource)
      : offset_(offset), named_(named), dso_and_mode_(dso << kModeBits | static_cast<std::uint32_t>(mode)) {}

  DsoId dso() const { return dso_and_mode_ >> kModeBits; }
  std::uint64_t offset() const { return offset_; }
  Mode mode() const { return static_cast<Mode>(dso_and_mode_ & ((1U << kModeBits) - 1)); }
  SourceId named() const { return named_; }

  bool operator==(const Location&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Location& l) {
    return H::combine(std::move(state), l.offset_, std::uint64_t{l.named_} << 32 | l.dso_and_mode_);
  }

 private:
  static constexpr unsigned kModeBits = 3;
  std::uint64_t offset_ = 0;
  SourceId named_ = kNoSource;
  std::uint32_t dso_and_mode_ = 0;
};

struct LabelRecord {
  StringId key = kEmptyString;
  StringId text = kNone;  ///< `kNone` for a number.
  std::int64_t number = 0;

  bool operator==(const LabelRecord&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const LabelRecord& l) {
    return H::combine(std::move(state), l.key, l.text, l.number);
  }
};

struct ContextRecord {
  std::uint64_t time = 0;  ///< The start of its bucket.
  StringId comm = kEmptyString;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::int32_t cpu = -1;
  ListId labels = kEmptyList;
  Mode mode = Mode::user;
  bool is_debit = false;  ///< See `ReaderHints`.

  bool operator==(const ContextRecord&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const ContextRecord& c) {
    return H::combine(std::move(state), c.time, c.comm, c.pid, c.tid, c.cpu, c.labels, c.mode);
  }
};

/// What the ids of a list are.
enum class ListKind : std::uint32_t {
  labels,          ///< Label ids, ascending.
  chain,           ///< Locations, leaf first. The leaf is the sample's own.
  leaf_and_chain,  ///< The sample's own location, then a chain that does not start with it, or none.
  stub,            ///< The leaf of rows that have faded. Their callers are forgotten.
  branch,          ///< Target and source; then as plain words the cycles and the flags.
  /// The sample's own location, target and source of each branch, and its chain. Then as plain words the
  /// kinds of each branch, and their number.
  history,
  block,  ///< The source of the branch that ends it, and the target of the one before if there is one.
};

struct List {
  ListKind kind;
  std::span<const std::uint32_t> ids;

  /// For a stack of any kind: the ids without the plain words after them.
  std::span<const LocationId> locations() const {
    if (kind == ListKind::branch) return ids.first(2);
    return kind == ListKind::history ? ids.first(ids.size() - 1 - ids.back()) : ids;
  }
};

struct LineRecord {
  StringId file = kNone;  ///< `kNone` until it is asked for, and empty if there is no line.
  StringId file_name = kEmptyString;
  StringId srcline = kEmptyString;  ///< `file:line`, or what stands for it.
  std::uint32_t line = 0;
};

/// All records of one evlist. They are only ever appended to, so a snapshot takes a copy, which shares
/// their pages, and reads it on any thread.
struct Tables {
  /// A list is these words and then its ids.
  enum ListWord : std::size_t { kRowHint, kSizeAndKind, kFirstId };
  static constexpr unsigned kKindBits = 4;

  Arena<char> characters;
  PagedVector<std::string_view> strings;  ///< Each is followed by a NUL.
  PagedVector<DsoRecord> dsos;
  PagedVector<Source> sources;
  PagedVector<Location> locations;
  PagedVector<LabelRecord> labels;
  PagedVector<ContextRecord> contexts;
  Arena<std::uint32_t> lists;
  /// By location: its symbol, or `kNone` until that is asked for. A snapshot reads only what it resolved.
  PagedVector<SourceId> symbols;
  PagedVector<LineRecord> lines;  ///< Likewise.

  List list(ListId id) const {
    const std::uint32_t* words = lists[id];
    return {static_cast<ListKind>(words[kSizeAndKind] & ((1U << kKindBits) - 1)),
            {words + kFirstId, words[kSizeAndKind] >> kKindBits}};
  }

  Label label(std::uint32_t id) const {
    const LabelRecord& record = labels[id];
    if (record.text == kNone) return {strings[record.key], std::nullopt, record.number};
    return {strings[record.key], strings[record.text]};
  }

  const DsoRecord& dso_at(LocationId id) const { return dsos[locations[id].dso()]; }

  /// Needs the location resolved. With no symbol, its `function` is empty.
  const Source& symbol_at(LocationId id) const { return sources[symbols[id]]; }

  std::size_t bytes() const {
    return characters.bytes() + strings.bytes() + dsos.bytes() + dsos.size() * sizeof(Dso) + sources.bytes() +
           locations.bytes() + labels.bytes() + contexts.bytes() + lists.bytes() + symbols.bytes() +
           lines.bytes();
  }
};

}  // namespace perfhist::detail
