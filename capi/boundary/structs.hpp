#pragma once
// Copies size-tagged structs across the boundary.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "guard.hpp"

namespace PERFHIST_NAMESPACE::capi {

/// The size that a struct was first released with. Specialise it for a struct that grows.
template <typename T>
inline constexpr std::size_t kFirstSize = sizeof(T);
template <>
inline constexpr std::size_t kFirstSize<ph_hist_entry_ops> = offsetof(ph_hist_entry_ops, comes_before);
template <>
inline constexpr std::size_t kFirstSize<ph_hist_value> = offsetof(ph_hist_value, faded_count);
template <>
inline constexpr std::size_t kFirstSize<ph_block> = offsetof(ph_block, exact_average_cycles);
template <>
inline constexpr std::size_t kFirstSize<ph_diff_value> = offsetof(ph_diff_value, exact_result);

template <>
inline constexpr std::size_t kFirstSize<ph_frame> = offsetof(ph_frame, path);
template <>
inline constexpr std::size_t kFirstSize<ph_mapping> = offsetof(ph_mapping, device);
template <>
inline constexpr std::size_t kFirstSize<ph_evlist_opts> = offsetof(ph_evlist_opts, resolve_in);
template <>
inline constexpr std::size_t kFirstSize<ph_evlist_info> = offsetof(ph_evlist_info, symbol_bytes);
template <>
inline constexpr std::size_t kFirstSize<ph_hists_info> = offsetof(ph_hists_info, unmapped_count);
template <>
inline constexpr std::size_t kFirstSize<ph_hist_key> = offsetof(ph_hist_key, path);
template <>
inline constexpr std::size_t kFirstSize<ph_write_opts> = offsetof(ph_write_opts, flags);
template <>
inline constexpr std::size_t kFirstSize<ph_callchain_opts> = offsetof(ph_callchain_opts, max_depth);
template <>
inline constexpr std::size_t kFirstSize<ph_callchain_node> = offsetof(ph_callchain_node, flags);

template <>
inline constexpr std::size_t kFirstSize<ph_evsel_opts> = offsetof(ph_evsel_opts, flags);
template <>
inline constexpr std::size_t kFirstSize<ph_read_opts> = offsetof(ph_read_opts, events);
template <>
inline constexpr std::size_t kFirstSize<ph_write_side> = offsetof(ph_write_side, elapsed_ns);
template <>
inline constexpr std::size_t kFirstSize<ph_spike> = offsetof(ph_spike, periods);
template <>
inline constexpr std::size_t kFirstSize<ph_view_opts> = offsetof(ph_view_opts, hide);
template <>
inline constexpr std::size_t kFirstSize<ph_label> = offsetof(ph_label, key_size);
template <>
inline constexpr std::size_t kFirstSize<ph_context> = offsetof(ph_context, comm_size);
template <>
inline constexpr std::size_t kFirstSize<ph_timeline_info> = offsetof(ph_timeline_info, nr_growths);

/// Refuses a size below `least`, and one so large that it must be a forgotten `sz`.
void check_size(const char* name, std::size_t size, std::size_t least);

/// For an input whose size is not ours. `copy` is zeroed.
void copy_other_size(void* copy, std::size_t size, std::size_t least, const void* given, const char* name);

template <typename T>
T input(const T* given, const char* name) {
  if (required(given, name).sz == sizeof(T)) [[likely]] {
    return *given;
  }
  T copy{};
  copy_other_size(&copy, sizeof copy, kFirstSize<T>, given, name);
  return copy;
}

/// NULL options mean all defaults.
template <typename T>
T options(const T* given, const char* name) {
  return given != nullptr ? input(given, name) : T{};
}

/// Kept out of line: if `output` took the address of `value`, every call would build it on the stack.
template <typename T>
[[gnu::cold, gnu::noinline]] void output_other_size(T* out, const char* name, T value) {
  check_size(name, value.sz, kFirstSize<T>);
  std::memset(static_cast<void*>(out), 0, value.sz);
  std::memcpy(out, &value, std::min(value.sz, sizeof value));
}

/// Fills what fits of the caller's struct, and zeroes what we do not know.
template <typename T>
[[gnu::always_inline]] inline void output(T* out, const char* name, T value) {
  value.sz = required(out, name).sz;
  if (value.sz == sizeof(T)) [[likely]] {
    *out = value;
  } else {
    output_other_size(out, name, value);
  }
}

/// An array of input structs that are `stride` bytes apart.
template <typename T>
class InputArray {
 public:
  InputArray(const T* first, std::size_t size, std::size_t stride, const char* name)
      : first_(reinterpret_cast<const char*>(first)), stride_(stride), name_(name) {
    if (size == 0) return;
    if (required(first, name).sz != sizeof(T)) check_size(name, first->sz, kFirstSize<T>);
    if (stride_ == 0) stride_ = first->sz;
    if (stride_ < kFirstSize<T> || (size > 1 && stride_ % alignof(T) != 0)) refuse_stride();
  }

  /// The element itself, or if its size is not ours, `copy` filled from it.
  const T& at(std::size_t index, T& copy) const {
    const T& element = unchecked(index);
    if (element.sz > stride_) refuse_stride();
    return element.sz == sizeof(T) ? element : copy = input(&element, name_);
  }

  T operator[](std::size_t index) const {
    T copy;
    return at(index, copy);
  }

  /// For prefetching. Only the members of the struct's first release may be read, and they are not validated.
  const T& unchecked(std::size_t index) const {
    return *reinterpret_cast<const T*>(first_ + index * stride_);
  }

 private:
  [[noreturn]] void refuse_stride() const {
    refuse(ErrorCode::invalid, "the stride of " + std::string(name_) + " does not fit its elements");
  }

  const char* first_;
  std::size_t stride_;
  const char* name_;
};

/// An array of results, each of `size` bytes. It may be NULL, and is then not wanted.
template <typename T>
class OutputArray {
 public:
  OutputArray(T* first, std::size_t size, const char* name)
      : first_(reinterpret_cast<char*>(first)), size_(size), name_(name) {
    if (first == nullptr) return;
    check_size(name, size, kFirstSize<T>);
    if (size % alignof(T) != 0)
      refuse(ErrorCode::invalid, "the size of " + std::string(name) + " is not aligned");
  }

  bool is_wanted() const { return first_ != nullptr; }
  [[gnu::always_inline]] void set(std::size_t index, const T& value) const {
    T* const element = reinterpret_cast<T*>(first_ + index * size_);
    element->sz = size_;
    output(element, name_, value);
  }

 private:
  char* first_;
  std::size_t size_;
  const char* name_;
};

[[noreturn]] void refuse_value(const char* name, std::uint32_t value);

/// Refuses any bit outside `known`. For a reserved field, pass 0.
inline std::uint32_t known_bits(std::uint32_t value, std::uint32_t known, const char* name) {
  if ((value & ~known) != 0) refuse_value(name, value);
  return value;
}

template <typename Enum>
Enum known_value(std::uint32_t value, Enum last, const char* name) {
  if (value > static_cast<std::uint32_t>(last)) refuse_value(name, value);
  return static_cast<Enum>(value);
}

inline std::uint32_t flag_if(bool is_set, std::uint32_t flag) { return is_set ? flag : 0; }

inline std::string_view text_or(const char* text, std::string_view fallback = "") {
  return text != nullptr ? text : fallback;
}

/// A text that may have a size in place of a NUL. It is async-signal-safe.
inline std::string_view sized_text(const char* text, std::size_t size) {
  if (text == nullptr) return "";
  return size == 0 ? std::string_view(text) : std::string_view(text, strnlen(text, size));
}

}  // namespace PERFHIST_NAMESPACE::capi
