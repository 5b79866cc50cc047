#pragma once
#include <string>
#include <vector>

#include "perfhist/perfhist.hpp"
#include "support/catch.hpp"

namespace perfhist {

template <typename T>
T must(Result<T> result) {
  if (!result.ok()) FAIL(result.status().message());
  return *std::move(result);
}

/// An evlist with one event, and an object in which every 0x100 bytes are a function.
struct Guest {
  struct Rom : Symbolizer {
    std::optional<Symbol> find_symbol(const Dso& /*dso*/, std::uint64_t offset) override {
      name = "f" + std::to_string(offset >> 8);
      return Symbol{name, offset >> 8 << 8};
    }
    std::string name;
  };

  explicit Guest(const EvlistOptions& options = {}) : evlist(options, std::make_unique<Rom>()) {
    REQUIRE(evlist.add_mapping({.start = 0, .end = 1ULL << 32, .path = "rom"}).ok());
  }

  void add(const std::vector<std::string>& leaf_first, const Weight& weight, int tid = 0) {
    std::vector<Frame> frames(leaf_first.size());
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i].function = leaf_first[i];
    if (!evsel.add({.weight = weight, .context = {.tid = tid}, .frames = frames}).ok()) FAIL("not added");
  }

  /// The code from `start` to `end` runs `times` times.
  void run(std::uint64_t start, std::uint64_t end, std::uint32_t cycles, int times = 1) {
    const Branch branches[] = {{end, 0x10, cycles}, {0x20, start, 0}};
    while (times-- > 0) {
      if (!evsel.add({.ip = end, .branches = branches}).ok()) FAIL("not added");
    }
  }

  void decay(int steps = 1) {
    while (steps-- > 0) REQUIRE(perfhist::decay(evlist).ok());
  }

  Hists hists(const HistsOptions& options = {.sort = "symbol"}) { return must(create_hists(evsel, options)); }
  BlockHists blocks() { return must(create_block_hists(evsel)); }

  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("event");
};

}  // namespace perfhist
