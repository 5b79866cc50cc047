// Gives an evlist the mappings of a running process and kernel.
#include <sys/utsname.h>
#include <unistd.h>

#include "objects/find/process.hpp"
#include "perfhist/proc.hpp"
#include "perfhist/read.hpp"
#include "read/base/core.hpp"
#include "read/base/kernel_code.hpp"
#include "read/mapping_reader.hpp"
#include "read/maps_text.hpp"
#include "read/own_mappings.hpp"
#include "self/stamps.hpp"

namespace PERFHIST_NAMESPACE {
namespace read {
namespace {

/// Brings maps up to date with the running kernel, its modules and its BPF programs.
class RunningKernel {
 public:
  void operator()(Maps& maps) {
    if (maps.version() == 0) add(maps, proc::kernel_mapping());
    // The watcher moves on only once the maps have, so that a call that throws can be repeated.
    proc::KernelWatcher next = watcher_;
    const auto [unloaded, loaded] = next.poll();
    for (const proc::KernelCode& code : unloaded) maps.insert(unloaded_map(code.start, code.end));
    for (const proc::KernelCode& code : loaded) {
      if (code.is_module()) {
        add(maps, {.start = code.start,
                   .end = code.end,
                   .path = code.name,
                   .build_id = code.build_id,
                   .mode = Mode::kernel});
      } else {
        maps.insert(ksymbol_map(code.start, code.end, code.name));
      }
    }
    watcher_ = std::move(next);
  }

 private:
  static void add(Maps& maps, const Mapping& mapping) {
    Dso dso = dso_of(mapping);
    if (utsname system{}; uname(&system) == 0) dso.system.release = system.release;
    dso.identity.origin = Provenance::live;
    maps.insert(map_of(mapping, SharedDso(std::move(dso))));
  }

  proc::KernelWatcher watcher_;
};

/// Null for another process.
OwnMappings* follow_own_process(ReaderPort& port, std::int32_t pid) {
  if (objects::real_pid(pid) != objects::real_pid(0)) return nullptr;
  std::unique_ptr<CodeFollower>& follower = port.follower_of(pid);
  if (!follower) follower = std::make_unique<OwnMappings>(pid, port.maps_of(pid), port.mapping_adder());
  port.set_own_pid(getpid());
  self::stamp_pushed_samples();
  return static_cast<OwnMappings*>(follower.get());
}

}  // namespace
}  // namespace read

Status read_mappings(Evlist& evlist, std::int32_t pid) {
  read::ReaderPort port(evlist);
  const objects::Process process(pid);
  if (!process.folder().empty()) port.enter_image(pid, process.image());
  read::OwnMappings* const own = read::follow_own_process(port, pid);
  Result<std::string> lines = read::maps_text(process, pid);
  if (!lines.ok()) return lines.status();
  std::shared_ptr<void>& reader = port.mapping_reader_of(pid);
  if (!reader) reader = std::make_shared<read::MappingReader>();
  PERFHIST_TRY(static_cast<read::MappingReader*>(reader.get())
                   ->read(port, pid, process.folder(), *std::move(lines), own));
  port.follow_kernel(read::RunningKernel());
  return {};
}

}  // namespace PERFHIST_NAMESPACE
