#include "objects/elf/call_frames.hpp"

#include <algorithm>
#include <utility>

#include "objects/elf/live_code.hpp"
#include "objects/elf/packed.hpp"
#include "unwind/frame_program.hpp"

namespace PERFHIST_NAMESPACE::objects {

CallFrames::CallFrames(ElfFile file) : file_(std::move(file)) {
  const auto header = std::ranges::find(file_.segments(), PT_GNU_EH_FRAME, &GElf_Phdr::p_type);
  if (header != file_.segments().end() && !file_.is_debug_only()) {
    index_table_ = load(header->p_vaddr, header->p_filesz, index_bytes_);
    index_ = {index_table_, header->p_vaddr};
  }
  if (const ElfSection* frames = file_.section_named(".eh_frame")) {
    eh_frames_.table = table_of(ElfFile::bytes(*frames), frames->header.sh_addr);
  } else if (index_.size != 0) {  // The file has lost its section headers.
    eh_frames_.table = load(index_.frames, UINT64_MAX, frame_bytes_);
  }
  if (index_.size == 0) list_entries(eh_frames_);
  if (const ElfSection* frames = debug_section(file_, "frame")) {
    debug_frames_.table = table_of(unpack_section(file_, *frames), 0);
    list_entries(debug_frames_);
  }
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    if (const ElfSection* plt = file_.section_named(name))
      plts_.emplace_back(plt->header.sh_addr, ElfFile::bytes(*plt));
  }
  file_.close();
}

unwind::Table CallFrames::load(std::uint64_t address, std::uint64_t most, std::vector<char>& bytes) {
  constexpr std::uint64_t kLargestImage = std::uint64_t{1} << 20;  // Such as the vdso, which has no file.
  for (const GElf_Phdr& segment : file_.segments()) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      bytes.resize(std::min({most, segment.p_filesz - (address - segment.p_vaddr),
                             std::max(file_.identity().size, kLargestImage)}));
  }
  return table_of({bytes.data(), bytes.empty() ? 0 : file_.read_loaded(address, bytes)}, address);
}

void CallFrames::list_entries(Frames& frames) const {
  const LiveCode code(file_);
  unwind::FrameEntries entries(frames.table, frames.section);
  while (const std::optional<unwind::FrameEntry> entry = entries.next()) {
    // The linker takes dropped code out of `.eh_frame` only.
    if (frames.section == unwind::Section::eh_frame || code.has({entry->start, entry->end}))
      frames.entries.add({entry->start, entry->end}, entry->address);
  }
  frames.entries.sort();
}

std::optional<unwind::FrameEntry> CallFrames::find_entry(std::uint64_t address) {
  if (const std::optional<std::uint64_t> place = index_.find(index_table_, address)) {
    if (auto entry = unwind::entry_at(eh_frames_.table, *place); entry && entry->covers(address))
      return entry;
  }
  for (Frames* frames : {&eh_frames_, &debug_frames_}) {
    if (const auto found = frames->entries.find(address); !found.empty())
      return unwind::entry_at(frames->table, found[0]->thing, frames->section);
  }
  return std::nullopt;
}

std::optional<detail::UnwindRule> CallFrames::find_rule(std::uint64_t address) {
  const arch::Registers* registers = file_.arch().registers;
  if (registers == nullptr) return std::nullopt;
  if (const std::optional<unwind::FrameEntry> entry = find_entry(address)) {
    std::optional<detail::UnwindRule> rule(std::in_place);
    if (!unwind::run_frame_program(*entry, address - entry->start, *registers, *rule)) rule.reset();
    return rule;
  }
  for (const auto& [start, code] : plts_) {
    if (address - start < code.size()) return registers->plt_rule(code, address - start);
  }
  return std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::objects
