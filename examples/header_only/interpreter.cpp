// A bytecode interpreter: its addresses are its own, and so are their names.
#include "interpreter.hpp"

#include <array>

namespace {

/// Each function has 100 bytes of code.
class Bytecode : public perfhist::Symbolizer {
  std::optional<perfhist::Symbol> find_symbol(const perfhist::Dso& /*dso*/, std::uint64_t offset) override {
    constexpr std::array kNames = {"main", "parse", "eval"};
    return perfhist::Symbol{kNames.at(offset / 100), offset - offset % 100};
  }
};

}  // namespace

perfhist::Result<perfhist::Evlist> profile_script() {
  perfhist::Evlist evlist({}, std::make_unique<Bytecode>());
  perfhist::Evsel& steps = evlist.add_evsel("steps");
  PERFHIST_TRY(evlist.add_mapping({.start = 0, .end = 300, .path = "script"}));
  for (std::uint64_t step = 0; step < 100; ++step) {
    const std::array<std::uint64_t, 2> leaf_first{step < 75 ? 200 + step : 100 + step, 10};
    // A caller's address is that of its call. By default it would be taken for a return address.
    PERFHIST_TRY(steps.add({.addresses = leaf_first, .has_call_sites = true}));
  }
  return evlist;
}
