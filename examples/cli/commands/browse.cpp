#include "commands/browse.hpp"

#include <fmt/core.h>

#include <perfhist/text.hpp>

#include "browser/browser.hpp"

namespace cli {

void browse_files(Browsed subject, std::span<const ProfileFile> profiles) {
  for (const ProfileFile& profile : profiles) {
    subject.header.push_back(printable("file : " + profile.name));
    for (const Fact& fact : profile.facts()) {
      if (fact.kind == Fact::Kind::header) subject.header.push_back(printable(fact.name + " : " + fact.text));
    }
  }
  Browser browser(std::move(subject));
  std::size_t nr_warnings = 0;
  for (const ProfileFile& profile : profiles) nr_warnings += profile.nr_warnings();
  browser.set_status(std::ranges::any_of(profiles, &Profile::is_truncated) ? "A file is truncated."
                     : nr_warnings > 0 ? fmt::format("Warnings: {}, shown when you quit.", nr_warnings)
                                       : "");
  while (browser.step(kIdleMs)) {
  }
}

}  // namespace cli
