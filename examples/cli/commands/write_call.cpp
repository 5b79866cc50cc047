#include "commands/write_call.hpp"

#include <exception>

namespace cli {
namespace {

const char* text_or_null(const std::optional<std::string>& text) { return text ? text->c_str() : nullptr; }

std::uint32_t write_flags(const ReportSettings& settings, const Profile& profile) {
  const HistsSettings& hists = settings.hists;
  const bool is_of_streams = settings.subject == ReportSettings::Subject::kStreams;
  const std::pair<bool, std::uint32_t> switches[] = {
      {hists.children == true, PH_WRITE_CHILDREN},
      {hists.children == false, PH_WRITE_NO_CHILDREN},
      {hists.fields.hierarchy, PH_WRITE_HIERARCHY},
      {hists.fields.nr_samples, PH_WRITE_NR_SAMPLES},
      {hists.fields.total_period || settings.periods, PH_WRITE_PERIODS},
      {hists.fields.cpu_utilization, PH_WRITE_CPU_UTILIZATION},
      {hists.fields.mem_mode, PH_WRITE_MEM_MODE},
      {is_of_streams ? !settings.streams.branch_stack : hists.branch_stack == false, PH_WRITE_NO_BRANCHES},
      {settings.group == true, PH_WRITE_GROUP},
      {settings.group == false, PH_WRITE_NO_GROUP},
      {settings.formula, PH_WRITE_FORMULA},
      {settings.quiet, PH_WRITE_QUIET},
      {!settings.preamble, PH_WRITE_NO_PREAMBLE},
      {profile.is_truncated, PH_WRITE_TRUNCATED}};
  std::uint32_t flags = 0;
  for (const auto& [is_set, flag] : switches) flags |= is_set ? flag : 0;
  return flags;
}

/// In the options 0 means the default, and a negative number means zero.
template <class Number>
Number or_negative(Number value) {
  return value != 0 ? value : -1;
}

}  // namespace

WriteCall::WriteCall(const ReportSettings& settings, Profile& profile)
    : view(settings.hists.view.opts(
          PH_BY_FUNCTION, 0, settings.hists.branch_stack == true ? PH_TABLE_BRANCHES : PH_TABLE_SAMPLES)),
      evlist_(profile.evlist.handle()) {
  const bool is_of_streams = settings.subject == ReportSettings::Subject::kStreams;
  CallchainSettings callchain = settings.hists.callchain;
  if (is_of_streams) callchain.frame_key = settings.streams.frame_key;
  call_graph_ = callchain.words();
  opts = {.sz = sizeof opts,
          .format = settings.json ? "json" : "text",
          .event = text_or_null(profile.chosen_event),
          .view = &view,
          .flags = write_flags(settings, profile),
          .subject = static_cast<std::uint32_t>(settings.subject),
          .name = profile.name.c_str(),
          .sort = text_or_null(settings.hists.fields.sort),
          .fields = text_or_null(settings.hists.fields.fields),
          .call_graph = call_graph_.c_str(),
          .separator = settings.separator.c_str(),
          .percent_limit = settings.hists.percent_limit,
          .max_entries = or_negative<std::int64_t>(is_of_streams ? settings.streams.max_streams
                                                                 : settings.hists.max_entries),
          .group_order = settings.group_order,
          .diff = &settings.opts,
          .min_effect = or_negative(settings.criteria.least_effect),
          .alpha = or_negative(settings.criteria.alpha),
          .rule_out = settings.criteria.rule_out};
}

WriteCall::WriteCall(const ReportSettings& settings, std::span<ProfileFile> profiles)
    : WriteCall(settings, profiles[1]) {
  for (Profile& other : profiles) {
    if (&other != &profiles[1]) others_.push_back(side_of(other, &other != profiles.data()));
  }
  opts.others = others_.data();
  opts.nr_others = others_.size();
  warn = [](const char* text) { tell_user(std::string("warning: ") + text); };
}

ph_write_side side_of(Profile& profile, bool is_new) {
  return {.sz = sizeof(ph_write_side),
          .evlist = profile.evlist.handle(),
          .name = profile.name.c_str(),
          .event = text_or_null(profile.chosen_event),
          .flags = (is_new ? std::uint32_t{PH_SIDE_NEW} : 0) |
                   (profile.is_truncated ? std::uint32_t{PH_SIDE_TRUNCATED} : 0)};
}

void WriteCall::save(OutputFile& file) {
  run([&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

void WriteCall::print(Output& out, std::string_view opening) {
  const bool is_json = std::string_view(opts.format) == "json";
  run([&](std::string_view bytes) {
    if (!opening.empty()) {
      out.text().append(std::exchange(opening, {})).append(is_json ? "," : "");
      bytes.remove_prefix(is_json ? 1 : 0);  // The document's opening brace.
    }
    out.write(bytes);
  });
}

void WriteCall::run(const Sink& sink) {
  struct Callbacks {
    const Sink& sink;
    const std::function<void(const char*)>& warn;
    std::exception_ptr failure;

    /// Keeps an exception from crossing the C ABI.
    int call(const std::function<void(Callbacks&)>& body) {
      try {
        body(*this);
        return 0;
      } catch (...) {
        failure = std::current_exception();
        return 1;
      }
    }
  } callbacks{sink, warn};
  opts.warn = [](void* self, const char* text) {
    return static_cast<Callbacks*>(self)->call([&](Callbacks& own) { own.warn(text); });
  };
  const auto write = [](void* self, const void* bytes, std::size_t size) {
    return static_cast<Callbacks*>(self)->call(
        [&](Callbacks& own) { own.sink({static_cast<const char*>(bytes), size}); });
  };
  const int code = runs != nullptr ? ph_runs__write(runs, write, &callbacks, &opts)
                                   : ph_evlist__write(evlist_, write, &callbacks, &opts);
  if (callbacks.failure) std::rethrow_exception(callbacks.failure);
  check(code);
}

}  // namespace cli
