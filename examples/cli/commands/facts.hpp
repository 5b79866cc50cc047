// What a file says about itself: perf's --header and --stats.
#pragma once
#include <string>

#include "model/profile_file.hpp"

namespace cli {

std::string header_text(const ProfileFile& profile);
std::string record_counts_text(const ProfileFile& profile);

/// The members "header" and "records" of a JSON document. Empty if there are no facts.
std::string facts_json(const ProfileFile& profile);

}  // namespace cli
