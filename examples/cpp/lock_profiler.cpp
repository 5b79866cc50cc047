// A lock profiler: each sample is one wait, and its period is the nanoseconds waited. The waits are made up,
// so that every run prints the same.
#include <cinttypes>
#include <optional>
#include <perfhist/perfhist.hpp>
#include <set>

#include "must.hpp"

namespace ph = perfhist;

namespace {

void add_wait(ph::Evsel& waits, const char* lock, const char* function, int tid, std::int64_t nanoseconds) {
  const ph::Label labels[] = {{.key = "lock", .text = lock}};
  const ph::Frame frames[] = {{.function = function}, {.function = "main"}};  // Leaf first.
  must(waits.add({.weight = {1, nanoseconds}, .context = {.tid = tid, .labels = labels}, .frames = frames}));
}

struct Contention {
  std::set<std::int32_t> threads;
  double count = 0, period = 0;
  std::optional<ph::Hists> waiters;

  double mean() const { return period / count; }
};

struct ContentionOps {
  using Extension = Contention;

  static ph::Status add_row(Contention& lock, const ph::Row& row) {
    lock.threads.insert(row.context.tid);
    lock.count += row.exact_count;
    lock.period += row.exact_period;
    return {};
  }

  static bool comes_before(const Contention& a, const Contention& b) { return a.mean() > b.mean(); }

  static ph::Nesting<> nesting() { return {.sort = "symbol"}; }

  static ph::Status add_inner(Contention& lock, ph::ExtendedHists<ph::NoEntryOps::Extension> inner) {
    lock.waiters = std::move(inner.hists);
    return {};
  }
};

void print_locks(ph::Evsel& waits) {
  const auto locks = must(create_hists(waits, {.sort = "label:lock"}, ContentionOps()));
  for (const auto& lock : locks) {
    const ph::Distribution& periods = lock.distribution();
    std::printf("%s: %.1f%%, threads %zu, mean %.2g, p50 %" PRId64 ", max %" PRId64 "\n",
                lock.key().text.data(), 100 * lock.share(), lock.extension.threads.size(),
                lock.extension.mean(), periods.percentile(50), periods.max());
    for (const auto& waiter : *lock.extension.waiters)
      std::printf("  %.0f%% %s\n", 100 * waiter.share(), waiter.key().text.data());
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  ph::Evlist evlist({.distributions = true});
  ph::Evsel& waits = evlist.add_evsel("waits", "nanoseconds");

  add_wait(waits, "log", "flush", 3, 10'000'000'000);
  for (int tick = 0; tick < 30; ++tick) {
    must(decay(evlist));
    for (int turn = 0; turn < 300; ++turn) add_wait(waits, "queue", "push", 1, 1000);
    for (int turn = 0; turn < 100; ++turn) add_wait(waits, "queue", "pop", 2, 9000);
  }
  print_locks(waits);
}
