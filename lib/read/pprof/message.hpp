// A pprof message, cut into its parts. They may come in any order, and refer to each other by id.
#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

/// The integer fields of a message, by number. A missing one is 0.
using Numbers = std::array<std::uint64_t, 16>;

/// All members point into the message's bytes.
struct Message {
  std::vector<std::string_view> sample_types, mappings, locations, functions, strings;
  std::string_view period_type;
  std::string_view whole_fields;  ///< Samples are not listed, as there may be very many.
  std::size_t nr_samples = 0;
  std::vector<std::uint64_t> comments;
  Numbers numbers{};
  Status flaw;  ///< Why the message ended early, if it did. The parts before that are here.

  /// Fails if there is no such string.
  std::string_view string(std::uint64_t index) const;
};

/// Whether bytes that may be cut short start as such a message does.
bool looks_like_message(std::string_view head);

/// `file_size` is that of the file before it was decompressed. It limits the parts.
Message split_message(std::string_view bytes, std::uint64_t file_size);

void for_each_sample(const Message& message, const std::function<void(std::string_view)>& visit);

/// These throw `ReadError` on a damaged message.
Numbers numbers_of(std::string_view message);
void parts_of(std::string_view message, std::uint32_t tag, std::vector<std::string_view>& parts);
/// A repeated field, packed or not.
void list_of(std::string_view message, std::uint32_t tag, std::vector<std::uint64_t>& list);

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
