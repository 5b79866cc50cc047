#include "read/pprof/message.hpp"

#include "read/base/read_error.hpp"
#include "syntax/pprof_schema.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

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
  PartCount nr_parts(file_size);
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
        nr_parts.add(list == &message.mappings);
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

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
