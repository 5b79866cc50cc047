#pragma once
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "objects/base/meter.hpp"
#include "objects/base/weak_table.hpp"
#include "objects/binary_symbols.hpp"
#include "objects/dwarf/dwarf.hpp"
#include "objects/find/binary_files.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A table that objects share. A look-up changes it, so it needs the lock, as loading does.
template <typename Table>
struct Shared {
  explicit Shared(std::shared_ptr<Meter> meter) : charge(std::move(meter)) {}

  std::mutex mutex;
  std::unique_ptr<Table> table;
  Charge charge;
};

using SharedSymbols = std::shared_ptr<Shared<BinarySymbols>>;
using SharedDebugInfo = std::shared_ptr<Shared<dwarf::DebugInfo>>;

/// Reads each file's symbols and debug information once, however many objects and threads ask for them. A
/// table is freed with its last user.
class BinaryCache {
 public:
  /// The options must outlive it.
  BinaryCache(SearchRoots roots, const SymbolOptions& options)
      : roots_(std::move(roots)), options_(options), meter_(std::make_shared<Meter>(options.max_bytes)) {}

  const SearchRoots& roots() const { return roots_; }
  bool demangles() const { return options_.demangle; }
  const std::shared_ptr<Meter>& meter() const { return meter_; }

  /// `binary` is the file of `dso`.
  Result<SharedSymbols> symbols(const Dso& dso, ElfFile binary);
  /// Null if no file has lines.
  Result<SharedDebugInfo> debug_info(const Dso& dso, ElfFile binary);

 private:
  // With the build id and the symbols' digest, as a file's times do not show every write.
  using Key = std::tuple<FileIdentity, std::string, std::uint64_t>;

  static Key key_of(const Dso& dso, const ElfFile& file) {
    return {file.identity(), file.build_id(), dso.identity.symbols_digest};
  }

  SearchRoots roots_;
  const SymbolOptions& options_;
  std::shared_ptr<Meter> meter_;
  WeakTable<std::pair<Key, Key>, Shared<BinarySymbols>> symbols_;
  WeakTable<Key, Shared<dwarf::DebugInfo>> debug_infos_;
};

}  // namespace PERFHIST_NAMESPACE::objects
