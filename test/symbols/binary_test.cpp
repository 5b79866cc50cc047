#include <sys/stat.h>

#include <random>

#include "fixture.hpp"
#include "perfhist/detail/evlist/object_source.hpp"

using namespace perfhist;
using namespace perfhist::test;

TEST_CASE_METHOD(SymbolsFixture, "offsets are named by the segment that holds them", "[symbols]") {
  const Dso dso{.path = FIXTURES "/full.so", .build_id = library_id};
  const Place near = place_of("exported"), far = place_of("far_away");
  REQUIRE(near.address - near.offset != far.address - far.offset);
  for (const char* name : {"exported", "internal", "far_away", "getpid@plt", "getppid@plt", "rand@plt"}) {
    CHECK(name_at(dso, offset_of(name)) == name);
    CHECK(symbolizer().find_symbol(dso, offset_of(name) + 3).value().start == offset_of(name));
  }
  CHECK(name_at(dso, 0) == "?");
  CHECK(name_at(dso, UINT64_MAX) == "?");
  CHECK(symbolizer().take_warnings().empty());
}

TEST_CASE_METHOD(SymbolsFixture, "an object gives the bytes of its code", "[symbols]") {
  const detail::SharedDso full({.path = FIXTURES "/full.so"}), missing({.path = "/nonexistent"});
  detail::Object& object = symbolizer().internal()->object_of(full);
  std::string code(8, '\0');
  for (const char* name : {"exported", "far_away"}) {
    REQUIRE(object.read_code(offset_of(name), code).value_or(detail::CodeFacts()).size == code.size());
    CHECK(code == fixture_bytes("full.so").substr(offset_of(name), code.size()));
  }
  CHECK_FALSE(object.read_code(UINT64_MAX, code));
  CHECK_FALSE(symbolizer().internal()->object_of(missing).read_code(0, code));
}

TEST_CASE_METHOD(SymbolsFixture, "demangling can be turned off", "[symbols]") {
  options.demangle = GENERATE(true, false);
  CHECK(name_at({.path = FIXTURES "/full.so"}, offset_of("_ZNK1n1KIiE1fEi")) ==
        (options.demangle ? "n::K<int>::f" : "_ZNK1n1KIiE1fEi"));
}

TEST_CASE_METHOD(SymbolsFixture, "a stripped binary names only what it exports", "[symbols]") {
  const Dso dso{.path = write("/a.so", fixture_bytes("stripped.so"))};
  CHECK(name_at(dso, offset_of("exported")) == "exported");
  CHECK(name_at(dso, offset_of("internal")) == "?");
}

TEST_CASE_METHOD(SymbolsFixture, "a debug file is found wherever perf looks", "[symbols]") {
  const std::string path = GENERATE(
      as<std::string>(), "/usr/lib/linked.debug", "/usr/lib/.debug/linked.debug",
      "/usr/lib/debug/usr/lib/linked.debug", "/.debug" + library_id_path + "/debug",
      "/usr/lib/debug/usr/lib/a.so.debug", "/usr/lib/debug/usr/lib/a.so",
      "/usr/lib/debug" + library_id_path + ".debug", "/usr/lib/.debug/a.so", "/usr/lib/debug/lib/a.so");
  CAPTURE(path);
  options.symfs = root;
  write("/usr/lib/a.so", fixture_bytes("stripped.so"));
  write(path, fixture_bytes("linked.debug"));
  for (const char* name : {"internal", "far_away", "rand@plt"}) {
    CHECK(name_at({.path = "/usr/lib/a.so"}, offset_of(name)) == name);
  }
}

TEST_CASE_METHOD(SymbolsFixture, "the debug file of another build is passed over", "[symbols]") {
  std::string debug = fixture_bytes("linked.debug");
  debug.at(debug.find("\x11\x22\x33\x44\x55")) = 0;
  write("/linked.debug", debug);
  CHECK(name_at({.path = write("/a.so", fixture_bytes("stripped.so"))}, offset_of("internal")) == "?");
}

TEST_CASE_METHOD(SymbolsFixture, "the cache stands in for a replaced binary", "[symbols]") {
  write("/.debug" + library_id_path + GENERATE("/elf", ""), fixture_bytes("full.so"));
  const Dso dso{.path = write("/a.so", "rebuilt"), .build_id = library_id + GENERATE("", "00000000")};
  CHECK(name_at(dso, offset_of("internal")) == "internal");
  CHECK(symbolizer().take_warnings().empty());
}

TEST_CASE_METHOD(SymbolsFixture, "a rebuilt binary gives one warning and no names", "[symbols]") {
  Dso dso{.path = write("/a.so", fixture_bytes("full.so"))};
  struct stat info = {};
  REQUIRE(::stat(dso.path.c_str(), &info) == 0);
  dso.identity.inode = info.st_ino;
  dso.identity.in_use_at = (info.st_mtim.tv_sec + 1) * 1'000'000'000;
  REQUIRE(name_at(dso, offset_of("exported")) == "exported");

  SECTION("by build id") { dso.build_id = library_id + "00000001"; }
  SECTION("by inode") { ++dso.identity.inode; }
  SECTION("by time") { *dso.identity.in_use_at -= 2'000'000'000; }
  CHECK(name_at(dso, offset_of("exported")) == "?");
  CHECK(name_at(dso, offset_of("internal")) == "?");
  CHECK_THAT(only_warning(), has_text(dso.path) && has_text("record again"));
  CHECK(symbolizer().take_warnings().empty());
}

TEST_CASE_METHOD(SymbolsFixture, "an unusable file gives a warning with the cause", "[symbols]") {
  REQUIRE(::mkfifo((root + "/fifo").c_str(), 0600) == 0);
  write("/text", "#!/bin/sh\n");
  write("/cut", fixture_bytes("full.so").substr(0, 5000));
  write("/debug", fixture_bytes("linked.debug"));
  const auto [name, cause] = GENERATE(table<std::string, std::string>({{"/missing", "No such file"},
                                                                       {"/fifo", "not a regular file"},
                                                                       {"/text", "not an ELF file"},
                                                                       {"/cut", "damaged"},
                                                                       {"/debug", "only a debug file"}}));
  CHECK(name_at({.path = root + name}, offset_of("exported")) == "?");
  CHECK_THAT(only_warning(), has_text(root + name + ": " + cause));
}

TEST_CASE_METHOD(SymbolsFixture, "a damaged binary gives a name or at most one warning", "[symbols]") {
  const std::string whole = fixture_bytes("full.so");
  const std::uint64_t offsets[] = {offset_of("exported"), offset_of("rand@plt")};
  std::mt19937 random(1);
  int named = 0, warned = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    for (int i = 0; i < 30; ++i) {
      const std::size_t distance = random() % 2000;  // The headers are at the two ends.
      bytes[i % 2 == 0 ? distance : bytes.size() - 1 - distance] = static_cast<char>(random());
    }
    const Dso dso{.path = write("/" + std::to_string(round), bytes)};
    std::size_t names = 0;
    for (const std::uint64_t offset : offsets) names += name_at(dso, offset) != "?";
    const std::size_t warnings = symbolizer().take_warnings().size();
    CHECK(warnings <= (names == 0 ? 1 : 0));
    named += names != 0;
    warned += warnings != 0;
  }
  CHECK(named > 0);
  CHECK(warned > 0);
}

TEST_CASE_METHOD(SymbolsFixture, "no file stays open", "[symbols]") {
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = open_files();
  REQUIRE(name_at({.path = FIXTURES "/stripped.so"}, offset_of("internal")) == "internal");
  CHECK(open_files() == before);
}

TEST_CASE_METHOD(SymbolsFixture, "the vdso of another kernel comes only from the cache", "[symbols]") {
  Dso vdso{.kind = DsoKind::vdso, .path = "[vdso]", .system = {.release = "0.1-other"}};
  CHECK(name_at(vdso, offset_of("exported")) == "?");
  CHECK_THAT(only_warning(), has_text("another kernel"));

  write("/.debug" + library_id_path + "/vdso", fixture_bytes("full.so"));
  vdso.build_id = library_id;
  CHECK(name_at(vdso, offset_of("exported")) == "exported");
}

TEST_CASE_METHOD(SymbolsFixture, "the vdso of this kernel comes from this process", "[symbols]") {
  std::string names;
  for (std::uint64_t offset = 0; offset < 16384; offset += 4) {
    names += name_at({.kind = DsoKind::vdso, .path = "[vdso]"}, offset);
  }
  CHECK_THAT(names, has_text("clock_gettime"));
}

TEST_CASE_METHOD(SymbolsFixture, "an option with an unusable path is refused", "[symbols]") {
  const std::string missing = root + "/missing", text = write("/text", "text");
  CHECK_THAT(create_elf_symbolizer({.symfs = text}).status().message(), has_text("symfs " + text));
  CHECK_THAT(create_elf_symbolizer({.kallsyms = missing}).status().message(),
             has_text("kallsyms " + missing));
  CHECK_THAT(create_elf_symbolizer({.vmlinux = text}).status().message(), has_text("not an ELF file"));
}
