#include "evlist.hpp"

#include "host_symbolizer.hpp"
#include "object_cache.hpp"
#include "perfhist/decay.hpp"
#include "perfhist/elf_symbolizer.hpp"
#include "perfhist/merge.hpp"
#include "perfhist/wall.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

ph_evsel* handle_of(ph_evlist& owner, std::size_t index) {
  while (owner.evsels.size() <= index)
    owner.evsels.push_back({owner, owner.evlist.evsel(owner.evsels.size()), owner.last_error});
  return &owner.evsels[index];
}

EvlistOptions to_evlist_options(const ph_evlist_opts& given) {
  return {.drop = given.drop,
          .time_quantum = given.time_quantum,
          .max_bytes = given.max_bytes,
          .max_threads = given.max_threads,
          .distributions = (given.flags & PH_EVLIST_DISTRIBUTIONS) != 0,
          .time_log = (given.flags & PH_EVLIST_TIME_LOG) != 0,
          .time_log_duration = given.time_log_duration,
          .slowest_requests = static_cast<std::uint32_t>(given.slowest_requests)};
}

std::unique_ptr<Symbolizer> host_symbolizer(const ph_evlist_opts& given) {
  return given.resolve != nullptr || given.resolve_in != nullptr ? std::make_unique<HostSymbolizer>(given)
                                                                 : nullptr;
}

}  // namespace

ph_evlist::ph_evlist(const ph_evlist_opts& given, std::shared_ptr<ObjectCache> objects)
    : opts(given),
      cache(std::move(objects)),
      evlist(to_evlist_options(given), create_cached_symbolizer(cache, host_symbolizer(given))) {}

int ph_evlist__new(const ph_evlist_opts* opts, ph_evlist** evlist) {
  return guard([&] {
    ph_evlist*& out = cleared(evlist, "evlist");
    const ph_evlist_opts given = options(opts, "opts");
    constexpr std::uint32_t kRetiredFlag = 4;
    if ((given.flags & kRetiredFlag) != 0) {
      refuse(ErrorCode::unsupported,
             "opts->flags has PH_EVLIST_RESOLVE_CALL_SITES (4), which is retired; remove it, as `resolve` "
             "now always gets the call site");
    }
    known_bits(given.flags, PH_EVLIST_NO_DEMANGLE | PH_EVLIST_DISTRIBUTIONS | PH_EVLIST_TIME_LOG,
               "opts->flags");
    known_bits(given.drop, 2 * PH_DIM_BLOCKS - 1, "opts->drop");
    known_bits(given.reserved, 0, "opts->reserved");
    if (given.resolve != nullptr && given.resolve_in != nullptr)
      refuse(ErrorCode::invalid, "set opts->resolve or opts->resolve_in, not both");
    if (given.time_log_duration != 0 && (given.flags & PH_EVLIST_TIME_LOG) == 0)
      refuse(ErrorCode::invalid, "opts->time_log_duration needs PH_EVLIST_TIME_LOG");
    if (given.slowest_requests != 0 && (given.flags & PH_EVLIST_TIME_LOG) == 0)
      refuse(ErrorCode::invalid, "opts->slowest_requests needs PH_EVLIST_TIME_LOG");
    if (given.slowest_requests > kMaxSlowestRequests)
      refuse(ErrorCode::limit, "opts->slowest_requests is above 10,000");
    out = new ph_evlist(given, cache_for(given));
  });
}

void ph_evlist__delete(ph_evlist* evlist) { delete evlist; }

int ph_evlist__last_error(const ph_evlist* evlist, char* text, size_t size) {
  return evlist != nullptr ? evlist->last_error.copy_to(text, size) : LastError().copy_to(text, size);
}

int ph_evlist__info(const ph_evlist* evlist, ph_evlist_info* info) {
  return guard(evlist, [&] {
    const Evlist& self = required(evlist, "evlist").evlist;
    output(info, "info",
           {.bytes = self.bytes(),
            .lost_samples = self.lost_samples(),
            .overflowed_samples = self.overflowed_samples(),
            .nr_evsels = static_cast<std::uint32_t>(self.nr_evsels()),
            .nr_warnings = static_cast<std::uint32_t>(self.warnings().size()),
            .symbol_bytes = self.symbol_bytes(),
            .nr_descriptors = static_cast<std::uint32_t>(self.nr_descriptors()),
            .logged_from = self.logged_from()});
  });
}

int ph_evlist__warning(const ph_evlist* evlist, uint32_t index, const char** text) {
  return guard(evlist, [&] {
    const char*& out = cleared(text, "text");
    const auto& warnings = required(evlist, "evlist").evlist.warnings();
    out = warnings[in_range(index, warnings.size(), "warning")].c_str();
  });
}

static_assert(PH_WARNING_ESTIMATES == static_cast<int>(WarningCode::estimates));

int ph_evlist__warning_info(const ph_evlist* evlist, uint32_t index, ph_warning* warning) {
  return guard(evlist, [&] {
    const Evlist& self = required(evlist, "evlist").evlist;
    const std::size_t at = in_range(index, self.warnings().size(), "warning");
    const WarningInfo& info = self.warning_infos()[at];
    output(warning, "warning",
           {.text = self.warnings()[at].c_str(),
            .path = info.path.c_str(),
            .build_id = info.build_id.c_str(),
            .count = info.count,
            .total = info.total,
            .code = static_cast<std::uint32_t>(info.code),
            .pid = info.pid});
  });
}

int ph_evlist__add_evsel(ph_evlist* evlist, const ph_evsel_opts* opts, ph_evsel** evsel) {
  return guard(evlist, [&] {
    ph_evsel*& out = cleared(evsel, "evsel");
    ph_evlist& self = required(evlist, "evlist");
    const ph_evsel_opts given = options(opts, "opts");
    known_bits(given.reserved, 0, "opts->reserved");
    if (known_bits(given.flags, PH_EVSEL_SPANS, "opts->flags") == 0) {
      self.evlist.add_evsel(text_or(given.name, "samples"), text_or(given.unit));
    } else if (text_or(given.unit, "nanoseconds") == "nanoseconds") {
      self.evlist.add_evsel_of_spans(text_or(given.name, "samples"));
    } else {
      refuse(ErrorCode::invalid, "the unit of an event of spans is nanoseconds");
    }
    out = handle_of(self, self.evlist.nr_evsels() - 1);
  });
}

int ph_evlist__evsel(ph_evlist* evlist, uint32_t index, ph_evsel** evsel) {
  return guard(evlist, [&] {
    ph_evsel*& out = cleared(evsel, "evsel");
    ph_evlist& self = required(evlist, "evlist");
    out = handle_of(self, in_range(index, self.evlist.nr_evsels(), "evsel"));
  });
}

int ph_evlist__add_critical_path(ph_evlist* evlist, const ph_evsel* wall, const ph_critical_path_opts* opts,
                                 ph_evsel** path) {
  return guard(evlist, [&] {
    ph_evsel*& out = cleared(path, "path");
    ph_evlist& self = required(evlist, "evlist");
    const ph_critical_path_opts given = options(opts, "opts");
    known_bits(given.reserved, 0, "opts->reserved");
    const CriticalPathOptions converted{given.tid, given.start, given.end != 0 ? given.end : UINT64_MAX};
    out = handle_of(self,
                    take(add_critical_path(self.evlist, required(wall, "wall").evsel, converted))->index());
  });
}

int ph_evlist__add_latency(ph_evlist* evlist, const ph_evsel* wall, ph_evsel** latency) {
  return guard(evlist, [&] {
    ph_evsel*& out = cleared(latency, "latency");
    ph_evlist& self = required(evlist, "evlist");
    out = handle_of(self, take(add_latency(self.evlist, required(wall, "wall").evsel))->index());
  });
}

Mapping capi::to_mapping(const ph_mapping* mapping) {
  const ph_mapping given = input(mapping, "mapping");
  const bool has_descriptor = known_bits(given.flags, PH_MAPPING_HAS_DESCRIPTOR, "mapping->flags") != 0;
  if (has_descriptor ? given.descriptor < 0 : given.descriptor > 0)
    refuse(ErrorCode::invalid, "mapping->descriptor must be open, and come with PH_MAPPING_HAS_DESCRIPTOR");
  return {.start = given.start,
          .end = given.end,
          .file_offset = given.file_offset,
          .path = &required(given.path, "mapping->path"),
          .build_id = text_or(given.build_id),
          .pid = given.pid,
          .mode = to_mode(given.mode),
          .device = given.device,
          .inode = given.inode,
          .descriptor = has_descriptor ? given.descriptor : -1,
          .generation = given.generation,
          .time = given.time};
}

int ph_evlist__add_mapping(ph_evlist* evlist, const ph_mapping* mapping) {
  return guard(evlist, [&] { check(required(evlist, "evlist").evlist.add_mapping(to_mapping(mapping))); });
}

int ph_evlist__remove_mappings(ph_evlist* evlist, int32_t pid) {
  return guard(evlist, [&] { required(evlist, "evlist").evlist.remove_mappings(pid); });
}

int ph_evlist__add_to_evsels(ph_evlist* evlist, const ph_sample* sample, const int64_t* periods,
                             size_t nr_periods) {
  return guard(evlist, [&] {
    ph_evlist& self = required(evlist, "evlist");
    const ph_sample given = input(sample, "sample");
    if (given.period != 0) refuse(ErrorCode::invalid, "sample->period must be 0, as each event has its own");
    check(self.evlist.add_to_evsels(self.converter.convert(given),
                                    {&required(periods, "periods"), nr_periods}));
  });
}

int ph_evlist__add_lost_samples(ph_evlist* evlist, uint64_t count) {
  return guard(evlist, [&] { required(evlist, "evlist").evlist.add_lost_samples(count); });
}

int ph_evlist__intern_stack(ph_evlist* evlist, const ph_sample* sample, uint64_t* id) {
  return guard(evlist, [&] {
    std::uint64_t& out = required(id, "id") = 0;
    ph_evlist& self = required(evlist, "evlist");
    out = static_cast<std::uint64_t>(
        take(self.evlist.intern_stack(self.converter.convert(input(sample, "sample")))));
  });
}

int ph_evlist__intern_context(ph_evlist* evlist, const ph_context* context, uint64_t* id) {
  return guard(evlist, [&] {
    std::uint64_t& out = required(id, "id") = 0;
    ph_evlist& self = required(evlist, "evlist");
    out = static_cast<std::uint64_t>(
        take(self.evlist.intern_context(self.converter.convert(input(context, "context")))));
  });
}

int ph_evlist__intern_frame(ph_evlist* evlist, const ph_frame* frame, uint64_t* id) {
  return guard(evlist, [&] {
    std::uint64_t& out = required(id, "id") = 0;
    out = static_cast<std::uint64_t>(take(
        required(evlist, "evlist").evlist.intern_frame(SampleConverter::convert(input(frame, "frame")))));
  });
}

int ph_evlist__release(ph_evlist* evlist, uint64_t id) {
  return guard(evlist, [&] { check(required(evlist, "evlist").evlist.release(InternedId{id})); });
}

int ph_evlist__decay(ph_evlist* evlist) {
  return guard(evlist, [&] { check(decay(required(evlist, "evlist").evlist)); });
}

int ph_evlist__reset(ph_evlist* evlist) {
  return guard(evlist, [&] { reset(required(evlist, "evlist").evlist); });
}

int ph_evlist__merge(ph_evlist* evlist, const ph_evlist* from) {
  return guard(evlist,
               [&] { check(merge(required(evlist, "evlist").evlist, required(from, "from").evlist)); });
}
