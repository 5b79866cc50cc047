#pragma once
#include <map>
#include <protozero/pbf_writer.hpp>
#include <tuple>
#include <unordered_map>

#include "syntax/pprof_schema.hpp"
#include "write/format.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The strings, mappings, functions and locations of a pprof message. Each is written when it is first asked
/// for, so a truncated file still has all that its samples need. Ask only while no nested message is open.
class PprofTables {
 public:
  PprofTables(WriterPort& port, protozero::pbf_writer& out) : port_(port), out_(out) { string(""); }

  /// The text must outlive the tables.
  std::uint64_t string(std::string_view text) {
    const auto [found, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) out_.add_string(pprof::profile::kString, text.data(), text.size());
    return found->second;
  }

  /// `frames` are those that were inlined, and then their function.
  std::uint64_t location(std::span<const LocationId> frames) {
    std::uint32_t& id = frames.size() == 1 ? plain_locations_.extended_to(frames[0], 0)
                                           : inlined_locations_[{frames.begin(), frames.end()}];
    if (id == 0) add_location(id = ++nr_locations_, frames);
    return id;
  }

 private:
  void add_location(std::uint64_t id, std::span<const LocationId> frames) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> lines;
    Frame frame;
    bool has_own_files = false;
    for (const LocationId location : frames) {
      frame = port_.frame(location);
      has_own_files |= port_.has_own_file(location);
      if (!frame.function.empty()) lines.emplace_back(function(frame), frame.line);
    }
    const std::uint64_t mapping_id = mapping(port_.dso_of(frames.back()), frame, has_own_files);
    protozero::pbf_writer message(out_, pprof::profile::kLocation);
    message.add_uint64(pprof::location::kId, id);
    message.add_uint64(pprof::location::kMappingId, mapping_id);
    message.add_uint64(pprof::location::kAddress, frame.address);
    for (const auto& [function_id, number] : lines) {
      protozero::pbf_writer line(message, pprof::location::kLine);
      line.add_uint64(pprof::line::kFunctionId, function_id);
      if (number != 0) line.add_uint64(pprof::line::kLine, number);
    }
  }

  std::uint64_t function(const Frame& frame) {
    const std::uint64_t start = frame.address - frame.symbol_offset;
    const std::uint64_t name = string(frame.function), file = string(frame.file);
    const std::uint64_t fresh = pprof::function_id(static_cast<std::uint32_t>(functions_.size()), start);
    const auto [found, is_new] = functions_.try_emplace({name, file, start}, fresh);
    if (!is_new) return found->second;
    protozero::pbf_writer message(out_, pprof::profile::kFunction);
    message.add_uint64(pprof::function::kId, fresh);
    message.add_uint64(pprof::function::kName, name);
    message.add_uint64(pprof::function::kFileName, file);
    return fresh;
  }

  std::uint64_t mapping(DsoId id, const Frame& frame, bool has_own_files) {
    const auto [found, is_new] = mappings_.try_emplace({id, frame.mode, has_own_files}, mappings_.size() + 1);
    if (!is_new) return found->second;
    const Dso& dso = port_.dso(id);
    const std::uint64_t path = string(dso_at_path(dso.path).name == frame.dso ? dso.path : frame.dso),
                        build_id = string(dso.build_id);
    protozero::pbf_writer message(out_, pprof::profile::kMapping);
    message.add_uint64(pprof::mapping::kId, found->second);
    message.add_uint64(pprof::mapping::kLimit, pprof::limit_for(frame.mode));
    message.add_uint64(pprof::mapping::kFileName, path);
    message.add_uint64(pprof::mapping::kBuildId, build_id);
    message.add_bool(pprof::mapping::kHasFunctions, true);
    if (has_own_files) message.add_bool(pprof::mapping::kHasFilenames, true);
    return found->second;
  }

  WriterPort& port_;
  protozero::pbf_writer& out_;
  std::unordered_map<std::string_view, std::uint64_t> strings_;
  PagedVector<std::uint32_t, LocationId> plain_locations_;
  std::map<std::vector<LocationId>, std::uint32_t> inlined_locations_;
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>, std::uint64_t> functions_;
  std::map<std::tuple<DsoId, Mode, bool>, std::uint64_t> mappings_;
  std::uint32_t nr_locations_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::write
