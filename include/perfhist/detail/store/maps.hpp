#pragma once
#include <absl/hash/hash.h>

#include <cstdint>
#include <memory>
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

/// The map for `mapping`, whose object is `dso`.
inline Map map_of(const Mapping& mapping, SharedDso dso) {
  std::uint64_t bias = 0;
  if (dso->kind == DsoKind::vdso || dso->kind == DsoKind::module) {
    bias = mapping.start;
  } else if (dso->kind != DsoKind::kernel && dso->kind != DsoKind::jit &&
             !is_anonymous_memory(mapping.path)) {
    bias = mapping.start - mapping.file_offset;
  }
  return {mapping.start, mapping.end, bias, std::move(dso)};
}

/// An address space, as a treap of immutable, shared nodes. A copy costs O(1) and never sees later changes,
/// so it serves both a forked process and a look back in time.
class Maps {
 public:
  /// The new map wins over what it overlaps; heads and tails of old maps survive. Only the code of a jitdump
  /// stays above later anonymous memory, which a JIT maps again whenever it changes its protection. O(log n).
  void insert(Map map) {
    if (map.start >= map.end) return;
    map.dso.note_map_size(map.end - map.start);
    const DsoKind kind = map.dso->kind;
    const std::uint64_t version = absl::HashOf(version_, map.start, map.end, map.bias, map.dso.hash());
    const Piece piece{map.start, map.end, std::make_shared<const Map>(std::move(map))};
    Tree& layer = kind == DsoKind::jitdump ? code_ : root_;
    Tree tree = with(without(layer, piece.start, piece.end, version), piece, absl::HashOf(version));
    if (kind != DsoKind::jitdump && kind != DsoKind::jit)
      code_ = without(code_, piece.start, piece.end, version);
    layer = std::move(tree);
    version_ = version;
  }

  /// Takes a range out of the code of jitdumps.
  void forget_code(std::uint64_t start, std::uint64_t end) {
    const std::uint64_t version = absl::HashOf(version_, start, end);
    code_ = without(code_, start, end, version);
    version_ = version;
  }

  /// The map that holds `address`, or null. Its range is the one it was inserted with.
  const Map* find(std::uint64_t address) const {
    const Piece* piece = piece_at(code_, address);
    if (piece == nullptr) piece = piece_at(root_, address);
    return piece != nullptr ? piece->map.get() : nullptr;
  }

  /// Where the highest map ends.
  std::uint64_t end() const {
    const Node* at = root_.get();
    while (at != nullptr && at->right) at = at->right.get();
    return at != nullptr ? at->piece.end : 0;
  }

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

  static Tree node(Piece piece, std::uint64_t priority, Tree left, Tree right) {
    return std::make_shared<const Node>(Node{std::move(piece), priority, std::move(left), std::move(right)});
  }

  static const Piece* piece_at(const Tree& tree, std::uint64_t address) {
    const Node* at = tree.get();
    while (at != nullptr && (address < at->piece.start || address >= at->piece.end)) {
      at = address < at->piece.start ? at->left.get() : at->right.get();
    }
    return at != nullptr ? &at->piece : nullptr;
  }

  /// `seed` gives the priority of a tail that is left.
  static Tree without(const Tree& tree, std::uint64_t start, std::uint64_t end, std::uint64_t seed) {
    const Node* at = tree.get();
    while (at != nullptr && (end <= at->piece.start || start >= at->piece.end))
      at = end <= at->piece.start ? at->left.get() : at->right.get();
    if (at == nullptr) return tree;
    Tree rest = join(before(tree, start), from(tree, end));
    if (const Piece* cut = piece_at(tree, end); cut != nullptr && cut->start < end)
      return with(rest, {end, cut->end, cut->map}, absl::HashOf(seed, end));
    return rest;
  }

  /// All that lies below `address`.
  static Tree before(const Tree& tree, std::uint64_t address) {
    if (!tree) return nullptr;
    if (tree->piece.start >= address) return before(tree->left, address);
    const Piece head{tree->piece.start, std::min(tree->piece.end, address), tree->piece.map};
    return node(head, tree->priority, tree->left, before(tree->right, address));
  }

  /// The pieces that start at or above `address`.
  static Tree from(const Tree& tree, std::uint64_t address) {
    if (!tree) return nullptr;
    if (tree->piece.start < address) return from(tree->right, address);
    return node(tree->piece, tree->priority, from(tree->left, address), tree->right);
  }

  static Tree join(const Tree& low, const Tree& high) {
    if (!low || !high) return low ? low : high;
    if (low->priority > high->priority)
      return node(low->piece, low->priority, low->left, join(low->right, high));
    return node(high->piece, high->priority, join(low, high->left), high->right);
  }

  /// Adds a piece that overlaps nothing.
  static Tree with(const Tree& tree, const Piece& piece, std::uint64_t priority) {
    if (!tree || priority > tree->priority) {
      return node(piece, priority, before(tree, piece.start), from(tree, piece.end));
    }
    if (piece.start < tree->piece.start) {
      return node(tree->piece, tree->priority, with(tree->left, piece, priority), tree->right);
    }
    return node(tree->piece, tree->priority, tree->left, with(tree->right, piece, priority));
  }

  Tree root_, code_;
  std::uint64_t version_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
