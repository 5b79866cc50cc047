#include "objects/find/process.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <system_error>

#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/store/dso_naming.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

std::int64_t time_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

/// Empty if it cannot be read.
std::string link_at(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::read_symlink(path, ignored);
}

/// A file of /proc has no size, so it is read until it ends. Empty if it cannot be read.
std::string text_at(const std::string& path) {
  constexpr std::size_t kPiece = 16 << 10;
  const Result<RegularFile> file = RegularFile::open(path);
  std::string text;
  for (std::size_t size = 0; file.ok() && size == text.size();) {
    text.resize(size + kPiece);
    const Result<std::size_t> count = file->read(size, {&text[size], kPiece});
    text.resize(size + (count.ok() ? *count : 0));
    size += kPiece;
  }
  return text;
}

bool is_same_path(std::string_view a, std::string_view b) {
  return detail::without_deleted_mark(a) == detail::without_deleted_mark(b);
}

/// A descriptor that only names a file, so that opening it disturbs no device.
struct PathHandle {
  explicit PathHandle(long opened) : descriptor(static_cast<int>(opened)) {}
  PathHandle(const PathHandle&) = delete;
  PathHandle& operator=(const PathHandle&) = delete;
  ~PathHandle() {
    if (descriptor >= 0) ::close(descriptor);
  }
  int descriptor;
};

}  // namespace

// START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH
std::optional<Mapping> parse_code_mapping(std::string_view line) {
  line = text::trim(line);
  const std::string_view range = text::take_word(line), permissions = text::take_word(line);
  const auto start = text::to_address(range.substr(0, range.find('-')));
  const auto end = text::to_address(range.substr(range.find('-') + 1));
  const auto offset = text::to_address(text::take_word(line));
  const std::string_view device = text::take_word(line);
  const auto inode = text::to_number<std::uint64_t>(text::take_word(line));
  if (!start || !end || !offset || permissions.find('x') == permissions.npos) return std::nullopt;
  const auto part = [](std::string_view digits) { return text::to_number<unsigned>(digits, 16).value_or(0); };
  return Mapping{
      .start = *start,
      .end = *end,
      .file_offset = *offset,
      .path = line,
      .device = makedev(part(device.substr(0, device.find(':'))), part(device.substr(device.find(':') + 1))),
      .inode = inode.value_or(0)};
}

std::int64_t time_now() { return time_on(CLOCK_REALTIME); }
std::uint64_t monotonic_time_now() { return static_cast<std::uint64_t>(time_on(CLOCK_MONOTONIC)); }

Process::Process(std::int32_t pid) : pid_(pid != 0 ? pid : ::getpid()) {
  const std::string main = pid != 0 ? "/proc/" + std::to_string(pid) : "/proc/self";
  if (!link_at(main + "/root").empty()) {
    folder_ = main;
    return;
  }
  std::error_code error;
  for (std::filesystem::directory_iterator task(main + "/task", error), end; task != end && folder_.empty();
       task.increment(error)) {
    const std::string thread = "/proc/" + task->path().filename().string();
    if (!link_at(thread + "/root").empty()) folder_ = thread;
  }
}

std::int64_t Process::started_at() const {
  const std::string stat = text_at("/proc/" + std::to_string(pid_) + "/stat");
  // The second field is the name in brackets, which may hold anything. The 22nd is the start, in ticks.
  std::string_view fields = text::trim(std::string_view(stat).substr(stat.rfind(')') + 1));
  for (int field = 3; field < 22; ++field) text::take_word(fields);
  return text::to_number<std::int64_t>(text::take_word(fields)).value_or(0) *
         (kSecond / ::sysconf(_SC_CLK_TCK));
}

std::int64_t Process::since_epoch(std::int64_t started_at) {
  return time_now() - time_on(CLOCK_BOOTTIME) + started_at;
}

std::int32_t Process::inner_pid() const {
  const std::string status = folder_.empty() ? "" : text_at(folder_ + "/status");
  const std::size_t start = status.find("\nNStgid:");
  if (start == std::string::npos) return pid_;
  std::string_view rest = std::string_view(status).substr(start + 1);
  const std::string_view line = text::take_line(rest);
  return text::to_number<std::int32_t>(line.substr(line.rfind('\t') + 1)).value_or(pid_);
}

Result<RegularFile> Process::open(const std::string& path) const {
  if (folder_.empty()) return Status(ErrorCode::io, path + ": its process has ended");
  const PathHandle root(::open((folder_ + "/root").c_str(), O_PATH | O_CLOEXEC));
  open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  PathHandle found(::syscall(SYS_openat2, root.descriptor, path.c_str(), &how, sizeof how));
  // Before Linux 5.6, or under a filter of system calls, only a last link can be refused.
  if (found.descriptor < 0 && (errno == ENOSYS || errno == EPERM) && path.starts_with('/'))
    found.descriptor = ::openat(root.descriptor, path.c_str() + 1, O_PATH | O_CLOEXEC | O_NOFOLLOW);
  if (found.descriptor < 0) return system_failure(path);
  return RegularFile::open("/proc/thread-self/fd/" + std::to_string(found.descriptor), path);
}

std::optional<Mapping> Process::find_mapping(const Mapping& wanted, bool& is_deleted) const {
  const std::string lines = folder_.empty() ? "" : text_at(folder_ + "/maps");
  for (std::string_view rest = lines; !rest.empty();) {
    std::optional<Mapping> found = parse_code_mapping(text::take_line(rest));
    if (!found || wanted.start < found->start || wanted.start >= found->end ||
        !is_same_path(found->path, wanted.path))
      continue;
    is_deleted |= found->path.ends_with(detail::kDeletedMark);
    found->path = wanted.path;
    return found;
  }
  return std::nullopt;
}

Result<RegularFile> Process::open_mapped(const Mapping& mapping) const {
  const std::string name(detail::without_deleted_mark(mapping.path));
  const std::string link =
      folder_ + "/map_files/" + detail::hex_digits(mapping.start) + "-" + detail::hex_digits(mapping.end);
  const std::string target = folder_.empty() ? "" : link_at(link);
  if (!is_same_path(target, name)) return Status(ErrorCode::io, name + ": no longer mapped");
  Result<RegularFile> file = RegularFile::open(link, name);
  if (!file.ok() && link_at(folder_ + "/exe") == target) return RegularFile::open(folder_ + "/exe", name);
  return file;
}

}  // namespace PERFHIST_NAMESPACE::objects
