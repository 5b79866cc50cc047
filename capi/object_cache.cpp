#include "object_cache.hpp"

#include "boundary/structs.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

/// For either struct of options.
template <typename Opts>
SymbolOptions symbol_options(const Opts& given, bool demangle) {
  return {.symfs = std::string(text_or(given.symfs)),
          .kallsyms = std::string(text_or(given.kallsyms)),
          .vmlinux = std::string(text_or(given.vmlinux)),
          .demangle = demangle};
}

}  // namespace

std::function<int(const FileRequest&)> capi::to_file_source(int (*open)(void*, ph_file_request*), void* ctx) {
  if (open == nullptr) return {};
  return [open, ctx](const FileRequest& wanted) {
    ph_file_request request{.sz = sizeof request,
                            .build_id = wanted.build_id.data(),
                            .path = wanted.path.data(),
                            .kind = static_cast<std::uint32_t>(wanted.kind),
                            .descriptor = -1};
    if (open(ctx, &request) != 0) refuse(ErrorCode::canceled, "the callback that opens files said stop");
    return request.descriptor;
  };
}

std::shared_ptr<ObjectCache> capi::cache_for(const ph_evlist_opts& opts) {
  const bool demangle = (opts.flags & PH_EVLIST_NO_DEMANGLE) == 0;
  if (opts.cache == nullptr) return take(create_object_cache(symbol_options(opts, demangle)));
  if (opts.symfs != nullptr || opts.kallsyms != nullptr || opts.vmlinux != nullptr || !demangle)
    refuse(ErrorCode::invalid, "with opts->cache, set the options for symbols on the cache");
  return opts.cache->cache;
}

int ph_object_cache__new(const ph_object_cache_opts* opts, ph_object_cache** cache) {
  return guard([&] {
    ph_object_cache*& out = cleared(cache, "cache");
    const ph_object_cache_opts given = options(opts, "opts");
    known_bits(given.flags, PH_OBJECT_CACHE_NO_DEMANGLE | PH_OBJECT_CACHE_GUESS_FUNCTIONS, "opts->flags");
    SymbolOptions symbols = symbol_options(given, (given.flags & PH_OBJECT_CACHE_NO_DEMANGLE) == 0);
    symbols.max_bytes = given.max_symbol_bytes;
    if (given.max_descriptors != 0) symbols.max_descriptors = given.max_descriptors;
    symbols.buildid_dir = text_or(given.buildid_dir);
    symbols.guess_functions = (given.flags & PH_OBJECT_CACHE_GUESS_FUNCTIONS) != 0;
    symbols.fetch = to_file_source(given.fetch, given.ctx);
    out = new ph_object_cache{take(create_object_cache(symbols))};
  });
}

void ph_object_cache__delete(ph_object_cache* cache) { delete cache; }
