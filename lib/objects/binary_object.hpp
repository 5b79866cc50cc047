#pragma once
#include "objects/elf_object.hpp"
#include "objects/held_binary.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// An executable, a library or a vdso.
class BinaryObject final : public ElfObject {
 public:
  /// `identity` is what its files must match. `held` may be null.
  BinaryObject(BinaryCache& cache, const Complaints& complaints, Dso identity,
               const std::shared_ptr<HeldBinary>& held, SharedSymbols symbols)
      : ElfObject(cache, complaints),
        identity_(std::move(identity)),
        held_(held),
        symbols_(std::move(symbols)) {}

  std::optional<std::uint64_t> offset_of(std::uint64_t address) const override {
    return symbols_->table->offset_of(address);
  }
  const void* contents() const override { return symbols_.get(); }
  std::optional<Symbol> find_symbol(std::uint64_t offset) override;
  std::optional<SourceLine> find_line(std::uint64_t offset) override;
  std::uint32_t find_start_line(std::uint64_t offset) override;
  bool is_go(std::uint64_t offset) const override { return go_address_at(offset).has_value(); }
  std::vector<InlinedCall> find_inlines(std::uint64_t offset) override;

 private:
  std::optional<std::uint64_t> address_at(std::uint64_t offset) const override {
    return symbols_->table->address_at(offset);
  }
  std::optional<Result<ElfFile>> open_code() const override;
  std::optional<detail::UnwindRule> read_rule(std::uint64_t address) override;

  /// The virtual address, if Go's table has a function there.
  std::optional<std::uint64_t> go_address_at(std::uint64_t offset) const;
  bool has_shifted_lines(std::uint64_t offset);

  Dso identity_;
  std::weak_ptr<HeldBinary> held_;
  SharedSymbols symbols_;
  std::string name_;
};

}  // namespace PERFHIST_NAMESPACE::objects
