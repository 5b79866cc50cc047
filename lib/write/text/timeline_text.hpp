#pragma once
#include "analysis/base/profile.hpp"
#include "write/base/output.hpp"
#include "write/model/spikes.hpp"

namespace PERFHIST_NAMESPACE::write {

/// A character as high as the share, which is above 0.
const char* bar_of(double share);

void print_timeline(Output& out, const Timeline& timeline, const ShownProfile& profile, Evsel* event,
                    bool headers);

/// `word` as one word of a shell's command.
std::string quoted_for_shell(std::string_view word);

/// The command that compares a spike with the rest of the run.
std::string diff_command_for(const Spike& spike, const ShownProfile& profile, Evsel* event);

}  // namespace PERFHIST_NAMESPACE::write
