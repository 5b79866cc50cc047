#include "evlist.hpp"
#include "perfhist/sort_keys.hpp"
#include "snapshots.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

ph_sort_key from_sort_key(const SortKey& key) {
  return {.name = key.name.data(),
          .header = key.header.data(),
          .type = static_cast<std::uint32_t>(key.type),
          .needs = key.needs,
          .level = key.level};
}

[[gnu::always_inline]] inline ph_hist_value value_of(const Hists& hists, std::uint32_t entry) {
  const HistEntry counters = hists.entry(entry);
  const Weight faded = hists.faded(entry);
  const Distribution& periods = hists.distribution(entry);
  return {.count = counters.self.count,
          .period = counters.self.period,
          .children_count = counters.children.count,
          .children_period = counters.children.period,
          .period_sys = counters.period_sys,
          .period_us = counters.period_us,
          .period_guest_sys = counters.period_guest_sys,
          .period_guest_us = counters.period_guest_us,
          .faded_count = faded.count,
          .faded_period = faded.period,
          .min = periods.min(),
          .max = periods.max(),
          .p50 = periods.percentile(50),
          .p99 = periods.percentile(99)};
}

[[gnu::always_inline]] inline ph_hist_key from_key(const HistKey& key) {
  return {.text = key.text.data(),
          .number = key.number,
          .mode = static_cast<std::uint32_t>(key.mode),
          .flags = flag_if(key.unknown, PH_HIST_KEY_UNKNOWN) | flag_if(key.inlined, PH_HIST_KEY_INLINED),
          .path = key.path.data()};
}

HistsOptions to_hists_options(const ph_hists_opts& given) {
  known_bits(given.reserved, 0, "opts->reserved");
  known_bits(given.flags,
             PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS | PH_HISTS_CALLEE | PH_HISTS_HIERARCHY | PH_HISTS_TIMES |
                 PH_HISTS_FRAME_NUMBERS,
             "opts->flags");
  HistsOptions converted{
      .order = std::string(text_or(given.order)),
      .view = to_view(given.view),
      .children = (given.flags & PH_HISTS_CHILDREN) != 0,
      .callchains = (given.flags & PH_HISTS_CALLCHAINS) != 0,
      .chain_order = (given.flags & PH_HISTS_CALLEE) != 0 ? ChainOrder::callee : ChainOrder::caller,
      .hierarchy = (given.flags & PH_HISTS_HIERARCHY) != 0,
      .times = (given.flags & PH_HISTS_TIMES) != 0,
      .frame_numbers = (given.flags & PH_HISTS_FRAME_NUMBERS) != 0};
  if (given.sort != nullptr) converted.sort = given.sort;
  return converted;
}

}  // namespace

int ph_sort_key__find(const char* name, ph_sort_key* key) {
  return guard([&] { output(key, "key", from_sort_key(take(find_sort_key(&required(name, "name"))))); });
}

int ph_evsel__create_hists(ph_evsel* evsel, const ph_hists_opts* opts, ph_hists** hists) {
  return guard(evsel, [&] {
    ph_hists*& out = cleared(hists, "hists");
    Evsel& self = required(evsel, "evsel").evsel;
    const ph_hists_opts given = options(opts, "opts");
    if (given.ops != nullptr) {
      out = new ph_hists{take(create_hists(self, to_hists_options(given), CEntryOps(given.ops)))};
    } else {
      out = new ph_hists{{take(create_hists(self, to_hists_options(given))), {}}};
    }
  });
}

void ph_hists__delete(ph_hists* hists) { delete hists; }

int ph_hists__info(const ph_hists* hists, ph_hists_info* info) {
  return guard([&] {
    const Hists& self = required(hists, "hists").hists;
    const Totals& totals = self.totals();
    output(info, "info",
           {.count = totals.all.count,
            .period = totals.all.period,
            .visible_count = totals.visible.count,
            .visible_period = totals.visible.period,
            .base = totals.base,
            .unresolved_period = totals.unresolved.period,
            .nr_entries = self.size(),
            .nr_keys = self.nr_keys(),
            .nr_levels = self.nr_levels(),
            .scale = static_cast<std::uint32_t>(totals.scale),
            .unmapped_count = totals.unmapped.count,
            .unmapped_period = totals.unmapped.period});
  });
}

int ph_hists__sort_key(const ph_hists* hists, uint32_t key, ph_sort_key* sort_key) {
  return guard([&] {
    const Hists& self = required(hists, "hists").hists;
    output(sort_key, "sort_key", from_sort_key(self.sort_key(in_range(key, self.nr_keys(), "key"))));
  });
}

int ph_hists__entry(const ph_hists* hists, uint32_t index, ph_hist_entry* entry) {
  return guard([&] {
    const Hists& self = required(hists, "hists").hists;
    output(entry, "entry", from_place(self.place(in_range(index, self.size(), "entry"))));
  });
}

int ph_hists__value(const ph_hists* hists, uint32_t entry, ph_hist_value* value) {
  return guard([&] {
    const Hists& self = required(hists, "hists").hists;
    output(value, "value", value_of(self, in_range(entry, self.size(), "entry")));
  });
}

int ph_hists__key(const ph_hists* hists, uint32_t entry, uint32_t key, ph_hist_key* value) {
  return guard([&] {
    const Hists& self = required(hists, "hists").hists;
    const std::uint32_t level = self.place(in_range(entry, self.size(), "entry")).level;
    if (self.sort_key(in_range(key, self.nr_keys(), "key")).level > level) {
      refuse(ErrorCode::invalid, "key " + std::to_string(key) + " is of a level below the entry's");
    }
    output(value, "value", from_key(self.key(entry, key)));
  });
}

int ph_hists__rows(const ph_hists* hists, uint32_t first, uint32_t nr_entries, ph_hist_value* values,
                   size_t value_size, ph_hist_key* keys, size_t key_size) {
  return guard([&] {
    constexpr std::uint32_t kAtOnce = 64;
    const Hists& self = required(hists, "hists").hists;
    const std::size_t end = std::size_t{first} + nr_entries, nr_keys = self.nr_keys();
    if (end > self.size()) refuse_index("entry", end - 1, self.size());
    const OutputArray all_values(values, value_size, "values");
    const OutputArray all_keys(keys, key_size, "keys");
    std::vector<HistKey> some(all_keys.is_wanted() ? kAtOnce * nr_keys : 0);
    for (std::uint32_t done = 0, size = 0; done < nr_entries; done += size) {
      size = std::min(kAtOnce, nr_entries - done);
      if (all_keys.is_wanted()) {
        self.read_keys(first + done, std::span(some).first(size * nr_keys));
        for (std::size_t at = 0; at < size * nr_keys; ++at)
          all_keys.set(done * nr_keys + at, from_key(some[at]));
      }
      for (std::uint32_t at = done; all_values.is_wanted() && at < done + size; ++at)
        all_values.set(at, value_of(self, first + at));
    }
  });
}

int ph_hists__ext(const ph_hists* hists, uint32_t entry, const void** ext) {
  return guard([&] {
    const void*& out = cleared(ext, "ext");
    const ph_hists& self = required(hists, "hists");
    in_range(entry, self.hists.size(), "entry");
    if (self.extensions.empty()) refuse(ErrorCode::not_kept, "the hists was made without entry ops");
    out = self.extensions[entry].get();
  });
}
