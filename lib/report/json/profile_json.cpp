#include "report/json/profile_json.hpp"

#include "report/text/namesakes.hpp"

#include "report/base/numbers.hpp"
#include "report/model/comparison.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

std::string_view mode_name(std::uint32_t mode) {
  switch (mode) {
    case PH_MODE_USER: return "user";
    case PH_MODE_KERNEL: return "kernel";
    case PH_MODE_HYPERVISOR: return "hypervisor";
    case PH_MODE_GUEST_KERNEL: return "guest_kernel";
    case PH_MODE_GUEST_USER: return "guest_user";
    default: return "unknown";
  }
}

void write_symbol(Json& json, const ph_hist_key& key, bool with_offset) {
  json.begin_object();
  if ((key.flags & PH_HIST_KEY_UNKNOWN) != 0) {
    json.key("name").null();
    json.key("address").address(static_cast<std::uint64_t>(key.number));
  } else {
    json.key("name").string(key.text);
    if (with_offset) json.key("offset").integer(key.number);
  }
  json.key("mode").string(mode_name(key.mode));
  if (has_path(key)) json.key("path").string(key.path);
  if ((key.flags & PH_HIST_KEY_INLINED) != 0) json.key("inlined").boolean(true);
  json.end_object();
}

}  // namespace

void begin_document(Json& json, const Profile& profile) {
  json.begin_object();
  json.key("truncated").boolean(profile.is_truncated);
  json.key("lost_samples").integer(static_cast<std::int64_t>(profile.lost_samples()));
}

void print_events_json(Output& out, const Profile& profile, std::span<const Event> events,
                       const std::function<void(Json&, const Event&)>& write_members) {
  Json json(out);
  begin_document(json, profile);
  json.key("events").begin_array();
  for (const Event& event : events) {
    json.begin_object();
    json.key("name").string(event.info.name);
    json.key("unit").string(event.info.unit);
    if ((event.info.flags & PH_EVSEL_DEFAULT) != 0) json.key("default").boolean(true);
    write_members(json, event);
    json.end_object();
  }
  json.end_array();
  json.end_object();
  out.line();
}

void write_amount(Json& json, std::int64_t count, std::int64_t period, std::int64_t base,
                  std::uint32_t scale) {
  json.key("samples").integer(unscaled(count, scale));
  json.key("period").integer(unscaled(period, scale));
  json.key("percent").real(percent_of(period, base));
}

void write_frame(Json& json, const ph_frame& frame, std::uint32_t frame_key, const ph_branch_stats& stats) {
  const bool resolved = *frame.function != '\0';
  json.begin_object();
  if (resolved) {
    json.key("function").string(frame.function);
  } else {
    json.key("function").null();
  }
  json.key("dso").string(frame.dso);
  if (!resolved || frame.address != 0) json.key("address").address(frame.address);
  if (resolved && (frame_key == PH_BY_ADDRESS || frame.symbol_offset != 0))
    json.key("offset").integer(static_cast<std::int64_t>(frame.symbol_offset));
  if ((stats.flags & PH_STATS_SOURCE) != 0) json.key("cycles").real(stats.cycles);
  if (stats.iterations != 0) {
    json.key("iterations").real(stats.iterations);
    json.key("iteration_cycles").real(stats.iteration_cycles);
  }
  if ((stats.flags & PH_STATS_TARGET) != 0) json.key("predicted_percent").real(100 * stats.predicted);
  if (*frame.file != '\0') json.key("file").string(frame.file);
  if (frame.path != nullptr && *frame.path != '\0') json.key("path").string(frame.path);
  if (frame.line != 0) json.key("line").integer(frame.line);
  if ((frame.flags & PH_FRAME_INLINED) != 0) json.key("inlined").boolean(true);
  json.end_object();
}

void write_keys(Json& json, const Hists& hists, std::uint32_t entry, bool by_name) {
  const std::uint32_t level = hists.entry(entry).level;
  json.key("keys").begin_object();
  for (std::uint32_t index = 0; index < hists.info().nr_keys; ++index) {
    const ph_sort_key key = hists.sort_key(index);
    if (key.level <= level) write_key(json.key(key.name), key.type, shown_key(hists, entry, index, by_name));
  }
  json.end_object();

  bool has_paths = false;
  for (std::uint32_t index = 0; index < hists.info().nr_keys; ++index) {
    const ph_sort_key key = hists.sort_key(index);
    if (key.level > level || key.type != PH_KEY_TEXT || !has_path(hists.key(entry, index))) continue;
    if (!std::exchange(has_paths, true)) json.key("paths").begin_object();
    json.key(key.name).string(hists.key(entry, index).path);
  }
  if (has_paths) json.end_object();
}

void write_place(Json& json, const ph_hist_entry& place, std::span<const std::uint32_t> shown) {
  const auto parent = std::ranges::lower_bound(shown, place.parent) - shown.begin();
  place.parent == PH_NONE ? json.key("parent").null() : json.key("parent").integer(parent);
  json.key("level").integer(place.level);
}

void write_key(Json& json, std::uint32_t type, const ph_hist_key& key) {
  switch (type) {
    case PH_KEY_NUMBER:
    case PH_KEY_SIZE:
    case PH_KEY_PER_SAMPLE:
    case PH_KEY_TIME: json.integer(key.number); break;
    case PH_KEY_THREAD:
      json.begin_object();
      json.key("id").integer(key.number);
      json.key("name").string(key.text);
      json.end_object();
      break;
    case PH_KEY_SYMBOL:
    case PH_KEY_OFFSET: write_symbol(json, key, type == PH_KEY_OFFSET); break;
    default: json.string(key.text);
  }
}

}  // namespace PERFHIST_NAMESPACE::report
