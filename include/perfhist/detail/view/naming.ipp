#pragma once
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/view/naming.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Naming::Naming(Store& store, const ViewOptions& view)
    : by_name(view.by_name), has_stable_names(view.by_name && !view.exact_names) {
  if (!by_name && view.aliases.empty()) return;
  for (const DsoId id : store.tables().dsos.ids()) {
    const Dso& dso = *store.tables().dsos[id].dso;
    std::string_view name = by_name && is_generated_code(dso) ? std::string_view("[JIT]") : dso.name;
    for (const DsoAlias& alias : view.aliases) {
      if (!alias.from || *alias.from == dso.name) name = alias.to;
    }
    dso_names.push_back(store.intern(name));
  }
}

}  // namespace PERFHIST_NAMESPACE::detail
