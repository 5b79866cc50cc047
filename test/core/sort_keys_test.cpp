#include <sstream>

#include "fixture.hpp"

using namespace perfhist;

TEST_CASE("a prefix of several sort keys selects the one that it does in perf") {
  // From the column headers of `perf report -s PREFIX`, in perf 6.1.
  for (const auto& [prefix, name] : {std::pair("c", "comm"),
                                     {"d", "dso"},
                                     {"dso_", "dso_size"},
                                     {"in", "ins_lat"},
                                     {"l", "local_weight"},
                                     {"p", "pid"},
                                     {"s", "symbol"},
                                     {"srcf", "srcfile"},
                                     {"sym", "symbol"},
                                     {"symbol_", "symbol_size"},
                                     {"ti", "time"}}) {
    CAPTURE(prefix);
    const Result<SortKey> key = find_sort_key(prefix);
    REQUIRE(key.ok());
    CHECK(key->name == name);
  }
}

TEST_CASE("a prefix that perf does not settle must fit only one sort key") {
  CHECK(find_sort_key("TG")->name == "tgid");
  CHECK(find_sort_key("l:route")->name == "label");
  CHECK(find_sort_key("addr").status().message() ==
        "ambiguous sort key 'addr'; it could be addr_from, addr_to");
  CHECK(find_sort_key("t").status().message() == "ambiguous sort key 't'; it could be time, tlb, tid, tgid");
}

TEST_CASE("every sort key is selected by its own name") {
  const std::string message = find_sort_key("none").status().message(), start = "the keys are ";
  std::istringstream names(message.substr(message.find(start) + start.size()));
  int count = 0;
  for (std::string name; std::getline(names >> std::ws, name, ','); ++count)
    CHECK(find_sort_key(name)->name == name.substr(0, name.find(':')));
  CHECK(count > 40);
}
