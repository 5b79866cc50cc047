#include "read/machine/recorded_dsos.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "objects/base/clocks.hpp"
#include "read/machine/wall_clock.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// Whether one of the first mapped files is here, with its recorded inode. True if none has an inode.
bool shares_file_system(const Lookahead::Files& files) {
  constexpr int kMostTries = 64;
  int nr_tries = 0;
  for (const auto& [path, inodes] : files) {
    struct stat here = {};
    if (::stat(path.c_str(), &here) == 0) {
      const auto next = inodes.lower_bound({here.st_ino, 0});
      if (next != inodes.end() && next->first.first == here.st_ino) return true;
    }
    if (++nr_tries == kMostTries) break;
  }
  return files.empty();
}

}  // namespace

// Many machines are called `localhost`, so a recording that was copied needs more than its host name.
Provenance RecordedDsos::origin() {
  if (environment_.hostname.empty()) return Provenance::unstated;
  if (!origin_) {
    const bool is_here = names_this_host(environment_) &&
                         (WallClock(environment_).is_original() || shares_file_system(lookahead_.files()));
    origin_ = is_here ? Provenance::this_host : Provenance::other_host;
  }
  return *origin_;
}

std::string_view RecordedDsos::listed_id(std::string_view path) const {
  const auto listed = environment_.build_ids.find(path);
  return listed != environment_.build_ids.end() ? std::string_view(listed->second) : std::string_view();
}

SharedDso RecordedDsos::identify(const Mapping& mapping, Mapped mapped) {
  Dso dso = dso_of(mapping);
  if (!environment_.listed_files.empty()) add_listed_symbols(dso, mapping);
  if (dso.kind == DsoKind::file) return identify_file(std::move(dso), mapping, mapped);
  if (dso.kind == DsoKind::jit) {
    Mapping file = mapping;
    file.build_id = listed_id(mapping.path);  // Only a memfd that holds a program has one.
    return SharedDso(file.build_id.empty() ? std::move(dso) : dso_of(file));
  }
  if (dso.build_id.empty())
    dso.build_id = dso.kind == DsoKind::kernel ? environment_.kernel_build_id : listed_id(dso.path);
  if (dso.kind == DsoKind::kernel && environment_.kernel_path.find("vmlinux") != std::string::npos)
    dso.name = "[kernel.vmlinux]";
  if (mapping.mode == Mode::kernel && environment_.is_live) dso.identity.origin = Provenance::live;
  if (dso.kind != DsoKind::anonymous) {
    dso.system.release = environment_.kernel_release;
    dso.system.kallsyms = environment_.kallsyms;
  }
  if (dso.kind != DsoKind::vdso) return SharedDso(std::move(dso));
  Key key{dso.path, dso.build_id, 0, 0};
  return files_.try_emplace(std::move(key), std::move(dso)).first->second;
}

void RecordedDsos::add_listed_symbols(Dso& dso, const Mapping& mapping) {
  const auto file = environment_.listed_files.find(dso.path);
  if (file == environment_.listed_files.end() || (!file->second.code_offset && !mapping.executable)) return;
  auto& known = listed_[dso.path];
  if (!known) {
    std::vector<ListedSymbol> symbols = file->second.symbols;
    const std::uint64_t origin = file->second.code_offset.value_or(
        dso.kind == DsoKind::module ? 0 - mapping.start : mapping.file_offset);
    for (ListedSymbol& symbol : symbols) symbol.start += origin;
    known = std::make_shared<const std::vector<ListedSymbol>>(std::move(symbols));
  }
  dso.listed = known;
}

SharedDso RecordedDsos::identify_file(Dso dso, const Mapping& mapping, Mapped mapped) {
  Identity& identity = dso.identity;
  if (is_injected_code(dso))
    identity = {};  // `perf inject` writes the file late, and makes up its generation.
  // A generation of 0 is unknown, and fits any.
  Key key{mapping.path, dso.build_id, identity.inode, 0};
  if (const auto first = files_.lower_bound(key); first != files_.end()) {
    const auto& [path, build_id, inode, generation] = first->first;
    if (path == mapping.path && build_id == dso.build_id && inode == identity.inode &&
        (generation == 0 || identity.generation == 0))
      return first->second;
  }
  std::get<3>(key) = identity.generation;
  if (const auto known = files_.find(key); known != files_.end()) return known->second;

  if (dso.build_id.empty()) {
    const WallClock clock(environment_);
    const std::uint64_t used = last_use(mapping.pid, mapped);
    identity.origin = origin();
    identity.recorded_until = clock.end();
    identity.in_use_at = clock.earliest(used) ? clock.earliest(used) : clock.latest(used);
    // A mapping with no inode was made up by a tool, and so may its time be.
    if (identity.inode == 0 || !identity.in_use_at || (clock.end() && clock.end() < identity.in_use_at))
      identity.in_use_at = clock.end();

    const std::vector<Identity> namesakes = lookahead_.namesakes_of(mapping.path, identity);
    const ListedId listed{listed_id(mapping.path), namesakes};
    if (objects_ == nullptr || identity.inode == 0) {
      if (namesakes.empty()) dso.build_id = listed.build_id;
    } else if (!listed.build_id.empty() || !namesakes.empty()) {
      objects_->settle(dso, listed);
    }
    // The id has taken the place of the times.
    if (!dso.build_id.empty()) identity.in_use_at = identity.recorded_until = std::nullopt;
  }
  return files_.try_emplace(std::move(key), std::move(dso)).first->second;
}

// Linux lets nothing write to a running program. So for one, a time well inside its run leaves room for the
// clock's error on both sides, as when it is built and run at once.
std::uint64_t RecordedDsos::last_use(std::int32_t pid, Mapped mapped) const {
  constexpr std::uint64_t kMostRoom = 50'000'000;
  const std::uint64_t start =
      std::max(mapped.time, std::min(environment_.first_time, environment_.last_time));
  if (!mapped.is_program) return start;
  const std::uint64_t end =
      std::max(start, lookahead_.end_of(pid, mapped.time).value_or(environment_.last_time));
  return end - std::min((end - start) / 2, kMostRoom);
}

void RecordedDsos::date_jit(Dso& jit, std::uint64_t started) {
  const WallClock clock(environment_);
  JitProcess& process = jit.jit.lineage[0];
  if (jit.identity.origin != Provenance::live) jit.identity.origin = origin();
  jit.jit.folder = environment_.folder;
  process.started_after = clock.earliest(started);
  // A clock that stops while the machine sleeps puts the boot too late.
  if (started == 0 && process.started_after)
    process.started_after = std::min(*process.started_after, objects::boot_time());
  if (const auto end = lookahead_.end_of(process.pid, started))
    process.ended_at = clock.latest(*end) ? clock.latest(*end) : clock.end();
  process.sampled_from = clock.earliest(std::min(environment_.first_time, environment_.last_time));
  process.sampled_until = clock.end();
}

}  // namespace PERFHIST_NAMESPACE::read::perf
