#include <algorithm>
#include <array>

#include "write/format.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

constexpr std::array kFormats = {&kPprof, &kFolded};

Result<const Format*> find_format(const std::string& name) {
  std::string known;
  for (const Format* format : kFormats) {
    if (name == format->name) return format;
    known.append(known.empty() ? "" : ", ").append(format->name);
  }
  return Status(ErrorCode::invalid, "unknown format '" + name + "'; the formats are " + known);
}

Result<std::vector<const Evsel*>> choose_evsels(const Evlist& evlist, const Format& format,
                                                const std::optional<std::string>& name, bool has_window) {
  std::vector<const Evsel*> chosen;
  std::string known;
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    const Evsel& evsel = evlist.evsel(index);
    if (name ? evsel.name() == *name : evsel.nr_rows() > 0 || (has_window && evsel.is_logged()))
      chosen.push_back(&evsel);
    known.append(known.empty() ? "" : ", ").append(evsel.name());
  }
  if (name && chosen.empty())
    return Status(ErrorCode::invalid, "there is no event '" + *name + "'; the events are " + known);
  if (chosen.empty() && evlist.nr_evsels() > 0) chosen.push_back(&evlist.evsel(0));
  if (format.holds_one_event && chosen.size() > 1) {
    const auto preferred =
        std::find_if(chosen.begin(), chosen.end(), [](const Evsel* evsel) { return evsel->is_default(); });
    return std::vector{preferred != chosen.end() ? *preferred : chosen[0]};
  }
  return chosen;
}

}  // namespace

}  // namespace write

Status write_profile(Evlist& evlist, const Sink& sink, const WriteOptions& options) {
  const Result<const write::Format*> format = write::find_format(options.format);
  if (!format.ok()) return format.status();
  if (options.view.table != Table::samples)
    return {ErrorCode::invalid, "only the table of samples can be written"};
  const auto evsels = write::choose_evsels(evlist, **format, options.event, options.view.has_window());
  if (!evsels.ok()) return evsels.status();
  if (options.info.time < 0 || options.info.duration < 0 || options.info.period < 0)
    return {ErrorCode::invalid, "a profile's time, duration and period cannot be negative"};
  ViewOptions view = options.view;
  if (options.addresses) {
    if (*format != &write::kPprof)
      return {ErrorCode::invalid, "only pprof can have addresses in place of names"};
    view.frame_key = FrameKey::function;
    if (view.inlines == Inlines::expanded) view.inlines = Inlines::as_given;
  }
  write::WriterPort port(evlist, view);
  PERFHIST_TRY(port.open(*evsels));
  try {
    (*format)->write({port, *evsels, sink, options});
  } catch (const write::Canceled&) {
    return {ErrorCode::canceled, "the write callback said stop"};
  }
  port.close();
  return {};
}

}  // namespace PERFHIST_NAMESPACE
