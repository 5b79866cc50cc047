#include "read/base/protobuf.hpp"

namespace PERFHIST_NAMESPACE::read::protobuf {
namespace {

/// Twice the deepest stack, so that other limits can name their own causes.
template <typename Item>
void append(std::vector<Item>& list, const Item& item) {
  if (list.size() == std::size_t{1} << 17)
    fail(ErrorCode::limit, "a list is longer than the limit of 131,072 items");
  list.push_back(item);
}

}  // namespace

bool take_number(pbf_reader& field, Numbers& numbers) {
  const bool is_fixed = field.wire_type() == Wire::fixed64;
  if ((field.wire_type() != Wire::varint && !is_fixed) || field.tag() >= numbers.size()) return false;
  std::uint64_t& number = numbers[field.tag()];
  number = is_fixed ? field.get_fixed64() : field.get_uint64();
  return true;
}

bool take_list(pbf_reader& field, std::vector<std::uint64_t>& list) {
  if (field.wire_type() == Wire::varint) {
    append(list, field.get_uint64());
  } else if (field.wire_type() == Wire::length_delimited) {
    for (const std::uint64_t item : field.get_packed_uint64()) append(list, item);
  } else {
    return false;
  }
  return true;
}

Numbers numbers_of(std::string_view message) {
  Numbers numbers{};
  for_each_field(message, [&](pbf_reader& field) { return take_number(field, numbers); });
  return numbers;
}

std::optional<std::uint64_t> number_of(std::string_view message, std::uint32_t tag) {
  std::optional<std::uint64_t> number;
  for_each_field(message, [&](pbf_reader& field) {
    return field.tag() == tag && field.wire_type() == Wire::varint && (number = field.get_uint64());
  });
  return number;
}

std::string_view part_of(std::string_view message, std::uint32_t tag) {
  std::string_view last;
  for_each_part(message, tag, [&](std::string_view part) { last = part; });
  return last;
}

void parts_of(std::string_view message, std::uint32_t tag, std::vector<std::string_view>& parts) {
  parts.clear();
  for_each_part(message, tag, [&](std::string_view part) { append(parts, part); });
}

void list_of(std::string_view message, std::uint32_t tag, std::vector<std::uint64_t>& list) {
  list.clear();
  for_each_field(message, [&](pbf_reader& field) { return field.tag() == tag && take_list(field, list); });
}

}  // namespace PERFHIST_NAMESPACE::read::protobuf
