#pragma once
#include <map>
#include <string>
#include <vector>

#include "objects/base/regular_file.hpp"
#include "perfhist/annotation.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::annotate {

struct SourceFile {
  Status lack = {};  ///< Why it has no text.
  std::string path = {};
  std::string twin = {};  ///< Another path of the profile that led to the same file.
  std::string text = {};
  std::vector<std::uint32_t> line_starts = {};
  SourceDoubt doubt = SourceDoubt::none;

  /// Lines count from 1.
  std::optional<std::string> line(std::uint32_t number) const;
};

/// Finds and reads sources. Their paths come from a profile, so it takes only regular files of a sane size.
class SourceFiles {
 public:
  explicit SourceFiles(const AnnotationOptions& options) : options_(options) {}

  /// `path` is that of a line at `offset` of `object`, which may be null.
  const SourceFile& find(const std::string& path, detail::Object* object, std::uint64_t offset);

 private:
  std::vector<std::string> places_of(const std::string& path) const;
  SourceFile load(const std::string& path, detail::Object* object, std::uint64_t offset);

  const AnnotationOptions& options_;
  std::map<std::pair<const detail::Object*, std::string>, SourceFile> files_;
  std::map<std::string, std::string> first_path_to_;  // By the file that was read.
};

}  // namespace PERFHIST_NAMESPACE::annotate
