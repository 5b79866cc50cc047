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
    const auto has_faded = [](const Sample& row) {
      return std::abs(row.count != 0 ? row.count : row.period) < 64;
    };
    rescale(1024);
    profile.samples = coalesced(profile);
    for (Sample& row : profile.samples) {
      row.count = row.count * 7 / 8;
      row.period = row.period * 7 / 8;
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
