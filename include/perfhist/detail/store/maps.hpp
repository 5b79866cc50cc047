#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "perfhist/detail/store/dso_naming.hpp"
#include "perfhist/detail/store/shared_dso.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A range of addresses and the object behind it.
struct Map {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t bias = 0;  ///< Subtracting this from an address gives its offset in `dso`.
  SharedDso dso;
};

/// A start, and an end that is exclusive.
using AddressRange = std::pair<std::uint64_t, std::uint64_t>;

/// The map for `mapping`, whose object is `dso`.
Map map_of(const Mapping& mapping, SharedDso dso);

/// An address space, as a treap of immutable, shared nodes. A copy costs O(1) and never sees later changes,
/// so it serves both a forked process and a look back in time.
class Maps {
 public:
  /// The new map wins over what it overlaps; heads and tails of old maps survive. Only the code of a jitdump
  /// stays above later anonymous memory, which a JIT maps again whenever it changes its protection. O(log n).
  void insert(Map map);

  /// The same for many ranges of one JIT, which are ascending and do not overlap. O(1) for each that is new.
  void insert_jit_memory(std::span<const AddressRange> ranges, const SharedDso& jit);

  /// Leaves a range with no maps.
  void erase(std::uint64_t start, std::uint64_t end);

  /// The bounds of the range with no maps that `address` is in.
  AddressRange gap_at(std::uint64_t address) const;

  /// Takes a range out of the code of jitdumps.
  void forget_code(std::uint64_t start, std::uint64_t end);

  /// For the copy that a forked process starts with: its anonymous code is now `jit`'s. O(1).
  void inherit_jit(SharedDso jit);

  /// The map that holds `address`, or null. Only its bias and object are sure to be as they were inserted.
  const Map* find(std::uint64_t address) const {
    const Piece* piece = piece_at(code_, address);
    if (piece == nullptr) piece = piece_at(root_, address);
    if (piece == nullptr) return nullptr;
    const Map* map = piece->map.get();
    const bool is_inherited =
        inherited_ && map->dso->kind == DsoKind::jit && map->dso->pid != inherited_->dso->pid;
    return is_inherited ? inherited_.get() : map;
  }

  /// Where the highest map ends.
  std::uint64_t end() const;

  /// A hash of all that was inserted. Two spaces with the same version have the same maps.
  std::uint64_t version() const { return version_; }

 private:
  /// The part of a map that no later map has covered.
  struct Piece {
    std::uint64_t start, end;
    std::shared_ptr<const Map> map;
  };
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    Piece piece;
    std::uint64_t priority;
    Tree left, right;
  };

  static Tree node(Piece piece, std::uint64_t priority, Tree left, Tree right);

  static const Piece* piece_at(const Tree& tree, std::uint64_t address) {
    const Node* at = tree.get();
    while (at != nullptr && (address < at->piece.start || address >= at->piece.end)) {
      at = address < at->piece.start ? at->left.get() : at->right.get();
    }
    return at != nullptr ? &at->piece : nullptr;
  }

  static bool overlaps(const Tree& tree, std::uint64_t start, std::uint64_t end);

  /// `seed` gives the priority of a tail that is left.
  static Tree without(const Tree& tree, std::uint64_t start, std::uint64_t end, std::uint64_t seed);

  /// All that lies below `address`.
  static Tree before(const Tree& tree, std::uint64_t address);

  /// The pieces that start at or above `address`.
  static Tree from(const Tree& tree, std::uint64_t address);
  static Tree join(const Tree& low, const Tree& high);

  /// Adds a piece that overlaps nothing.
  static Tree with(const Tree& tree, const Piece& piece, std::uint64_t priority);

  /// Adds the ranges as pieces of `map`, in place of what they overlap.
  static Tree with_all(const Tree& tree, std::span<const AddressRange> ranges,
                       const std::shared_ptr<const Map>& map, std::uint64_t seed);

  /// Takes ranges from the front of `rest` for as long as their priorities are at most `most`.
  static Tree tree_of(std::span<const AddressRange>& rest, const std::shared_ptr<const Map>& map,
                      std::uint64_t seed, std::uint64_t most);

  Tree root_, code_;
  std::shared_ptr<const Map> inherited_;  // It stands for the anonymous code of other processes.
  std::uint64_t version_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/maps.ipp"
#endif
