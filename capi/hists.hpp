#pragma once
#include "entry_ops.hpp"

/// It has no extensions if it was made without ops.
struct ph_hists : perfhist::ExtendedHists<perfhist::capi::CEntryOps::Extension> {};
