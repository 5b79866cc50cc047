#include <dwarf.h>

#include <array>
#include <cstdlib>
#include <span>

#include "objects/dwarf/dwarf.hpp"
#include "objects/dwarf/session.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {
namespace {

using detail::UnwindRule;

UnwindRule::Expression expression_of(std::span<const Dwarf_Op> operations) {
  UnwindRule::Expression expression;
  for (const Dwarf_Op& operation : operations)
    expression.push_back({operation.atom, operation.number, operation.number2});
  return expression;
}

std::optional<UnwindRule> rule_of(Dwarf_Frame* frame, const arch::Registers& registers) {
  UnwindRule rule;
  Dwarf_Op* ops = nullptr;
  std::size_t size = 0;
  if (dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal) !=
          static_cast<int>(registers.return_address) ||
      dwarf_frame_cfa(frame, &ops, &size) != 0 || size == 0) {
    return std::nullopt;
  }
  rule.is_trampoline = rule.is_signal;
  if (size == 1 && ops->atom == DW_OP_bregx && ops->number < registers.count) {
    rule.frame_register = static_cast<unsigned>(ops->number);
    rule.frame_offset = ops->number2;
  } else {
    rule.frame_expression = expression_of({ops, size});
  }

  rule.saved.reserve(8);  // The usual registers of a full frame.
  for (unsigned number = 0; number < registers.count; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &ops, &size) != 0)
      return std::nullopt;
    // libdw calls some callee-saved registers undefined, so only an undefined return address is believed. It
    // marks the outermost frame.
    const bool is_unchanged = ops == nullptr && registers.has_link_register();
    if (size == 0 && number == registers.return_address && !is_unchanged) rule.is_outermost = true;
    if (size == 0 || number == registers.stack_pointer) continue;
    if (size == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst) {
      rule.saved.push_back({number, ops[1].number, {}});
    } else {
      rule.saved.push_back({number, 0, expression_of({ops, size})});
    }
  }
  return rule;
}

/// libdw 0.188 uses the sorted table of `.eh_frame_hdr` only if that section comes first. After gold or BOLT
/// it does not, and libdw would put every entry into a tree. So the two swap their headers, in libelf's copy.
Dwarf_CFI* open_eh_frame(const ElfFile& file) {
  const ElfSection *frames = file.section_named(".eh_frame"), *table = file.section_named(".eh_frame_hdr");
  if (frames != nullptr && table != nullptr && elf_ndxscn(frames->handle) < elf_ndxscn(table->handle)) {
    GElf_Shdr of_frames = frames->header, of_table = table->header;
    gelf_update_shdr(frames->handle, &of_table);
    gelf_update_shdr(table->handle, &of_frames);
  }
  errno = 0;
  Dwarf_CFI* const cfi = dwarf_getcfi_elf(file.handle());
  if (cfi == nullptr) throw_if_out_of_memory();
  return cfi;
}

/// Returns whether `table`, which may be null, covers the address. Then `rule` is what it says.
bool look_up(Dwarf_CFI* table, std::uint64_t address, const arch::Registers& registers,
             std::optional<UnwindRule>& rule) {
  Dwarf_Frame* frame = nullptr;
  errno = 0;
  const bool is_covered = dwarf_cfi_addrframe(table, address, &frame) == 0;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(is_covered ? frame : nullptr, std::free);
  if (is_covered) rule = rule_of(frame, registers);
  if (!rule) throw_if_out_of_memory();
  return is_covered;
}

class LibdwCallFrames final : public CallFrames {
 public:
  explicit LibdwCallFrames(ElfFile file) : file_(std::move(file)) {
    idle_readers_.push_back({Cfi(open_eh_frame(file_))});
    // libdw opens `.debug_frame` only together with all other debug sections. Few files have one.
    if (has_debug_frames(file_)) session_ = begin_session(file_);
    for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
      if (const ElfSection* plt = file_.section_named(name))
        plts_.push_back({plt->header.sh_addr, ElfFile::bytes(*plt)});
    }
    file_.close();
  }

  std::size_t bytes() const override {
    return file_.bytes_of_sections(".eh_frame") + (session_ ? file_.bytes_of_sections(".debug_") : 0);
  }

  std::optional<UnwindRule> find_rule(std::uint64_t address, detail::AdaptiveLock& lock) override {
    const arch::Registers* registers = file_.arch().registers;
    std::optional<UnwindRule> rule;
    if (registers == nullptr || look_up_in_eh_frame(address, *registers, lock, rule) ||
        look_up(dwarf_getcfi(session_.get()), address, *registers, rule))
      return rule;
    for (const auto& [start, code] : plts_) {
      if (address - start < code.size()) return registers->plt_rule(code, address - start);
    }
    return std::nullopt;
  }

 private:
  struct EndCfi {
    void operator()(Dwarf_CFI* cfi) const { dwarf_cfi_end(cfi); }
  };
  using Cfi = std::unique_ptr<Dwarf_CFI, EndCfi>;

  /// Of `.eh_frame`. It caches what it has parsed, so only one thread may use it at a time.
  struct Reader {
    Cfi cfi;
    bool needs_elf = true;  ///< libdw asks libelf about the machine as it finds its first rule.
  };

  /// If an earlier reader found the section, then only a lack of memory keeps this one from it.
  Reader new_reader() {
    Cfi cfi(dwarf_getcfi_elf(file_.handle()));
    if (!cfi && has_eh_frame_) throw std::bad_alloc();
    has_eh_frame_ = cfi != nullptr;
    return {std::move(cfi)};
  }

  bool look_up_in_eh_frame(std::uint64_t address, const arch::Registers& registers,
                           detail::AdaptiveLock& lock, std::optional<UnwindRule>& rule) {
    if (idle_readers_.empty()) idle_readers_.push_back(new_reader());
    Reader reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    if (!reader.needs_elf) lock.unlock();
    const bool is_covered = look_up(reader.cfi.get(), address, registers, rule);
    if (!reader.needs_elf) lock.lock();
    reader.needs_elf &= !is_covered;
    idle_readers_.push_back(std::move(reader));
    return is_covered;
  }

  struct Plt {
    std::uint64_t start;
    std::string_view code;
  };

  ElfFile file_;
  std::vector<Plt> plts_;
  std::vector<Reader> idle_readers_;
  bool has_eh_frame_ = false;
  Session session_;
};

}  // namespace

std::unique_ptr<CallFrames> read_call_frames(ElfFile file) {
  return std::make_unique<LibdwCallFrames>(std::move(file));
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
