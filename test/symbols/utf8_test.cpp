#include "syntax/utf8.hpp"

#include "fixture.hpp"

using namespace perfhist;

TEST_CASE("UTF-8 is decoded up to the ends of each length", "[text]") {
  const auto [bytes, code] = GENERATE(table<std::string, std::uint32_t>({{"\x7f", 0x7f},
                                                                         {"\xc2\x80", 0x80},
                                                                         {"\xdf\xbf", 0x7ff},
                                                                         {"\xe0\xa0\x80", 0x800},
                                                                         {"\xef\xbf\xbf", 0xffff},
                                                                         {"\xf0\x90\x80\x80", 0x10000},
                                                                         {"\xf4\x8f\xbf\xbf", 0x10ffff}}));
  const text::Character character = text::decode_utf8(bytes + "z").value_or(text::Character{});
  CHECK(std::uint32_t{character.code} == code);
  CHECK(character.length == bytes.size());
  CHECK_FALSE(text::decode_utf8(bytes.substr(0, bytes.size() - 1)));
}

TEST_CASE("overlong forms, surrogates and code past Unicode are not UTF-8", "[text]") {
  for (const char* bytes :
       {"\x80", "\xc1\xbf", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xc2z"})
    CHECK_FALSE(text::decode_utf8(bytes));
}

TEST_CASE("each byte of a refused character is escaped", "[text]") {
  std::string out = ">";
  CHECK(text::append_utf8(out, "z\xc3\xa9\xff\xc3\xbc", [](char32_t code) { return code != 0xe9; }) == 3);
  CHECK(out == ">z\\xc3\\xa9\\xff\xc3\xbc");
}
