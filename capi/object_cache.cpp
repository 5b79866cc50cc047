#include "object_cache.hpp"

#include "structs.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

/// For either struct of options.
template <typename Opts>
std::shared_ptr<ObjectCache> new_cache(const Opts& given, bool demangle) {
  SymbolOptions symbols{.symfs = std::string(text_or(given.symfs)),
                        .kallsyms = std::string(text_or(given.kallsyms)),
                        .vmlinux = std::string(text_or(given.vmlinux)),
                        .demangle = demangle,
                        .max_bytes = given.max_symbol_bytes};
  if (given.max_descriptors != 0) symbols.max_descriptors = given.max_descriptors;
  return take(create_object_cache(symbols));
}

}  // namespace

std::shared_ptr<ObjectCache> capi::cache_for(const ph_evlist_opts& opts) {
  const bool demangle = (opts.flags & PH_EVLIST_NO_DEMANGLE) == 0;
  if (opts.cache == nullptr) return new_cache(opts, demangle);
  if (opts.symfs != nullptr || opts.kallsyms != nullptr || opts.vmlinux != nullptr || !demangle ||
      opts.max_symbol_bytes != 0 || opts.max_descriptors != 0)
    refuse(ErrorCode::invalid, "with opts->cache, set the options for symbols on the cache");
  return opts.cache->cache;
}

int ph_object_cache__new(const ph_object_cache_opts* opts, ph_object_cache** cache) {
  return guard([&] {
    ph_object_cache*& out = cleared(cache, "cache");
    const ph_object_cache_opts given = options(opts, "opts");
    out = new ph_object_cache{
        new_cache(given, known_bits(given.flags, PH_OBJECT_CACHE_NO_DEMANGLE, "opts->flags") == 0)};
  });
}

void ph_object_cache__delete(ph_object_cache* cache) { delete cache; }
