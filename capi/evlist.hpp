#pragma once
#include <deque>

#include "boundary/last_error.hpp"
#include "perfhist/elf_symbolizer.hpp"
#include "perfhist/evlist.hpp"
#include "sample_converter.hpp"

struct ph_evsel {
  ph_evlist& owner;
  perfhist::Evsel& evsel;
  const perfhist::capi::LastError& last_error;  ///< The owner's.
  std::uint64_t nr_added = 0;
};

struct ph_evlist {
  /// Of `given`, only numbers and callbacks are kept. The paths are the cache's.
  ph_evlist(const ph_evlist_opts& given, std::shared_ptr<perfhist::ObjectCache> objects);

  ph_evlist_opts opts;
  std::shared_ptr<perfhist::ObjectCache> cache;
  perfhist::Evlist evlist;
  std::deque<ph_evsel> evsels;  ///< Made as they are asked for, since readers add evsels too.
  perfhist::capi::SampleConverter converter;
  perfhist::capi::LastError last_error;
};
