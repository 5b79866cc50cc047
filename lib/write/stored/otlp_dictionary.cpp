#include "write/stored/otlp_dictionary.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "syntax/otlp_schema.hpp"
#include "syntax/utf8.hpp"

namespace PERFHIST_NAMESPACE::write {

using protozero::pbf_writer;

std::string any_value_of(const Label& label) {
  return encoded([&](pbf_writer& value) {
    label.text ? value.add_string(otlp::any_value::kText, text::valid_utf8(*label.text))
               : value.add_int64(otlp::any_value::kNumber, label.number);
  });
}

OtlpDictionary::OtlpDictionary(const StoredJob& job, StoredPlaces& places)
    : port_(job.port),
      places_(places),
      has_only_addresses_(job.options.addresses),
      mappings_(places.mappings().size(), kNone) {
  for (std::uint32_t table = otlp::dictionary::kMapping; table <= otlp::dictionary::kStack; ++table)
    table == otlp::dictionary::kLink ? link(std::string(16, '\0'), std::string(8, '\0')) : intern(table, "");
}

std::uint32_t OtlpDictionary::intern(std::uint32_t table, const std::string& item) {
  const auto [found, is_new] = tables_.at(table).try_emplace(item, tables_.at(table).size());
  if (is_new) pbf_writer(bytes_).add_string(table, item);
  return found->second;
}

std::uint32_t OtlpDictionary::string(std::string_view text) {
  return intern(otlp::dictionary::kString, text::valid_utf8(text));
}

std::uint32_t OtlpDictionary::attribute(std::string_view key, const std::string& value) {
  return intern(otlp::dictionary::kAttribute, encoded([&](pbf_writer& message) {
                  add_number(message, otlp::attribute::kKey, string(key));
                  message.add_message(otlp::attribute::kValue, value);
                }));
}

std::uint32_t OtlpDictionary::attribute(const Label& label) {
  return attribute(label.key, any_value_of(label));
}

std::uint32_t OtlpDictionary::flag(std::string_view key) {
  return attribute(key, encoded([](pbf_writer& value) { value.add_bool(otlp::any_value::kBool, true); }));
}

std::uint32_t OtlpDictionary::link(std::string_view trace_id, std::string_view span_id) {
  return intern(otlp::dictionary::kLink, encoded([&](pbf_writer& message) {
                  message.add_bytes(otlp::link::kTraceId, trace_id.data(), trace_id.size());
                  message.add_bytes(otlp::link::kSpanId, span_id.data(), span_id.size());
                }));
}

std::uint32_t OtlpDictionary::stack(std::span<const LocationId> frames) {
  locations_.clear();
  places_.for_each_location(frames, [&](std::span<const LocationId> some) {
    std::uint32_t& index = some.size() == 1 ? plain_locations_.extended_to(some[0], 0)
                                            : inlined_locations_[{some.begin(), some.end()}];
    if (index == 0) index = location(some);
    locations_.push_back(index);
  });
  return intern(otlp::dictionary::kStack, encoded([&](pbf_writer& message) {
                  message.add_packed_uint32(otlp::stack::kLocation, locations_.begin(), locations_.end());
                }));
}

std::uint32_t OtlpDictionary::location(std::span<const LocationId> frames) {
  const LocationId outer = frames.back();
  const Frame last = places_.frame(outer);
  std::uint32_t& mapped = mappings_[places_.mapping_of(outer)];
  if (mapped == kNone) mapped = mapping(places_.mappings()[places_.mapping_of(outer)]);
  std::vector<std::uint32_t> attributes;
  if (const std::string_view type = type_of(last, outer); !type.empty())
    attributes.push_back(attribute({otlp::kFrameType, type}));
  if (const std::uint64_t start = last.address - last.symbol_offset; start != 0 && !last.function.empty())
    attributes.push_back(attribute({otlp::kStart, std::nullopt, static_cast<std::int64_t>(start)}));
  if (std::ranges::any_of(frames, [&](LocationId id) { return port_.has_own_file(id); }))
    attributes.push_back(flag(otlp::kHasOwnFile));
  return intern(otlp::dictionary::kLocation, encoded([&](pbf_writer& message) {
                  add_number(message, otlp::location::kMapping, mapped);
                  add_number(message, otlp::location::kAddress, places_.address_of(outer, last));
                  for (const LocationId id : frames) {
                    const Frame frame = places_.frame(id);
                    if (frame.function.empty()) continue;
                    pbf_writer line(message, otlp::location::kLine);
                    add_number(line, otlp::line::kFunction, function(frame, id));
                    add_number(line, otlp::line::kLine, frame.line);
                  }
                  message.add_packed_uint32(otlp::location::kAttribute, attributes.begin(), attributes.end());
                }));
}

std::uint32_t OtlpDictionary::function(const Frame& frame, LocationId id) {
  return intern(otlp::dictionary::kFunction, encoded([&](pbf_writer& message) {
                  add_number(message, otlp::function::kName, string(frame.function));
                  add_number(message, otlp::function::kFileName, string(frame.file));
                  add_number(message, otlp::function::kStartLine, port_.start_line(id));
                }));
}

std::uint32_t OtlpDictionary::mapping(const StoredMapping& mapping) {
  std::vector<std::uint32_t> attributes;
  const auto add = [&](std::string_view key, std::uint64_t number) {
    attributes.push_back(attribute({key, std::nullopt, static_cast<std::int64_t>(number)}));
  };
  if (const std::string_view id = mapping.build_id; id.starts_with(otlp::kHashPrefix)) {
    attributes.push_back(attribute({otlp::kHashId, id.substr(otlp::kHashPrefix.size())}));
  } else if (!id.empty()) {
    attributes.push_back(
        attribute({std::ranges::all_of(id, absl::ascii_isxdigit) ? otlp::kGnuId : otlp::kGoId, id}));
  }
  if (mapping.mode != Mode::user) add(otlp::kMode, static_cast<std::uint64_t>(mapping.mode));
  if (mapping.shift) add(otlp::kShift, *mapping.shift);
  if (mapping.base != 0) add(otlp::kBase, mapping.base);
  if (!mapping.release.empty()) attributes.push_back(attribute({otlp::kRelease, mapping.release}));
  return intern(otlp::dictionary::kMapping, encoded([&](pbf_writer& message) {
                  add_number(message, otlp::mapping::kStart, mapping.start);
                  add_number(message, otlp::mapping::kLimit, mapping.limit);
                  add_number(message, otlp::mapping::kFileOffset, mapping.file_offset);
                  add_number(message, otlp::mapping::kFileName, string(mapping.path));
                  message.add_packed_uint32(otlp::mapping::kAttribute, attributes.begin(), attributes.end());
                }));
}

/// Empty if it is not known.
std::string_view OtlpDictionary::type_of(const Frame& frame, LocationId id) {
  if (frame.mode == Mode::kernel) return "kernel";
  for (const std::string_view runtime : otlp::kRuntimes) {
    if (frame.dso.size() == runtime.size() + 2 && frame.dso.starts_with('[') &&
        frame.dso.substr(1).starts_with(runtime))
      return runtime;
  }
  if (frame.function.starts_with("JS:")) return "v8js";
  if (frame.function.starts_with("py::")) return "cpython";
  if (frame.dso.starts_with('[') && frame.dso != "[vdso]") return {};
  const bool is_go = frame.file.ends_with(".go") || (!has_only_addresses_ && port_.is_go(id));
  return is_go ? "go" : "native";
}

}  // namespace PERFHIST_NAMESPACE::write
