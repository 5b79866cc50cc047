// The fields of a protobuf message. Each function throws `ReadError` on a damaged one.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "read/base/read_error.hpp"

namespace PERFHIST_NAMESPACE::read::protobuf {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

/// The integer fields of a message, by number. A missing one is 0.
using Numbers = std::array<std::uint64_t, 16>;

inline std::string_view view_of(pbf_reader& field) {
  const protozero::data_view view = field.get_view();
  return {view.data(), view.size()};
}

/// Calls `take(field)` on each, and skips it if that returns false.
template <typename Take>
void for_each_field(std::string_view message, const Take& take) {
  try {
    for (pbf_reader field(message.data(), message.size()); field.next();) {
      if (!take(field)) field.skip();
    }
  } catch (const protozero::exception& error) {
    fail(ErrorCode::format, std::string("damaged protobuf: ") + error.what());
  }
}

/// Calls `visit(bytes)` for each message or text of that number.
template <typename Visit>
void for_each_part(std::string_view message, std::uint32_t tag, const Visit& visit) {
  for_each_field(message, [&](pbf_reader& field) {
    if (field.tag() != tag || field.wire_type() != Wire::length_delimited) return false;
    visit(view_of(field));
    return true;
  });
}

/// These two return false, and leave the field, if it is of another kind.
bool take_number(pbf_reader& field, Numbers& numbers);
bool take_list(pbf_reader& field, std::vector<std::uint64_t>& list);

Numbers numbers_of(std::string_view message);
/// For a field of any number.
std::optional<std::uint64_t> number_of(std::string_view message, std::uint32_t tag);
/// The last message or text of that number, or an empty one.
std::string_view part_of(std::string_view message, std::uint32_t tag);
/// These two take at most 131,072 items. A list may be packed or not.
void parts_of(std::string_view message, std::uint32_t tag, std::vector<std::string_view>& parts);
void list_of(std::string_view message, std::uint32_t tag, std::vector<std::uint64_t>& list);

}  // namespace PERFHIST_NAMESPACE::read::protobuf
