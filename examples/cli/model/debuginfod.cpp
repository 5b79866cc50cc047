#include "model/debuginfod.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <system_error>

#include "base/errors.hpp"

namespace cli {

template <typename Function>
Function* Debuginfod::function(const char* name) const {
  return reinterpret_cast<Function*>(dlsym(library_, name));
}

Debuginfod::Debuginfod(const std::string& urls) {
  constexpr const char* kUrls = "DEBUGINFOD_URLS";
  if (!urls.empty()) setenv(kUrls, urls.c_str(), 1);
  if (const char* servers = std::getenv(kUrls); servers == nullptr || *servers == '\0')
    throw UsageError("give the URL of a server, or set DEBUGINFOD_URLS");
  library_ = dlopen("libdebuginfod.so.1", RTLD_NOW);
  if (library_ == nullptr)
    throw std::runtime_error(fmt::format("--debuginfod needs the package libdebuginfod1: {}", dlerror()));
  client_ = function<void*()>("debuginfod_begin")();
  if (client_ == nullptr) throw std::bad_alloc();
}

Debuginfod::~Debuginfod() { function<void(void*)>("debuginfod_end")(client_); }

int Debuginfod::fetch(const FileRequest& request) {
  using FindFile = int(void*, const char*, int, char**);
  using FindSource = int(void*, const char*, int, const char*, char**);

  const std::lock_guard lock(mutex_);
  const char* find =
      request.kind == FileKind::executable ? "debuginfod_find_executable" : "debuginfod_find_debuginfo";
  // The client refuses a relative path, which a reproducible build has, before it asks any server.
  const std::string source = (request.path.starts_with('/') ? "" : "/") + std::string(request.path);
  // A length of 0 says that the id is in hex.
  const int result = request.kind == FileKind::source
                         ? function<FindSource>("debuginfod_find_source")(client_, request.build_id.data(), 0,
                                                                          source.c_str(), nullptr)
                         : function<FindFile>(find)(client_, request.build_id.data(), 0, nullptr);

  if (result == -ENOMEM) throw std::bad_alloc();
  if (result < 0 && result != -ENOENT && cause_ == 0) cause_ = -result;
  return result >= 0 ? result : -1;
}

std::string Debuginfod::failure() const {
  const std::lock_guard lock(mutex_);
  if (cause_ == 0) return {};
  return fmt::format("debuginfod failed: {}; check the server's URL",
                     std::generic_category().message(cause_));
}

}  // namespace cli
