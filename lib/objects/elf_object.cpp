#include "objects/elf_object.hpp"

#include "objects/base/demangle.hpp"

namespace PERFHIST_NAMESPACE::objects {

dwarf::DebugInfo* ElfObject::debug_info() {
  if (!debug_info_) debug_info_ = cache_.debug_info(open_debug_info());
  return *debug_info_;
}

std::optional<SourceLine> ElfObject::find_line(std::uint64_t offset) {
  const auto address = debug_info() != nullptr ? address_at(offset) : std::nullopt;
  return address ? debug_info()->find_line(*address) : std::nullopt;
}

std::vector<InlinedCall> ElfObject::find_inlines(std::uint64_t offset) {
  const auto address = debug_info() != nullptr ? address_at(offset) : std::nullopt;
  if (!address) return {};
  std::vector<InlinedCall> calls = debug_info()->find_inlines(*address);
  if (!demangle_) return calls;
  inlined_names_.resize(calls.size());
  for (std::size_t index = 0; index < calls.size(); ++index)
    calls[index].function = inlined_names_[index] = demangle(calls[index].function.data());
  return calls;
}

std::size_t ElfObject::read_code(std::uint64_t offset, std::span<char> buffer) {
  const auto address = address_at(offset);
  const Result<ElfFile> file = open_code();
  return address && file.ok() ? file->read_loaded(*address, buffer) : 0;
}

const detail::UnwindRule* ElfObject::find_rule(std::uint64_t offset) {
  auto known = rules_.find(offset);
  if (known == rules_.end()) {
    if (!call_frames_) {
      Result<ElfFile> file = open_code();
      call_frames_ = file.ok() ? dwarf::read_call_frames(*std::move(file)) : nullptr;
    }
    const auto address = *call_frames_ ? address_at(offset) : std::nullopt;
    if (!address) return nullptr;
    known = rules_.emplace(offset, (*call_frames_)->find_rule(*address)).first;
  }
  return known->second ? &*known->second : nullptr;
}

}  // namespace PERFHIST_NAMESPACE::objects
