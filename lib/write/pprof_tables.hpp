#pragma once
#include <map>
#include <protozero/pbf_writer.hpp>
#include <tuple>
#include <unordered_map>

#include "pprof_schema.hpp"
#include "write/format.hpp"

namespace perfhist::write {

/// The strings, mappings, functions and locations of a pprof message. Each is written when it is first asked
/// for, so a file that is cut short still has all that its samples need. No nested message may be open then.
class PprofTables {
 public:
  PprofTables(const Job& job, protozero::pbf_writer& out) : job_(job), tables_(job.places.tables), out_(out) {
    string("");
  }

  std::uint64_t string(std::string_view text) { return string(job_.state.store.intern(text)); }

  std::uint64_t string(detail::StringId id) {
    std::uint32_t& index = strings_.extended_to(id, kNone);
    if (index != kNone) return index;
    out_.add_string(pprof::profile::kString, tables_.strings[id].data(), tables_.strings[id].size());
    return index = nr_strings_++;
  }

  /// `frames` are those that were inlined, and then their function.
  std::uint64_t location(std::span<const detail::LocationId> frames) {
    std::uint32_t& id = frames.size() == 1 ? plain_locations_.extended_to(frames[0], 0)
                                           : inlined_locations_[{frames.begin(), frames.end()}];
    if (id == 0) add_location(id = ++nr_locations_, frames);
    return id;
  }

 private:
  void add_location(std::uint64_t id, std::span<const detail::LocationId> frames) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> lines;
    for (const detail::LocationId location : frames) {
      job_.state.resolver.resolve(location, detail::resolution_of(job_.frame_key));
      const Frame frame = job_.places.frame(location, job_.frame_key != FrameKey::function);
      if (!frame.function.empty()) lines.emplace_back(function(location, frame), frame.line);
    }
    const std::uint64_t mapping_id = mapping(frames.back());
    protozero::pbf_writer message(out_, pprof::profile::kLocation);
    message.add_uint64(pprof::location::kId, id);
    message.add_uint64(pprof::location::kMappingId, mapping_id);
    message.add_uint64(pprof::location::kAddress, tables_.locations[frames.back()].offset());
    for (const auto& [function_id, number] : lines) {
      protozero::pbf_writer line(message, pprof::location::kLine);
      line.add_uint64(pprof::line::kFunctionId, function_id);
      if (number != 0) line.add_uint64(pprof::line::kLine, number);
    }
  }

  std::uint64_t function(detail::LocationId location, const Frame& frame) {
    const detail::Source& source = tables_.symbol_at(location);
    const std::uint64_t name = string(source.function), file = string(frame.file);
    const std::uint64_t fresh =
        pprof::function_id(static_cast<std::uint32_t>(functions_.size()), source.start);
    const auto [found, is_new] = functions_.try_emplace({name, file, source.start}, fresh);
    if (!is_new) return found->second;
    protozero::pbf_writer message(out_, pprof::profile::kFunction);
    message.add_uint64(pprof::function::kId, fresh);
    message.add_uint64(pprof::function::kName, name);
    message.add_uint64(pprof::function::kFileName, file);
    return fresh;
  }

  std::uint64_t mapping(detail::LocationId id) {
    const detail::Location& location = tables_.locations[id];
    const auto [found, is_new] =
        mappings_.try_emplace({location.dso(), location.mode()}, mappings_.size() + 1);
    if (!is_new) return found->second;
    const Dso& dso = *tables_.dso_at(id).dso;
    const std::string_view name = tables_.strings[job_.places.dso_name(id)];
    const std::uint64_t path = string(detail::dso_at_path(dso.path).name == name ? dso.path : name),
                        build_id = string(dso.build_id);
    protozero::pbf_writer message(out_, pprof::profile::kMapping);
    message.add_uint64(pprof::mapping::kId, found->second);
    message.add_uint64(pprof::mapping::kLimit, pprof::limit_for(location.mode()));
    message.add_uint64(pprof::mapping::kFileName, path);
    message.add_uint64(pprof::mapping::kBuildId, build_id);
    message.add_bool(pprof::mapping::kHasFunctions, true);
    return found->second;
  }

  const Job& job_;
  const detail::Tables& tables_;
  protozero::pbf_writer& out_;
  detail::PagedVector<std::uint32_t> strings_, plain_locations_;
  std::map<std::vector<detail::LocationId>, std::uint32_t> inlined_locations_;
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>, std::uint64_t> functions_;
  std::map<std::pair<detail::DsoId, Mode>, std::uint64_t> mappings_;
  std::uint32_t nr_strings_ = 0, nr_locations_ = 0;
};

}  // namespace perfhist::write
