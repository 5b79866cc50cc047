// No pattern crashes, runs for long or matches wrongly.
#include <pthread.h>

#include <random>
#include <regex>

#include "fixture.hpp"

using namespace perfhist;

namespace {

/// The names that pass `--focus pattern`, or the error.
std::string focused(const std::string& pattern, const std::vector<std::string>& names) {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("event");
  auto period = static_cast<std::int64_t>(names.size());
  for (const std::string& name : names) {
    const Frame frame{.function = name};
    if (!evsel.add({.weight = {1, period--}, .frames = {&frame, 1}}).ok()) return "not added";
  }
  const Result<Hists> hists =
      create_hists(evsel, {.sort = "symbol", .view = {.filters = {{FilterKind::focus, pattern}}}});
  if (!hists.ok())
    return (hists.status().code() == ErrorCode::limit ? "limit: " : "error: ") + hists.status().message();
  std::string found;
  for (const auto& entry : *hists) found.append(found.empty() ? "" : " ").append(entry.key().text);
  return found;
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

}  // namespace

TEST_CASE("patterns mean what ECMAScript says") {
  const std::vector<std::string> names = {"foo", "xfoo", "FOO", "x.foo", "foobar", "barfoo"};
  for (const auto& [pattern, expected] : {std::pair("(?=^foo)", "foo foobar"),
                                          {"(?!^)foo", "xfoo x.foo barfoo"},
                                          {"(?=\\bfoo)", "foo x.foo foobar"},
                                          {"(?=\\Bfoo)", "xfoo barfoo"},
                                          {"x(?=^f)", ""},
                                          {"(?=foo$)", "foo xfoo x.foo barfoo"},
                                          {"(?=.*foo)(?=.*bar)", "foobar barfoo"},
                                          {"^(?!x)[a-z]{3}$", "foo"},
                                          {"(?=.*r)f", "foobar"},
                                          {"(?=.*o)f", "foo xfoo x.foo foobar barfoo"},
                                          {"(?=.*F|r)", "FOO foobar barfoo"},
                                          {"(?=.*F)|r", "FOO foobar barfoo"},
                                          {"(?=.*x).*[.]", "x.foo"},
                                          {"^F|r$", "FOO foobar"},
                                          {"(?i)^foo$", "foo FOO"},
                                          {"(?i)^[E-G]O+$", "foo FOO"},
                                          {"[[:upper:]]", "FOO"},
                                          {"^[^]foo", "xfoo"},
                                          {"[]", ""},
                                          {"\\u0046\\x4f", "FOO"},
                                          {"^\\(?[(?i]?F", "FOO"},
                                          {"\\z", ""},
                                          {"b\\a\\r|\\h", ""},
                                          {"\\FO", "FOO"},
                                          {"[.a.]", "x.foo foobar barfoo"},
                                          {"[::]|\\v", ""},
                                          {"^[[:upper:]]+$", "FOO"},
                                          {"^\\x46+O{2,}$", "FOO"},
                                          {"^.{4,}?o$", "x.foo barfoo"},
                                          {"^(x|\\.)+fo+$", "xfoo x.foo"}}) {
    CAPTURE(pattern);
    CHECK(focused(pattern, names) == expected);
  }
  for (const char* pattern : {"a)(b", "(a", "(o)\\1", "a(?i)b", "[b-a]", "(*UTF)a", "\\Q[\\Ea{9999}"})
    CHECK(focused(pattern, names).starts_with("error: "));
  CHECK(focused("(o)\\1", names).ends_with("back-references are not supported"));
  for (const char* pattern : {"a$", "a.", "b.c"}) CHECK(focused(pattern, {"a\n", "b\rc"}).empty());
}

TEST_CASE("a pattern that would run for long is refused") {
  const std::string name = repeated("a", 100'000);
  CHECK(focused("(?=.*foo)(?=.*bar)a", {name}).starts_with("limit: "));
  CHECK(focused("(?=.*foo)(?=.*bar)", {name}).empty());
  CHECK(focused("^(?=.*foo)(?=.*bar)", {name}).empty());
  const std::string nested = focused("^(a*)*b", {name});
  CHECK((nested.empty() || nested.starts_with("limit: ")));
}

TEST_CASE("the limit on a pattern's work is for all names together") {
  // The lookahead reads the rest of the name from each start: 8 million steps, which alone is within the
  // limit.
  const std::string name = repeated("a", 4000);
  std::vector<std::string> names;
  for (int index = 0; index < 100; ++index) names.push_back(name + std::to_string(index));
  CHECK(focused("(?=.*b)a", {name}).empty());
  CHECK(focused("(?=.*b)a", names).starts_with("limit: "));
}

TEST_CASE("repeats take one pass over long names") {
  // To start afresh at each byte, or to backtrack, would pass the limit on steps.
  std::vector<std::string> names;
  for (int index = 0; index < 10; ++index)
    names.push_back(repeated("std::vector<a>::", 1000) + std::to_string(index));
  names.push_back(names[0] + "::insertImpl");
  for (const char* pattern :
       {".+Impl$", "malloc|.*Impl$", "std::.*::.*::(insert|erase)", "[^ ]{2,}I\\w+", "(.+)+Impl"}) {
    CAPTURE(pattern);
    CHECK(focused(pattern, names) == names.back());
  }
}

TEST_CASE("random patterns match what std::regex says they do") {
  const std::vector<std::string> names = {"a", "ab", "aab", "abab", "b:a", "ba.", "bbb", "a:b:ab"};
  const std::vector<std::string> atoms = {"a",    "b",   ".",   ":",      "[ab]",
                                          "[^a]", "\\w", "\\.", "(a|b:)", "(?:ab?)"};
  const std::vector<std::string> repeats = {"", "", "*", "+", "?", "+?", "{2}", "{1,}", "{0,2}", "{2,}?"};
  const std::vector<std::string> joints = {"", "", "", "", "|", "$", "|^", "(?=a)", "(?!b+$)"};
  std::mt19937 random(1);
  const auto one_of = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  for (int round = 0; round < 300; ++round) {
    std::string pattern, expected;
    for (int item = 0; item <= round % 4; ++item) {
      for (const auto* choices : {&atoms, &repeats, &joints}) pattern += one_of(*choices);
    }
    const std::regex model(pattern);
    for (const std::string& name : names) {
      if (std::regex_search(name, model)) expected.append(expected.empty() ? "" : " ").append(name);
    }
    CAPTURE(pattern);
    CHECK(focused(pattern, names) == expected);
  }
}

TEST_CASE("a long list of names, or a lookahead, works on many names") {
  std::vector<std::string> names;
  std::string list = "^never$";
  for (int index = 0; index < 2000; ++index)
    names.push_back(repeated("part::", 12) + "item_" + std::to_string(index));
  for (int index = 0; index < 100; ++index) list += "|part::other_" + std::to_string(index);
  CHECK(focused(list + "|item_7$", names) == names[7]);
  CHECK(focused("(?=.*item_7$)(?=.*part)", names) == names[7]);
  CHECK(focused("^(?!.*(" + list + "))", {"part::other_7", "work"}) == "work");
  CHECK(focused("(?=.*b)", {"a\nb"}) == "a\nb");
}

#ifndef __SANITIZE_ADDRESS__  // Its frames are several times as large.
TEST_CASE("no pattern overflows a stack of 1 MiB") {
  struct Job {
    std::string pattern, result;
  };
  for (const std::string& pattern :
       {std::string("(||||||||||||)+{1900}#"), repeated("(", 1000) + "#" + repeated(")", 1000),
        repeated("(?=", 400) + "#" + repeated(")", 400), repeated("a?", 1000) + "#",
        "(" + repeated("|", 2000) + ")#", std::string("(a?){400}#"), std::string("(.|w)*#")}) {
    Job job{pattern};
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE((pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 1 << 20) == 0));
    const auto work = [](void* given) -> void* {
      Job& own = *static_cast<Job*>(given);
      own.result = focused(own.pattern, {"work", repeated("w", own.pattern.size() < 10 ? 100'000 : 10)});
      return nullptr;
    };
    REQUIRE((pthread_create(&thread, &attributes, work, &job) == 0 && pthread_join(thread, nullptr) == 0));
    pthread_attr_destroy(&attributes);
    CAPTURE(pattern, job.result);
    CHECK((job.result.empty() || job.result.starts_with("limit: ")));
  }
}
#endif
