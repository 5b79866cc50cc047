// In a minimal build this stands for `analysis/annotate/`.
#include "perfhist/annotation.hpp"

namespace PERFHIST_NAMESPACE {

Result<Annotation> create_annotation(Evsel& /*evsel*/, const AnnotationOptions& /*options*/) {
  return Status(ErrorCode::unsupported, "this is a minimal build of perfhist, with no annotation");
}

}  // namespace PERFHIST_NAMESPACE
