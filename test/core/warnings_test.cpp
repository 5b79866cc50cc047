#include "perfhist/detail/evlist/object_source.hpp"
#include "perfhist/evlist.hpp"
#include "perfhist/hists.hpp"
#include "support/catch.hpp"

using namespace perfhist;

namespace {

/// Finds no object, and says so once for each.
struct MissingObjects final : Symbolizer, detail::ObjectSource {
  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    return object_of(detail::SharedDso(dso)).find_symbol(offset);
  }
  detail::ObjectSource* internal() override { return this; }
  detail::Object& object_of(const detail::SharedDso& dso) override {
    warnings.push_back({.kind = detail::WarningKind::unusable_file, .subject = dso->name, .object = dso});
    return nothing;
  }
  void preload(const detail::SharedDso& /*dso*/, detail::Resolution /*resolution*/,
               detail::WorkerPool& /*pool*/) override {}
  std::vector<detail::Warning> take_object_warnings() override { return std::exchange(warnings, {}); }

  detail::Object nothing;
  std::vector<detail::Warning> warnings;
};

}  // namespace

TEST_CASE("new warnings are ranked by weight, and those that a host has seen stay where they are") {
  Evlist evlist({}, std::make_unique<MissingObjects>());
  Evsel& evsel = evlist.add_evsel("cycles");
  const auto add_in = [&](const std::string& dso, std::int64_t period) {
    const Frame frame{.dso = dso, .address = 1};
    REQUIRE(evsel.add({.weight = {1, period}, .frames = {&frame, 1}}).ok());
  };
  add_in("/cold", 1);
  add_in("/hot", -9);
  add_in("/warm", 5);
  REQUIRE(create_hists(evsel).ok());
  REQUIRE(evlist.warnings() ==
          std::deque<std::string>{"no symbols from hot", "no symbols from warm", "no symbols from cold"});

  const char* const first = evlist.warnings()[0].c_str();
  for (int index = 0; index < 100; ++index) add_in("/hotter" + std::to_string(index), 100 + index);
  REQUIRE(create_hists(evsel).ok());
  CHECK(evlist.warnings().size() == 103);
  CHECK(evlist.warnings()[0].c_str() == first);
  CHECK(evlist.warnings()[3] == "no symbols from hotter99");
}

TEST_CASE("the warnings of a host's symbolizer are ranked too") {
  struct Complainer final : Symbolizer {
    std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t /*offset*/) override {
      texts.emplace_back(dso.name);
      return {};
    }
    std::vector<std::string> take_warnings() override { return std::exchange(texts, {}); }
    std::vector<std::string> texts;
  };
  Evlist evlist({}, std::make_unique<Complainer>());
  Evsel& evsel = evlist.add_evsel("cycles");
  for (const auto& [dso, period] : {std::pair("/cold", 1), {"/hot", 9}}) {
    const Frame frame{.dso = dso, .address = 1};
    REQUIRE(evsel.add({.weight = {1, period}, .frames = {&frame, 1}}).ok());
  }
  REQUIRE(create_hists(evsel).ok());
  CHECK(evlist.warnings() == std::deque<std::string>{"hot", "cold"});
}

static_assert(!std::is_convertible_v<detail::StackId, detail::ContextId> &&
              !std::is_convertible_v<std::uint32_t, detail::LocationId> &&
              !std::is_convertible_v<detail::RowId, std::uint32_t>);
