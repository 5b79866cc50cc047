// What a profile says about itself: perf's --header and --stats.
#pragma once
#include "base/output.hpp"
#include "model/profile.hpp"

namespace cli {

void print_header_facts(Output& out, const Profile& profile);
void print_record_counts(Output& out, const Profile& profile);

}  // namespace cli
