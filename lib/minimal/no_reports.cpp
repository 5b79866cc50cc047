// In a build with no reports this stands for `report/`.
#include "report/request.hpp"

namespace PERFHIST_NAMESPACE::report {

void write_report(const Request& request) { new_runs(request); }

std::unique_ptr<Runs> new_runs(const Request& /*request*/) {
  throw Failure(PH_ERR_UNSUPPORTED, "this build of perfhist has no reports; it needs -DPERFHIST_REPORTS=ON");
}

}  // namespace PERFHIST_NAMESPACE::report
