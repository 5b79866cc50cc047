#pragma once
#include <memory>
#include <vector>

#include "perfhist/detail/evlist/object_source.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// An object of one evlist, on tables that a cache may share with others.
class LoadedObject : public detail::Object {
 public:
  /// Whether it would now give other answers than it did.
  virtual bool refresh() { return false; }
};

/// Where an object reports what it finds wrong, then or later. The list must outlive it.
struct Complaints {
  /// `cause` reads `PATH: cause`, and may end in a remedy after a semicolon.
  void lacks_symbols(const Status& cause) const {
    const bool lacks_remedy =
        cause.code() == ErrorCode::io && cause.message().find("; ") == std::string::npos;
    add({lacks_remedy ? detail::WarningKind::missing_file : detail::WarningKind::unusable_file,
         cause.message()});
  }

  void add(detail::Warning warning) const {
    warning.object = detail::SharedDso(dso);
    list->push_back(std::move(warning));
  }

  std::vector<detail::Warning>* list;
  Dso dso;  ///< Not a `SharedDso`, which would keep the object alive for ever.
};

}  // namespace PERFHIST_NAMESPACE::objects
