// An interpreter's profiler, on the header-only core. Both of its files include all of that.
#include <cstdio>

#include "interpreter.hpp"

namespace {

int fail(const perfhist::Status& status) {
  std::fprintf(stderr, "%s\n", status.message().c_str());
  return 1;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  auto evlist = profile_script();
  if (!evlist.ok()) return fail(evlist.status());
  const auto hists = create_hists(evlist->evsel(0), {.sort = "symbol", .children = true, .callchains = true});
  if (!hists.ok()) return fail(hists.status());
  const auto tree = create_callchain(*hists, 0);
  if (!tree.ok()) return fail(tree.status());
  for (std::uint32_t index = 0; index < tree->nodes().size(); ++index) {
    const perfhist::CallchainNode& node = tree->nodes()[index];
    std::printf("%*s%.0f%% %s\n", static_cast<int>(2 * node.depth), "",
                100 * hists->totals().share(node.total().period), tree->frame(index, 0).function.data());
  }
}
