#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>

#include "objects/binary_cache.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// An object whose lines, code and unwind rules are in ELF files. A subclass gives the symbols and finds the
/// files, each of which is opened when it is first needed.
class ElfObject : public detail::Object {
 public:
  ElfObject(BinaryCache& cache, bool demangle) : cache_(cache), demangle_(demangle) {}

  std::optional<SourceLine> find_line(std::uint64_t offset) final;
  std::vector<InlinedCall> find_inlines(std::uint64_t offset) final;
  std::size_t read_code(std::uint64_t offset, std::span<char> buffer) final;
  const detail::UnwindRule* find_rule(std::uint64_t offset) final;

 private:
  /// The virtual address that the files know an offset by.
  virtual std::optional<std::uint64_t> address_at(std::uint64_t offset) const = 0;
  virtual Result<ElfFile> open_code() const = 0;
  virtual std::optional<ElfFile> open_debug_info() const = 0;

  dwarf::DebugInfo* debug_info();

  BinaryCache& cache_;
  bool demangle_;
  // These two are empty until the file has been looked for, and null if there was none.
  std::optional<dwarf::DebugInfo*> debug_info_;
  std::optional<std::unique_ptr<dwarf::CallFrames>> call_frames_;
  std::unordered_map<std::uint64_t, std::optional<detail::UnwindRule>> rules_;  // By offset.
  std::vector<std::string> inlined_names_;
};

}  // namespace PERFHIST_NAMESPACE::objects
