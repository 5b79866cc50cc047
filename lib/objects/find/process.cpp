#include "objects/find/process.hpp"

#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <system_error>

#include "perfhist/detail/store/dso_naming.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

/// Empty if it cannot be read.
std::string link_at(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::read_symlink(path, ignored);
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
  std::string_view rest = text::trim(line);
  const auto [start_digits, end_digits] = text::split_at(text::take_word(rest), '-');
  const std::string_view permissions = text::take_word(rest);
  const auto offset = text::to_address(text::take_word(rest));
  const auto [major_digits, minor_digits] = text::split_at(text::take_word(rest), ':');
  const auto inode = text::to_number<std::uint64_t>(text::take_word(rest));
  const auto start = text::to_address(start_digits), end = text::to_address(end_digits);
  if (!start || !end || !offset || permissions.find('x') == permissions.npos) return std::nullopt;
  const auto part = [](std::string_view digits) { return text::to_number<unsigned>(digits, 16).value_or(0); };
  // A file's name may end in a blank.
  const std::string_view path =
      rest.empty() ? rest : line.substr(static_cast<std::size_t>(rest.data() - line.data()));
  return Mapping{.start = *start,
                 .end = *end,
                 .file_offset = *offset,
                 .path = path,
                 .device = makedev(part(major_digits), part(minor_digits)),
                 .inode = inode.value_or(0)};
}

bool is_other_process(std::int32_t pid) {
  constexpr std::int32_t kPidLimit = 1 << 22;
  return pid > 0 && pid < kPidLimit && pid != ::getpid();
}

std::int32_t real_pid(std::int32_t pid) { return pid != 0 ? pid : ::getpid(); }

std::string proc_folder(std::int32_t pid) { return pid != 0 ? absl::StrCat("/proc/", pid) : "/proc/self"; }

// Such a file has no size, so it is read until it ends.
std::string proc_text(const std::string& path) {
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

std::vector<std::int32_t> ids_in(const std::string& folder) {
  const std::unique_ptr<DIR, void (*)(DIR*)> listing(::opendir(folder.c_str()),
                                                     [](DIR* own) { ::closedir(own); });
  std::vector<std::int32_t> ids;
  while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
    if (const auto id = text::to_number<std::int32_t>(entry->d_name)) ids.push_back(*id);
  }
  return ids;
}

std::optional<std::int32_t> status_number(const std::string& folder, const std::string& field) {
  const std::string status = proc_text(folder + "/status");
  const std::size_t start = status.find(absl::StrCat("\n", field, ":"));
  if (start == std::string::npos) return std::nullopt;
  std::string_view rest = std::string_view(status).substr(start + 1);
  return text::to_number<std::int32_t>(text::split_last_word(text::take_line(rest)).second);
}

Process::Process(std::int32_t pid) : pid_(real_pid(pid)) {
  const auto is_alive = [](const std::string& folder) { return !link_at(folder + "/root").empty(); };
  const std::string main = proc_folder(pid);
  if (is_alive(main)) {
    folder_ = main;
    return;
  }
  for (const std::int32_t tid : ids_in(main + "/task")) {
    if (!is_alive(proc_folder(tid))) continue;
    folder_ = proc_folder(tid);
    return;
  }
}

std::int64_t Process::started_at() const {
  const std::string stat = proc_text(proc_folder(pid_) + "/stat");
  // The second field is the name in brackets, which may hold anything. The 22nd is the start, in ticks.
  std::string_view fields = text::trim(std::string_view(stat).substr(stat.rfind(')') + 1));
  for (int field = 3; field < 22; ++field) text::take_word(fields);
  return text::to_number<std::int64_t>(text::take_word(fields)).value_or(0) *
         (kSecond / ::sysconf(_SC_CLK_TCK));
}

// The auxiliary vector holds addresses that each exec draws anew. With that switched off, the program tells.
std::uint64_t Process::image() const {
  struct stat program = {};
  ::stat((folder_ + "/exe").c_str(), &program);
  return absl::HashOf(started_at(), proc_text(folder_ + "/auxv"), program.st_dev, program.st_ino);
}

bool Process::runs(const FileIdentity& file) const {
  struct stat program = {};
  return !folder_.empty() && ::stat((folder_ + "/exe").c_str(), &program) == 0 &&
         program.st_dev == file.device && program.st_ino == file.inode;
}

std::int32_t Process::inner_pid() const {
  return folder_.empty() ? pid_ : status_number(folder_, "NStgid").value_or(pid_);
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
  const std::string lines = folder_.empty() ? "" : proc_text(folder_ + "/maps");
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
      absl::StrCat(folder_, "/map_files/", absl::Hex(mapping.start), "-", absl::Hex(mapping.end));
  const std::string target = folder_.empty() ? "" : link_at(link);
  if (!is_same_path(target, name)) return Status(ErrorCode::io, name + ": no longer mapped");
  Result<RegularFile> file = RegularFile::open(link, name);
  if (!file.ok() && link_at(folder_ + "/exe") == target) return RegularFile::open(folder_ + "/exe", name);
  return file;
}

}  // namespace PERFHIST_NAMESPACE::objects
