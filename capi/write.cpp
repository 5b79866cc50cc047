#include "perfhist/write.hpp"

#include "evlist.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "report/request.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_runs {
  std::deque<ph_evlist> sums;
  std::unique_ptr<report::Runs> runs;
};

namespace {

template <typename T>
std::vector<T> all_of_array(const T* first, std::size_t size, std::size_t stride, const char* name) {
  const InputArray given(first, size, stride, name);
  std::vector<T> all;
  for (std::size_t index = 0; index < size; ++index) {
    all.push_back(given[index]);
    all.back().sz = sizeof(T);
  }
  return all;
}

bool is_new(const ph_write_side& side) { return (side.flags & PH_SIDE_NEW) != 0; }

/// Checks a side and gives it its defaults.
ph_write_side settled(ph_write_side side, const char* event) {
  required(side.evlist, "a side's evlist");
  known_bits(side.reserved, 0, "a side's reserved");
  known_bits(side.flags, PH_SIDE_NEW | PH_SIDE_TRUNCATED, "a side's flags");
  if (side.name == nullptr) side.name = is_new(side) ? "new" : "baseline";
  if (side.event == nullptr) side.event = event;
  return side;
}

/// Lists the baselines, then the evlist, and then the other new sides.
void add_sides(report::Request& request, ph_evlist& self) {
  const ph_write_opts& opts = request.opts;
  std::vector<ph_write_side> new_sides;
  for (const ph_write_side& side : all_of_array(opts.others, opts.nr_others, opts.other_stride, "others")) {
    (is_new(side) ? new_sides : request.sides).push_back(settled(side, opts.event));
  }
  request.nr_baselines = request.sides.size();
  request.sides.push_back({.evlist = &self,
                           .name = opts.name != nullptr ? opts.name : "profile",
                           .event = opts.event,
                           .flags = flag_if((opts.flags & PH_WRITE_TRUNCATED) != 0, PH_SIDE_TRUNCATED)});
  request.sides.insert(request.sides.end(), new_sides.begin(), new_sides.end());
  for (const ph_write_side& side : request.sides) request.kept &= ~side.evlist->opts.drop;
}

ph_write_opts checked(const ph_write_opts* opts) {
  const ph_write_opts given = options(opts, "opts");
  known_bits(given.flags, 2 * PH_WRITE_PLAIN_TYPES - 1, "opts->flags");
  known_bits(given.reserved, 0, "opts->reserved");
  known_value(given.subject, PH_SUBJECT_TIMELINE, "opts->subject");
  to_view(given.view);
  return given;
}

/// It has no sides yet. Evlists that it makes go into `made`.
report::Request request_of(const ph_write_opts& opts, std::deque<ph_evlist>& made) {
  report::Request request{.opts = opts, .view = options(opts.view, "view")};
  const ph_view_opts& view = request.view;
  request.filters = all_of_array(view.filters, view.nr_filters, view.filter_stride, "filters");
  request.aliases = all_of_array(view.aliases, view.nr_aliases, view.alias_stride, "aliases");
  if (opts.diff != nullptr) (request.diff = input(opts.diff, "opts->diff")).sz = sizeof request.diff;
  request.annotation = options(opts.annotation, "opts->annotation");
  request.timeline = options(opts.timeline, "opts->timeline");
  request.baseline_annotation = opts.baseline_annotation != nullptr
                                    ? input(opts.baseline_annotation, "opts->baseline_annotation")
                                    : request.annotation;
  request.new_evlist_like = [&made](const ph_evlist* model) {
    ph_evlist_opts uncapped = model->opts;
    uncapped.max_bytes = 0;
    return &made.emplace_back(uncapped, model->cache);
  };
  return request;
}

/// A warning goes to `warn`, if the options have one.
void connect(report::Request& request, int (*write)(void*, const void*, size_t), void* ctx) {
  if (write == nullptr) refuse_null("write");
  request.write = [write, ctx](std::string_view bytes) {
    if (write(ctx, bytes.data(), bytes.size()) != 0)
      refuse(ErrorCode::canceled, "the write callback said stop");
  };
  request.warn = [warn = request.opts.warn, ctx](std::string_view text) {
    if (warn != nullptr && warn(ctx, std::string(text).c_str()) != 0)
      refuse(ErrorCode::canceled, "the warn callback said stop");
  };
}

/// Turns the reports' exceptions into ours.
void call_reports(const std::function<void()>& call) {
  try {
    call();
  } catch (const report::Failure& failure) {
    refuse(static_cast<ErrorCode>(failure.code), failure.what());
  } catch (const report::UsageError& error) {
    refuse(ErrorCode::invalid, error.what());
  }
}

void write_as_report(ph_evlist& self, const ph_write_opts& opts, int (*write)(void*, const void*, size_t),
                     void* ctx) {
  std::deque<ph_evlist> made;
  report::Request request = request_of(opts, made);
  request.max_threads = std::max(self.opts.max_threads, 1U);
  add_sides(request, self);
  connect(request, write, ctx);
  if (opts.warn == nullptr) {
    request.warn = [&](std::string_view text) {
      detail::Access::state(self.evlist).warnings.add({.subject = std::string(text)});
    };
  }
  call_reports([&] { report::write_report(request); });
}

bool is_report(const ph_write_opts& opts) {
  return std::ranges::count(report::kFormats, text_or(opts.format)) > 0;
}

WriteOptions to_write_options(const ph_write_opts& given, ViewOptions view) {
  if (given.nr_others != 0 || given.subject != PH_SUBJECT_ENTRIES)
    refuse(ErrorCode::invalid, "opts->others and opts->subject need a report's format, such as text");
  WriteOptions converted{
      .view = std::move(view),
      .info = {given.time, given.duration, given.period, std::string(text_or(given.period_type)),
               std::string(text_or(given.period_unit)), std::string(text_or(given.program))},
      .addresses = (given.flags & PH_WRITE_ADDRESSES) != 0,
      .plain_types = (given.flags & PH_WRITE_PLAIN_TYPES) != 0};
  if (given.format != nullptr) converted.format = given.format;
  if (given.event != nullptr) converted.event = given.event;
  return converted;
}

}  // namespace

int ph_evlist__write(ph_evlist* evlist, int (*write)(void*, const void*, size_t), void* ctx,
                     const ph_write_opts* opts) {
  return guard([&] {
    ph_evlist& self = required(evlist, "evlist");
    const ph_write_opts given = checked(opts);
    if (write == nullptr) refuse_null("write");
    if (is_report(given)) return write_as_report(self, given, write, ctx);

    const Sink sink = [&](std::string_view bytes) { return write(ctx, bytes.data(), bytes.size()) == 0; };
    const Status status = write_profile(self.evlist, sink, to_write_options(given, to_view(given.view)));
    if (!status.message().starts_with("unknown format")) return check(status);
    std::string message(status.message());
    for (const std::string_view name : report::kFormats) message.append(", ").append(name);
    refuse(status.code(), message);
  });
}

int ph_runs__new(const ph_write_opts* opts, ph_runs** runs) {
  return guard([&] {
    ph_runs*& out = cleared(runs, "runs");
    auto made = std::make_unique<ph_runs>();
    call_reports([&] { made->runs = report::new_runs(request_of(checked(opts), made->sums)); });
    out = made.release();
  });
}

void ph_runs__delete(ph_runs* runs) { delete runs; }

int ph_runs__add(ph_runs* runs, const ph_write_side* run) {
  return guard([&] {
    ph_runs& self = required(runs, "runs");
    const ph_write_side side = settled(input(run, "run"), nullptr);
    call_reports([&] { self.runs->add(side, is_new(side), ~side.evlist->opts.drop); });
  });
}

int ph_runs__write(ph_runs* runs, int (*write)(void*, const void*, size_t), void* ctx,
                   const ph_write_opts* opts) {
  return guard([&] {
    ph_runs& self = required(runs, "runs");
    report::Request request = request_of(checked(opts), self.sums);
    if (request.opts.format == nullptr) request.opts.format = "text";
    if (!is_report(request.opts)) refuse(ErrorCode::invalid, "a verdict is text, json, html or markdown");
    connect(request, write, ctx);
    call_reports([&] { self.runs->write(request); });
  });
}
