#pragma once
#include <memory>
#include <vector>

#include "write/format.hpp"
#include "write/stored/core.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The profiles of a job as a format sees them: with the labels of their spans, and through their own views.
class JobSides {
 public:
  JobSides(const Job& job, Content content);

  std::span<const Profile> profiles() const { return profiles_; }
  /// Call it after the writing.
  void hand_back_warnings();

 private:
  void replace(Profile& profile, Result<std::unique_ptr<EvlistCopy>> copy);

  std::vector<Profile> profiles_;
  std::vector<std::unique_ptr<EvlistCopy>> copies_;  // One may be of an earlier one.
};

}  // namespace PERFHIST_NAMESPACE::write
