// A pprof message, cut into its parts. They may come in any order, and refer to each other by id.
#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "read/base/protobuf.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

using namespace protobuf;

/// Limits the tables of a stored profile. A part that says anything new takes a byte or more of the file,
/// however well that is compressed.
class PartCount {
 public:
  /// `file_size` is that of the file before it was decompressed.
  explicit PartCount(std::uint64_t file_size)
      : most_(std::max<std::uint64_t>(std::uint64_t{1} << 21, 2 * file_size)) {}

  void add(bool is_mapping) {
    constexpr std::uint64_t kPartsLikeMapping = 16;
    count_ += is_mapping ? kPartsLikeMapping : 1;
    if (count_ <= most_) return;
    fail(ErrorCode::limit, "it has more strings, functions and locations than the limit of " +
                               std::to_string(most_) + " for its size");
  }

 private:
  std::uint64_t most_, count_ = 0;
};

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

/// `file_size` is as for `PartCount`.
Message split_message(std::string_view bytes, std::uint64_t file_size);

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
