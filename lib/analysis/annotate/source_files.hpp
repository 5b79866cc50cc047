#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "analysis/annotate/source_text.hpp"
#include "perfhist/annotation.hpp"
#include "perfhist/detail/store/object.hpp"
#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::annotate {

struct SourceFile {
  std::string lack = {};  ///< Why it has no text, as `PATH: cause`.
  std::string path = {};  ///< Empty if it was handed over or fetched.
  SourceText text = {};
  SourceDoubt doubt = SourceDoubt::none;
};

/// Some code that was compiled from a file.
struct SourceUse {
  std::uint64_t offset = 0;  ///< In its object.
  std::string_view function = {};
  std::uint32_t last_line = 0;  ///< The highest that is known to have code.
};

/// Finds and reads sources, and takes no file for a source only because it has its name.
class SourceFiles {
 public:
  SourceFiles(const AnnotationOptions& options, const detail::Tables& tables)
      : options_(options), tables_(tables) {}

  /// `path` is that of a line of `object`, which may be null. The result lasts until the next call.
  const SourceFile& find(const std::string& path, detail::Object* object, const SourceUse& use);

 private:
  class Search;

  /// Whether the profile names another source that `place`, under `folder`, could as well be.
  bool has_rival(const std::string& path, const std::string& folder, const std::string& place);

  const AnnotationOptions& options_;
  const detail::Tables& tables_;
  std::map<std::pair<const detail::Object*, std::string>, SourceFile> files_;
  std::optional<std::map<std::string, std::set<std::string>, std::less<>>> paths_by_name_;
};

}  // namespace PERFHIST_NAMESPACE::annotate
