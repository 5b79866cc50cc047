#include "model/debuginfod.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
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

int Debuginfod::fetch(void* self, ph_file_request* request) {
  using FindFile = int(void*, const char*, int, char**);
  using FindSource = int(void*, const char*, int, const char*, char**);
  auto& client = *static_cast<Debuginfod*>(self);
  const std::lock_guard lock(client.mutex_);
  const char* find =
      request->kind == PH_FILE_EXECUTABLE ? "debuginfod_find_executable" : "debuginfod_find_debuginfo";
  // A length of 0 says that the id is in hex.
  const int result = request->kind == PH_FILE_SOURCE
                         ? client.function<FindSource>("debuginfod_find_source")(
                               client.client_, request->build_id, 0, request->path, nullptr)
                         : client.function<FindFile>(find)(client.client_, request->build_id, 0, nullptr);
  if (result >= 0) request->descriptor = result;
  if (result < 0 && result != -ENOENT && client.cause_ == 0) client.cause_ = -result;
  return 0;
}

std::string Debuginfod::failure() const {
  const std::lock_guard lock(mutex_);
  if (cause_ == 0) return {};
  return fmt::format("debuginfod failed: {}; check the server's URL",
                     std::generic_category().message(cause_));
}

}  // namespace cli
