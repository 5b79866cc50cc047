#include "objects/jit_file.hpp"

#include <absl/cleanup/cleanup.h>

#include <utility>

namespace PERFHIST_NAMESPACE::objects {

JitFile::State JitFile::update() {
  const std::lock_guard lock(mutex_);
  bool is_running = false;
  Result<RegularFile> file = find_perf_map(search_, is_running);
  if (held_ && (!is_running || !file.ok()) && held_->is_ours()) file = held_->open();
  if (file.ok()) {
    state_.failure = read_more(*file, is_running || !search_.process.start_since_boot);
  } else if (state_.version == 0) {
    state_.failure = file.status();
  }
  state_.first_bad_line = map_.first_bad_line();
  return state_;
}

Status JitFile::read_more(const RegularFile& file, bool may_start_over) {
  constexpr std::size_t kTail = 64;
  const FileIdentity& now = file.identity();
  if (now == read_) return {};
  if (now.size > std::uint64_t{1} << 30) return {ErrorCode::limit, file.path() + ": over 1 GiB"};
  std::string tail(tail_.size(), '\0');
  const bool has_grown = file.read(map_.offset() - tail.size(), tail).ok() && tail == tail_ &&
                         now.size > read_.size && (read_.inode == 0 || now.inode == read_.inode);
  if (!has_grown && state_.version != 0 && !may_start_over) return {};
  const bool is_before_samples = map_.bytes() == 0 && now.modified_at < search_.process.sampled_from;
  if (!has_grown) {
    map_.rewind();
    tail_.clear();
    read_ = {};
    ++state_.version;
  }

  std::string text(now.size - map_.offset(), '\0');
  const Result<std::size_t> size = file.read(map_.offset(), text);
  if (!size.ok()) return size.status();
  text.resize(*size);
  // A line of about 40 bytes takes about three times that.
  PERFHIST_TRY(charge_.raise_to(map_.bytes() + 3 * text.size(), file.path()));
  const std::string_view whole = std::string_view(text).substr(0, text.rfind('\n') + 1);
  tail = whole.empty() ? tail_ : whole.substr(whole.size() - std::min(whole.size(), kTail));
  ++state_.version;
  map_.append(text, is_before_samples);
  charge_.set(map_.bytes());
  tail_ = std::move(tail);
  read_ = now;
  return {};
}

int JitFile::hold() {
  const std::lock_guard lock(mutex_);
  if (was_held_) return -1;
  bool is_running = false;
  Result<RegularFile> file = find_perf_map(search_, is_running);
  if (!file.ok()) return -1;
  state_.failure = read_more(*file, true);
  was_held_ = true;
  held_.emplace(*file);
  return file->descriptor();
}

void JitFile::spill(BinaryCache& /*cache*/) {
  const std::lock_guard lock(mutex_);
  if (!held_) return;
  const absl::Cleanup closer = [this] { held_.reset(); };
  if (const Result<RegularFile> file = held_->open(); file.ok()) state_.failure = read_more(*file, false);
}

std::optional<JitMap::Found> JitFile::find(std::uint64_t address, std::string& buffer) {
  const std::lock_guard lock(mutex_);
  return map_.find(address, buffer);
}

}  // namespace PERFHIST_NAMESPACE::objects
