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
  /// `cause` reads `PATH: cause`. Its code tells a missing file from another one, as `status_of` says.
  void lacks_symbols(const Status& cause) const { add({kind_of(cause.code()), cause.message()}); }

  detail::WarningKind kind_of(ErrorCode code) const {
    using enum detail::WarningKind;
    if (code == ErrorCode::limit) return past_limit;
    if (dso.kind == DsoKind::kernel) return code == ErrorCode::not_kept ? hidden_kernel : no_kernel_symbols;
    if (code == ErrorCode::io) return missing_file;
    if (code == ErrorCode::invalid) return wrong_file;
    return code == ErrorCode::not_kept ? unidentified_file : unusable_file;
  }

  void add(detail::Warning warning) const {
    warning.object = detail::SharedDso(dso);
    list->push_back(std::move(warning));
  }

  std::vector<detail::Warning>* list;
  Dso dso;  ///< Not a `SharedDso`, which would keep the object alive for ever.
};

}  // namespace PERFHIST_NAMESPACE::objects
