#include "perfhist/ring.hpp"

#include "evlist.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_ring : Ring {
  using Ring::Ring;
};

namespace {

/// The check of `input`, with no exception and no error text. It suits a struct that has grown at most once.
template <typename T>
ErrorCode check_quietly(const T& given) {
  constexpr std::size_t kLargestStruct = 4096;
  if (given.sz == sizeof(T)) [[likely]]
    return ErrorCode::ok;
  if (given.sz == kFirstSize<T>) return ErrorCode::ok;
  if (given.sz < sizeof(T) || given.sz > kLargestStruct) return ErrorCode::invalid;
  const char* bytes = reinterpret_cast<const char*>(&given);
  return std::all_of(bytes + sizeof(T), bytes + given.sz, [](char byte) { return byte == 0; })
             ? ErrorCode::ok
             : ErrorCode::unsupported;
}

/// All that this calls is async-signal-safe.
ErrorCode push(Ring& ring, const ph_sample& given) {
  if (const ErrorCode code = check_quietly(given); code != ErrorCode::ok) return ring.lose(1, code);
  const Weight weight = weight_of(given);
  if (given.frames != nullptr || given.nr_branches != 0)
    return ring.lose(weight.count, ErrorCode::unsupported);
  if (given.reserved != 0 || given.flags >= 2 * PH_SAMPLE_FRAME_IDS ||
      (given.depth != 0 && given.addresses == nullptr))
    return ring.lose(weight.count, ErrorCode::invalid);
  Context context;
  if (const ph_context* who = given.context; who != nullptr) {
    if (const ErrorCode code = check_quietly(*who); code != ErrorCode::ok)
      return ring.lose(weight.count, code);
    if (who->nr_labels != 0) return ring.lose(weight.count, ErrorCode::unsupported);
    if (who->mode > PH_MODE_UNKNOWN || given.context_id != 0)
      return ring.lose(weight.count, ErrorCode::invalid);
    const std::size_t comm_size = who->sz > kFirstSize<ph_context> ? who->comm_size : 0;
    context = {sized_text(who->comm, comm_size), who->pid, who->tid, who->cpu, static_cast<Mode>(who->mode)};
  }
  const std::size_t nr_ids = (given.flags & PH_SAMPLE_FRAME_IDS) != 0 ? given.depth : 0;
  return ring.push({.weight = weight,
                    .time = given.time,
                    .context = context,
                    .addresses = {given.addresses, given.depth - nr_ids},
                    .stack_id = InternedId{given.stack_id},
                    .context_id = InternedId{given.context_id},
                    .has_call_sites = (given.flags & PH_SAMPLE_CALL_SITES) != 0,
                    .frame_ids = {as_ids(given.addresses), nr_ids}});
}

}  // namespace

int ph_ring__new(const ph_ring_opts* opts, ph_ring** ring) {
  return guard([&] {
    ph_ring*& out = cleared(ring, "ring");
    const std::uint64_t bytes = options(opts, "opts").bytes;
    if (bytes > Ring::kMostBytes) refuse(ErrorCode::limit, "opts->bytes is over the limit of 1 GiB");
    out = bytes != 0 ? new ph_ring(bytes) : new ph_ring();
  });
}

void ph_ring__delete(ph_ring* ring) { delete ring; }

int ph_ring__push(ph_ring* ring, const ph_sample* sample) {
  if (ring == nullptr || sample == nullptr) return PH_ERR_INVALID;
  return static_cast<int>(push(*ring, *sample));
}

int ph_ring__drain(ph_ring* ring, ph_evsel* evsel) {
  return guard(evsel, [&] { check(required(ring, "ring").drain(required(evsel, "evsel").evsel)); });
}
