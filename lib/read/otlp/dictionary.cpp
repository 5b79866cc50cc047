#include "read/otlp/dictionary.hpp"

#include <algorithm>
#include <charconv>

#include "syntax/otlp_schema.hpp"

namespace PERFHIST_NAMESPACE::read::otlp_input {

using pprof_input::StoredObject;

Attributes::Attributes(const Data& data) : data_(data) {
  for (const std::string_view bytes : data.tables[otlp::dictionary::kAttribute])
    table_.push_back(label_of(data.string(numbers_of(bytes)[otlp::attribute::kKey]),
                              part_of(bytes, otlp::attribute::kValue)));
}

Label Attributes::label_of(std::string_view key, std::string_view value) {
  using namespace otlp::any_value;
  Label label;
  for_each_field(value, [&](pbf_reader& field) {
    const auto is = [&](std::uint32_t tag, Wire wire) {
      return field.tag() == tag && field.wire_type() == wire;
    };
    if (is(kText, Wire::length_delimited)) {
      label = {key, view_of(field)};
    } else if (is(kTextIndex, Wire::varint)) {
      label = {key, data_.string(field.get_uint64())};
    } else if (is(kNumber, Wire::varint)) {
      label = {key, std::nullopt, field.get_int64()};
    } else if (is(kBool, Wire::varint)) {
      label = {key, field.get_uint64() != 0 ? "true" : "false"};
    } else if (is(kReal, Wire::fixed64)) {
      std::array<char, 32> digits{};
      label = {key, texts_.emplace_back(digits.data(),
                                        std::to_chars(digits.begin(), digits.end(), field.get_double()).ptr)};
    } else if (is(kBytes, Wire::length_delimited)) {
      label = {key, texts_.emplace_back(to_hex(view_of(field)))};
    } else {
      return false;
    }
    return true;
  });
  return label;
}

void Attributes::list(std::string_view message, std::uint32_t tag, std::vector<Label>& labels) {
  list_of(message, tag, indices_);
  if (indices_.size() > kMaxLabels + 16) check(too_many_labels());
  labels.clear();
  for (const std::uint64_t index : indices_) {
    if (!data_.at(otlp::dictionary::kAttribute, index).empty() && !table_[index].key.empty())
      labels.push_back(table_[index]);
  }
}

std::vector<Label> Attributes::inside(std::string_view message, std::uint32_t tag) {
  std::vector<Label> labels;
  for_each_part(message, tag, [&](std::string_view pair) {
    const std::uint64_t index = numbers_of(pair)[otlp::attribute::kKeyIndex];
    const Label label = label_of(index != 0 ? data_.string(index) : part_of(pair, otlp::attribute::kKey),
                                 part_of(pair, otlp::attribute::kValue));
    if (!label.key.empty()) labels.push_back(label);
    if (labels.size() > kMaxLabels) check(too_many_labels());
  });
  return labels;
}

const Label* find_label(std::span<const Label> labels, std::string_view key) {
  const auto found = std::ranges::find(labels, key, &Label::key);
  return found != labels.end() ? &*found : nullptr;
}

const Stacks::Stack& Stacks::at(std::uint64_t index) {
  list_of(data_.at(otlp::dictionary::kStack, index), otlp::stack::kLocation, locations_);
  stack_.chain.clear();
  std::tie(stack_.nr_leaf_frames, stack_.mode) = std::pair(0U, Mode::user);
  for (const std::uint64_t location : locations_) {
    const Place& place = place_at(location);
    if (stack_.chain.empty())
      std::tie(stack_.nr_leaf_frames, stack_.mode) = std::pair(place.frames.size(), place.mode);
    stack_.chain.insert(stack_.chain.end(), place.frames.begin(), place.frames.end());
    if (stack_.chain.size() > kMaxStackDepth)
      check(stack_too_deep(std::max(stack_.chain.size(), locations_.size())));
  }
  destination_.expand(stack_.chain.size() / 8 + 4);  // Even one that counts for nothing takes time.
  return stack_;
}

const Stacks::Place& Stacks::place_at(std::uint64_t index) {
  if (const auto known = places_.find(index); known != places_.end()) return known->second;
  const std::string_view bytes = data_.at(otlp::dictionary::kLocation, index);
  const Numbers fields = numbers_of(bytes);
  std::vector<std::string_view> lines;
  parts_of(bytes, otlp::location::kLine, lines);
  if (lines.size() > kMaxStackDepth) check(stack_too_deep(lines.size()));
  destination_.expand(16 * lines.size() + 16);
  const StoredObject& object = object_at(fields[otlp::location::kMapping], !lines.empty());
  Frame frame = object.place(fields[otlp::location::kAddress]);

  std::vector<Label> labels;
  attributes_.list(bytes, otlp::location::kAttribute, labels);
  const Label *type = find_label(labels, otlp::kFrameType), *start = find_label(labels, otlp::kStart);
  const std::string_view runtime = type != nullptr ? type->text.value_or("") : "";
  if (runtime == "kernel") frame.mode = Mode::kernel;
  const bool is_of_runtime =
      !marks_.is_own() && object.dso() == kUnknownDso && std::ranges::count(otlp::kRuntimes, runtime) != 0;
  const DsoId dso =
      is_of_runtime ? destination_.intern_dso(named_object("[" + std::string(runtime) + "]")) : object.dso();
  const bool has_own_file = !marks_.is_own() || find_label(labels, otlp::kHasOwnFile) != nullptr;

  Place place{.mode = frame.mode};
  for (const std::string_view& line_bytes : lines) {
    const Numbers line = numbers_of(line_bytes),
                  function = numbers_of(data_.at(otlp::dictionary::kFunction, line[otlp::line::kFunction]));
    const std::string name =
        pprof_input::shown_name(data_.string(function[otlp::function::kName]),
                                data_.string(function[otlp::function::kSystemName]), marks_, destination_);
    place.frames.push_back(destination_.intern_frame(
        {.function = name,
         .file = data_.string(function[otlp::function::kFileName]),
         .address = frame.address,
         .line = static_cast<std::uint32_t>(line[otlp::line::kLine]),
         .mode = frame.mode,
         .inlined = &line_bytes != &lines.back()},
        dso, start != nullptr ? static_cast<std::uint64_t>(start->number) : 0, has_own_file,
        static_cast<std::uint32_t>(function[otlp::function::kStartLine])));
  }
  if (place.frames.empty()) place.frames.push_back(destination_.intern_frame(frame, dso));
  return places_[index] = std::move(place);
}

const StoredObject& Stacks::object_at(std::uint64_t index, bool has_functions) {
  const std::string_view bytes = data_.at(otlp::dictionary::kMapping, index);
  const auto [found, is_new] = objects_.try_emplace(2 * index + (has_functions ? 1 : 0));
  if (!is_new || bytes.empty()) return found->second;
  destination_.expand(256);
  const Numbers fields = numbers_of(bytes);
  pprof_input::StoredMapping mapping{.path = data_.string(fields[otlp::mapping::kFileName]),
                                     .start = fields[otlp::mapping::kStart],
                                     .file_offset = fields[otlp::mapping::kFileOffset]};
  mapping.has_virtual_addresses = mapping.start == 0 && mapping.file_offset == 0;
  std::vector<Label> labels;
  attributes_.list(bytes, otlp::mapping::kAttribute, labels);
  std::string build_id;
  for (const std::string_view key : {otlp::kHashId, otlp::kGoId, otlp::kGnuId}) {  // The last is the best.
    if (const Label* id = find_label(labels, key); id != nullptr && !id->text.value_or("").empty())
      build_id = std::string(key == otlp::kHashId ? otlp::kHashPrefix : "").append(id->text.value_or(""));
  }
  mapping.build_id = build_id;
  // A bare name would be looked for in the current folder.
  mapping.has_functions =
      has_functions || (!mapping.path.starts_with('/') && find_label(labels, otlp::kGnuId) == nullptr &&
                        find_label(labels, otlp::kBase) == nullptr);
  if (marks_.is_own()) mapping.mode = Mode::user;
  for (const Label& label : marks_.is_own() ? std::span(labels) : std::span<Label>()) {
    const auto number = static_cast<std::uint64_t>(label.number);
    if (label.key == otlp::kMode)
      mapping.mode = static_cast<Mode>(std::min(number, static_cast<std::uint64_t>(Mode::unknown)));
    if (label.key == otlp::kShift) mapping.shift = number;
    if (label.key == otlp::kBase) mapping.base = number;
    if (label.key == otlp::kRelease) mapping.release = label.text.value_or("");
  }
  return found->second = StoredObject(mapping, marks_, file_, destination_);
}

}  // namespace PERFHIST_NAMESPACE::read::otlp_input
