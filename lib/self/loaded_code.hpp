// The programs and libraries that the loader has in this process. Its own calls take a lock, so its list for
// debuggers is read, by copies that cannot fault. What is learned is kept in caches of the whole process.
#pragma once
#include <array>
#include <cstddef>
#include <cstdint>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::self {

/// The code of one object, or a range in which the loader has none.
struct LoadedCode {
  std::uint64_t start = 0, end = 0;
  std::uint64_t header = 0;       ///< The address of its program headers, or 0 if it is no object.
  std::uint64_t frame_index = 0;  ///< That of its `.eh_frame_hdr`, or 0.
  /// 0 unless it is a plugin: an object that may be unloaded. It tells that from others at these addresses.
  std::uint64_t mark = 0;

  bool covers(std::uint64_t address) const { return address - start < end - start; }
  bool is_object() const { return header != 0; }
  bool is_permanent() const { return is_object() && mark == 0; }
};

/// What finds a plugin's file after it has been unloaded.
struct PluginFile {
  std::uint64_t mark = 0;
  std::uint64_t file_offset = 0;  ///< Of its code.
  std::uint64_t build_id_size = 0;
  std::array<char, 32> build_id = {};
  std::array<char, 384> path = {};  ///< As it was loaded, and ending in a NUL. Empty if it does not fit.
};

/// False once the plugin has lost its place in the cache.
bool find_plugin_file(std::uint64_t mark, PluginFile& file);

/// Null unless the address is in an object that came with the program. It reads no memory but ours.
const LoadedCode* find_permanent_code(std::uint64_t address);

/// For the addresses of one stack. It checks each plugin only once, so it must not be kept.
class CodeFinder {
 public:
  /// The result lasts until the next call.
  const LoadedCode& find(std::uint64_t address) {
    if (last_ == nullptr || !last_->is_object() || !last_->covers(address)) last_ = &search(address);
    return *last_;
  }

 private:
  const LoadedCode& search(std::uint64_t address);

  const LoadedCode* last_ = nullptr;
  std::size_t nr_found_ = 0;
  union Latest {
    Latest() {}  // NOLINT(modernize-use-equals-default): most stacks need none, so they are not cleared.
    std::array<LoadedCode, 4> found;
  } latest_;
};

}  // namespace PERFHIST_NAMESPACE::self
