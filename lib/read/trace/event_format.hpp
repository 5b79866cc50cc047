// The kernel's descriptions of tracepoints, which a recording carries as its tracing data.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "read/base/cursor.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

struct Field {
  enum class Form : std::uint8_t { decimal, hex, text, bytes };
  /// A field of a varying size holds only where its data is: from the sample's start, or from its own end.
  enum class Place : std::uint8_t { fixed, absolute, relative };

  bool is_number() const { return form == Form::decimal || form == Form::hex; }

  /// These three throw `ReadError` if the field lies outside `raw`, which is a sample's raw data.
  std::string_view bytes(Cursor raw) const;
  /// Extended by its sign, if it has one.
  std::uint64_t number(Cursor raw) const;
  /// As perf shows a field that its event does not print by name.
  std::string text(Cursor raw) const;

  std::string name;
  std::uint32_t offset = 0, size = 0;
  bool is_signed = false;
  Form form = Form::bytes;
  Place place = Place::fixed;
};

struct EventFormat {
  explicit EventFormat(std::string_view description);
  /// Null if there is none.
  const Field* find(std::string_view name) const;

  std::vector<Field> fields;
  std::string print_format;  ///< The arguments of a printf, in C.
};

/// Each tracepoint's description, by its id. They point into `tracing_data`. Throws `ReadError`.
std::map<std::uint64_t, std::string_view> descriptions_in(std::string_view tracing_data);

}  // namespace PERFHIST_NAMESPACE::read::trace
