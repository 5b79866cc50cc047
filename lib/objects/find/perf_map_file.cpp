#include "objects/find/perf_map_file.hpp"

#include <filesystem>
#include <optional>
#include <utility>

#include "objects/base/clocks.hpp"
#include "objects/find/match.hpp"
#include "objects/find/process.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<RegularFile> find_perf_map(const PerfMapSearch& search, bool& is_running) {
  using detail::Provenance;
  detail::JitProcess ran = search.process;
  const Process process(ran.pid);
  const bool is_here = search.origin == Provenance::this_host || search.origin == Provenance::live;
  const std::int64_t start = is_here ? process.started_at() : 0;
  // The pid may be another process's by now.
  const bool is_same_process =
      start != 0 && (ran.start_since_boot ? start == *ran.start_since_boot
                                          : search.origin != Provenance::live &&
                                                boot_time() + start <= ran.sampled_until.value_or(INT64_MAX));
  is_running = is_same_process && !process.folder().empty();
  if (is_same_process || ran.start_since_boot)
    ran.started_after = boot_time() + ran.start_since_boot.value_or(start);
  if (!ran.started_after && search.origin == Provenance::live) ran.started_after = boot_time();
  std::optional<detail::EpochTime> successor_at;
  if (start != 0 && !is_same_process) successor_at = boot_time() + start - file_time_lag();
  if (ran.sampled_until && *ran.sampled_until < boot_time()) successor_at = boot_time();

  const std::string path = detail::perf_map_path(ran.pid);
  Status failure;
  const auto is_it = [&](const Result<RegularFile>& file, bool is_copy) {
    const Mismatch mismatch =
        file.ok()
            ? match(ran, search.origin, {.file = file->identity(), .is_vouched_for = is_copy}, successor_at)
            : Mismatch::none;
    if (mismatch != Mismatch::none)
      failure = status_of(mismatch, {.identity = {search.origin}}, file->path());
    return file.ok() && mismatch == Mismatch::none;
  };
  if (is_running) {
    if (auto own = process.open(detail::perf_map_path(process.inner_pid())); is_it(own, false)) return own;
  }
  if (!search.symfs.empty()) {
    if (auto copy = RegularFile::open(search.symfs + path); is_it(copy, true)) return copy;
  }
  if (std::error_code ignored;
      !search.folder.empty() && !std::filesystem::equivalent(search.folder, "/tmp", ignored)) {
    if (auto copy = RegularFile::open(search.folder + "/" + std::string(detail::base_name(path)));
        is_it(copy, true))
      return copy;
  }
  Result<RegularFile> file = RegularFile::open(path);
  if (is_it(file, false) || failure.ok()) return file;
  return failure;
}

}  // namespace PERFHIST_NAMESPACE::objects
