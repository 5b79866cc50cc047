// In a build with no libelf this stands for `objects/`.
#include "perfhist/detail/store/tables.hpp"
#include "perfhist/elf_symbolizer.hpp"

namespace PERFHIST_NAMESPACE {
namespace {

constexpr const char* kLacksElf = "this build of perfhist reads no binaries";

/// Leaves all names to the host, and says why a place in a file has none.
class HostOnlySymbolizer final : public Symbolizer {
 public:
  explicit HostOnlySymbolizer(std::unique_ptr<Symbolizer> host) : host_(std::move(host)) {}

  bool names_unmapped() const override { return host_ && host_->names_unmapped(); }

  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    const std::optional<Symbol> symbol = host_ ? host_->find_symbol(dso, offset) : std::nullopt;
    has_missed_ |= !symbol && dso.kind != DsoKind::anonymous && dso.path != detail::kUnknownDsoName;
    return symbol;
  }

  std::optional<SourceLine> find_line(const Dso& dso, std::uint64_t offset) override {
    return host_ ? host_->find_line(dso, offset) : std::nullopt;
  }

  std::vector<InlinedCall> find_inlines(const Dso& dso, std::uint64_t offset) override {
    return host_ ? host_->find_inlines(dso, offset) : std::vector<InlinedCall>();
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> warnings = host_ ? host_->take_warnings() : std::vector<std::string>();
    if (std::exchange(has_missed_, false))
      warnings.push_back(std::string(kLacksElf) +
                         ", so some addresses have no names; give them in `resolve`");
    return warnings;
  }

 private:
  std::unique_ptr<Symbolizer> host_;
  bool has_missed_ = false;
};

}  // namespace

class ObjectCache {};

Result<std::shared_ptr<ObjectCache>> create_object_cache(const SymbolOptions& options) {
  if (!options.symfs.empty() || !options.kallsyms.empty() || !options.vmlinux.empty())
    return Status(ErrorCode::unsupported,
                  std::string(kLacksElf) + ", so it takes no symfs, kallsyms or vmlinux");
  return std::make_shared<ObjectCache>();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the full build keeps the cache.
std::unique_ptr<Symbolizer> create_cached_symbolizer(std::shared_ptr<ObjectCache> /*cache*/,
                                                     std::unique_ptr<Symbolizer> first) {
  return std::make_unique<HostOnlySymbolizer>(std::move(first));
}

Result<std::unique_ptr<Symbolizer>> create_elf_symbolizer(const SymbolOptions& options,
                                                          std::unique_ptr<Symbolizer> first) {
  PERFHIST_TRY(create_object_cache(options).status());
  return create_cached_symbolizer(nullptr, std::move(first));
}

}  // namespace PERFHIST_NAMESPACE
