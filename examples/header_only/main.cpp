// A bytecode interpreter's profiler, on the header-only core: its addresses are its own, and so are their
// names.
#include <array>
#include <cstdio>
#include <perfhist/callchain.hpp>
#include <perfhist/evlist.hpp>

namespace {

/// Each function has 100 bytes of code.
class Bytecode : public perfhist::Symbolizer {
  std::optional<perfhist::Symbol> find_symbol(const perfhist::Dso& /*dso*/, std::uint64_t offset) override {
    constexpr std::array kNames = {"main", "parse", "eval"};
    return perfhist::Symbol{kNames.at(offset / 100), offset - offset % 100};
  }
};

int fail(const perfhist::Status& status) {
  std::fprintf(stderr, "%s\n", status.message().c_str());
  return 1;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  perfhist::Evlist evlist({}, std::make_unique<Bytecode>());
  perfhist::Evsel& steps = evlist.add_evsel("steps");
  if (const auto status = evlist.add_mapping({.start = 0, .end = 300, .path = "script"}); !status.ok())
    return fail(status);
  for (std::uint64_t step = 0; step < 100; ++step) {
    const std::array<std::uint64_t, 2> leaf_first{step < 75 ? 200 + step : 100 + step, 10};
    if (const auto status = steps.add({.addresses = leaf_first}); !status.ok()) return fail(status);
  }

  const auto hists =
      create_hists(steps, perfhist::HistsOptions{.sort = "symbol", .children = true, .callchains = true});
  if (!hists.ok()) return fail(hists.status());
  const auto tree = create_callchain(*hists, 0);
  if (!tree.ok()) return fail(tree.status());
  for (std::uint32_t index = 0; index < tree->nodes().size(); ++index) {
    const perfhist::CallchainNode& node = tree->nodes()[index];
    std::printf("%*s%.0f%% %s\n", static_cast<int>(2 * node.depth), "",
                100 * hists->totals().share(node.total().period), tree->frame(index, 0).function.data());
  }
}
