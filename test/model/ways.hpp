#pragma once
// Every way in which a sample can reach an evlist's rows.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <functional>
#include <utility>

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

inline void add_in_arrays(Evlist& evlist, const Profile& profile) {
  constexpr std::size_t kLongest = 45;
  ph_evsel* evsel = nullptr;
  ok(ph_evlist__evsel(evlist.handle(), 0, &evsel));
  std::vector<ph_sample> array;
  std::size_t next = 0;
  // An input lasts only for its callback, so the callbacks nest.
  const std::function<void()> fill = [&] {
    if (array.size() == kLongest || next == profile.samples.size())
      return ok(ph_evsel__add_samples(evsel, array.data(), array.size(), 0));
    with_input(profile.samples[next++], [&](const ph_sample& input) {
      array.push_back(input);
      fill();
    });
  };
  for (; next < profile.samples.size(); array.clear()) fill();
}

/// With the ids of frames, where all have names.
inline void add_through_ring(Evlist& evlist, const Profile& profile) {
  ph_evsel* evsel = nullptr;
  ph_ring* ring = nullptr;
  ok(ph_evlist__evsel(evlist.handle(), 0, &evsel));
  ok(ph_ring__new(nullptr, &ring));
  const Owned<ph_ring> owner{ring, ph_ring__delete};
  std::vector<std::uint64_t> ids;
  const auto drain = [&] {
    ok(ph_ring__drain(ring, evsel));
    for (const std::uint64_t id : std::exchange(ids, {})) ok(ph_evlist__release(evlist.handle(), id));
  };
  for (const Sample& sample : profile.samples) {
    with_input(sample, [&](const ph_sample& input) {
      const std::size_t first = ids.size();
      bool has_ids = true;  // The memory cap may have no room for them.
      const auto keep = [&](int code, const std::uint64_t& id) {
        if (code != PH_ERR_LIMIT) ok(code);
        code == PH_OK ? ids.push_back(id) : static_cast<void>(has_ids = false);
      };
      std::uint64_t id = 0;
      for (std::size_t index = 0; index < sample.frames.size(); ++index) {
        has_ids &= !sample.frames[index].function.empty();
        if (has_ids) keep(ph_evlist__intern_frame(evlist.handle(), &input.frames[index], &id), id);
      }
      keep(ph_evlist__intern_context(evlist.handle(), input.context, &id), id);
      if (!has_ids) return ok(ph_evsel__add_samples(evsel, &input, 1, 0));
      ph_sample pushed = input;
      pushed.context = nullptr;
      pushed.context_id = id;
      if (std::exchange(pushed.frames, nullptr) != nullptr) {
        pushed.addresses = &ids[first];
        pushed.flags |= PH_SAMPLE_FRAME_IDS;
      }
      ok(ph_ring__push(ring, &pushed));
    });
    if (ids.size() > 200) drain();
  }
  drain();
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
                                       {"in arrays", add_in_arrays},
                                       {"through a ring", add_through_ring},
                                       {"by id", add_by_ids},
                                       {"from a file", add_from_file, true},
                                       {"by replay", add_by_replay, true},
                                       {"by merge", add_by_merge}};

}  // namespace model
