#pragma once
#include <perfhist/perfhist.hpp>

/// Runs a script, with a sample of each step.
perfhist::Result<perfhist::Evlist> profile_script();
