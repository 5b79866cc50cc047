#pragma once
#include <memory>
#include <vector>

#include "objects/binary_cache.hpp"
#include "objects/kernel/kernel_symbols.hpp"
#include "objects/kernel/module_symbols.hpp"
#include "perfhist/detail/evlist/object_source.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Makes the object for a `Dso`, by its kind. It owns the tables that objects share, so it must outlive them.
class ObjectLoader {
 public:
  using Loaded = Result<std::unique_ptr<detail::Object>>;

  explicit ObjectLoader(const SymbolOptions& options);

  /// Flaws that still leave an object are added to `warnings`.
  Loaded load(const Dso& dso, std::vector<detail::Warning>& warnings);

  /// These have `crew` fill the shared tables, so that a later `load` or look-up finds them there.
  void preload_symbols(const Dso& dso, detail::Crew& crew);
  void preload_debug_info(const Dso& dso, detail::Crew& crew);

 private:
  Loaded load_binary(const Dso& dso);
  Loaded load_kernel(const Dso& dso);

  SymbolOptions options_;
  SearchRoots roots_;
  BinaryCache binaries_;
  KernelLoader kernels_;
  Lazy<bool> first_kernel_;
  ModuleLoader modules_;
};

}  // namespace PERFHIST_NAMESPACE::objects
