#pragma once
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// One reused buffer that printers append to.
class Output {
 public:
  /// Takes the next bytes, and throws to stop the writer.
  using Take = std::function<void(std::string_view)>;

  explicit Output(Take sink) : sink_(std::move(sink)) {}

  /// The buffered text. The reference stays valid.
  std::string& text() { return text_; }

  /// Ends the line with `rest`, and writes the buffer if it is full.
  void line(std::string_view rest = {}) {
    text_ += rest;
    text_ += '\n';
    if (text_.size() >= kFull) flush();
  }

  /// Writes a long text without copying it.
  void write(std::string_view bytes) {
    flush();
    if (!bytes.empty()) sink_(bytes);
  }

  void flush() {
    const auto clear = [](std::string* text) { text->clear(); };
    const std::unique_ptr<std::string, decltype(clear)> cleared(&text_, clear);  // Even if the sink throws.
    if (!text_.empty()) sink_(text_);
  }

 private:
  static constexpr std::size_t kFull = std::size_t{64} * 1024;
  std::string text_;
  Take sink_;
};

}  // namespace PERFHIST_NAMESPACE::write
