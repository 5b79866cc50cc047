#include "read/pprof/message.hpp"

#include <protozero/pbf_reader.hpp>

#include "read/base/read_error.hpp"
#include "syntax/pprof_schema.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {
namespace {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

std::string_view view_of(pbf_reader& field) {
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

bool take_number(pbf_reader& field, Numbers& numbers) {
  if (field.wire_type() != Wire::varint || field.tag() >= numbers.size()) return false;
  std::uint64_t& number = numbers[field.tag()];
  number = field.get_uint64();
  return true;
}

/// Twice the deepest stack, so that other limits can name their own causes.
template <typename Item>
void append(std::vector<Item>& list, const Item& item) {
  if (list.size() == std::size_t{1} << 17)
    fail(ErrorCode::limit, "a list is longer than the limit of 131,072 items");
  list.push_back(item);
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

}  // namespace

std::string_view Message::string(std::uint64_t index) const {
  if (index < strings.size()) return strings[index];
  if (index == 0 || !flaw.ok()) return "";
  fail(ErrorCode::format, "damaged: there is no string " + std::to_string(index));
}

bool looks_like_message(std::string_view head) {
  // Any message has bytes that text lacks, and its first fields are of the kinds that the schema gives them.
  if (std::none_of(head.begin(), head.begin() + std::min<std::ptrdiff_t>(std::ssize(head), 64),
                   [](char c) { return static_cast<unsigned char>(c) < '\t'; }))
    return false;
  int nr_fields = 0;
  try {
    for (pbf_reader field(head.data(), head.size()); nr_fields < 8 && field.next(); ++nr_fields) {
      const bool is_part =
          field.tag() <= pprof::profile::kString || field.tag() == pprof::profile::kPeriodType;
      if (field.tag() > 15 || (field.tag() != pprof::profile::kComment &&
                               field.wire_type() != (is_part ? Wire::length_delimited : Wire::varint)))
        return false;
      field.skip();
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return nr_fields > 0;
  } catch (const protozero::exception&) {
    return false;
  }
  return true;
}

Message split_message(std::string_view bytes, std::uint64_t file_size) {
  // A part that says anything new takes a byte or more of the file, however well that is compressed.
  const std::uint64_t most_parts = std::max<std::uint64_t>(std::uint64_t{1} << 21, 2 * file_size);
  constexpr std::uint64_t kPartsLikeMapping = 16;
  std::uint64_t nr_parts = 0;
  Message message;
  const std::array<std::vector<std::string_view>*, 6> parts{&message.sample_types, nullptr,
                                                            &message.mappings,     &message.locations,
                                                            &message.functions,    &message.strings};
  pbf_reader field(bytes.data(), bytes.size());
  std::size_t offset = 0;
  try {
    for (; field.next(); offset = bytes.size() - field.length()) {
      if (field.tag() <= parts.size() && field.wire_type() == Wire::length_delimited) {
        std::vector<std::string_view>* list = parts[field.tag() - 1];
        const std::string_view part = view_of(field);
        if (list == nullptr) {
          ++message.nr_samples;
          continue;
        }
        nr_parts += list == &message.mappings ? kPartsLikeMapping : 1;
        if (nr_parts > most_parts)
          fail(ErrorCode::limit, "it has more strings, functions and locations than the limit of " +
                                     std::to_string(most_parts) + " for its size");
        list->push_back(part);
      } else if (field.tag() == pprof::profile::kPeriodType && field.wire_type() == Wire::length_delimited) {
        message.period_type = view_of(field);
      } else if (!(field.tag() == pprof::profile::kComment ? take_list(field, message.comments)
                                                           : take_number(field, message.numbers))) {
        field.skip();
      }
    }
  } catch (const protozero::end_of_buffer_exception&) {
    message.flaw = {ErrorCode::truncated, "truncated: it ends inside the field " + at_byte(offset)};
  } catch (const protozero::exception& error) {
    message.flaw = {ErrorCode::format,
                    "the field " + at_byte(offset) + ": damaged protobuf: " + error.what()};
  }
  message.whole_fields = bytes.substr(0, offset);
  return message;
}

void for_each_sample(const Message& message, const std::function<void(std::string_view)>& visit) {
  for_each_field(message.whole_fields, [&](pbf_reader& field) {
    if (field.tag() != pprof::profile::kSample || field.wire_type() != Wire::length_delimited) return false;
    visit(view_of(field));
    return true;
  });
}

Numbers numbers_of(std::string_view message) {
  Numbers numbers{};
  for_each_field(message, [&](pbf_reader& field) { return take_number(field, numbers); });
  return numbers;
}

void parts_of(std::string_view message, std::uint32_t tag, std::vector<std::string_view>& parts) {
  parts.clear();
  for_each_field(message, [&](pbf_reader& field) {
    if (field.tag() != tag || field.wire_type() != Wire::length_delimited) return false;
    append(parts, view_of(field));
    return true;
  });
}

void list_of(std::string_view message, std::uint32_t tag, std::vector<std::uint64_t>& list) {
  list.clear();
  for_each_field(message, [&](pbf_reader& field) { return field.tag() == tag && take_list(field, list); });
}

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
