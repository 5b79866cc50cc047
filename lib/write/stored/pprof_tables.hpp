#pragma once
#include <deque>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <tuple>
#include <unordered_map>

#include "syntax/pprof_schema.hpp"
#include "syntax/utf8.hpp"
#include "write/stored/stored_places.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The strings, mappings, functions and locations of a pprof message, each numbered from 1 as it is written.
/// That is when it is first asked for, so ask only while no nested message is open.
class PprofTables {
 public:
  PprofTables(const StoredJob& job, StoredPlaces& places, protozero::pbf_writer& out)
      : port_(job.port), places_(places), out_(out) {
    string("");
  }

  /// The text must outlive the tables.
  std::uint64_t string(std::string_view given) {
    const auto [found, is_new] = strings_.try_emplace(given, nr_strings_);
    nr_strings_ += is_new;
    if (is_new) out_.add_string(pprof::profile::kString, text::valid_utf8(given));
    return found->second;
  }

  std::uint64_t string_copy(std::string given) { return string(copies_.emplace_back(std::move(given))); }

  /// A label whose text is string 0 is a number, so an empty text needs another.
  std::uint64_t label_text(std::string_view given) {
    if (!given.empty()) return string(given);
    if (empty_text_ == 0) empty_text_ = nr_strings_++, out_.add_string(pprof::profile::kString, "");
    return empty_text_;
  }

  /// Call it before the first `location`. The program's comes first.
  void add_mappings(std::string_view program) {
    const std::vector<StoredMapping>& all = places_.mappings();
    const std::uint32_t first = places_.main_mapping(program);
    if (first != kNone) add_mapping(all[first]);
    if (first == kNone && !program.empty()) add_mapping(unsampled_ = {std::string(program)});
    for (std::uint32_t index = 0; index < all.size(); ++index)
      mapping_ids_.push_back(index == first ? 1 : add_mapping(all[index]));
  }

  /// `frames` are those that were inlined, and then their function.
  std::uint64_t location(std::span<const LocationId> frames) {
    std::uint32_t& id = frames.size() == 1 ? plain_locations_.extended_to(frames[0], 0)
                                           : inlined_locations_[{frames.begin(), frames.end()}];
    if (id == 0) add_location(id = ++nr_locations_, frames);
    return id;
  }

 private:
  std::uint64_t add_mapping(const StoredMapping& mapping) {
    const std::uint64_t id = ++nr_mappings_, path = string(mapping.path), build_id = string(mapping.build_id),
                        release = string(mapping.release);
    protozero::pbf_writer message(out_, pprof::profile::kMapping);
    message.add_uint64(pprof::mapping::kId, id);
    // `go tool pprof` moves a kernel's symbols to its start.
    const std::uint64_t start = mapping.path.starts_with(kKernelName) ? mapping.base : mapping.start;
    if (start != 0) message.add_uint64(pprof::mapping::kStart, start);
    message.add_uint64(pprof::mapping::kLimit,
                       mapping.limit != 0 ? mapping.limit : pprof::limit_for(mapping.mode));
    if (mapping.file_offset != 0) message.add_uint64(pprof::mapping::kFileOffset, mapping.file_offset);
    if (mapping.shift) message.add_uint64(pprof::mapping::kShift, *mapping.shift);
    if (mapping.base != 0) message.add_uint64(pprof::mapping::kBase, mapping.base);
    if (release != 0) message.add_uint64(pprof::mapping::kRelease, release);
    message.add_uint64(pprof::mapping::kFileName, path);
    message.add_uint64(pprof::mapping::kBuildId, build_id);
    message.add_bool(pprof::mapping::kHasFunctions, mapping.has_functions);
    message.add_bool(pprof::mapping::kHasFilenames, mapping.has_filenames);
    message.add_bool(pprof::mapping::kHasLineNumbers, mapping.has_line_numbers);
    message.add_bool(pprof::mapping::kHasInlineFrames, mapping.has_inline_frames);
    return id;
  }

  void add_location(std::uint64_t id, std::span<const LocationId> frames) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> lines;
    Frame frame;
    for (const LocationId location : frames) {
      frame = places_.frame(location);
      if (!frame.function.empty()) lines.emplace_back(function(frame, location), frame.line);
    }
    // Pyroscope drops every sample that has a location with neither a line nor an address.
    if (lines.empty() && frame.address == 0) lines.emplace_back(function(frame, frames.back()), 0);
    const std::uint32_t index = places_.mapping_of(frames.back());
    protozero::pbf_writer message(out_, pprof::profile::kLocation);
    message.add_uint64(pprof::location::kId, id);
    message.add_uint64(pprof::location::kMappingId, mapping_ids_[index]);
    message.add_uint64(pprof::location::kAddress, places_.address_of(frames.back(), frame));
    for (const auto& [function_id, number] : lines) {
      protozero::pbf_writer line(message, pprof::location::kLine);
      line.add_uint64(pprof::line::kFunctionId, function_id);
      if (number != 0) line.add_uint64(pprof::line::kLine, number);
    }
  }

  std::uint64_t function(const Frame& frame, LocationId location) {
    const bool is_stand_in = frame.function.empty(), has_own_file = port_.has_own_file(location);
    const std::uint64_t start = frame.address - frame.symbol_offset;
    const std::uint64_t name = string(frame.function), file = string(frame.file);
    const std::uint32_t start_line = is_stand_in ? 0 : port_.start_line(location);
    const auto [found, is_new] =
        functions_.try_emplace({name, file, start, start_line, has_own_file}, functions_.size() + 1);
    if (!is_new) return found->second;
    const std::uint64_t shown = is_stand_in ? string("[unknown]") : name;
    protozero::pbf_writer message(out_, pprof::profile::kFunction);
    message.add_uint64(pprof::function::kId, found->second);
    message.add_uint64(pprof::function::kName, shown);
    if (is_stand_in) message.add_bool(pprof::function::kIsStandIn, true);
    if (start_line != 0) message.add_uint64(pprof::function::kStartLine, start_line);
    message.add_uint64(pprof::function::kFileName, file);
    if (start != 0) message.add_uint64(pprof::function::kStart, start);
    if (has_own_file) message.add_bool(pprof::function::kHasOwnFile, true);
    return found->second;
  }

  WriterPort& port_;
  StoredPlaces& places_;
  protozero::pbf_writer& out_;
  std::unordered_map<std::string_view, std::uint64_t> strings_;
  std::uint64_t nr_strings_ = 0, empty_text_ = 0;
  std::deque<std::string> copies_;
  StoredMapping unsampled_;
  PagedVector<std::uint32_t, LocationId> plain_locations_;
  std::map<std::vector<LocationId>, std::uint32_t> inlined_locations_;
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::uint32_t, bool>, std::uint64_t>
      functions_;
  std::vector<std::uint64_t> mapping_ids_;  // By the index in `places_`.
  std::uint32_t nr_locations_ = 0, nr_mappings_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::write
