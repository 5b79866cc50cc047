// Spans as bytes. They share nothing with the store, so they need not wait for its writer.
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "perfhist/span.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A span as it lies in a page, which its texts point into.
struct PackedSpan {
  struct Head {
    std::uint64_t start, end, request;
    std::int32_t tid;
    std::uint32_t serial;  ///< Tells a copy from another span with the same times.
    std::uint32_t name_size, labels_size;
  };
  struct LabelHead {
    static constexpr std::uint32_t kNumber = UINT32_MAX;
    std::uint32_t key_size, text_size;
  };

  static std::size_t size_of(const Span& span) {
    std::size_t size = sizeof(Head) + span.name.size();
    for (const Label& label : span.labels)
      size += sizeof(LabelHead) + label.key.size() + (label.text ? label.text->size() : sizeof label.number);
    return size;
  }

  std::string_view name() const { return {texts, head.name_size}; }

  template <typename Visit>
  void for_each_label(const Visit& visit) const {
    const char* next = texts + head.name_size;
    for (const char* const end = next + head.labels_size; next != end;) {
      LabelHead sizes{};
      std::memcpy(&sizes, next, sizeof sizes);
      Label label{{next + sizeof sizes, sizes.key_size}};
      next += sizeof sizes + sizes.key_size;
      if (sizes.text_size == LabelHead::kNumber) {
        std::memcpy(&label.number, next, sizeof label.number);
      } else {
        label.text = {next, sizes.text_size};
      }
      next += label.text ? sizes.text_size : sizeof label.number;
      visit(label);
    }
  }

  Head head;
  const char* texts;
};

/// It only grows, so a copy of it shares its bytes, and may be read while the original is added to.
class SpanPage {
 public:
  SpanPage() = default;
  explicit SpanPage(std::size_t capacity) : bytes_(new char[capacity]), capacity_(capacity) {}

  bool has_room(std::size_t size) const { return size <= capacity_ - size_ && hidden_until_ == 0; }
  bool empty() const { return size_ == 0; }
  std::size_t bytes() const { return capacity_ != 0 ? capacity_ + 2 * sizeof *this : 0; }
  /// When the last of its spans ends.
  std::uint64_t end() const { return end_; }

  /// There must be room.
  void append(const Span& span, std::uint32_t serial) {
    char* const start = bytes_.get() + size_;
    char* const labels = std::ranges::copy(span.name, start + sizeof(PackedSpan::Head)).out;
    char* next = labels;
    const auto put = [&](const auto& value) {
      next = static_cast<char*>(std::memcpy(next, &value, sizeof value)) + sizeof value;
    };
    for (const Label& label : span.labels) {
      put(PackedSpan::LabelHead{
          static_cast<std::uint32_t>(label.key.size()),
          label.text ? static_cast<std::uint32_t>(label.text->size()) : PackedSpan::LabelHead::kNumber});
      next = std::ranges::copy(label.key, next).out;
      label.text ? static_cast<void>(next = std::ranges::copy(*label.text, next).out) : put(label.number);
    }
    const PackedSpan::Head head{span.start,
                                span.end,
                                span.request,
                                span.tid,
                                serial,
                                static_cast<std::uint32_t>(span.name.size()),
                                static_cast<std::uint32_t>(next - labels)};
    std::memcpy(start, &head, sizeof head);
    size_ += static_cast<std::size_t>(next - start);
    end_ = std::max(end_, span.end);
  }

  /// From now on, it seems to lack the spans that end before `time`, and it takes no more.
  void hide_until(std::uint64_t time) { hidden_until_ = std::max(hidden_until_, time); }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t at = 0; at < size_;) {
      PackedSpan span{{}, bytes_.get() + at + sizeof(PackedSpan::Head)};
      std::memcpy(&span.head, bytes_.get() + at, sizeof span.head);
      at += sizeof span.head + span.head.name_size + span.head.labels_size;
      if (span.head.end >= hidden_until_) visit(span);
    }
  }

 private:
  std::shared_ptr<char[]> bytes_;
  std::size_t capacity_ = 0, size_ = 0;
  std::uint64_t end_ = 0, hidden_until_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
