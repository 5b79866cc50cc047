#include "fixture.hpp"

using namespace perfhist;
using namespace perfhist::test;

namespace {

const std::string kallsyms =
    "ffffffff81000000 T _text\n"
    "ffffffff81000100 t first\n"
    "ffffffff81000180 r read_only\n"
    "ffffffff81000190 t $x\n"
    "ffffffff81000200 W _ZN4last1fEv\n"
    "ffffffffc0000000 t in_module\t[snd]\n";

constexpr std::uint64_t base = 0xffffffff9a000000;

Dso foreign_kernel() {
  return {.kind = DsoKind::kernel,
          .path = "[kernel.kallsyms]",
          .base = base,
          .system = {.release = "0.1-other", .reference_symbol = "_text"}};
}

}  // namespace

TEST_CASE_METHOD(SymbolsFixture, "kallsyms is moved to the recorded address", "[symbols]") {
  Dso kernel = foreign_kernel();
  SECTION("given") { options.kallsyms = write("/kallsyms", kallsyms); }
  SECTION("cached") {
    kernel.build_id = library_id;
    write("/.debug" + library_id_path + "/kallsyms", kallsyms);
  }
  SECTION("saved by an editor") {
    options.kallsyms = write("/kallsyms",
                             "\xef\xbb\xbf# saved\r\n\r\nFFFFFFFF81000200 W _ZN4last1fEv \r\n"
                             "ffffffff81000000\tT\t_text\r\n  ffffffff81000100  t  first");
  }
  CHECK(name_at(kernel, base - 1) == "?");
  CHECK(name_at(kernel, base + 0xff) == "_text");
  CHECK(name_at(kernel, base + 0x1ff) == "first");
  CHECK(symbolizer().find_symbol(kernel, base + 0x1ff).value().start == base + 0x100);
  CHECK(name_at(kernel, base + 0x1fff) == "_ZN4last1fEv");
  CHECK(name_at(kernel, base + 0x2000) == "?");
  CHECK(symbolizer().take_warnings().empty());
}

TEST_CASE_METHOD(SymbolsFixture, "a long kallsyms loses no line", "[symbols]") {
  constexpr std::uint64_t count = 20000;
  std::ostringstream text;
  text << "1000 T _text\n";
  for (std::uint64_t i = 1; i < count; ++i) text << std::hex << 0x1000 + i << " t f" << std::dec << i << '\n';
  options.kallsyms = write("/kallsyms", text.str());
  const Dso kernel = foreign_kernel();
  for (std::uint64_t i = 1; i < count; ++i) REQUIRE(name_at(kernel, base + i) == "f" + std::to_string(i));
}

TEST_CASE_METHOD(SymbolsFixture, "an unusable kallsyms gives a warning with the cause", "[symbols]") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"0000000000000000 T _text\n0000000000000000 t first\n", "kptr_restrict"},
      {"1000 T _text\nnonsense\n", "line 2"},
      {std::string(100000, 'f'), "line 1"},
      {"1000 T _text\r1010 t first\r", "line 1"},
      {"1000 T first\n", "lacks _text"},
      {"", "no kernel symbols"},
  }));
  options.kallsyms = write("/kallsyms", text);
  CHECK(name_at(foreign_kernel(), base) == "?");
  CHECK_THAT(only_warning(), has_text(options.kallsyms) && has_text(cause));
}

TEST_CASE_METHOD(SymbolsFixture, "another kernel is not named from the running one", "[symbols]") {
  Dso kernel = foreign_kernel();
  kernel.build_id = GENERATE(as<std::string>(), "", library_id);
  CHECK(name_at(kernel, base + 0x1000) == "?");
  CHECK_THAT(only_warning(), has_text("set `kallsyms`"));
}

TEST_CASE_METHOD(SymbolsFixture, "a vmlinux of the recorded build is moved to the recorded address",
                 "[symbols]") {
  SECTION("given") { options.vmlinux = FIXTURES "/full.so"; }
  SECTION("found by release") {
    options.symfs = root;
    write("/usr/lib/debug/boot/vmlinux-0.1-other", fixture_bytes("linked.debug"));
  }
  Dso kernel = foreign_kernel();
  kernel.system.reference_symbol = "exported";
  kernel.build_id = library_id;
  const std::uint64_t address = base + place_of("far_away").address - place_of("exported").address;
  CHECK(name_at(kernel, address) == "far_away");

  kernel.build_id = "abcdef";
  CHECK(name_at(kernel, address) == "?");
  CHECK_THAT(only_warning(), has_text("or `vmlinux`"));
}
