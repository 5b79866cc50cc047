#include "perfhist/write.hpp"

#include "evlist.hpp"

using namespace perfhist;
using namespace perfhist::capi;

int ph_evlist__write(ph_evlist* evlist, int (*write)(void*, const void*, size_t), void* ctx,
                     const ph_write_opts* opts) {
  return guard([&] {
    Evlist& self = required(evlist, "evlist").evlist;
    const ph_write_opts given = options(opts, "opts");
    if (write == nullptr) refuse_null("write");
    WriteOptions converted{.view = to_view(given.view)};
    if (given.format != nullptr) converted.format = given.format;
    if (given.event != nullptr) converted.event = given.event;
    const auto sink = [&](std::string_view bytes) { return write(ctx, bytes.data(), bytes.size()) == 0; };
    check(write_profile(self, sink, converted));
  });
}
