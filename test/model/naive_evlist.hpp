#pragma once
// The model of an evlist that lives long: a list of samples, in units of 1/scale.
#include "naive_rows.hpp"

namespace model {

struct NaiveEvlist {
  Profile profile;
  std::int64_t scale = 1;

  void add(Sample sample, std::int64_t sample_scale = 1) {
    sample.count *= scale / sample_scale;
    sample.period *= scale / sample_scale;
    profile.samples.push_back(sample);
  }

  void merge(const NaiveEvlist& from) {
    rescale(std::max(scale, from.scale));
    for (const Sample& sample : from.profile.samples) add(sample, from.scale);
  }

  void decay() {
    rescale(1024);
    profile.samples = coalesced(profile);
    std::int64_t total = 0;
    for (Sample& row : profile.samples) {
      total += std::abs(row.period);
      row.count = row.count * 7 / 8;
      row.period = row.period * 7 / 8;
    }
    // A period is negligible if it is under 1/16, or if it and all the rare rows that are no larger are at
    // most a 1024th of the total.
    const auto has_faded = [total, rows = profile.samples](const Sample& row) {
      std::int64_t no_larger = 0;
      for (const Sample& other : rows) {
        if (std::abs(other.count) < 64 && std::abs(other.period) <= std::abs(row.period))
          no_larger += std::abs(other.period);
      }
      return std::abs(row.count) < 64 &&
             (std::abs(row.period) < 64 || std::max(no_larger, std::abs(row.period)) <= total / 1024);
    };
    for (Sample& row : profile.samples) {
      if (!has_faded(row)) continue;
      row.is_stub = true;
      if (row.frames.size() > 1) row.frames.resize(1);
    }
    profile.samples = coalesced(profile);
    std::erase_if(profile.samples, has_faded);
  }

  void rescale(std::int64_t new_scale) {
    for (Sample& sample : profile.samples) {
      sample.count *= new_scale / scale;
      sample.period *= new_scale / scale;
    }
    scale = new_scale;
  }
};

}  // namespace model
