// An emulator that profiles its guest by basic block, and compares two models of a processor.
#include <array>
#include <cinttypes>
#include <memory>
#include <perfhist/perfhist.hpp>

#include "must.hpp"

namespace ph = perfhist;

namespace {

enum class Op : std::uint8_t { add, load, divide, call, loop, ret };

constexpr std::uint64_t kMain = 0x100, kAverage = 0x103;
constexpr std::array kProgram = {Op::call, Op::add,    Op::loop,  // main
                                 Op::load, Op::divide, Op::ret};  // average

struct Processor {
  std::uint32_t divide_cycles;
  std::uint32_t miss_cycles;  // Every fourth load misses the cache.
};

class GuestSymbols : public ph::Symbolizer {
  std::optional<ph::Symbol> find_symbol(const ph::Dso& /*dso*/, std::uint64_t offset) override {
    return offset < kAverage ? ph::Symbol{"main", kMain} : ph::Symbol{"average", kAverage};
  }
};

/// The older branch only says where the block started. It has no cycles, so its own block is not counted
/// twice.
void add_block(ph::Evsel& evsel, const ph::Branch& taken, const ph::Branch& before) {
  const ph::Branch newest_first[] = {taken, {.from = before.from, .to = before.to}};
  must(evsel.add({.ip = taken.from, .branches = newest_first}));
}

ph::BlockHists run(const Processor& processor) {
  ph::Evlist evlist({}, std::make_unique<GuestSymbols>());
  must(evlist.add_mapping({.start = 0, .end = 0x1000, .path = "rom"}));
  ph::Evsel& evsel = evlist.add_evsel("branches");

  ph::Branch latest{.from = kAverage - 1, .to = kMain};
  std::uint32_t cycles = 0;
  for (std::uint64_t at = kMain, trips = 0; trips < 1000;) {
    const Op op = kProgram.at(at - kMain);
    cycles += op == Op::divide ? processor.divide_cycles : 1;
    if (op == Op::load && trips % 4 == 0) cycles += processor.miss_cycles;
    if (op == Op::loop) ++trips;
    const std::uint64_t next = op == Op::call   ? kAverage
                               : op == Op::ret  ? kMain + 1
                               : op == Op::loop ? kMain
                                                : at + 1;
    if (next != at + 1) {
      const ph::Branch taken{.from = at, .to = next, .cycles = std::exchange(cycles, 0)};
      add_block(evsel, taken, std::exchange(latest, taken));
    }
    at = next;
  }
  return must(create_block_hists(evsel));  // A snapshot outlives its evlist.
}

void print_range(const ph::Block& block) {
  std::printf("%s+%" PRIu64 "..%" PRIu64, block.end.function.data(), block.start.symbol_offset,
              block.end.symbol_offset);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  const ph::BlockHists before = run({.divide_cycles = 20, .miss_cycles = 0});
  const ph::BlockHists after = run({.divide_cycles = 8, .miss_cycles = 3});
  for (const ph::Block& block : before) {
    print_range(block);
    std::printf(": %" PRId64 " runs, average %.2f\n", block.count, block.exact_average_cycles());
  }

  const ph::Diff diff = must(ph::create_diff({&before, &after}));
  for (const auto& pair : diff) {
    const ph::DiffValue& change = pair.value(1);
    if (change.exact_result.value_or(0) == 0) continue;
    print_range(after[change.index]);
    std::printf(": %+.2f cycles\n", *change.exact_result);
  }
}
