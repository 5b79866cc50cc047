#pragma once
#include <functional>
#include <memory>

#include "perfhist/elf_symbolizer.hpp"
#include "perfhist/perfhist.h"

struct ph_object_cache {
  std::shared_ptr<perfhist::ObjectCache> cache;
};

namespace PERFHIST_NAMESPACE::capi {

/// A host's callback that opens files, as the core takes it. It is empty if `open` is null.
std::function<int(const FileRequest&)> to_file_source(int (*open)(void*, ph_file_request*), void* ctx);

/// The cache that the options name, or a new one with their settings.
std::shared_ptr<ObjectCache> cache_for(const ph_evlist_opts& opts);

}  // namespace PERFHIST_NAMESPACE::capi
