#pragma once
// Every way in which a sample can reach an evlist's rows.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi_write.hpp"
#include "capi/evlist.hpp"
#include "perf_file.hpp"
#include "perfhist/detail/port/reader_port.hpp"

namespace model {

struct Way {
  const char* name;
  void (*add)(Evlist&, const Profile&);
  bool needs_recording = false;

  /// What this way can add of a profile.
  Profile fit(const Profile& profile) const { return needs_recording ? recordable(profile) : profile; }
};

inline void add_singly(Evlist& evlist, const Profile& profile) {
  for (const Sample& sample : profile.samples) evlist.add(sample);
}

/// As readers do. A file could not hold all that the model's samples have.
inline void add_in_batches(Evlist& evlist, const Profile& profile) {
  ph_evlist& handle = *evlist.handle();
  perfhist::detail::ReaderPort port(handle.evlist);
  port.begin_batches();
  for (const Sample& sample : profile.samples) {
    with_input(sample, [&](const ph_sample& input) {
      ok(static_cast<int>(port.add(handle.evlist.evsel(0), handle.converter.convert(input)).code()));
    });
  }
  port.end_batches();
}

inline void add_by_ids(Evlist& evlist, const Profile& profile) {
  for (const Sample& sample : profile.samples) {
    const Ids ids = evlist.intern(sample);
    evlist.add(sample, ids);
    for (const std::uint64_t id : {ids.stack, ids.context}) {
      if (id != 0) ok(ph_evlist__release(evlist.handle(), id));
    }
  }
}

inline void add_from_file(Evlist& evlist, const Profile& profile) {
  const std::string bytes = PerfFile(profile).bytes();
  ok(ph_evlist__read_bytes(evlist.handle(), bytes.data(), bytes.size(), nullptr));
}

inline void add_by_replay(Evlist& evlist, const Profile& profile) {
  const std::string bytes = PerfFile(profile).bytes();
  const int file = memfd_create("profile", 0);
  if (write(file, bytes.data(), bytes.size()) != std::ssize(bytes))
    throw std::runtime_error("no file to replay");
  const timespec no_times[2] = {};  // A recording's time is part of the identity of objects with no build id.
  futimens(file, no_times);
  ph_replay* replay = nullptr;
  ok(ph_replay__new(evlist.handle(), ("/proc/self/fd/" + std::to_string(file)).c_str(), 70, nullptr,
                    &replay));
  close(file);
  const Owned<ph_replay> owner{replay, ph_replay__delete};
  for (std::uint64_t nr_left = 1; nr_left != 0;) ok(ph_replay__next(replay, &nr_left));
}

inline void add_by_merge(Evlist& evlist, const Profile& profile) {
  ok(ph_evlist__merge(evlist.handle(), Evlist(profile).handle()));
}

inline const std::vector<Way> kWays = {{"single", add_singly},
                                       {"batched", add_in_batches},
                                       {"by id", add_by_ids},
                                       {"from a file", add_from_file, true},
                                       {"by replay", add_by_replay, true},
                                       {"by merge", add_by_merge}};

}  // namespace model
