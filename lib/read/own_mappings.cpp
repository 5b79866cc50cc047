#include "read/own_mappings.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "perfhist/proc.hpp"
#include "self/memory.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

constexpr std::uint64_t kPage = 4096;

CodeStamp stamp_at(std::uint64_t address) {
  self::CodeFinder finder;
  const self::LoadedCode& code = finder.find(address);
  return {code.mark, code.start, code.end};
}

std::string build_id_of(const self::PluginFile& file) {
  return to_hex({file.build_id.data(), file.build_id_size});
}

}  // namespace

OwnMappings::OwnMappings(std::int32_t pid, Maps& maps, std::function<Status(const Mapping&)> add)
    : pid_(pid), maps_(maps), add_(std::move(add)) {
  std::error_code ignored;
  first_folder_ = std::filesystem::current_path(ignored);
}

// A relative path may be of a folder that the process has left.
std::string OwnMappings::real_path_of(const self::PluginFile& file) const {
  std::error_code ignored;
  const std::filesystem::path given = file.path.data();
  if (given.empty()) return {};
  return weakly_canonical(exists(given, ignored) ? given : first_folder_ / given, ignored);
}

void OwnMappings::note(const Mapping& mapping, self::CodeFinder& finder) {
  const self::LoadedCode& code = finder.find(mapping.start);
  if (code.is_permanent()) {
    permanent_paths_.emplace(mapping.path);
  } else if (const CodeStamp plugin{code.mark, code.start, code.end}; plugin.mark != 0) {
    learn(plugin, mapping.start);
    if (const CodeStamp* placed = placed_at(plugin.start); placed != nullptr && placed->mark == plugin.mark)
      placed_.erase(placed->end);
    if (known_.contains(plugin.mark)) {
      place(plugin);
    } else {
      placed_[plugin.end] = plugin;
    }
  } else {
    // Whatever was placed there has been unloaded, and the new map must not go with it.
    auto next = placed_.upper_bound(mapping.start);
    while (next != placed_.end() && next->second.start < mapping.end) next = placed_.erase(next);
  }
}

void OwnMappings::catch_up(std::span<const std::uint64_t> addresses,
                           const std::span<const CodeStamp>* stamps) {
  const self::LoadedCode* permanent = nullptr;
  self::CodeFinder finder;
  now_.reset();
  for (const std::uint64_t address : addresses) {
    if ((permanent != nullptr && permanent->covers(address)) || address > INT64_MAX) continue;
    if (permanent = self::find_permanent_code(address); permanent != nullptr) continue;
    if (pid_ != 0 && pid_ != getpid()) return;  // These are our parent's maps.
    const CodeStamp* const placed = placed_at(address);
    const bool is_mapped = maps_.find(address) != nullptr;
    if (stamps != nullptr) {
      const auto stamp = std::ranges::find_if(
          *stamps, [&](const CodeStamp& each) { return each.start <= address && address < each.end; });
      if (stamp != stamps->end()) {
        place(*stamp);
        continue;
      }
      if (placed != nullptr) displace(address, address + 1);
      if (placed == nullptr && is_mapped) continue;
    }
    // With no stamp, the sample is taken to be of this moment, unless its plugin has left nothing in its
    // place.
    if (placed == nullptr && was_searched(address)) continue;
    const self::LoadedCode* code = stamps == nullptr ? &finder.find(address) : nullptr;
    if (code != nullptr && code->mark != 0) {
      place({code->mark, code->start, code->end});
      continue;
    }
    char byte = 0;
    if ((is_mapped && placed == nullptr) || !self::copy_value(address, byte)) {
      searched_.insert(address / kPage);
    } else if (now() >= quiet_until_) {
      constexpr int kPauseFactor = 20;
      const Clock::time_point start = Clock::now();
      if (add_other_code(address)) continue;
      searched_.insert(address / kPage);
      quiet_until_ = start + kPauseFactor * (Clock::now() - start);
    }
  }
}

OwnMappings::Clock::time_point OwnMappings::now() { return now_ ? *now_ : now_.emplace(Clock::now()); }

bool OwnMappings::was_searched(std::uint64_t address) {
  constexpr std::size_t kMostPages = 16384;
  if (now() >= searched_until_ || searched_.size() >= kMostPages) {
    searched_.clear();
    searched_until_ = now() + std::chrono::milliseconds(100);
  }
  return searched_.contains(address / kPage);
}

const CodeStamp* OwnMappings::placed_at(std::uint64_t address) const {
  const auto next = placed_.upper_bound(address);
  return next != placed_.end() && next->second.start <= address ? &next->second : nullptr;
}

void OwnMappings::displace(std::uint64_t start, std::uint64_t end) {
  for (auto next = placed_.upper_bound(start); next != placed_.end() && next->second.start < end;
       next = placed_.erase(next))
    maps_.erase(next->second.start, next->second.end);
}

void OwnMappings::place(const CodeStamp& plugin) {
  if (const CodeStamp* placed = placed_at(plugin.start); placed != nullptr && placed->mark == plugin.mark)
    return;
  displace(plugin.start, plugin.end);
  if (!known_.contains(plugin.mark)) capture(plugin);
  if (const auto known = known_.find(plugin.mark); known != known_.end()) {
    maps_.insert(known->second);
  } else {
    maps_.erase(plugin.start, plugin.end);
  }
  placed_[plugin.end] = plugin;
}

// /proc is read at another moment than the loader's list, so the two must agree.
void OwnMappings::learn(const CodeStamp& plugin, std::uint64_t address) {
  constexpr std::size_t kMostKnown = 1024;  // Each keeps its file's symbols in memory.
  const Map* map = maps_.find(address);
  self::PluginFile file;
  if (map == nullptr || !self::find_plugin_file(plugin.mark, file)) return;
  const Dso& dso = *map->dso;
  const bool is_it = file.build_id_size != 0
                         ? dso.kind == DsoKind::vdso || dso.build_id == build_id_of(file)
                         : stamp_at(address).mark == plugin.mark && dso.build_id.empty() &&
                               (file.path[0] != '/' || dso.path == real_path_of(file));
  if (!is_it) return;
  if (known_.size() == kMostKnown) known_.clear();
  known_.insert_or_assign(plugin.mark, Map{plugin.start, plugin.end, map->bias, map->dso});
}

// A plugin that has been unloaded can be found by its path only if a build id confirms the file.
void OwnMappings::capture(const CodeStamp& plugin) {
  if (stamp_at(plugin.start).mark == plugin.mark) {
    static_cast<void>(proc::for_each_mapping(pid_, [&](const Mapping& mapping) {
      if (mapping.start >= plugin.start && mapping.start < plugin.end && !known_.contains(plugin.mark) &&
          add_(mapping).ok())
        learn(plugin, mapping.start);
      if (mapping.start >= plugin.start && mapping.start < plugin.end)
        maps_.erase(mapping.start, mapping.end);
    }));
  }
  self::PluginFile file;
  if (known_.contains(plugin.mark) || !self::find_plugin_file(plugin.mark, file) || file.build_id_size == 0)
    return;
  const std::string path = real_path_of(file), build_id = build_id_of(file);
  if (!path.empty() && add_({plugin.start, plugin.end, file.file_offset, path, build_id, pid_}).ok())
    learn(plugin, plugin.start);
}

bool OwnMappings::add_other_code(std::uint64_t address) {
  bool is_found = false;
  static_cast<void>(proc::for_each_mapping(pid_, [&](Mapping mapping) {
    if (is_jitdump(mapping.path) && maps_.find(mapping.start) == nullptr) static_cast<void>(add_(mapping));
    // Another file may be a plugin that is being loaded, and so have come after the sample. V8 maps its own
    // program's code a second time.
    if (address < mapping.start || address >= mapping.end ||
        !(is_anonymous_memory(mapping.path) || is_memfd(mapping.path) ||
          permanent_paths_.contains(mapping.path)))
      return;
    displace(address, address + 1);
    // What the host has mapped by itself stays.
    const auto [start, end] = maps_.gap_at(address);
    mapping.file_offset += std::max(mapping.start, start) - mapping.start;
    mapping.start = std::max(mapping.start, start);
    mapping.end = std::min(mapping.end, end);
    is_found = add_(mapping).ok();
  }));
  return is_found;
}

}  // namespace PERFHIST_NAMESPACE::read
