#include "write/json/profile_json.hpp"

#include "write/base/number_text.hpp"
#include "write/model/comparison.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

std::string_view mode_name(Mode mode) {
  switch (mode) {
    case Mode::user: return "user";
    case Mode::kernel: return "kernel";
    case Mode::hypervisor: return "hypervisor";
    case Mode::guest_kernel: return "guest_kernel";
    case Mode::guest_user: return "guest_user";
    default: return "unknown";
  }
}

void write_symbol(Json& json, const HistKey& key, bool with_offset) {
  json.begin_object();
  if (key.unknown) {
    json.key("name").null();
    json.key("address").address(static_cast<std::uint64_t>(key.number));
  } else {
    json.key("name").string(key.text);
    if (with_offset) json.key("offset").integer(key.number);
  }
  json.key("mode").string(mode_name(key.mode));
  if (!key.path.empty()) json.key("path").string(key.path);
  if (key.inlined) json.key("inlined").boolean(true);
  json.end_object();
}

}  // namespace

void begin_document(Json& json, const ShownProfile& profile) {
  json.begin_object();
  json.key("truncated").boolean(profile.is_truncated);
  json.key("lost_samples").integer(static_cast<std::int64_t>(profile.lost_samples()));
}

void print_events_json(Output& out, const ShownProfile& profile, std::span<Evsel* const> events,
                       const std::function<void(Json&, Evsel*)>& write_members) {
  Json json(out);
  begin_document(json, profile);
  json.key("events").begin_array();
  for (Evsel* event : events) {
    json.begin_object();
    json.key("name").string(event->name());
    json.key("unit").string(event->unit());
    if (event->is_estimate()) json.key("estimates").boolean(true);
    if (event->is_default()) json.key("default").boolean(true);
    write_members(json, event);
    json.end_object();
  }
  json.end_array();
  json.end_object();
  out.line();
}

void write_amount(Json& json, const Weight& weight, std::int64_t base, std::int64_t scale) {
  json.key("samples").integer(unscaled(weight.count, scale));
  json.key("period").integer(unscaled(weight.period, scale));
  json.key("percent").real(percent_of(weight.period, base));
}

void write_frame(Json& json, const Frame& frame, FrameKey frame_key, const BranchStats& stats) {
  const bool resolved = !frame.function.empty();
  json.begin_object();
  if (resolved) {
    json.key("function").string(frame.function);
  } else {
    json.key("function").null();
  }
  json.key("dso").string(frame.dso);
  if (!resolved || frame.address != 0) json.key("address").address(frame.address);
  if (resolved && (frame_key == FrameKey::address || frame.symbol_offset != 0))
    json.key("offset").integer(static_cast<std::int64_t>(frame.symbol_offset));
  if ((stats.flags & BranchStats::kSource) != 0) json.key("cycles").real(stats.cycles);
  if (stats.iterations != 0) {
    json.key("iterations").real(stats.iterations);
    json.key("iteration_cycles").real(stats.iteration_cycles);
  }
  if ((stats.flags & BranchStats::kTarget) != 0) json.key("predicted_percent").real(100 * stats.predicted);
  if (!frame.file.empty()) json.key("file").string(frame.file);
  if (!frame.path.empty()) json.key("path").string(frame.path);
  if (frame.line != 0) json.key("line").integer(frame.line);
  if (frame.inlined) json.key("inlined").boolean(true);
  json.end_object();
}

void write_keys(Json& json, const Hists& hists, std::uint32_t entry, bool by_name) {
  const std::uint32_t level = hists.place(entry).level;
  json.key("keys").begin_object();
  for (std::uint32_t index = 0; index < hists.nr_keys(); ++index) {
    const SortKey key = hists.sort_key(index);
    if (key.level <= level) write_key(json.key(key.name), key.type, shown_key(hists, entry, index, by_name));
  }
  json.end_object();

  bool has_paths = false;
  for (std::uint32_t index = 0; index < hists.nr_keys(); ++index) {
    const SortKey key = hists.sort_key(index);
    if (key.level > level || key.type != KeyType::text || hists.key(entry, index).path.empty()) continue;
    if (!std::exchange(has_paths, true)) json.key("paths").begin_object();
    json.key(key.name).string(hists.key(entry, index).path);
  }
  if (has_paths) json.end_object();
}

void write_place(Json& json, const HistPlace& place, std::span<const std::uint32_t> shown) {
  const auto parent = std::ranges::lower_bound(shown, place.parent) - shown.begin();
  place.parent == kNone ? json.key("parent").null() : json.key("parent").integer(parent);
  json.key("level").integer(place.level);
}

void write_key(Json& json, KeyType type, const HistKey& key) {
  switch (type) {
    case KeyType::number:
    case KeyType::size:
    case KeyType::per_sample:
    case KeyType::time: json.integer(key.number); break;
    case KeyType::thread:
      json.begin_object();
      json.key("id").integer(key.number);
      json.key("name").string(key.text);
      json.end_object();
      break;
    case KeyType::symbol:
    case KeyType::offset: write_symbol(json, key, type == KeyType::offset); break;
    default: json.string(key.text);
  }
}

}  // namespace PERFHIST_NAMESPACE::write
