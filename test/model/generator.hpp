#pragma once
// Seeded random profiles and options. Values come from small sets, so that ties, recursion, shared prefixes
// and repeated rows are common.
#include <algorithm>
#include <random>
#include <utility>

#include "profile.hpp"

namespace model {

/// No real process has it. The pid before it has fewer digits, so that order by text would be wrong.
inline constexpr int kPid = 10'000'000;

/// Uses only the engine's own output, so a seed gives the same case with every standard library.
class Generator {
 public:
  explicit Generator(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(engine_() % bound); }
  bool one_in(std::uint32_t n) { return below(n) == 0; }

  template <class T>
  T pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  template <class T>
  std::vector<T> shuffled(std::vector<T> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
    return items;
  }

  Profile profile() {
    // Files use distinct offsets, so a key's value tells its object. In one process, a later mapping covers
    // the middle of an earlier one. The other has the same file at another address.
    Profile profile{.mappings = {{kPid, 0x10000, 0x13000, 0x1000, "/nonexistent/libfirst.so"},
                                 {kPid, 0x11000, 0x12000, 0xa000, "/nonexistent/libsecond.so"},
                                 {kPid - 1, 0x12000, 0x15000, 0x1000, "/nonexistent/libfirst.so"}}};
    const bool signed_periods = one_in(2);
    const auto max_period = pick<std::uint32_t>({1, 4, 1000});
    const bool wide_periods = one_in(3);  // Over ten orders of magnitude.
    std::vector<Context> contexts(1 + below(6));
    for (Context& each : contexts) each = context();

    std::vector<Sample> samples(1 + below(40));
    for (std::size_t i = 0; i < samples.size(); ++i) {
      Sample& sample = samples[i];
      if (i > 0 && one_in(4)) {
        sample = samples[below(i)];
      } else {
        sample = {.context = pick(contexts), .time = below(300)};
        add_stack(sample, samples[below(i + 1)].frames);
      }
      sample.count = 1 + below(3);
      sample.period = 1 + below(wide_periods ? 10 : max_period);
      for (std::uint32_t power = wide_periods ? below(10) : 0; power > 0; --power) sample.period *= 10;
      if (signed_periods && one_in(3)) sample.period = -sample.period;
      profile.samples.push_back(sample);
      if (signed_periods && one_in(8)) profile.samples.push_back(opposite(sample));
    }
    return profile;
  }

  View view() {
    View view{.hide_unresolved = one_in(4), .exclude_other = one_in(8), .by_address = one_in(4)};
    if (one_in(3)) view.max_stack = 1 + below(4);
    if (one_in(2)) view.parent = "^(parse|eval)$";
    return view;
  }

  HistsOptions hists_options() {
    HistsOptions options{.children = one_in(2), .callee = one_in(2), .view = view()};
    options.sort = shuffled<std::string>({"comm", "pid", "tid", "tgid", "dso", "symbol", "cpu", "time",
                                          "parent", "label:route", "label:size"});
    options.sort.resize(below(4));
    // The keys that differ from frame to frame matter most.
    const auto place = pick<std::string>({"symbol", "symbol", "dso"});
    if (!one_in(4) && std::find(options.sort.begin(), options.sort.end(), place) == options.sort.end()) {
      options.sort.insert(options.sort.begin() + below(options.sort.size() + 1), place);
    }
    if (one_in(3)) {
      options.order = options.sort;
      options.order.insert(options.order.end(),
                           {"overhead_children", "overhead", "overhead_sys", "overhead_us",
                            "overhead_guest_sys", "overhead_guest_us", "sample", "period"});
      options.order = shuffled(options.order);
      options.order.resize(1 + below(2));
    }
    return options;
  }

  /// Options that `profile` can answer, most with filters and half as a hierarchy.
  HistsOptions zoomed_options(const Profile& profile) {
    HistsOptions options = hists_options();
    View& view = options.view;
    for (std::uint32_t n = below(3); n > 0; --n) {
      const std::uint32_t kind = 1 + below(PH_FILTER_SYMBOL_PART);
      for (std::uint32_t alike = 1 + below(2); alike > 0; --alike) view.filters.push_back(filter(kind));
    }
    view.relative = one_in(2);
    if (one_in(5)) view.ignore_callees = pattern();

    const bool has_cpus = std::any_of(profile.samples.begin(), profile.samples.end(),
                                      [](const Sample& sample) { return sample.context.cpu != -1; });
    std::erase_if(view.filters, [&](const Filter& each) {
      return (each.kind == PH_FILTER_CPU && !has_cpus) ||
             (profile.drops_cpu_and_labels && (each.kind == PH_FILTER_CPU || each.kind == PH_FILTER_LABEL));
    });
    std::erase_if(view.filters,
                  [&](const Filter& each) { return each.kind == PH_FILTER_TIME && !profile.keeps_time; });
    const auto is_dropped = [&](const std::string& key) {
      return key == "time" ? !profile.keeps_time
                           : profile.drops_cpu_and_labels && (key == "cpu" || key.starts_with("label:"));
    };
    std::erase_if(options.sort, is_dropped);
    std::erase_if(options.order, is_dropped);
    if (one_in(2)) return options;
    for (std::size_t end = 1; end <= options.sort.size(); ++end) {
      if (end == options.sort.size() || !one_in(4)) options.level_ends.push_back(end);
    }
    return options;
  }

  TreeOptions tree_options(std::uint32_t mode) {
    return {mode, pick<std::int64_t>({0, 0, 5, 70, 125, 290, 500, 1000}), one_in(3) ? 1 + below(3) : 0};
  }

 private:
  static Sample opposite(Sample sample) {
    sample.count = -sample.count;
    sample.period = -sample.period;
    return sample;
  }

  std::string pattern() {
    return pick<std::string>({"^parse", "^parse$", "eval|Zip", "^sys_", "a.*n", "^$"});
  }

  Filter filter(std::uint32_t kind) {
    const auto range = [&](const std::vector<std::int64_t>& ends, const char* key = "") {
      const std::int64_t one = pick(ends), other = pick(ends);
      return Filter{kind, {}, key, std::min(one, other), std::max(one, other)};
    };
    const auto text = [&](const std::vector<std::string>& texts, const char* key = "") {
      return Filter{kind, pick(texts), key};
    };
    switch (kind) {
      case PH_FILTER_CPU: return range({0, 1, 2, 10});
      case PH_FILTER_TIME: return range({0, 99, 100, 101, 200});
      case PH_FILTER_COMM: return text({"app", "app-worker", "Shell", "\303\251crit"});
      case PH_FILTER_PID: return range({kPid - 1, kPid, kPid + 1});
      case PH_FILTER_TID: return range({kPid - 1, kPid, kPid + 1, 100'000'000});
      case PH_FILTER_LABEL:
        return one_in(2) ? text({"/cart", "/home"}, "route")
                         : range({-3, 0, 2, 10}, one_in(8) ? "route" : "size");
      case PH_FILTER_DSO:
        return text({"app", "/opt/app", "libvm.so", "/lib/syscalls.so", "libfirst.so", "lib"});
      case PH_FILTER_SYMBOL: return text({"main", "parse", "eval", "script", "9000", "0x1fff"});
      case PH_FILTER_SYMBOL_PART: return text({"parse", "a", "_", "Zip", "zip"});
      default: return {kind, pattern()};
    }
  }

  Context context() {
    const auto [pid, tid] = pick<std::pair<int, int>>(
        {{kPid - 1, kPid - 1}, {kPid, kPid}, {kPid, kPid + 1}, {kPid, 100'000'000}});
    Context context{pick<std::string>({"app", "app-worker", "Shell", "\303\251crit"}), pid, tid,
                    pick<int>({-1, 0, 2, 10})};
    if (one_in(2)) context.mode = one_in(2) ? std::uint32_t{PH_MODE_KERNEL} : below(PH_MODE_UNKNOWN + 1);
    if (one_in(2)) context.text_labels["route"] = pick<std::string>({"/cart", "/home", "~admin"});
    if (one_in(2)) context.number_labels["size"] = pick<std::int64_t>({-3, 2, 10});
    return context;
  }

  /// A function belongs to one object, so a name tells the symbol. Most have two call sites.
  Frame frame() {
    Frame frame = pick<Frame>({{"main", "/opt/app", 0x100},
                               {"parse", "/opt/app", 0x200},
                               {"parse_all", "/opt/app", 0x300},
                               {"eval", "/lib/libvm.so", 0x400},
                               {"Zip", "/lib/libvm.so", 0x500},
                               {"sys_read", "/lib/syscalls.so", 0x600},
                               {"do_page_fault", "/lib/syscalls.so", 0x700},
                               {"script", "", 0},
                               {"", "/nonexistent/stripped.so", 0x9000}});
    if (!frame.dso.empty() && one_in(4)) frame.address += 8;
    return frame;
  }

  /// Half of the named stacks start with outer frames of `related`.
  void add_stack(Sample& sample, Frames related) {
    const std::uint32_t mode = sample.context.mode;
    if (one_in(12)) return;
    if (one_in(4) && (mode == PH_MODE_USER || mode == PH_MODE_KERNEL)) {
      if (mode == PH_MODE_KERNEL) sample.addresses = {0xffffffff81000010, kUserMarker};
      for (std::uint32_t n = 1 + below(4); n > 0; --n) {
        sample.addresses.push_back(pick<std::uint64_t>({0x10000, 0x10fff, 0x11000, 0x12000, 0x13000}));
      }
      return;
    }
    related.erase(related.begin(), one_in(2) ? related.end() : related.begin() + below(related.size() + 1));
    for (std::uint32_t n = below(4) + (related.empty() ? 1 : 0); n > 0; --n) sample.frames.push_back(frame());
    sample.frames.insert(sample.frames.end(), related.begin(), related.end());
  }

  std::mt19937 engine_;
};

}  // namespace model
