#pragma once
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "read/otlp/layout.hpp"
#include "read/pprof/stored_object.hpp"

namespace PERFHIST_NAMESPACE::read::otlp_input {

using pprof_input::Marks;

/// Attributes as labels. One whose value is a list has no key.
class Attributes {
 public:
  explicit Attributes(const Data& data);

  /// Those of the dictionary that a list of indices names.
  void list(std::string_view message, std::uint32_t tag, std::vector<Label>& labels);
  /// Those of a resource or a scope, which have their own bytes.
  std::vector<Label> inside(std::string_view message, std::uint32_t tag);

 private:
  Label label_of(std::string_view key, std::string_view value);

  const Data& data_;
  std::vector<Label> table_;
  std::deque<std::string> texts_;
  std::vector<std::uint64_t> indices_;
};

/// Null if there is none.
const Label* find_label(std::span<const Label> labels, std::string_view key);

/// Interns the stacks of a dictionary as they are asked for.
class Stacks {
 public:
  struct Stack {
    std::vector<LocationId> chain;  ///< Leaf first.
    std::size_t nr_leaf_frames = 0;
    Mode mode = Mode::user;
  };

  Stacks(const Data& data, Attributes& attributes, const Marks& marks, const ProfileFile& file,
         Destination& destination)
      : data_(data), attributes_(attributes), marks_(marks), file_(file), destination_(destination) {}

  /// The result lasts until the next call.
  const Stack& at(std::uint64_t index);

 private:
  struct Place {
    std::vector<LocationId> frames;
    Mode mode = Mode::user;
  };

  const Place& place_at(std::uint64_t index);
  const pprof_input::StoredObject& object_at(std::uint64_t index, bool has_functions);

  const Data& data_;
  Attributes& attributes_;
  const Marks& marks_;
  const ProfileFile& file_;
  Destination& destination_;
  Stack stack_;
  std::unordered_map<std::uint64_t, Place> places_;
  std::unordered_map<std::uint64_t, pprof_input::StoredObject> objects_;  // Two for each mapping.
  std::vector<std::uint64_t> locations_;
};

}  // namespace PERFHIST_NAMESPACE::read::otlp_input
