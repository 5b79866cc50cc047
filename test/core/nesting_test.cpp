// Entry ops that nest, order entries, and are passed by reference.
#include <set>

#include "fixture.hpp"

using namespace perfhist;

namespace {

struct ThreadCounter {
  using Extension = std::set<int>;

  Status add_row(Extension& threads, const Row& row) {
    ++nr_rows;
    threads.insert(row.context.tid);
    return {};
  }
  static bool comes_before(const Extension& a, const Extension& b) { return a.size() > b.size(); }

  int nr_rows = 0;
};

/// Spells each entry's inner hists.
struct Speller {
  using Extension = std::string;

  Nesting<std::reference_wrapper<ThreadCounter>> nesting() const { return {.sort = sort, .ops = *counter}; }
  static Status add_inner(std::string& text, const ExtendedHists<std::set<int>>& inner) {
    for (const auto& entry : inner)
      text.append(entry.key().text).append("=" + std::to_string(entry.self.period) + " ");
    text += "of " + std::to_string(inner.hists.totals().base);
    return {};
  }

  ThreadCounter* counter;
  std::string sort = "symbol";
};

struct Threads : Guest {
  Threads() {
    add({"hot", "main"}, {1, 100}, 1);
    add({"shared", "main"}, {1, 1}, 1);
    add({"shared", "main"}, {1, 2}, 2);
    add({"warm"}, {1, 50}, 2);
  }
};

}  // namespace

TEST_CASE_METHOD(Threads, "ops order entries, the usual order breaks ties, and a reference is not copied") {
  ThreadCounter counter;
  const auto hists = must(create_hists(evsel, {.sort = "symbol"}, std::ref(counter)));
  std::string listed;
  for (const auto& entry : hists)
    listed.append(entry.key().text).append(std::to_string(entry.extension.size()));
  CHECK(listed == "shared2hot1warm1");
  CHECK(counter.nr_rows == 4);
}

TEST_CASE_METHOD(Threads, "an inner hists has its entry's rows, with children too") {
  ThreadCounter counter;
  const auto threads = must(create_hists(evsel, {.sort = "tid"}, Speller{&counter}));
  CHECK(threads.extensions == std::vector<std::string>{"hot=100 shared=1 of 101", "warm=50 shared=2 of 52"});

  const auto callers = must(create_hists(evsel, {.sort = "symbol", .children = true}, Speller{&counter}));
  REQUIRE(callers[0].key().text == "main");
  CHECK(callers[0].extension == "shared=3 hot=100 of 103");

  CHECK(create_hists(evsel, {}, Speller{&counter, "nonsense"}).status().code() == ErrorCode::invalid);
}
