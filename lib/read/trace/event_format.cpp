#include "read/trace/event_format.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <charconv>

#include "read/base/core.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read::trace {
namespace {

std::optional<std::uint32_t> number_after(std::string_view label, std::string_view text) {
  const std::size_t at = text.find(label);
  std::uint32_t number = 0;
  if (at == text.npos ||
      std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number).ec != std::errc())
    return std::nullopt;
  return number;
}

/// The line goes on as `char comm[16];  offset:8;  size:16;  signed:0;`.
std::optional<Field> parse_field(std::string_view line) {
  const auto offset = number_after("offset:", line),
             size = number_after("size:", line.substr(std::min(line.find(';'), line.size())));
  std::string_view declaration = line.substr(0, line.find(';'));
  const bool is_array = declaration.find('[') != line.npos;
  if (declaration.ends_with(']')) declaration = declaration.substr(0, declaration.rfind('['));
  const std::size_t name_start = declaration.find_last_of(" *") + 1;
  if (!offset || !size || name_start == 0) return std::nullopt;
  const std::string_view type = declaration.substr(0, name_start);
  const auto says = [&](std::string_view word) { return type.find(word) != type.npos; };
  Field field{std::string(declaration.substr(name_start)), *offset, *size,
              number_after("signed:", line) == 1U};
  if (says("__data_loc")) field.place = Field::Place::absolute;
  if (says("__rel_loc")) field.place = Field::Place::relative;
  if (is_array || field.place != Field::Place::fixed) {
    if (says("char") && !says("unsigned") && !says("*")) field.form = Field::Form::text;
  } else if (std::has_single_bit(field.size) && field.size <= 8) {
    field.form = says("*") || (says("long") && !says("long long") && !field.is_signed) ? Field::Form::hex
                                                                                       : Field::Form::decimal;
  }
  return field;
}

void skip_text(Cursor& data) {
  while (data.take(1)[0] != '\0') {
  }
}

std::map<std::uint64_t, std::string_view> parse_descriptions(std::string_view tracing_data) {
  constexpr std::string_view kMagic = "\027\010Dtracing";
  if (!tracing_data.starts_with(kMagic))
    fail(ErrorCode::format, "damaged: it does not start as tracing data does");
  Cursor head(tracing_data.substr(kMagic.size()), false);
  skip_text(head);  // version
  const bool is_big_endian = head.take(1)[0] != 0;
  head.take(5);  // The sizes of a long and of a page.
  Cursor data(head.take(head.size()), is_big_endian != (std::endian::native == std::endian::big));
  for (int header = 0; header < 2; ++header) {
    skip_text(data);
    data.take(data.u64());
  }
  std::map<std::uint64_t, std::string_view> descriptions;
  const auto take_events = [&] {
    for (std::uint32_t count = data.u32(); count > 0; --count) {
      const std::string_view description = data.take(data.u64());
      if (const auto id = number_after("\nID: ", description)) descriptions.emplace(*id, description);
    }
  };
  take_events();  // ftrace's own
  for (std::uint32_t nr_systems = data.u32(); nr_systems > 0; --nr_systems) {
    skip_text(data);
    take_events();
  }
  return descriptions;
}

}  // namespace

std::string_view Field::bytes(Cursor raw) const {
  Cursor own = raw;
  own.take(offset);
  if (place == Place::fixed) return own.take(size != 0 ? size : own.size());
  const std::uint32_t where = own.u32();
  Cursor& from = place == Place::relative ? own : raw;
  from.take(where & UINT16_MAX);
  return from.take(where >> 16);
}

std::uint64_t Field::number(Cursor raw) const {
  Cursor own(bytes(raw), raw.swapped());
  const std::uint64_t value = size == 8   ? own.u64()
                              : size == 4 ? own.u32()
                              : size == 2 ? own.u16()
                                          : static_cast<unsigned char>(own.take(1)[0]);
  const std::uint64_t sign = is_signed ? std::uint64_t{1} << (8 * size - 1) : 0;
  return (value ^ sign) - sign;
}

std::string Field::text(Cursor raw) const {
  if (form == Form::hex) return "0x" + hex_digits(number(raw));
  if (form == Form::decimal)
    return is_signed ? std::to_string(static_cast<std::int64_t>(number(raw))) : std::to_string(number(raw));
  const std::string_view data = bytes(raw);
  if (form == Form::text) return std::string(data.substr(0, data.find('\0')));
  const auto add_byte = [](std::string* out, char byte) {
    absl::StrAppend(out, absl::Hex(byte, absl::kZeroPad2));
  };
  return absl::StrCat("ARRAY[", absl::StrJoin(data, ", ", add_byte), "]");
}

EventFormat::EventFormat(std::string_view description) {
  constexpr std::string_view kField = "\tfield:", kPrint = "\nprint fmt: ";
  const std::size_t print = std::min(description.find(kPrint), description.size());
  print_format = description.substr(std::min(print + kPrint.size(), description.size()));
  for (std::string_view rest = description.substr(0, print); !rest.empty();) {
    const std::string_view line = text::take_line(rest);
    if (!line.starts_with(kField)) continue;
    if (std::optional<Field> field = parse_field(line.substr(kField.size())))
      fields.push_back(*std::move(field));
  }
}

const Field* EventFormat::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found != fields.end() ? &*found : nullptr;
}

std::map<std::uint64_t, std::string_view> descriptions_in(std::string_view tracing_data) {
  if (tracing_data.empty()) return {};
  try {
    return parse_descriptions(tracing_data);
  } catch (const ReadError& error) {
    throw located("its tracing data", error);
  }
}

}  // namespace PERFHIST_NAMESPACE::read::trace
