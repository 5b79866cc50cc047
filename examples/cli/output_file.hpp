#pragma once
#include <string>
#include <string_view>

namespace cli {

/// A file that takes the place of the old one only once it is whole. `-`, a pipe or a device is written
/// directly. Failures throw.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without `commit`, nothing is left.
  ~OutputFile();

  bool is_terminal() const;
  bool replaces_one() const { return replaces_one_; }
  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_, target_;
  std::string draft_;  // Empty if it is written directly.
  int descriptor_ = -1;
  bool replaces_one_ = false;
};

}  // namespace cli
