#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/maps.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Map map_of(const Mapping& mapping, SharedDso dso) {
  std::uint64_t bias = 0;
  if (dso->kind == DsoKind::vdso || dso->kind == DsoKind::module) {
    bias = mapping.start;
  } else if (dso->kind != DsoKind::kernel && dso->kind != DsoKind::jit &&
             !is_anonymous_memory(mapping.path)) {
    bias = mapping.start - mapping.file_offset;
    if (mapping.executable) dso.note_layout({.code_offset = mapping.file_offset});
  }
  return {mapping.start, mapping.end, bias, std::move(dso)};
}

PERFHIST_FUNCTION void Maps::insert(Map map) {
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

PERFHIST_FUNCTION void Maps::insert_jit_memory(std::span<const AddressRange> ranges, const SharedDso& jit) {
  std::uint64_t version = absl::HashOf(version_, jit.hash());
  for (const auto& [start, end] : ranges) {
    jit.note_map_size(end - start);
    version = absl::HashOf(version, start, end);
  }
  root_ = with_all(root_, ranges, std::make_shared<const Map>(Map{0, UINT64_MAX, 0, jit}), version);
  version_ = version;
}

PERFHIST_FUNCTION void Maps::forget_code(std::uint64_t start, std::uint64_t end) {
  const std::uint64_t version = absl::HashOf(version_, start, end);
  code_ = without(code_, start, end, version);
  version_ = version;
}

PERFHIST_FUNCTION void Maps::erase(std::uint64_t start, std::uint64_t end) {
  Tree rest = without(root_, start, end, version_);
  forget_code(start, end);
  root_ = std::move(rest);
  version_ = absl::HashOf(version_);
}

PERFHIST_FUNCTION AddressRange Maps::gap_at(std::uint64_t address) const {
  AddressRange gap(0, UINT64_MAX);
  for (const Node* at = root_.get(); at != nullptr;) {
    const bool is_above = address < at->piece.start;
    (is_above ? gap.second : gap.first) = is_above ? at->piece.start : at->piece.end;
    at = is_above ? at->left.get() : at->right.get();
  }
  return gap;
}

PERFHIST_FUNCTION void Maps::inherit_jit(SharedDso jit) {
  const std::uint64_t version = absl::HashOf(version_, jit.hash());
  inherited_ = std::make_shared<const Map>(Map{0, UINT64_MAX, 0, std::move(jit)});
  version_ = version;
}

PERFHIST_FUNCTION std::uint64_t Maps::end() const {
  const Node* at = root_.get();
  while (at != nullptr && at->right) at = at->right.get();
  return at != nullptr ? at->piece.end : 0;
}

PERFHIST_FUNCTION Maps::Tree Maps::node(Piece piece, std::uint64_t priority, Tree left, Tree right) {
  return std::make_shared<const Node>(Node{std::move(piece), priority, std::move(left), std::move(right)});
}

PERFHIST_FUNCTION bool Maps::overlaps(const Tree& tree, std::uint64_t start, std::uint64_t end) {
  const Node* at = tree.get();
  while (at != nullptr && (end <= at->piece.start || start >= at->piece.end))
    at = end <= at->piece.start ? at->left.get() : at->right.get();
  return at != nullptr;
}

PERFHIST_FUNCTION Maps::Tree Maps::without(const Tree& tree, std::uint64_t start, std::uint64_t end,
                                           std::uint64_t seed) {
  if (!overlaps(tree, start, end)) return tree;
  Tree rest = join(before(tree, start), from(tree, end));
  if (const Piece* cut = piece_at(tree, end); cut != nullptr && cut->start < end)
    return with(rest, {end, cut->end, cut->map}, absl::HashOf(seed, end));
  return rest;
}

PERFHIST_FUNCTION Maps::Tree Maps::before(const Tree& tree, std::uint64_t address) {
  if (!tree) return nullptr;
  if (tree->piece.start >= address) return before(tree->left, address);
  const Piece head{tree->piece.start, std::min(tree->piece.end, address), tree->piece.map};
  return node(head, tree->priority, tree->left, before(tree->right, address));
}

PERFHIST_FUNCTION Maps::Tree Maps::from(const Tree& tree, std::uint64_t address) {
  if (!tree) return nullptr;
  if (tree->piece.start < address) return from(tree->right, address);
  return node(tree->piece, tree->priority, from(tree->left, address), tree->right);
}

PERFHIST_FUNCTION Maps::Tree Maps::join(const Tree& low, const Tree& high) {
  if (!low || !high) return low ? low : high;
  if (low->priority > high->priority)
    return node(low->piece, low->priority, low->left, join(low->right, high));
  return node(high->piece, high->priority, join(low, high->left), high->right);
}

PERFHIST_FUNCTION Maps::Tree Maps::with(const Tree& tree, const Piece& piece, std::uint64_t priority) {
  if (!tree || priority > tree->priority) {
    return node(piece, priority, before(tree, piece.start), from(tree, piece.end));
  }
  if (piece.start < tree->piece.start) {
    return node(tree->piece, tree->priority, with(tree->left, piece, priority), tree->right);
  }
  return node(tree->piece, tree->priority, tree->left, with(tree->right, piece, priority));
}

PERFHIST_FUNCTION Maps::Tree Maps::with_all(const Tree& tree, std::span<const AddressRange> ranges,
                                            const std::shared_ptr<const Map>& map, std::uint64_t seed) {
  if (ranges.empty()) return tree;
  const std::uint64_t start = ranges.front().first, end = ranges.back().second;
  if (ranges.size() > 1 && overlaps(tree, start, end)) {
    const std::size_t half = ranges.size() / 2;
    return with_all(with_all(tree, ranges.first(half), map, seed), ranges.subspan(half), map, seed);
  }
  const Tree rest = without(tree, start, end, seed);
  return join(join(before(rest, start), tree_of(ranges, map, seed, UINT64_MAX)), from(rest, end));
}

PERFHIST_FUNCTION Maps::Tree Maps::tree_of(std::span<const AddressRange>& rest,
                                           const std::shared_ptr<const Map>& map, std::uint64_t seed,
                                           std::uint64_t most) {
  Tree tree;
  while (!rest.empty()) {
    const auto [start, end] = rest.front();
    const std::uint64_t priority = absl::HashOf(start, seed);
    if (priority > most) break;
    rest = rest.subspan(1);
    Tree right = tree_of(rest, map, seed, priority);
    tree = node({start, end, map}, priority, std::move(tree), std::move(right));
  }
  return tree;
}

}  // namespace PERFHIST_NAMESPACE::detail
