#include "objects/elf_object.hpp"

#include "objects/base/demangle.hpp"

namespace PERFHIST_NAMESPACE::objects {

std::optional<Result<ElfFile>> ElfObject::open_dated() {
  std::optional<Result<ElfFile>> file = open_code();
  if (file && file->ok()) built_at_ = (*file)->identity().modified_at;
  return file;
}

std::optional<ElfFile> ElfObject::open_or_warn() {
  std::optional<Result<ElfFile>> file = open_dated();
  if (file && file->ok()) return **std::move(file);
  if (file) complaints_.add({detail::WarningKind::no_lines, file->status().message()});
  return std::nullopt;
}

Shared<dwarf::DebugInfo>* ElfObject::debug_info() {
  if (debug_info_) return debug_info_->get();
  std::optional<ElfFile> file = open_or_warn();
  const Result<SharedDebugInfo> loaded =
      file ? cache_.debug_info(dso(), *std::move(file)) : SharedDebugInfo();
  if (!loaded.ok()) complaints_.add({detail::WarningKind::no_lines, loaded.status().message()});
  return debug_info_.emplace(loaded.ok() ? *loaded : nullptr).get();
}

CallFrames* ElfObject::call_frames(bool of_debug_file) {
  std::optional<std::unique_ptr<CallFrames>>& known = of_debug_file ? debug_frames_ : call_frames_;
  if (known) return known->get();
  std::optional<ElfFile> file = open_or_warn();
  if (file && of_debug_file) {
    Result<std::optional<ElfFile>> debug = find_debug_frames(dso(), roots(), *file);
    file = debug.ok() ? *std::move(debug) : std::nullopt;
  }
  std::unique_ptr<CallFrames> frames = file ? std::make_unique<CallFrames>(*std::move(file)) : nullptr;
  if (const Status room =
          frames ? rules_charge_.raise_to(rules_bytes_ + frames->bytes(), dso().path) : Status();
      !room.ok()) {
    complaints_.add({detail::WarningKind::no_lines, room.message()});
    frames.reset();
  }
  if (frames) rules_bytes_ += frames->bytes();
  return known.emplace(std::move(frames)).get();
}

std::optional<SourceLine> ElfObject::find_line(std::uint64_t offset) {
  const auto address = address_at(offset);
  return address ? line_at(*address) : std::nullopt;
}

std::optional<SourceLine> ElfObject::line_at(std::uint64_t address) {
  if (debug_info() == nullptr) return std::nullopt;
  const std::lock_guard lock(debug_info()->mutex);
  return debug_info()->table->find_line(address);
}

std::uint32_t ElfObject::find_start_line(std::uint64_t offset) {
  const auto address = debug_info() != nullptr ? address_at(offset) : std::nullopt;
  if (!address) return 0;
  const std::lock_guard lock(debug_info()->mutex);
  return debug_info()->table->find_start_line(*address);
}

std::vector<InlinedCall> ElfObject::find_inlines(std::uint64_t offset) {
  const auto address = debug_info() != nullptr ? address_at(offset) : std::nullopt;
  if (!address) return {};
  const std::lock_guard lock(debug_info()->mutex);
  std::vector<InlinedCall> calls = debug_info()->table->find_inlines(*address);
  if (const std::string& gap = debug_info()->table->first_gap();
      !gap.empty() && !std::exchange(has_told_gap_, true))
    complaints_.add({detail::WarningKind::no_inlines, gap});
  if (!cache_.demangles()) return calls;
  inlined_names_.resize(calls.size());
  for (std::size_t index = 0; index < calls.size(); ++index)
    calls[index].function = inlined_names_[index] = demangle(calls[index].function.data());
  return calls;
}

std::optional<detail::CodeFacts> ElfObject::read_code(std::uint64_t offset, std::span<char> buffer) {
  const auto address = address_at(offset);
  const std::optional<Result<ElfFile>> file = open_dated();
  if (!address || !file || !file->ok()) return std::nullopt;
  return detail::CodeFacts{(*file)->read_loaded(*address, buffer), (*file)->arch().elf_machine, *address,
                           dso().kind != DsoKind::module};
}

detail::SourceFacts ElfObject::describe_source(std::uint64_t offset, std::string_view path) {
  detail::SourceFacts facts;
  if (const auto address = debug_info() != nullptr ? address_at(offset) : std::nullopt) {
    const std::lock_guard lock(debug_info()->mutex);
    facts = debug_info()->table->describe_source(*address, path);
  }
  if (!built_at_) open_dated();
  facts.built_at = built_at_.value_or(0);
  return facts;
}

int ElfObject::fetch_source(const std::string& path) {
  return fetch_descriptor(roots(), FileKind::source, dso().build_id, path);
}

const detail::UnwindRule* ElfObject::find_rule(std::uint64_t offset) {
  return rules_.find(offset, [&] {
    const auto address = address_at(offset);
    return address ? read_rule(*address) : std::nullopt;
  });
}

std::optional<detail::UnwindRule> ElfObject::read_rule(std::uint64_t address) {
  for (const bool of_debug_file : {false, true}) {
    CallFrames* frames = call_frames(of_debug_file);
    if (frames == nullptr) break;
    if (std::optional<detail::UnwindRule> rule = frames->find_rule(address)) return rule;
  }
  return std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::objects
