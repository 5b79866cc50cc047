#include "objects/base/symbol_table.hpp"

#include <random>

#include "objects/base/demangle.hpp"
#include "support/catch.hpp"

using namespace perfhist::objects;

namespace {

struct Listed {
  std::string name;
  std::uint64_t start = 0x100;
  std::uint64_t size = 16;
  Binding binding = Binding::global;
};

SymbolTable table_of(const std::vector<Listed>& symbols) {
  std::string names;
  std::vector<SymbolTable::Entry> entries;
  for (const Listed& symbol : symbols) {
    entries.emplace_back(symbol.start, symbol.size, static_cast<std::uint32_t>(names.size()), symbol.binding);
    names += symbol.name + '\0';
  }
  return {names, entries, /*demangle=*/true};
}

std::string name_at(SymbolTable& table, std::uint64_t address) {
  const auto symbol = table.find(address);
  return symbol ? std::string(symbol->name) : "?";
}

std::string preferred(const std::vector<Listed>& aliases) {
  SymbolTable table = table_of(aliases);
  return name_at(table, 0x100);
}

}  // namespace

TEST_CASE("aliases are preferred in perf's order", "[symbols]") {
  CHECK(preferred({{.name = "unsized", .size = 0}, {.name = "a", .binding = Binding::weak}}) == "a");
  CHECK(preferred({{.name = "weak", .binding = Binding::weak}, {.name = "a", .binding = Binding::local}}) ==
        "a");
  CHECK(preferred({{.name = "local", .binding = Binding::local}, {"__a"}}) == "__a");
  CHECK(preferred({{"__longer"}, {"_a"}}) == "_a");
  CHECK(preferred({{"a"}, {"longer"}, {"b"}}) == "longer");
  CHECK(preferred({{"SyS_a"}, {"sys_a"}}) == "sys_a");
  CHECK(preferred({{"b"}, {"a"}}) == "b");
  CHECK(preferred({{"a"}, {"_ZN1n1fEv"}}) == "n::f");
  CHECK(preferred({{"a"}, {.name = "stretched", .size = 0}}) == "stretched");
}

TEST_CASE("an unsized symbol reaches the next, or one to two pages on", "[symbols]") {
  SymbolTable table = table_of({{"last", 0x1100, 0}, {"label", 0x100, 0}, {"sized", 0x200, 8}});
  CHECK(name_at(table, 0x1ff) == "label");
  CHECK(name_at(table, 0x208) == "?");
  CHECK(name_at(table, 0x2fff) == "last");
  CHECK(name_at(table, 0x3000) == "?");
}

TEST_CASE("an address goes to a covering symbol that starts last", "[symbols]") {
  std::mt19937 random(GENERATE(range(0U, 100U)));
  std::vector<Listed> symbols;
  symbols.reserve(20);
  for (int i = 0; i < 20; ++i) symbols.push_back({std::to_string(i), random() % 100, 1 + random() % 30});
  SymbolTable table = table_of(symbols);
  for (std::uint64_t address = 0; address < 140; ++address) {
    const auto covers = [&](const Listed& symbol) { return address - symbol.start < symbol.size; };
    std::optional<std::uint64_t> innermost;
    for (const Listed& symbol : symbols) {
      if (covers(symbol)) innermost = std::max(innermost.value_or(0), symbol.start);
    }
    const auto found = table.find(address);
    REQUIRE(found.has_value() == innermost.has_value());
    if (!found) continue;
    REQUIRE(found->start == *innermost);
    REQUIRE(covers(symbols[std::stoul(std::string(found->name))]));
  }
}

TEST_CASE("C++ and Rust names are demangled without parameters or hashes", "[symbols]") {
  CHECK(demangle("_ZNK1n1KIiE1fEi") == "n::K<int>::f");
  CHECK(demangle("_Z1fIiEvT_.cold") == "f<int>");
  CHECK(demangle("_ZN4core3ptr13drop$LT$T$GT$17h0123456789abcdefE") == "core::ptr::drop<T>");
  CHECK(demangle("_RNvNtCs1234_7mycrate3foo3bar") == "mycrate::foo::bar");
  for (const char* name : {"main", "i", "_Z", "_R", "_ZN3cut", ""}) CHECK(demangle(name) == name);
}

TEST_CASE("a name that expands exponentially stays mangled", "[symbols]") {
  const auto doubled = [](std::string_view back_references) {
    std::string name = "_Z1fI1pIiiE";
    for (const char c : back_references) name += std::string("S0_IS") + c + "_S" + c + "_E";
    return name + "Evv";
  };
  REQUIRE(demangle(doubled("1").c_str()) == "f<p<int, int>, p<p<int, int>, p<int, int> > >");
  const std::string name = doubled("123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  CHECK(demangle(name.c_str()) == name);
}
