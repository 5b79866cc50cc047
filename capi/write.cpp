#include "perfhist/write.hpp"

#include "evlist.hpp"
#include "report/request.hpp"

using namespace perfhist;
using namespace perfhist::capi;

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

/// Lists the baselines, then the evlist, and then the other new sides.
void add_sides(report::Request& request, ph_evlist& self) {
  const ph_write_opts& opts = request.opts;
  std::vector<ph_write_side> new_sides;
  for (ph_write_side side : all_of_array(opts.others, opts.nr_others, opts.other_stride, "others")) {
    required(side.evlist, "others->evlist");
    known_bits(side.reserved, 0, "others->reserved");
    const bool is_new =
        (known_bits(side.flags, PH_SIDE_NEW | PH_SIDE_TRUNCATED, "others->flags") & PH_SIDE_NEW) != 0;
    if (side.name == nullptr) side.name = is_new ? "new" : "baseline";
    if (side.event == nullptr) side.event = opts.event;
    (is_new ? new_sides : request.sides).push_back(side);
  }
  request.nr_baselines = request.sides.size();
  request.sides.push_back({.evlist = &self,
                           .name = opts.name != nullptr ? opts.name : "profile",
                           .event = opts.event,
                           .flags = flag_if((opts.flags & PH_WRITE_TRUNCATED) != 0, PH_SIDE_TRUNCATED)});
  request.sides.insert(request.sides.end(), new_sides.begin(), new_sides.end());
  request.kept = UINT32_MAX;
  for (const ph_write_side& side : request.sides) request.kept &= ~side.evlist->opts.drop;
}

void write_as_report(ph_evlist& self, const ph_write_opts& opts, const Sink& sink, void* ctx) {
  report::Request request{
      .opts = opts, .view = options(opts.view, "view"), .max_threads = std::max(self.opts.max_threads, 1U)};
  const ph_view_opts& view = request.view;
  request.filters = all_of_array(view.filters, view.nr_filters, view.filter_stride, "filters");
  request.aliases = all_of_array(view.aliases, view.nr_aliases, view.alias_stride, "aliases");
  if (opts.diff != nullptr) (request.diff = input(opts.diff, "opts->diff")).sz = sizeof request.diff;
  add_sides(request, self);
  request.write = [&](std::string_view bytes) {
    if (!sink(bytes)) refuse(ErrorCode::canceled, "the write callback said stop");
  };
  request.warn = [&](std::string_view text) {
    if (opts.warn == nullptr)
      return detail::Access::state(self.evlist).warnings.add({.subject = std::string(text)});
    if (opts.warn(ctx, std::string(text).c_str()) != 0)
      refuse(ErrorCode::canceled, "the warn callback said stop");
  };
  std::deque<ph_evlist> made;
  request.new_evlist_like = [&](const ph_evlist* model) {
    ph_evlist_opts uncapped = model->opts;
    uncapped.max_bytes = 0;
    return &made.emplace_back(uncapped, model->cache);
  };
  try {
    report::write_report(request);
  } catch (const report::Failure& failure) {
    refuse(static_cast<ErrorCode>(failure.code), failure.what());
  } catch (const report::UsageError& error) {
    refuse(ErrorCode::invalid, error.what());
  }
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
    const ph_write_opts given = options(opts, "opts");
    if (write == nullptr) refuse_null("write");
    known_bits(given.flags, 2 * PH_WRITE_PLAIN_TYPES - 1, "opts->flags");
    known_bits(given.reserved, 0, "opts->reserved");
    known_value(given.subject, PH_SUBJECT_VERDICT, "opts->subject");
    ViewOptions view = to_view(given.view);
    const Sink sink = [&](std::string_view bytes) { return write(ctx, bytes.data(), bytes.size()) == 0; };
    if (std::ranges::count(report::kFormats, text_or(given.format)) > 0)
      return write_as_report(self, given, sink, ctx);

    const Status status = write_profile(self.evlist, sink, to_write_options(given, std::move(view)));
    if (!status.message().starts_with("unknown format")) return check(status);
    std::string message(status.message());
    for (const std::string_view name : report::kFormats) message.append(", ").append(name);
    refuse(status.code(), message);
  });
}
