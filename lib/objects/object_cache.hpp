#pragma once
#include <memory>
#include <mutex>
#include <utility>

#include "objects/base/clocks.hpp"
#include "objects/find/listed_id.hpp"
#include "objects/held_binary.hpp"
#include "objects/jit_file.hpp"
#include "objects/jitdump_object.hpp"
#include "objects/kernel/kernel_symbols.hpp"
#include "objects/kernel/module_symbols.hpp"
#include "objects/loaded_object.hpp"

namespace PERFHIST_NAMESPACE {

/// Makes the object for a `Dso`, by its kind, and has all that objects share. It must outlive them. Any
/// thread may use it.
class ObjectCache {
 public:
  explicit ObjectCache(const SymbolOptions& options);

  const SymbolOptions& options() const { return options_; }
  detail::ObjectSource::Usage usage() const { return {binaries_.meter()->bytes, descriptors_.size()}; }
  std::size_t bytes() const { return binaries_.meter()->bytes; }

  /// As in `ObjectSource`.
  Result<detail::SharedDso> capture(Dso dso, const Mapping& mapping, detail::MappingUse use);
  void settle(Dso& dso, const detail::ListedId& listed) const {
    objects::settle_listed_id(dso, listed, binaries_.roots());
  }
  Result<std::unique_ptr<detail::CodeLog>> open_code_log(const Dso& dump, const std::string& folder);
  std::vector<detail::LoadedSegment> segments_of(const detail::SharedDso& dso);

  Result<std::unique_ptr<objects::LoadedObject>> load(const detail::SharedDso& dso,
                                                      const objects::Complaints& complaints);

  /// These load ahead. While the result lives, a later `load` or look-up finds the table there.
  objects::SharedSymbols preload_symbols(const detail::SharedDso& dso);
  objects::SharedDebugInfo preload_debug_info(const detail::SharedDso& dso);

 private:
  /// Whether the names that a recording lists are better than what the files here give.
  bool prefers_listed(const detail::SharedDso& dso);
  Result<detail::SharedDso> capture_binary(Dso dso, const Mapping& mapping, const detail::MappingUse& use);
  detail::SharedDso capture_jit(Dso dso);
  std::shared_ptr<objects::JitFile> jit_file(const Dso& dso, const detail::JitProcess& process);
  Result<objects::SharedSymbols> symbols_of(const detail::SharedDso& dso);
  Result<objects::KernelSymbols> load_kernel(const Dso& dso);

  const SymbolOptions options_;
  const detail::EpochTime created_at_ = objects::time_now();
  objects::BinaryCache binaries_;
  objects::DescriptorBudget descriptors_;
  // By build id and identity.
  objects::WeakTable<std::pair<std::string, detail::Identity>, objects::HeldBinary> held_;
  objects::WeakTable<objects::PerfMapSearch, objects::JitFile> jits_;
  objects::WeakTable<detail::Identity, objects::HeldJitdump> jitdumps_;

  std::mutex kernel_mutex_;  // For these three, and for look-ups in their tables.
  objects::KernelLoader kernels_;
  objects::ModuleLoader modules_;
  objects::Charge kernel_charge_;
};

}  // namespace PERFHIST_NAMESPACE
