#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/base/crew.hpp"
#include "perfhist/detail/evlist/warning.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// How much of a location must be known.
enum class Resolution : std::uint8_t { none, symbol, line };

/// What the library's own symbolizer offers beyond a host's. `Symbolizer::internal` leads here.
class ObjectSource {
 public:
  /// Finds and loads the object on first use. One that cannot be loaded knows nothing, and causes a warning.
  virtual Object& object_of(const Dso& dso) = 0;

  /// Has `crew` load what `resolution` will need of the object. This changes no answer and no warning.
  virtual void preload(const Dso& dso, Resolution resolution, Crew& crew) = 0;

  /// The warnings since the last call, in the order of loading.
  virtual std::vector<Warning> take_object_warnings() = 0;

 protected:
  ~ObjectSource() = default;
};

}  // namespace PERFHIST_NAMESPACE::detail
