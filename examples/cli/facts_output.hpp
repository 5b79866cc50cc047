// What a profile says about itself: perf's --header and --stats.
#pragma once
#include "json.hpp"
#include "profile.hpp"

namespace cli {

void print_header_facts(Output& out, const Profile& profile);
void print_record_counts(Output& out, const Profile& profile);
/// The members "header" and "records".
void write_facts(Json& json, const Profile& profile);

}  // namespace cli
