#pragma once
#include <array>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <unordered_map>

#include "write/stored/stored_places.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The seven tables of an OTLP message. Each call gives an index, and equal items share one.
class OtlpDictionary {
 public:
  OtlpDictionary(const StoredJob& job, StoredPlaces& places);

  std::uint32_t string(std::string_view text);
  std::uint32_t attribute(const Label& label);
  std::uint32_t flag(std::string_view key);
  /// The ids are bytes.
  std::uint32_t link(std::string_view trace_id, std::string_view span_id);
  std::uint32_t stack(std::span<const LocationId> frames);

  /// The message ProfilesDictionary.
  const std::string& bytes() const { return bytes_; }

 private:
  std::uint32_t intern(std::uint32_t table, const std::string& item);
  std::uint32_t attribute(std::string_view key, const std::string& value);
  std::uint32_t location(std::span<const LocationId> frames);
  std::uint32_t function(const Frame& frame, LocationId id);
  std::uint32_t mapping(const StoredMapping& mapping);
  std::string_view type_of(const Frame& frame, LocationId id);

  WriterPort& port_;
  StoredPlaces& places_;
  bool has_only_addresses_;
  std::string bytes_;
  std::array<std::unordered_map<std::string, std::uint32_t>, 8> tables_;  // By field number.
  PagedVector<std::uint32_t, LocationId> plain_locations_;
  std::map<std::vector<LocationId>, std::uint32_t> inlined_locations_;
  std::vector<std::uint32_t> mappings_;  // By the index in `places_`.
  std::vector<std::uint32_t> locations_;
};

/// The bytes of the message that `fill(protozero::pbf_writer&)` writes.
std::string encoded(const auto& fill) {
  std::string bytes;
  protozero::pbf_writer message(bytes);
  fill(message);
  return bytes;
}

/// A number of 0 is left out, as proto3 has it.
inline void add_number(protozero::pbf_writer& message, std::uint32_t field, std::uint64_t number) {
  if (number != 0) message.add_uint64(field, number);
}

/// The message AnyValue.
std::string any_value_of(const Label& label);

}  // namespace PERFHIST_NAMESPACE::write
