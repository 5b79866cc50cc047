#pragma once
#include <span>

#include "browser/subjects.hpp"
#include "model/profile_file.hpp"

namespace cli {

/// Shows a subject made of these files, until the user leaves.
void browse_files(Browsed subject, std::span<const ProfileFile> profiles);

}  // namespace cli
