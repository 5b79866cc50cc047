#include "read/otlp/layout.hpp"

#include <bit>
#include <bitset>

#include "read/base/cursor.hpp"
#include "syntax/otlp_schema.hpp"

namespace PERFHIST_NAMESPACE::read::otlp_input {
namespace {

using namespace otlp;

/// The first field's number and as much of its bytes as there are. The number is 0 if it is no message.
std::pair<std::uint32_t, std::string_view> first_part(std::string_view head) {
  if (head.size() < 2 || (head[0] != '\x0a' && head[0] != '\x12')) return {};
  const char* at = head.data() + 1;
  const std::uint64_t size = protozero::decode_varint(&at, head.data() + head.size());
  return {static_cast<std::uint32_t>(head[0] >> 3),
          head.substr(static_cast<std::size_t>(at - head.data()), size)};
}

// pprof's field 1 has only numbers. Its field 2 is a sample, which has values. A dictionary has further
// tables, and each of the first three starts with an empty item.
bool starts_message(std::string_view head) {
  std::bitset<8> seen;
  try {
    const auto [tag, bytes] = first_part(head);
    if (tag == data::kResourceProfiles) {
      const auto [inner, description] = first_part(bytes);
      return inner != 0 && bytes.size() >= 4 && (description.empty() || first_part(description).first != 0);
    }
    for (pbf_reader field(bytes.data(), bytes.size()); tag == data::kDictionary && field.next();) {
      if (field.wire_type() != Wire::length_delimited || field.tag() > dictionary::kStack) return false;
      const std::uint32_t table = field.tag();
      const bool is_empty = view_of(field).empty();
      if (!seen[table] && !is_empty && table != dictionary::kLink && table != dictionary::kAttribute)
        return false;
      seen[table] = true;
      if (seen.count() > 1) return true;
    }
  } catch (const protozero::exception&) {  // NOLINT(bugprone-empty-catch): a head may end inside a table.
  }
  return seen.any() && head.size() > 1024;
}

bool has_lengths(std::string_view head) {
  return head.size() > 4 && !starts_message(head) && starts_message(head.substr(4));
}

[[noreturn]] void refuse_older(const char* sign) {
  fail(ErrorCode::unsupported,
       std::string("it is OTLP in a layout from before release 1.10, which is not read (") + sign +
           "); have its producer write 1.10 or later");
}

/// In 1.9 a sample's fields 2, 3 and 4 are its values, attributes and link.
void check_sample(const Data& data, std::string_view bytes) {
  bool has_values = false, has_times = false;
  for_each_field(bytes, [&](pbf_reader& field) {
    const bool is_number = field.wire_type() == Wire::varint;
    if ((field.tag() == sample::kLink && !is_number) || (field.tag() == sample::kValue && is_number))
      refuse_older("its samples have other fields");
    has_values |= field.tag() == sample::kValue;
    has_times |= field.tag() == sample::kTime;
    return false;
  });
  if (has_values) return;
  if (!has_times)
    fail(ErrorCode::unsupported,
         "a sample has neither values nor times, so it is damaged, or in OTLP's layout from before release "
         "1.10");
  std::vector<std::uint64_t> indices, keys;
  list_of(bytes, sample::kAttribute, indices);
  for (const std::uint64_t index : indices) {
    if (index == 0 || index >= data.tables[dictionary::kAttribute].size())
      refuse_older("a sample has values where its attributes belong");
    keys.push_back(numbers_of(data.at(dictionary::kAttribute, index))[attribute::kKey]);
    if (const std::string_view key = data.string(keys.back());
        key == kFrameType || key == kGnuId || key == kHashId)
      refuse_older("a sample has values where its attributes belong");
  }
  std::ranges::sort(keys);
  if (std::ranges::adjacent_find(keys) != keys.end())
    refuse_older("a sample has values where its attributes belong");
}

void check_layout(const Data& data) {
  for (const std::string_view resource : data.resources) {
    for_each_part(resource, group::kMember, [&](std::string_view scope) {
      for_each_part(scope, group::kMember, [&](std::string_view one) {
        if (data.tables[dictionary::kString].empty())
          refuse_older("it has no dictionary, unless its end is cut off");
        if (!part_of(one, profile::kTime).empty()) refuse_older("it has no table of stacks");
        for_each_part(one, profile::kSample, [&](std::string_view bytes) { check_sample(data, bytes); });
      });
    });
  }
}

Data split_message(std::string_view bytes, pprof_input::PartCount& nr_parts) {
  Data data;
  std::vector<std::string_view> dictionaries;
  try {
    for (pbf_reader field(bytes.data(), bytes.size()); field.next();) {
      if (field.tag() > data::kDictionary || field.wire_type() != Wire::length_delimited) {
        field.skip();
        continue;
      }
      nr_parts.add(false);
      auto& list = field.tag() == data::kDictionary ? dictionaries : data.resources;
      list.push_back(view_of(field));
    }
  } catch (const protozero::end_of_buffer_exception&) {
    fail(ErrorCode::truncated, "truncated: it ends inside a message");
  } catch (const protozero::exception& error) {
    fail(ErrorCode::format, std::string("damaged protobuf: ") + error.what());
  }
  if (dictionaries.size() > 1)
    fail(ErrorCode::format, "it has several dictionaries, as when files are joined; read each by itself");
  for_each_field(dictionaries.empty() ? std::string_view() : dictionaries[0], [&](pbf_reader& field) {
    if (field.tag() >= data.tables.size() || field.wire_type() != Wire::length_delimited) return false;
    nr_parts.add(field.tag() == dictionary::kMapping);
    auto& table = data.tables.at(field.tag());
    table.push_back(view_of(field));
    return true;
  });
  check_layout(data);
  return data;
}

}  // namespace

std::string_view Data::at(std::uint32_t table, std::uint64_t index) const {
  constexpr std::array kNames = {"",     "mapping", "location",  "function",
                                 "link", "string",  "attribute", "stack"};
  if (index == 0) return {};
  if (index < tables.at(table).size()) return tables.at(table)[index];
  fail(ErrorCode::format,
       std::string("damaged: there is no ") + kNames.at(table) + " " + std::to_string(index));
}

std::string_view Data::string(std::uint64_t index) const { return at(dictionary::kString, index); }

bool looks_like_otlp(std::string_view head) {
  // Any message has bytes that text lacks.
  const auto is_binary = [](char c) { return static_cast<unsigned char>(c) < '\t' || c == '\x12'; };
  return std::ranges::any_of(head.substr(0, 4096), is_binary) && (starts_message(head) || has_lengths(head));
}

std::vector<Data> split_messages(std::string_view bytes, std::uint64_t file_size) {
  pprof_input::PartCount nr_parts(file_size);
  if (!has_lengths(bytes)) return {split_message(bytes, nr_parts)};
  std::vector<Data> messages;
  for (Cursor rest(bytes, std::endian::native == std::endian::little); rest.size() > 0;) {
    const std::uint64_t size = rest.size() >= 4 ? rest.u32() : UINT64_MAX;
    if (size > rest.size()) {
      messages.emplace_back().flaw = {ErrorCode::truncated, "truncated: it ends inside a message"};
      break;
    }
    nr_parts.add(true);
    messages.push_back(split_message(rest.take(size), nr_parts));
  }
  return messages;
}

}  // namespace PERFHIST_NAMESPACE::read::otlp_input
