// Writers use the names of the analysis layer as their own.
#pragma once
#include "analysis/base/errors.hpp"
#include "analysis/base/numbers.hpp"

namespace PERFHIST_NAMESPACE::write {

using namespace analysis;

}  // namespace PERFHIST_NAMESPACE::write
