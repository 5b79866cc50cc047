#pragma once
// What the tests of the symbolizer share.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "perfhist/elf_symbolizer.hpp"
#include "support/catch.hpp"

namespace perfhist::test {

inline const std::string library_id = "00112233445566778899aabbccddeeff";
inline const std::string library_id_path = "/.build-id/00/112233445566778899aabbccddeeff";

inline std::string fixture_bytes(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(FIXTURES "/" + name, std::ios::binary).rdbuf();
  return bytes.str();
}

/// An empty folder that is also `$HOME`, and a symbolizer that is made on first use.
class SymbolsFixture {
 public:
  SymbolsFixture() {
    REQUIRE(::mkdtemp(root.data()) != nullptr);
    ::setenv("HOME", root.c_str(), 1);
  }
  ~SymbolsFixture() {
    std::error_code ignored;
    std::filesystem::remove_all(root, ignored);
  }

  /// Returns the whole path.
  std::string write(const std::string& path, const std::string& bytes) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path, std::ios::binary) << bytes;
    return root + path;
  }

  Symbolizer& symbolizer() {
    if (!symbolizer_) {
      auto created = create_elf_symbolizer(options);
      REQUIRE(created.status().message().empty());
      symbolizer_ = *std::move(created);
    }
    return *symbolizer_;
  }

  /// `?` where there is no symbol.
  std::string name_at(const Dso& dso, std::uint64_t offset) {
    const auto symbol = symbolizer().find_symbol(dso, offset);
    return symbol ? std::string(symbol->name) : "?";
  }

  std::string only_warning() {
    const auto warnings = symbolizer().take_warnings();
    REQUIRE(warnings.size() == 1);
    return warnings[0];
  }

  std::string root = std::filesystem::temp_directory_path() / "perfhist-symbols-XXXXXX";
  SymbolOptions options;

 private:
  std::unique_ptr<Symbolizer> symbolizer_;
};

/// Where objdump says a symbol of the fixture library is.
struct Place {
  std::uint64_t address;
  std::uint64_t offset;
};

inline Place place_of(const std::string& symbol) {
  const std::string text = fixture_bytes("full.disassembly");
  const std::string label = " <" + symbol + "> (File Offset: ";
  for (std::size_t at = text.find(label); at != text.npos; at = text.find(label, at + 1)) {
    if (text[text.find('\n', at) - 1] != ':') continue;  // A mention, not the heading.
    return {std::strtoull(&text[text.rfind('\n', at)], nullptr, 16),
            std::strtoull(&text[at + label.size()], nullptr, 16)};
  }
  FAIL("objdump does not list " << symbol);
  return {};
}

inline std::uint64_t offset_of(const std::string& symbol) { return place_of(symbol).offset; }

}  // namespace perfhist::test
