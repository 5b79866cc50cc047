#pragma once
#include <deque>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <tuple>
#include <unordered_map>

#include "syntax/pprof_schema.hpp"
#include "syntax/utf8.hpp"
#include "write/stored/pprof_places.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The strings, mappings, functions and locations of a pprof message, each numbered from 1 as it is written.
/// That is when it is first asked for, so ask only while no nested message is open.
class PprofTables {
 public:
  PprofTables(const StoredJob& job, PprofPlaces& places, protozero::pbf_writer& out)
      : port_(job.port), places_(places), out_(out), has_only_addresses_(job.options.addresses) {
    string("");
  }

  /// The text must outlive the tables.
  std::uint64_t string(std::string_view given) {
    const auto [found, is_new] = strings_.try_emplace(given, strings_.size());
    if (is_new) out_.add_string(pprof::profile::kString, text::valid_utf8(given));
    return found->second;
  }

  std::uint64_t string_copy(std::string given) { return string(copies_.emplace_back(std::move(given))); }

  /// Call it before the first `location`. With no `program`, the executable with the most samples comes
  /// first.
  void add_mappings(std::string_view program) {
    const std::vector<PprofMapping>& all = places_.mappings();
    const auto rank = [&](const PprofMapping& mapping) {
      return std::tuple(mapping.path == program, mapping.is_executable, mapping.period, mapping.path);
    };
    const auto first = std::ranges::max_element(all, {}, rank);
    const bool is_sampled = first != all.end() && (program.empty() || first->path == program);
    if (is_sampled || !program.empty()) add_mapping(is_sampled ? *first : PprofMapping{.path = program});
    for (const PprofMapping& mapping : all)
      mapping_ids_.push_back(is_sampled && &mapping == &*first ? 1 : add_mapping(mapping));
  }

  /// `frames` are those that were inlined, and then their function.
  std::uint64_t location(std::span<const LocationId> frames) {
    std::uint32_t& id = frames.size() == 1 ? plain_locations_.extended_to(frames[0], 0)
                                           : inlined_locations_[{frames.begin(), frames.end()}];
    if (id == 0) add_location(id = ++nr_locations_, frames);
    return id;
  }

 private:
  static constexpr std::uint64_t kMappingSpan = std::uint64_t{1} << 36, kPageSize = 4096;

  /// Tools take the addresses of a mapping that starts at 0 for virtual ones. So a file whose names are to be
  /// looked up gets a made-up place in memory, and this is what its offsets are moved by.
  std::uint64_t bias_of(const PprofMapping& mapping, std::uint64_t id) const {
    const bool is_placed = has_only_addresses_ && mapping.mode == Mode::user &&
                           mapping.path.starts_with('/') && mapping.lowest <= mapping.highest &&
                           mapping.highest < kMappingSpan;
    return is_placed ? id * kMappingSpan : 0;
  }

  std::uint64_t add_mapping(const PprofMapping& mapping) {
    const std::uint64_t id = ++nr_mappings_, path = string(mapping.path), build_id = string(mapping.build_id);
    protozero::pbf_writer message(out_, pprof::profile::kMapping);
    message.add_uint64(pprof::mapping::kId, id);
    if (const std::uint64_t bias = bias_of(mapping, id); bias != 0) {
      const std::uint64_t offset = mapping.lowest / kPageSize * kPageSize;
      message.add_uint64(pprof::mapping::kStart, bias + offset);
      message.add_uint64(pprof::mapping::kLimit, bias + (mapping.highest / kPageSize + 1) * kPageSize);
      message.add_uint64(pprof::mapping::kFileOffset, offset);
    } else {
      message.add_uint64(pprof::mapping::kLimit, pprof::limit_for(mapping.mode));
    }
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
      if (!frame.function.empty())
        lines.emplace_back(function(frame, port_.has_own_file(location)), frame.line);
    }
    const std::uint32_t index = places_.mapping_of(frames.back());
    protozero::pbf_writer message(out_, pprof::profile::kLocation);
    message.add_uint64(pprof::location::kId, id);
    message.add_uint64(pprof::location::kMappingId, mapping_ids_[index]);
    message.add_uint64(pprof::location::kAddress,
                       frame.address + bias_of(places_.mappings()[index], mapping_ids_[index]));
    for (const auto& [function_id, number] : lines) {
      protozero::pbf_writer line(message, pprof::location::kLine);
      line.add_uint64(pprof::line::kFunctionId, function_id);
      if (number != 0) line.add_uint64(pprof::line::kLine, number);
    }
  }

  std::uint64_t function(const Frame& frame, bool has_own_file) {
    const std::uint64_t start = frame.address - frame.symbol_offset;
    const std::uint64_t name = string(frame.function), file = string(frame.file);
    const auto [found, is_new] =
        functions_.try_emplace({name, file, start, has_own_file}, functions_.size() + 1);
    if (!is_new) return found->second;
    protozero::pbf_writer message(out_, pprof::profile::kFunction);
    message.add_uint64(pprof::function::kId, found->second);
    message.add_uint64(pprof::function::kName, name);
    message.add_uint64(pprof::function::kFileName, file);
    if (start != 0) message.add_uint64(pprof::function::kStart, start);
    if (has_own_file) message.add_bool(pprof::function::kHasOwnFile, true);
    return found->second;
  }

  WriterPort& port_;
  PprofPlaces& places_;
  protozero::pbf_writer& out_;
  bool has_only_addresses_;
  std::unordered_map<std::string_view, std::uint64_t> strings_;
  std::deque<std::string> copies_;
  PagedVector<std::uint32_t, LocationId> plain_locations_;
  std::map<std::vector<LocationId>, std::uint32_t> inlined_locations_;
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, bool>, std::uint64_t> functions_;
  std::vector<std::uint64_t> mapping_ids_;  // By the index in `places_`.
  std::uint32_t nr_locations_ = 0, nr_mappings_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::write
