#include "read/machine/lookahead.hpp"

#include "read/records/mmap_record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

void Lookahead::note(const Record& record, std::uint64_t time, bool wants_files) try {
  Cursor fields = record.fields();
  if (record.type == PERF_RECORD_COMM && (record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    ends_.emplace(fields.i32(), time);
  } else if (record.type == PERF_RECORD_EXIT) {
    const std::int32_t pid = fields.i32();
    fields.take(4);  // The parent's pid.
    if (fields.i32() == pid) ends_.emplace(pid, time);
  } else if (record.type == PERF_RECORD_MMAP2 && wants_files) {
    const MmapRecord mmap(record);
    const Mapping& mapping = mmap.mapping;
    if (mapping.inode == 0 || !mmap.is_of_user()) return;
    auto known = files_.find(mapping.path);
    if (known == files_.end()) known = files_.try_emplace(std::string(mapping.path)).first;
    known->second.try_emplace({mapping.inode, mapping.generation}, mapping.device);
  }
} catch (const ReadError&) {  // NOLINT(bugprone-empty-catch): it fails again in its turn.
}

std::optional<std::uint64_t> Lookahead::end_of(std::int32_t pid, std::uint64_t time) const {
  const auto next = ends_.upper_bound({pid, time});
  return next != ends_.end() && next->first == pid ? std::optional(next->second) : std::nullopt;
}

std::vector<Identity> Lookahead::namesakes_of(std::string_view path, const Identity& file) const {
  std::vector<Identity> others;
  const auto known = files_.find(path);
  if (known == files_.end() || file.inode == 0) return others;
  const auto is_same = [](const Identity& a, const Identity& b) {
    return a.inode == b.inode && (a.generation == b.generation || a.generation == 0 || b.generation == 0);
  };
  for (const auto& [key, device] : known->second) {
    const Identity other{.device = device, .inode = key.first, .generation = key.second};
    if (!is_same(other, file) && (others.empty() || !is_same(other, others[0]))) others.push_back(other);
    if (others.size() == 2) break;
  }
  return others;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
