#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace cli {

/// The files of one revision of the git repository that the current folder is in.
class GitRevision {
 public:
  /// Nothing if git does not know the name.
  static std::optional<GitRevision> find(const std::string& name);

  /// A descriptor of the file that the longest end of `path` names, or -1. It does not throw.
  int open(std::string_view path) const noexcept;

 private:
  explicit GitRevision(std::string name) : name_(std::move(name)) {}

  std::string name_;
};

}  // namespace cli
