#include "analysis/annotate/source_files.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <vector>

#include "analysis/annotate/source_match.hpp"
#include "perfhist/detail/base/plain_path.hpp"
#include "perfhist/detail/store/dso_naming.hpp"

namespace PERFHIST_NAMESPACE::annotate {
namespace {

using objects::RegularFile;

/// `a//b` and `./a/./b` are `a/b`. A `..` stays, as the folder before it may be the one that has moved.
std::string without_dots(const std::string& path) {
  std::string kept = path.starts_with('/') ? "/" : "";
  for (const absl::string_view part : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (part != ".") absl::StrAppend(&kept, kept.empty() || kept == "/" ? "" : "/", part);
  }
  return kept;
}

std::string tidy_path(const std::string& path) { return detail::plain_path(without_dots(path)); }

/// `folder` is where it was compiled. It is relative after `-ffile-prefix-map=DIR=.`.
std::string whole_path(const std::string& path, const std::string& folder) {
  const bool is_whole = path.starts_with('/') || folder.empty() || path.starts_with(folder + "/");
  return without_dots(is_whole ? path : folder + "/" + path);
}

/// `.` is a prefix of every relative path, and the empty prefix is one of every path.
std::optional<std::string> mapped_path(const std::string& path, const PrefixMap& map) {
  const std::string from = tidy_path(map.from);
  if (path == from) return map.to;
  if (from.empty() && !map.from.empty() && map.from.starts_with('/') != path.starts_with('/'))
    return std::nullopt;
  if (from.empty()) return map.to + (path.starts_with('/') ? "" : "/") + path;
  return path.starts_with(from + "/") ? std::optional(map.to + path.substr(from.size())) : std::nullopt;
}

/// `folder` with ever shorter ends of `path`.
std::vector<std::string> places_under(const std::string& folder, const std::string& path) {
  std::vector<std::string> places;
  for (std::size_t start = path.starts_with('/') ? 1 : 0; start < path.size();
       start = std::min(path.find('/', start), path.size()) + 1)
    places.push_back(folder + "/" + path.substr(start));
  return places;
}

/// How many folders and names two paths share at their ends.
std::ptrdiff_t shared_depth(const std::string& a, const std::string& b) {
  return std::count(a.rbegin(), std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first, '/');
}

}  // namespace

/// Tries the places of one source in turn.
class SourceFiles::Search {
 public:
  Search(SourceFiles& files, const std::string& path, detail::SourceFacts facts, const SourceUse& use)
      : files_(files), written_(path), path_(detail::plain_path(path)), facts_(std::move(facts)), use_(use) {}

  SourceFile run(detail::Object* object) {
    const AnnotationOptions& options = files_.options_;
    // A relative path counts from a folder that we do not know, so a file that is there is only a guess.
    std::optional<Candidate> own = open(path_);
    if (path_.starts_with('/') && own) original_ = &own->file.text;

    if (options.open_source) {
      std::optional<Candidate> given = adopt(options.open_source({FileKind::source, "", path_}));
      if (given && takes_named(*given) && takes_as_version(*given)) return std::move(given->file);
    }
    for (const PrefixMap& map : options.prefix_maps) {
      std::optional<std::string> place = mapped_path(path_, map);
      if (!place) place = mapped_path(written_, map);
      if (auto found = place ? open(*place) : std::nullopt; found && takes_named(*found))
        return std::move(found->file);
    }
    for (const std::string& folder : options.source_dirs) {
      for (const std::string& place : places_under(folder, path_)) {
        if (auto found = open(place); found && takes_guess(*found, folder)) return std::move(found->file);
      }
    }
    if (own && (original_ != nullptr ? takes_named(*own) : takes_guess(*own, ".")))
      return std::move(own->file);

    // A server knows it by the binary's build id, so only its checksum can speak against it.
    facts_.marks.clear();
    std::optional<Candidate> fetched = adopt(object != nullptr ? object->fetch_source(path_) : -1);
    if (fetched && takes_named(*fetched)) return std::move(fetched->file);
    return std::move(failure_);
  }

 private:
  struct Candidate {
    SourceFile file;
    Match match = Match::unknown;
    bool is_older = false;  ///< Than the binary.
  };

  std::optional<Candidate> open(const std::string& place) { return read(RegularFile::open(place), place); }
  std::optional<Candidate> adopt(int descriptor) { return read(RegularFile::adopt(descriptor, path_), ""); }

  std::optional<Candidate> read(const Result<RegularFile>& file, const std::string& place) {
    Result<SourceText> text = file.ok() ? SourceText::read(*file) : file.status();
    if (!text.ok()) {
      if (file.ok() || (failure_.lack.empty() && !place.empty())) failure_.lack = text.status().message();
      return std::nullopt;
    }
    Candidate found{{.path = place, .text = *std::move(text)}};
    found.match =
        found.file.text.nr_lines() < use_.last_line ? Match::differs : match_source(found.file.text, facts_);
    if (facts_.built_at == 0 || place.empty()) return found;
    found.is_older = file->identity().modified_at <= facts_.built_at;
    if (!found.is_older && facts_.md5.empty()) found.file.doubt = SourceDoubt::newer_than_binary;
    return found;
  }

  /// The compiler or the user has named this very file, so it is the source unless it shows otherwise.
  bool takes_named(const Candidate& found) {
    if (found.match != Match::differs && (found.match != Match::misplaced || found.is_older)) return true;
    if (failure_.doubt == SourceDoubt::none)
      failure_ = {.lack = name_of(found) + ": it is not the source that was compiled",
                  .doubt = SourceDoubt::differs};
    return false;
  }

  /// Only the end of its path is the source's, so it must show that it is the source.
  bool takes_guess(const Candidate& found, const std::string& folder) {
    const std::string& place = found.file.path;
    if (found.match == Match::differs || found.match == Match::misplaced)
      return refuse(found, " has its name, but is not the source that was compiled");
    if (!takes_as_version(found)) return false;
    if (found.match == Match::fits) return true;
    const bool shares_a_folder = shared_depth("/" + path_, "/" + place) > 1;
    if (!shares_a_folder && !use_.function.starts_with('<') &&
        !mentions(found.file.text.all(), use_.function))
      return refuse(found, " has its name, but not its function");
    return !files_.has_rival(path_, folder, place) ||
           refuse(found, " may as well be another source of that name");
  }

  /// With no checksum to settle it, a file is not the source if it is unlike the one at the source's path.
  bool takes_as_version(const Candidate& found) {
    constexpr std::size_t kEnoughMarks = 16;
    const bool is_proven =
        found.match == Match::fits && (!facts_.md5.empty() || facts_.marks.size() >= kEnoughMarks);
    return is_proven || original_ == nullptr || are_versions_of_one_file(*original_, found.file.text) ||
           (found.match == Match::fits && match_source(*original_, facts_) != Match::fits) ||
           refuse(found, " has its name, but is another file");
  }

  bool refuse(const Candidate& found, std::string_view cause) {
    if (failure_.doubt == SourceDoubt::none) failure_.lack = (path_ + ": " + name_of(found)).append(cause);
    return false;
  }

  const std::string& name_of(const Candidate& found) const {
    return found.file.path.empty() ? path_ : found.file.path;
  }

  SourceFiles& files_;
  const std::string written_, path_;  // With and without any `..`.
  detail::SourceFacts facts_;
  const SourceUse& use_;
  const SourceText* original_ = nullptr;  // What is at its absolute path now, if anything.
  SourceFile failure_;
};

bool SourceFiles::has_rival(const std::string& path, const std::string& folder, const std::string& place) {
  if (!paths_by_name_) {
    paths_by_name_.emplace();
    std::set<detail::StringId> files;
    for (const detail::SourceId id : tables_.sources.ids()) files.insert(tables_.sources[id].file);
    for (const detail::StringId file : files) {
      const std::string known = tidy_path(std::string(tables_.strings[file]));
      (*paths_by_name_)[std::string(detail::base_name(known))].insert(known);
    }
  }
  const auto namesakes = paths_by_name_->find(detail::base_name(path));
  if (namesakes == paths_by_name_->end()) return false;
  std::error_code ignored;
  const std::string real = std::filesystem::weakly_canonical(place, ignored);
  return std::ranges::any_of(namesakes->second, [&](const std::string& other) {
    if (("/" + path).ends_with("/" + other) ||
        shared_depth("/" + other, real) < shared_depth("/" + path, real))
      return false;
    const std::vector<std::string> places = places_under(folder, other);
    const auto first =
        std::ranges::find_if(places, [](const std::string& at) { return RegularFile::open(at).ok(); });
    return first != places.end() && tidy_path(*first) == tidy_path(place);
  });
}

const SourceFile& SourceFiles::find(const std::string& path, detail::Object* object, const SourceUse& use) {
  const auto facts_of = [&](std::string_view file) {
    return object != nullptr ? object->describe_source(use.offset, file) : detail::SourceFacts();
  };
  // Units of two folders may have one relative path for two files.
  const std::string whole = whole_path(path, path.starts_with('/') ? "" : facts_of("").folder);
  const auto known = files_.find({object, whole});
  if (known != files_.end() &&
      (!known->second.lack.empty() || known->second.text.nr_lines() >= use.last_line))
    return known->second;
  return files_[{object, whole}] = Search(*this, whole, facts_of(path), use).run(object);
}

}  // namespace PERFHIST_NAMESPACE::annotate
