#pragma once
#include <mutex>
#include <perfhist/elf_symbolizer.hpp>
#include <string>

#include "base/library.hpp"

namespace cli {

/// Fetches files through elfutils' client, which is loaded only now. Any thread may use it.
class Debuginfod {
 public:
  /// With no `urls`, the servers are those of $DEBUGINFOD_URLS. Throws if there is no server or no client.
  explicit Debuginfod(const std::string& urls);
  Debuginfod(const Debuginfod&) = delete;
  Debuginfod& operator=(const Debuginfod&) = delete;
  ~Debuginfod();

  /// As `SymbolOptions::fetch`.
  int fetch(const FileRequest& request);

  /// The first failure other than that a server lacks a file, or empty.
  std::string failure() const;

 private:
  template <typename Function>
  Function* function(const char* name) const;

  void* library_ = nullptr;
  void* client_ = nullptr;
  mutable std::mutex mutex_;
  int cause_ = 0;
};

}  // namespace cli
