// OTLP's messages, cut into their parts. All views point into the file's bytes.
#pragma once
#include <array>
#include <string_view>
#include <vector>

#include "read/pprof/message.hpp"

namespace PERFHIST_NAMESPACE::read::otlp_input {

using namespace protobuf;

/// One ProfilesData.
struct Data {
  /// Fails if the table has no such item. Item 0 of each is empty.
  std::string_view at(std::uint32_t table, std::uint64_t index) const;
  std::string_view string(std::uint64_t index) const;

  std::vector<std::string_view> resources;
  std::array<std::vector<std::string_view>, 8> tables;  ///< Of the dictionary, by field number.
  Status flaw;  ///< If the file ends inside it, and it is therefore empty.
};

/// Whether bytes that may be cut short start as such a message does, and not as one of pprof.
bool looks_like_otlp(std::string_view head);

/// The one message, or the several that a collector has written, each after its length. It refuses the
/// layouts before 1.10, which would parse and mean something else. `file_size` is as for `PartCount`.
std::vector<Data> split_messages(std::string_view bytes, std::uint64_t file_size);

}  // namespace PERFHIST_NAMESPACE::read::otlp_input
