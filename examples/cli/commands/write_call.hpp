#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/console.hpp"
#include "base/output_file.hpp"
#include "model/profile_file.hpp"
#include "report/model/report_settings.hpp"

namespace cli {

/// One call of ph_evlist__write(). What it is made from must outlive it.
class WriteCall {
 public:
  WriteCall(const ReportSettings& settings, Profile& profile);
  /// A diff, whose first profile is the baseline.
  WriteCall(const ReportSettings& settings, std::span<ProfileFile> profiles);
  WriteCall(const WriteCall&) = delete;  // `opts` points into it.
  WriteCall& operator=(const WriteCall&) = delete;

  /// Writes the output and commits the file.
  void save(OutputFile& file);
  /// `opening` goes before the output, unless that is empty. In JSON it is the start of the document, and
  /// ends in a member.
  void print(Output& out, std::string_view opening = {});

  ph_write_opts opts;
  ph_view_opts view;
  ph_runs* runs = nullptr;  ///< If set, the call is ph_runs__write().
  std::function<void(const char*)> warn = [](const char*) {};

 private:
  void run(const Sink& sink);

  ph_evlist* evlist_;
  std::string call_graph_;
  std::vector<ph_write_side> others_;
};

/// The result points into `profile`.
ph_write_side side_of(Profile& profile, bool is_new);

}  // namespace cli
