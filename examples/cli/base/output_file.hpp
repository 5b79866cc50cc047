#pragma once
#include <span>
#include <string>
#include <string_view>

namespace cli {

/// Writes to a temporary file that replaces `path` on `commit`. `-`, a pipe or a device is written directly.
/// Failures throw.
class OutputFile {
 public:
  /// It replaces only an earlier file of the same `format`, and never one of the `inputs`.
  OutputFile(const std::string& path, std::string_view format, std::span<const std::string> inputs);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the temporary file, unless `commit` was called.
  ~OutputFile();

  bool is_terminal() const;
  bool replaces_one() const { return replaces_one_; }
  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_, target_;
  std::string draft_;  // The temporary file's path; empty when writing directly.
  int descriptor_ = -1;
  bool replaces_one_ = false;
};

}  // namespace cli
