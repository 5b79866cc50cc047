#pragma once
#include "write/page/scope.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Writes a scope's members "blocks" and "otherBlocks", if every side has cycles.
void write_hot_blocks(Json& json, const PageEvent& event, const Scope& scope, FunctionIds& ids);

}  // namespace PERFHIST_NAMESPACE::write
