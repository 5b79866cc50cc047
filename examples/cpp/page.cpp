// Writes a profile as a page, and prints its hottest functions.
// usage: page PROFILE PAGE.html
#include <cstdio>
#include <fstream>
#include <perfhist/elf_symbolizer.hpp>
#include <perfhist/read.hpp>
#include <perfhist/write.hpp>

#include "must.hpp"

namespace ph = perfhist;

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 3) {
    std::fputs("usage: page PROFILE PAGE.html\n", stderr);
    return 2;
  }
  ph::Evlist evlist({}, must(ph::create_elf_symbolizer()));
  must(read_profile(evlist, argv[1]));

  std::ofstream page(argv[2], std::ios::binary);
  const ph::Sink to_page = [&](std::string_view bytes) { return (page << bytes).flush().good(); };
  must(ph::write_profile({.evlist = &evlist, .name = argv[1]}, to_page, {.format = "html"}));

  const ph::Sink print = [](std::string_view bytes) {
    return std::fwrite(bytes.data(), bytes.size(), 1, stdout) == 1;
  };
  ph::ReportOptions flat{.sort = "dso,sym", .children = false, .max_entries = 10};
  must(flat.call_graph.apply("none"));
  must(write_profile(evlist, print, {.format = "text", .report = flat}));
  for (const std::string& warning : evlist.warnings()) std::fprintf(stderr, "%s\n", warning.c_str());
}
