// What the judge says of each combination of evidence. Times are in seconds: the file was written at 10 and
// ran at 100, and the recording ended at 200.
#include "objects/find/match.hpp"

#include <functional>
#include <optional>

#include "support/catch.hpp"

using namespace perfhist;
using detail::Identity, detail::Provenance;
using objects::Candidate, objects::Mismatch;

namespace {

constexpr detail::EpochTime at(int second) { return second * 1'000'000'000LL + 1; }

struct Evidence {
  Dso ran{.identity = {.origin = Provenance::this_host,
                       .device = 8,
                       .inode = 50,
                       .generation = 7,
                       .in_use_at = at(100),
                       .recorded_until = at(200)}};
  Candidate candidate{.file = {.device = 8,
                               .inode = 50,
                               .size = 4096,
                               .generation = 7,
                               .modified_at = at(10),
                               .changed_at = at(10),
                               .created_at = at(10)},
                      .path = "/srv/app",
                      .build_id = "aa"};
  Identity& identity = ran.identity;
  objects::FileIdentity& file = candidate.file;

  void write(int second) { file.modified_at = file.changed_at = at(second); }
  void touch(int second) { file.changed_at = at(second); }
  void replace(int second) {
    write(second);
    file.created_at = at(second);
    file.inode = 51;
  }
};

template <typename Verdict>
struct Row {
  const char* story;
  Verdict expected;
  std::function<void(Evidence&)> change;
};

}  // namespace

TEST_CASE("a file is the one that ran only if all the evidence agrees", "[identity]") {
  using enum Mismatch;
  // clang-format off
  const Row<Mismatch> rows[] = {
      {"left alone", none, [](Evidence&) {}},
      {"on a file system that shows another device", none, [](Evidence& e) { e.file.device = 9; }},
      {"in an overlay that numbers its layers", none, [](Evidence& e) { e.file.inode |= 1ULL << 62; }},
      {"dated in the future", none, [](Evidence& e) { e.file.modified_at = at(999); }},
      {"replaced", replaced, [](Evidence& e) { e.replace(150); }},
      {"in another root", replaced, [](Evidence& e) { e.replace(5); }},
      {"its inode was used again", replaced, [](Evidence& e) { e.file.generation = 8; }},
      {"likewise, with no generations", replaced,
       [](Evidence& e) { e.file.generation = 0; e.file.created_at = at(150); e.touch(150); }},
      {"overwritten", overwritten, [](Evidence& e) { e.write(101); }},
      {"overwritten by cp -p", touched, [](Evidence& e) { e.touch(101); }},
      {"linked by perf", none, [](Evidence& e) { e.touch(200); e.file.nr_links = 2; }},
      {"written once, and linked later", none, [](Evidence& e) { e.touch(201); e.file.nr_links = 2; }},
      {"linked later, or worse", touched, [](Evidence& e) { e.write(50); e.touch(201); e.file.nr_links = 2; }},
      {"set back, and linked later", touched, [](Evidence& e) { e.write(5); e.touch(201); e.file.nr_links = 2; }},
      {"a package's file, linked later", none,
       [](Evidence& e) { e.touch(201); e.file.modified_at = at(3) - 1; e.candidate.path = "/usr/lib/libc.so"; }},
      {"deleted, and mapped all along", none,
       [](Evidence& e) { e.touch(101); e.file.nr_links = 0; e.candidate.is_mapped = true; }},
      {"deleted, and loaded again before", touched, [](Evidence& e) { e.touch(101); e.file.nr_links = 0; }},
      {"deleted after its time was set back", touched,
       [](Evidence& e) { e.touch(101); e.file.nr_links = 0; e.candidate.is_mapped = true; e.file.modified_at = at(5); }},
      {"held, and of another size now", overwritten, [](Evidence& e) { e.identity.contents = {{4000, at(10)}}; }},

      {"a copy of the build", none, [](Evidence& e) { e.ran.build_id = "aa"; e.replace(300); }},
      {"another build at the inode", other_build_id, [](Evidence& e) { e.ran.build_id = "bb"; }},
      {"the same id, with other names", other_symbols,
       [](Evidence& e) { e.ran.build_id = "aa"; e.identity.symbols_digest = 1; e.candidate.symbols_digest = 2; }},

      {"vouched for", none, [](Evidence& e) { e.replace(300); e.candidate.is_vouched_for = true; }},
      {"vouched for, with another id", other_build_id,
       [](Evidence& e) { e.ran.build_id = "bb"; e.candidate.is_vouched_for = true; }},
      {"vouched for as one of two", shared_path,
       [](Evidence& e) { e.replace(300); e.candidate.is_vouched_for = e.identity.shares_path = true; }},
      {"the very one of two", none, [](Evidence& e) { e.candidate.is_vouched_for = e.identity.shares_path = true; }},

      {"of another machine", other_host, [](Evidence& e) { e.identity.origin = Provenance::other_host; e.replace(5); }},
      {"with the inode by chance", other_host,
       [](Evidence& e) { e.identity.origin = Provenance::other_host; e.file.generation = 0; e.file.device = 9; }},
      {"shared with a container", none, [](Evidence& e) { e.identity.origin = Provenance::other_host; }},
      {"a live process's, by path alone", unidentified, [](Evidence& e) { e.identity = {Provenance::live}; }},
      {"deleted, by path alone", deleted, [](Evidence& e) { e.identity = {.is_deleted = true}; }},
      {"a host's own", none, [](Evidence& e) { e.identity = {}; }},
  };
  // clang-format on
  for (const auto& [story, expected, change] : rows) {
    Evidence evidence;
    change(evidence);
    CAPTURE(story);
    CHECK(objects::match(evidence.ran, evidence.candidate) == expected);
    CHECK(objects::status_of(expected, evidence.ran, "/srv/app").ok() == (expected == none));
  }
}

TEST_CASE("perf's id is in doubt if another file was at the path when it ended", "[identity]") {
  // clang-format off
  const Row<bool> rows[] = {
      {"left alone", false, [](Evidence&) {}},
      {"a deploy during the recording", true, [](Evidence& e) { e.replace(150); }},
      {"and a touch after it", true, [](Evidence& e) { e.replace(150); e.write(300); }},
      {"and a link by perf, with no birth time", true,
       [](Evidence& e) { e.replace(150); e.touch(200); e.file.created_at.reset(); }},
      {"a reinstall after the recording", false, [](Evidence& e) { e.replace(200); }},
      {"the host's file, for a container's", true, [](Evidence& e) { e.replace(5); }},
      {"another machine's file", false, [](Evidence& e) { e.replace(5); e.identity.origin = Provenance::other_host; }},
      {"a deploy into a shared volume", true,
       [](Evidence& e) { e.replace(150); e.identity.origin = Provenance::other_host; }},
      {"overwritten during the recording", true, [](Evidence& e) { e.write(150); }},
      {"by cp -p", true, [](Evidence& e) { e.touch(150); }},
      {"overwritten after it", false, [](Evidence& e) { e.write(250); }},
  };
  // clang-format on
  for (const auto& [story, expected, change] : rows) {
    Evidence evidence;
    change(evidence);
    CAPTURE(story);
    CHECK(objects::may_have_misled_perf(evidence.ran, evidence.candidate) == expected);
  }
}

TEST_CASE("a perf map was written while its process lived", "[identity]") {
  using enum Mismatch;
  const auto judge = [](int written, Provenance origin = Provenance::this_host, bool is_copy = false,
                        std::optional<detail::EpochTime> successor_at = {}) {
    return objects::match({.started_after = at(100), .ended_at = at(200)}, origin,
                          {.file = {.modified_at = at(written)}, .is_vouched_for = is_copy}, successor_at);
  };
  CHECK(judge(99) == none);
  CHECK(judge(201) == none);
  CHECK(judge(90) == earlier_process);
  CHECK(judge(210) == later_process);
  CHECK(judge(201, Provenance::this_host, false, at(201)) == later_process);
  CHECK(judge(150, Provenance::other_host) == other_host);
  CHECK(judge(900, Provenance::other_host, true) == none);
  CHECK(judge(90, Provenance::other_host, true) == earlier_process);
}
