#include "read/mapping_reader.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "objects/base/clocks.hpp"
#include "objects/find/process.hpp"
#include "read/base/program_text.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

/// Finds lines, in their order, among those that /proc listed before.
class EarlierLines {
 public:
  explicit EarlierLines(std::string_view lines) : rest_(lines) {}

  bool has(std::string_view line, std::uint64_t start) {
    while (!rest_.empty()) {
      std::string_view after = rest_;
      const std::string_view earlier = text::take_line(after);
      if (earlier != line && text::to_address(text::split_at(earlier, '-').first) > start) break;
      rest_ = after;
      if (earlier == line) return true;
    }
    return false;
  }

 private:
  std::string_view rest_;
};

}  // namespace

Status MappingReader::read(ReaderPort& port, std::int32_t pid, const std::string& folder, std::string lines,
                           OwnMappings* own) {
  root_ = folder + "/root";
  if (std::exchange(version_, std::nullopt) != port.maps_of(pid).version()) {
    lines_.clear();
    files_.clear();
  }
  if (lines != lines_ ||
      !std::ranges::all_of(files_, [&](const auto& each) { return is_unchanged(each.second); })) {
    PERFHIST_TRY(add_changes(port, pid, lines, own));
    lines_ = std::move(lines);
  } else if (has_jit_) {
    PERFHIST_TRY(port.add_jit_memory(pid, {}));
  }
  version_ = port.maps_of(pid).version();
  return {};
}

std::optional<MappingReader::Stamp> MappingReader::stamp_of(const std::string& path) const {
  struct stat file = {};
  if (::stat((root_ + path).c_str(), &file) != 0) return std::nullopt;
  const std::int64_t changed_at = std::int64_t{file.st_ctim.tv_sec} * 1'000'000'000 + file.st_ctim.tv_nsec;
  // A further change within the same tick of the clock would not show.
  if (changed_at + objects::file_time_lag() > objects::time_now()) return std::nullopt;
  return Stamp(file.st_dev, file.st_ino, file.st_size, changed_at);
}

Status MappingReader::add_changes(ReaderPort& port, std::int32_t pid, std::string_view lines,
                                  OwnMappings* own) {
  ProgramText program_text;
  std::optional<Mapping> program;
  EarlierLines earlier(lines_);
  std::map<std::uint64_t, File> files;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> jit_memory;
  self::CodeFinder finder;
  const auto add = port.mapping_adder();
  has_jit_ = false;
  while (!lines.empty()) {
    const std::string_view line = text::take_line(lines);
    std::optional<Mapping> mapping = objects::parse_code_mapping(line);
    if (!mapping) continue;
    mapping->pid = pid;
    const std::uint64_t start = mapping->start;
    bool is_known = earlier.has(line, start);
    const bool is_program = program_text.take(*mapping), is_anonymous = is_anonymous_memory(mapping->path);
    if (is_program) {
      if (!program) program = mapping;
      program->end = mapping->end;
    }
    if (is_anonymous && !is_program) {
      has_jit_ = true;
      if (!is_known) jit_memory.emplace_back(start, mapping->end);
      if (!is_known && own != nullptr) own->note(*mapping, finder);
      continue;
    }
    File* file = nullptr;
    if (!is_anonymous && mapping->path.starts_with('/')) {
      file = &files[start];
      file->stamp = stamp_of(file->path = mapping->path);
      is_known = is_known && file->stamp && files_[start].stamp == file->stamp;
    }
    if (is_known) continue;
    PERFHIST_TRY(add(is_program ? *program : *mapping));
    // A file that could not be held is tried again.
    if (const Map* map = port.maps_of(pid).find(start);
        file != nullptr && (map == nullptr || !map->dso.hold()))
      file->stamp.reset();
    if (own != nullptr) own->note(*mapping, finder);
  }
  files_ = std::move(files);
  return has_jit_ ? port.add_jit_memory(pid, jit_memory) : Status();
}

}  // namespace PERFHIST_NAMESPACE::read
