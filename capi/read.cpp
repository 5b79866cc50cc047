#include "perfhist/read.hpp"

#include "evlist.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_reader {
  std::unique_ptr<Reader> reader;
  const LastError& last_error;  ///< The evlist's.
};

struct ph_replay {
  std::unique_ptr<Replay> replay;
  const LastError& last_error;  ///< The evlist's.
};

namespace {

ReadOptions to_read_options(const ph_read_opts* opts) {
  const ph_read_opts given = options(opts, "opts");
  ReadOptions converted;
  const InputArray times(given.times, given.nr_times, given.time_stride, "times");
  for (std::size_t index = 0; index < given.nr_times; ++index) {
    const ph_time_range range = times[index];
    known_bits(range.reserved, 0, "times->reserved");
    converted.times.push_back(
        {range.start, range.end, known_bits(range.flags, PH_TIME_RELATIVE, "times->flags") != 0});
  }
  if (given.progress != nullptr) {
    converted.progress = [given](std::uint64_t done, std::uint64_t total) {
      return given.progress(given.ctx, done, total) == 0;
    };
  }
  if (given.describe != nullptr) {
    converted.describe = [given](const Fact& fact) {
      const ph_fact lent{sizeof lent, fact.name.c_str(), fact.text.c_str(), fact.count,
                         static_cast<std::uint32_t>(fact.kind)};
      return given.describe(given.ctx, &lent) == 0;
    };
  }
  known_bits(given.reserved, 0, "opts->reserved");
  known_bits(
      given.flags,
      PH_READ_HEADER_ONLY | PH_READ_MEM_MODE | PH_READ_PRELOAD | PH_READ_WALL | PH_READ_WALL_IF_RECORDED,
      "opts->flags");
  converted.preload = (given.flags & PH_READ_PRELOAD) != 0;
  converted.header_only = (given.flags & PH_READ_HEADER_ONLY) != 0;
  converted.mem_mode = (given.flags & PH_READ_MEM_MODE) != 0;
  if ((given.flags & PH_READ_WALL_IF_RECORDED) != 0) converted.wall = Wall::if_recorded;
  if ((given.flags & PH_READ_WALL) != 0) converted.wall = Wall::yes;
  converted.events = to_texts(given.events);
  converted.fields = to_texts(given.fields);
  converted.weight = text_or(given.weight);
  return converted;
}

std::string_view to_bytes(const void* bytes, std::size_t size) {
  return {size != 0 ? &required(static_cast<const char*>(bytes), "bytes") : "", size};
}

}  // namespace

int ph_evlist__read(ph_evlist* evlist, const char* path, const ph_read_opts* opts) {
  return guard(evlist, [&] {
    Evlist& self = required(evlist, "evlist").evlist;
    check(read_profile(self, &required(path, "path"), to_read_options(opts)));
  });
}

int ph_evlist__read_bytes(ph_evlist* evlist, const void* bytes, size_t size, const ph_read_opts* opts) {
  return guard(evlist, [&] {
    Evlist& self = required(evlist, "evlist").evlist;
    check(read_profile_bytes(self, to_bytes(bytes, size), to_read_options(opts)));
  });
}

int ph_evlist__read_mappings(ph_evlist* evlist, int32_t pid) {
  return guard(evlist, [&] { check(read_mappings(required(evlist, "evlist").evlist, pid)); });
}

int ph_reader__new(ph_evlist* evlist, const ph_read_opts* opts, ph_reader** reader) {
  return guard(evlist, [&] {
    ph_reader*& out = cleared(reader, "reader");
    out = new ph_reader{take(create_reader(required(evlist, "evlist").evlist, to_read_options(opts))),
                        evlist->last_error};
  });
}

void ph_reader__delete(ph_reader* reader) { delete reader; }

int ph_reader__feed(ph_reader* reader, const void* bytes, size_t size) {
  return guard(reader, [&] {
    Reader& self = *required(reader, "reader").reader;
    check(self.feed(to_bytes(bytes, size)));
  });
}

int ph_reader__finish(ph_reader* reader) {
  return guard(reader, [&] { check(required(reader, "reader").reader->finish()); });
}

int ph_replay__new(ph_evlist* evlist, const char* path, uint64_t window, const ph_read_opts* opts,
                   ph_replay** replay) {
  return guard(evlist, [&] {
    ph_replay*& out = cleared(replay, "replay");
    Evlist& self = required(evlist, "evlist").evlist;
    out = new ph_replay{take(create_replay(self, &required(path, "path"), window, to_read_options(opts))),
                        evlist->last_error};
  });
}

void ph_replay__delete(ph_replay* replay) { delete replay; }

int ph_replay__next(ph_replay* replay, uint64_t* nr_left) {
  return guard(replay, [&] {
    std::uint64_t& out = required(nr_left, "nr_left");
    Replay& self = *required(replay, "replay").replay;
    const Status status = self.next();
    out = self.nr_windows_left();
    check(status);
  });
}
