#pragma once
// Gives the model's profiles and options to the library, through the C ABI.
#include <memory>
#include <stdexcept>

#include "profile.hpp"

namespace model {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

inline void ok(int code) {
  if (code != PH_OK) throw std::runtime_error(std::string(ph_strerror(code)) + ": " + ph_last_error());
}

inline const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

inline std::string comma_list(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += (list.empty() ? "" : ",") + item;
  return list;
}

/// The keys, with braces around each level that has several.
inline std::string sort_text(const HistsOptions& options) {
  if (options.level_ends.empty()) return comma_list(options.sort);
  std::vector<std::string> levels;
  auto begin = options.sort.begin();
  for (const std::size_t level_end : options.level_ends) {
    const auto end = options.sort.begin() + static_cast<std::ptrdiff_t>(level_end);
    levels.push_back(end - begin == 1 ? *begin : "{" + comma_list({begin, end}) + "}");
    begin = end;
  }
  return comma_list(levels);
}

/// Calls `use` with the sample as a `ph_sample`.
template <class Use>
void with_input(const Sample& sample, const Use& use) {
  const Context& who = sample.context;
  std::vector<ph_label> labels;
  labels.reserve(who.text_labels.size() + who.number_labels.size());
  for (const auto& [key, text] : who.text_labels)
    labels.push_back({sizeof(ph_label), key.c_str(), text.c_str()});
  for (const auto& [key, number] : who.number_labels) {
    labels.push_back({sizeof(ph_label), key.c_str(), nullptr, number});
  }
  const ph_context context{.sz = sizeof context,
                           .comm = who.comm.c_str(),
                           .pid = who.pid,
                           .tid = who.tid,
                           .cpu = who.cpu,
                           .mode = who.mode,
                           .labels = labels.data(),
                           .nr_labels = labels.size()};
  std::vector<ph_frame> frames;
  frames.reserve(sample.frames.size());
  for (const Frame& frame : sample.frames) {
    frames.push_back({.sz = sizeof(ph_frame),
                      .function = or_null(frame.function),
                      .dso = or_null(frame.dso),
                      .address = frame.address});
  }
  const ph_sample input{.sz = sizeof input,
                        .count = sample.count,
                        .period = sample.period,
                        .time = sample.time,
                        .addresses = sample.addresses.empty() ? nullptr : sample.addresses.data(),
                        .frames = frames.empty() ? nullptr : frames.data(),
                        .depth = frames.size() + sample.addresses.size(),
                        .context = &context,
                        .flags = PH_SAMPLE_EXACT};
  use(input);
}

/// A sample's interned parts; 0 for one that is given inline.
struct Ids {
  std::uint64_t stack = 0, context = 0;
};

inline void add_sample(ph_evsel* evsel, const Sample& sample, Ids ids = {}) {
  with_input(sample, [&](ph_sample input) {
    input.stack_id = ids.stack;
    input.context_id = ids.context;
    if (ids.context != 0) input.context = nullptr;
    if (ids.stack != 0) {
      input.addresses = nullptr;
      input.frames = nullptr;
      input.depth = 0;
    }
    ok(ph_evsel__add_samples(evsel, &input, 1, 0));
  });
}

/// The result points into `view` and `filters`.
inline ph_view_opts view_opts(const View& view, std::vector<ph_filter>& filters) {
  for (const Filter& filter : view.filters) {
    filters.push_back({sizeof(ph_filter), filter.text ? filter.text->c_str() : nullptr, or_null(filter.key),
                       filter.min, filter.max, filter.kind});
  }
  ph_view_opts opts{.sz = sizeof opts,
                    .max_stack = view.max_stack,
                    .ignore_callees = or_null(view.ignore_callees),
                    .filters = filters.data(),
                    .nr_filters = filters.size()};
  if (view.relative) opts.flags |= PH_VIEW_RELATIVE;
  if (view.hide_unresolved) opts.flags |= PH_VIEW_HIDE_UNRESOLVED;
  if (view.exclude_other) opts.flags |= PH_VIEW_EXCLUDE_OTHER;
  if (view.by_address) opts.frame_key = PH_BY_ADDRESS;
  if (view.parent != View{}.parent) opts.parent = view.parent.c_str();
  return opts;
}

/// An evlist whose first event holds a profile.
class Evlist {
 public:
  explicit Evlist(const Profile& profile) {
    const ph_evlist_opts opts{
        .sz = sizeof opts,
        .drop = profile.drops_cpu_and_labels ? std::uint32_t{PH_DIM_CPU | PH_DIM_LABELS} : 0,
        .time_quantum = profile.keeps_time ? profile.time_quantum : 0,
        .max_bytes = profile.max_bytes};
    ph_evlist* evlist = nullptr;
    ok(ph_evlist__new(&opts, &evlist));
    evlist_.reset(evlist);
    for (const Mapping& map : profile.mappings) {
      const ph_mapping mapping{.sz = sizeof mapping,
                               .start = map.start,
                               .end = map.end,
                               .file_offset = map.file_offset,
                               .path = map.path.c_str(),
                               .pid = map.pid};
      ok(ph_evlist__add_mapping(evlist, &mapping));
    }
    first_ = add_event("cpu-clock", profile.samples);
  }

  ph_evsel* add_event(const char* name, const std::vector<Sample>& samples) {
    const ph_evsel_opts opts{.sz = sizeof opts, .name = name, .unit = "nanoseconds"};
    ph_evsel* evsel = nullptr;
    ok(ph_evlist__add_evsel(evlist_.get(), &opts, &evsel));
    for (const Sample& sample : samples) add_sample(evsel, sample);
    return evsel;
  }

  ph_evlist* handle() { return evlist_.get(); }
  const ph_evsel* first() const { return first_; }

  void add(const Sample& sample, Ids ids = {}) { add_sample(first_, sample, ids); }

  /// An id is 0 if the memory cap has no room for it.
  Ids intern(const Sample& sample) {
    Ids ids;
    const auto ok_or_full = [](int code) { ok(code == PH_ERR_LIMIT ? PH_OK : code); };
    with_input(sample, [&](const ph_sample& input) {
      ok_or_full(ph_evlist__intern_stack(handle(), &input, &ids.stack));
      ok_or_full(ph_evlist__intern_context(handle(), input.context, &ids.context));
    });
    return ids;
  }

  Owned<ph_hists> hists(const HistsOptions& options, std::uint32_t flags = 0,
                        const ph_hist_entry_ops* ops = nullptr) {
    const std::string sort = sort_text(options), order = comma_list(options.order);
    std::vector<ph_filter> filters;
    const ph_view_opts view = view_opts(options.view, filters);
    if (!options.level_ends.empty()) flags |= PH_HISTS_HIERARCHY;
    if (options.children) flags |= PH_HISTS_CHILDREN;
    if (options.callee) flags |= PH_HISTS_CALLEE;
    const ph_hists_opts opts{sizeof opts, sort.c_str(), or_null(order), &view, ops, flags};
    ph_hists* hists = nullptr;
    ok(ph_evsel__create_hists(first_, &opts, &hists));
    return {hists, ph_hists__delete};
  }

  Owned<ph_evlist_streams> streams(std::uint32_t max_streams, const View& view) {
    std::vector<ph_filter> filters;
    const ph_view_opts opts = view_opts(view, filters);
    ph_evlist_streams* streams = nullptr;
    ok(ph_evlist__create_streams(evlist_.get(), max_streams, &opts, &streams));
    return {streams, ph_evlist_streams__delete};
  }

 private:
  Owned<ph_evlist> evlist_{nullptr, ph_evlist__delete};
  ph_evsel* first_ = nullptr;
};

}  // namespace model
