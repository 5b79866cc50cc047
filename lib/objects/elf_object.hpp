#pragma once
#include <memory>
#include <optional>

#include "objects/binary_cache.hpp"
#include "objects/elf/call_frames.hpp"
#include "objects/loaded_object.hpp"
#include "objects/rule_cache.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// An object whose lines, code and unwind rules are in ELF files. A subclass gives the symbols and finds the
/// binary. A file is open only while it is read.
class ElfObject : public LoadedObject {
 public:
  ElfObject(BinaryCache& cache, Complaints complaints)
      : cache_(cache), complaints_(std::move(complaints)), rules_charge_(cache.meter()) {}

  bool is_known() const final { return true; }
  std::optional<SourceLine> find_line(std::uint64_t offset) override;
  std::uint32_t find_start_line(std::uint64_t offset) override;
  std::vector<InlinedCall> find_inlines(std::uint64_t offset) override;
  std::optional<detail::CodeFacts> read_code(std::uint64_t offset, std::span<char> buffer) final;
  detail::SourceFacts describe_source(std::uint64_t offset, std::string_view path) final;
  int fetch_source(const std::string& path) final;
  const detail::UnwindRule* find_rule(std::uint64_t offset) final;

 protected:
  const Dso& dso() const { return complaints_.dso; }
  const SearchRoots& roots() const { return cache_.roots(); }
  /// These go by virtual address.
  std::optional<SourceLine> line_at(std::uint64_t address);
  virtual std::optional<detail::UnwindRule> read_rule(std::uint64_t address);

 private:
  /// The virtual address that the files know an offset by.
  virtual std::optional<std::uint64_t> address_at(std::uint64_t offset) const = 0;
  /// Nothing if the object has no such file, as a kernel that was read from kallsyms does not.
  virtual std::optional<Result<ElfFile>> open_code() const = 0;

  /// As `open_code`, and it sets `built_at_`.
  std::optional<Result<ElfFile>> open_dated();
  /// Nothing, after a warning if there should have been a file.
  std::optional<ElfFile> open_or_warn();
  Shared<dwarf::DebugInfo>* debug_info();
  /// Those of the binary, or of its debug file.
  CallFrames* call_frames(bool of_debug_file);

  BinaryCache& cache_;
  Complaints complaints_;
  // These are empty until the file has been looked for, and null if there was none.
  std::optional<SharedDebugInfo> debug_info_;
  std::optional<std::unique_ptr<CallFrames>> call_frames_, debug_frames_;
  std::optional<std::int64_t> built_at_;  // Empty until the binary has been opened.
  Charge rules_charge_;
  std::size_t rules_bytes_ = 0;
  bool has_told_gap_ = false;
  RuleCache rules_;
  std::vector<std::string> inlined_names_;
};

}  // namespace PERFHIST_NAMESPACE::objects
