#pragma once
#include <functional>
#include <string>
#include <string_view>

namespace cli {

/// Standard output, through one reused buffer that printers append to.
class Output {
 public:
  Output() = default;
  /// Writes to `sink` instead of standard output.
  explicit Output(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {}

  /// The buffered text. The reference stays valid.
  std::string& text() { return text_; }

  /// Ends the line with `rest`, and writes the buffer if it is full.
  void line(std::string_view rest = {}) {
    text_ += rest;
    text_ += '\n';
    if (text_.size() >= kFull) flush();
  }

  /// Throws OutputClosed if the reader has gone, and std::system_error on any other failure.
  void flush();

 private:
  static constexpr std::size_t kFull = std::size_t{64} * 1024;
  std::string text_;
  std::function<void(std::string_view)> sink_;
};

/// Prints one line on standard error. `message` may quote untrusted names.
void tell_user(std::string_view message);

}  // namespace cli
