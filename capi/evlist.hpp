#pragma once
#include <deque>

#include "perfhist/evlist.hpp"
#include "sample_converter.hpp"

struct ph_evsel {
  ph_evlist& owner;
  perfhist::Evsel& evsel;
  std::uint64_t nr_added = 0;
};

struct ph_evlist {
  perfhist::Evlist evlist;
  std::deque<ph_evsel> evsels;  ///< Made as they are asked for, since readers add evsels too.
  perfhist::capi::SampleConverter converter;
};
