// Gives an evlist the mappings of a running process and kernel.
#include <sys/utsname.h>

#include "perfhist/proc.hpp"
#include "perfhist/read.hpp"
#include "read/base/core.hpp"
#include "read/base/program_text.hpp"

namespace PERFHIST_NAMESPACE {
namespace read {
namespace {

void add_running_kernel(ReaderPort port) {
  utsname system{};
  if (port.has_kernel_map() || uname(&system) != 0) return;
  proc::for_each_kernel_mapping([&](const Mapping& mapping) {
    Dso dso = dso_of(mapping);
    dso.kernel_release = system.release;
    port.add_map(mapping, std::move(dso));
  });
}

}  // namespace
}  // namespace read

Status read_mappings(Evlist& evlist, std::int32_t pid) {
  read::ProgramText program_text;
  std::optional<Mapping> program;
  std::string program_path;
  Status status;
  PERFHIST_TRY(proc::for_each_mapping(pid, [&](Mapping mapping) {
    if (!status.ok()) return;
    const bool is_program = program_text.take(mapping);
    if (is_program) {
      if (!program) program.emplace(mapping).path = program_path = mapping.path;
      program->end = mapping.end;
    }
    status = evlist.add_mapping(is_program ? *program : mapping);
  }));
  PERFHIST_TRY(status);
  read::add_running_kernel(read::ReaderPort(evlist));
  return {};
}

}  // namespace PERFHIST_NAMESPACE
