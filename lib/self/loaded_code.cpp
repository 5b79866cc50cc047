#include "self/loaded_code.hpp"

#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include "self/loader_list.hpp"
#include "self/memory.hpp"
#include "self/seq_slot.hpp"

namespace PERFHIST_NAMESPACE::self {
namespace {

/// The public part of a `link_map`.
struct Link {
  std::uintptr_t bias = 0, name = 0, dynamic = 0, next = 0;
};

/// An object, and the places whose bytes make its mark.
struct Plugin {
  LoadedCode code;
  std::uint64_t bias = 0, name_end = 0, name_size = 0, sample = 0, sample_size = 0;
};

std::array<SeqSlot<Plugin>, 512> plugins_by_address;
std::array<SeqSlot<PluginFile>, 512> files_by_mark;

/// The objects that came with the program are never unloaded, and the one with this code takes all this
/// along.
struct Permanent {
  enum Stage : std::uint8_t { kUnread, kBeingRead, kRead };

  std::atomic<Stage> stage = kUnread;
  std::size_t size = 0;
  std::uint64_t last_link = 0;
  std::array<LoadedCode, 256> by_start;
} permanent;

std::uint64_t first_link() { return reinterpret_cast<std::uintptr_t>(loader_list().r_map); }

/// Calls `visit(address, link)` until it returns false. A link that is freed meanwhile may lead anywhere.
template <typename Visit>
void for_each_link(std::uint64_t address, const Visit& visit) {
  constexpr std::size_t kMostLinks = 8192;
  Link link;
  for (std::size_t count = 0;
       count < kMostLinks && address != 0 && copy_value(address, link) && visit(address, link); ++count)
    address = link.next;
}

/// The same for the namespaces of `dlmopen`, which glibc lists since 2.35.
template <typename Visit>
void for_each_link_of_other_namespaces(const Visit& visit) {
  struct Namespace {
    r_debug list;
    std::uintptr_t next;
  } space{};
  auto address = reinterpret_cast<std::uintptr_t>(&loader_list());
  for (int count = 0; count < 16 && loader_list().r_version >= 2 && copy_value(address, space); ++count) {
    if (count > 0) for_each_link(reinterpret_cast<std::uintptr_t>(space.list.r_map), visit);
    address = space.next;
  }
}

void find_build_id(std::uint64_t notes, std::uint64_t size, Plugin& plugin) {
  const auto padded = [](std::uint64_t count) { return (count + 3) / 4 * 4; };
  ElfW(Nhdr) note{};
  for (std::uint64_t at = 0; at < std::min<std::uint64_t>(size, 1024) && copy_value(notes + at, note);
       at += sizeof note + padded(note.n_namesz) + padded(note.n_descsz)) {
    if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != 4 || note.n_descsz > sizeof PluginFile::build_id)
      continue;
    plugin.sample = notes + at + sizeof note + 4;
    plugin.sample_size = note.n_descsz;
  }
}

/// Reads an object's program headers. The result is no object if they are not those of `link`.
Plugin read_object(std::uint64_t address, const Link& link, std::uint64_t& file_offset) {
  constexpr std::uint64_t kMostSegments = 64, kPage = 4096;
  std::uint64_t table = getauxval(AT_PHDR), count = getauxval(AT_PHNUM);
  if (address != first_link()) {
    ElfW(Ehdr) header{};
    if (!copy_value(link.bias, header) ||
        std::string_view(reinterpret_cast<char*>(header.e_ident), SELFMAG) != ELFMAG)
      return {};
    table = link.bias + header.e_phoff;
    count = header.e_phnum;
  }
  Plugin object{.code = {.start = UINT64_MAX, .header = table}, .bias = link.bias};
  ElfW(Phdr) segment{};
  for (std::uint64_t index = 0; index < std::min(count, kMostSegments); ++index) {
    if (!copy_value(table + index * sizeof segment, segment)) return {};
    const std::uint64_t start = link.bias + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC && start != link.dynamic) return {};
    if (segment.p_type == PT_GNU_EH_FRAME) object.code.frame_index = start;
    if (segment.p_type == PT_NOTE) find_build_id(start, segment.p_memsz, object);
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    if (start < object.code.start) file_offset = segment.p_offset / kPage * kPage;
    object.code.start = std::min(object.code.start, start / kPage * kPage);
    object.code.end = std::max(object.code.end, (start + segment.p_memsz + kPage - 1) / kPage * kPage);
  }
  return object.code.start < object.code.end ? object : Plugin();
}

/// A hash of what is at the plugin's addresses now: its ELF header, its build id, and the end of its name.
std::uint64_t mark_of(const Plugin& plugin) {
  std::array<char, 256> bytes{};
  std::size_t size = copy_memory(plugin.bias, std::span(bytes).first(sizeof(ElfW(Ehdr))));
  size += copy_memory(plugin.sample, std::span(bytes).subspan(size, plugin.sample_size));
  size += copy_memory(plugin.name_end - plugin.name_size, std::span(bytes).subspan(size, plugin.name_size));
  return (std::hash<std::string_view>()({bytes.data(), size}) ^ plugin.bias * 0x9e3779b97f4a7c15) | 1;
}

[[gnu::noinline]] Plugin read_plugin(std::uint64_t address, const Link& link) {
  constexpr std::uint64_t kNameSample = 64, kIndexSample = 128;
  PluginFile file;
  Plugin plugin = read_object(address, link, file.file_offset);
  if (!plugin.code.is_object()) return plugin;
  file.build_id_size = copy_memory(plugin.sample, std::span(file.build_id).first(plugin.sample_size));
  if (file.build_id_size == 0) {  // Then the bounds of its functions must tell.
    plugin.sample = plugin.code.frame_index;
    plugin.sample_size = kIndexSample;
  }
  const std::string_view name(file.path.data(), copy_memory(link.name, file.path));
  const std::size_t size = name.find('\0') == name.npos ? name.size() : name.find('\0') + 1;
  if (name.find('\0') == name.npos) file.path = {};
  plugin.name_end = link.name + size;
  plugin.name_size = std::min<std::uint64_t>(size, kNameSample);
  file.mark = plugin.code.mark = mark_of(plugin);
  files_by_mark[file.mark / 2 % files_by_mark.size()].store(file);
  return plugin;
}

/// The end of a name, from after its last slash. It points into `buffer`.
std::string_view file_name_at(std::uint64_t address, std::array<char, 256>& buffer) {
  std::string_view name(buffer.data(), copy_memory(address, buffer));
  name = name.substr(0, name.find('\0'));
  return name.substr(name.rfind('/') + 1);
}

/// The libraries that the objects so far need, and that have not come yet, as hashes of their names.
class Needs {
 public:
  /// Returns whether the object was needed, and notes what it needs in turn.
  bool take(const Link& link) {
    const bool was_needed = !std::exchange(need_of(link.name).is_met, true) && need_of(link.name).is_asked;
    std::uint64_t strings = 0;
    for_each_entry(link, DT_STRTAB,
                   [&](std::uint64_t at) { strings = at < link.bias ? link.bias + at : at; });
    for_each_entry(link, DT_NEEDED, [&](std::uint64_t offset) { need_of(strings + offset).is_asked = true; });
    return was_needed;
  }

 private:
  struct Need {
    std::size_t hash = 0;
    bool is_asked = false, is_met = false;
  };

  template <typename Visit>
  static void for_each_entry(const Link& link, int tag, const Visit& visit) {
    std::array<ElfW(Dyn), 64> entries{};
    copy_memory(link.dynamic, {reinterpret_cast<char*>(entries.data()), sizeof entries});
    for (const ElfW(Dyn) & entry : entries) {
      if (entry.d_tag == DT_NULL) return;
      if (entry.d_tag == tag) visit(entry.d_un.d_val);
    }
  }

  /// The last one stands for all that there is no room for, and counts as met.
  Need& need_of(std::uint64_t name) {
    std::array<char, 256> buffer;
    const std::size_t hash = std::hash<std::string_view>()(file_name_at(name, buffer));
    Need& need = *std::find_if(needs_.begin(), needs_.end() - 1,
                               [&](const Need& each) { return each.hash == hash || each.hash == 0; });
    need.hash = hash;
    need.is_met |= &need == &needs_.back();
    return need;
  }

  std::array<Need, 320> needs_;
} needs;

// Those that came with the program are listed first: all up to the loader's own entry, and then the libraries
// that only libraries need.
[[gnu::noinline]] bool read_permanent() {
  if (auto unread = Permanent::kUnread;
      !permanent.stage.compare_exchange_strong(unread, Permanent::kBeingRead))
    return false;
  bool is_past_loader = false, is_past_program = false;
  for_each_link(first_link(), [&](std::uint64_t address, const Link& link) {
    is_past_program = is_past_program || (!needs.take(link) && is_past_loader);
    is_past_loader = is_past_loader || loader_list().r_ldbase == 0 || link.bias == loader_list().r_ldbase;
    if (!is_past_program) permanent.last_link = address;
    if (is_past_program && link.dynamic != reinterpret_cast<std::uintptr_t>(_DYNAMIC)) return true;
    std::uint64_t file_offset = 0;
    if (const LoadedCode code = read_object(address, link, file_offset).code; code.is_object())
      permanent.by_start[permanent.size++] = code;
    return permanent.size < permanent.by_start.size();
  });
  std::ranges::sort(std::span(permanent.by_start).first(permanent.size), {}, &LoadedCode::start);
  permanent.stage.store(Permanent::kRead, std::memory_order_release);
  return true;
}

bool knows_permanent() {
  return permanent.stage.load(std::memory_order_acquire) == Permanent::kRead || read_permanent();
}

/// The object that covers an address, or else the gap around it.
[[gnu::noinline]] LoadedCode find_plugin(std::uint64_t address) {
  SeqSlot<Plugin>& slot = plugins_by_address[(address >> 16) * 0x9e3779b97f4a7c15 >> 55];
  Plugin plugin;
  if (slot.load(plugin) && plugin.code.covers(address) && mark_of(plugin) == plugin.code.mark)
    return plugin.code;

  LoadedCode gap{0, UINT64_MAX};
  std::uint64_t nearest = 0;
  Link below;
  const bool skips_permanent = knows_permanent();
  const auto visit = [&](std::uint64_t place, const Link& link) {
    if (link.bias > address) {
      gap.end = std::min<std::uint64_t>(gap.end, link.bias);
    } else if ((nearest == 0 || link.bias > below.bias) &&
               (!skips_permanent || place != permanent.last_link)) {
      nearest = place;
      below = link;
    }
    return true;
  };
  for_each_link(skips_permanent ? permanent.last_link : first_link(), visit);
  for_each_link_of_other_namespaces(visit);
  plugin = nearest != 0 ? read_plugin(nearest, below) : Plugin();
  if (plugin.code.covers(address)) {
    slot.store(plugin);
    return plugin.code;
  }
  gap.start = address < plugin.code.end ? below.bias : std::max<std::uint64_t>(below.bias, plugin.code.end);
  if (address < plugin.code.start) gap.end = plugin.code.start;
  return gap;
}

}  // namespace

bool find_plugin_file(std::uint64_t mark, PluginFile& file) {
  return files_by_mark[mark / 2 % files_by_mark.size()].load(file) && file.mark == mark;
}

const LoadedCode* find_permanent_code(std::uint64_t address) {
  if (!knows_permanent()) return nullptr;
  const std::span all = std::span(permanent.by_start).first(permanent.size);
  const auto next = std::ranges::upper_bound(all, address, {}, &LoadedCode::start);
  return next != all.begin() && address < next[-1].end ? &next[-1] : nullptr;
}

const LoadedCode& CodeFinder::search(std::uint64_t address) {
  if (const LoadedCode* code = find_permanent_code(address)) return *code;
  auto& found = latest_.found;
  for (std::size_t index = 0; index < std::min(nr_found_, found.size()); ++index) {
    if (found[index].covers(address)) return found[index];
  }
  return found[nr_found_++ % found.size()] = find_plugin(address);
}

}  // namespace PERFHIST_NAMESPACE::self
