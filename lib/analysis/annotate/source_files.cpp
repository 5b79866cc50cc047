#include "analysis/annotate/source_files.hpp"

#include "perfhist/detail/base/plain_path.hpp"
#include "syntax/text.hpp"

// libiberty has it, but installs no header for it.
extern "C" void* md5_buffer(const char* bytes, std::size_t size, void* digest);

namespace PERFHIST_NAMESPACE::annotate {
namespace {

constexpr std::uint64_t kMostSourceBytes = 16 << 20;
constexpr std::size_t kLongestShownLine = 1024;

Status read_text(const objects::RegularFile& file, SourceFile& source) {
  if (file.identity().size > kMostSourceBytes)
    return {ErrorCode::limit, file.path() + ": it is larger than the limit of 16 MiB"};
  source.text.resize(file.identity().size);
  const Result<std::size_t> size = file.read(0, source.text);
  if (!size.ok()) return size.status();
  source.text.resize(*size);
  if (source.text.find('\0') != std::string::npos)
    return {ErrorCode::format, file.path() + ": it is not text"};
  std::string_view rest = source.text;
  if (rest.starts_with(text::kByteOrderMark)) rest.remove_prefix(text::kByteOrderMark.size());
  for (; !rest.empty(); text::take_line(rest))
    source.line_starts.push_back(static_cast<std::uint32_t>(source.text.size() - rest.size()));
  return {};
}

std::string md5_of(std::string_view text) {
  std::uint32_t digest[4];
  md5_buffer(text.data(), text.size(), digest);
  return {reinterpret_cast<const char*>(digest), sizeof digest};
}

}  // namespace

std::optional<std::string> SourceFile::line(std::uint32_t number) const {
  if (number == 0 || number > line_starts.size()) return std::nullopt;
  std::string_view found = std::string_view(text).substr(line_starts[number - 1], kLongestShownLine);
  found = found.substr(0, found.find('\n'));
  while (!found.empty() && text::is_blank(found.back())) found.remove_suffix(1);
  return std::string(found);
}

std::vector<std::string> SourceFiles::places_of(const std::string& path) const {
  std::vector<std::string> places;
  for (const PrefixMap& map : options_.prefix_maps) {
    const std::string from = map.from.ends_with('/') ? map.from : detail::plain_path(map.from) + "/";
    if (path.starts_with(from)) places.push_back(map.to + "/" + path.substr(from.size()));
  }
  for (const std::string& folder : options_.source_dirs) {
    for (std::size_t start = path.starts_with('/') ? 1 : 0; start < path.size();
         start = std::min(path.find('/', start), path.size()) + 1)
      places.push_back(folder + "/" + path.substr(start));
  }
  places.push_back(path);
  return places;
}

SourceFile SourceFiles::load(const std::string& path, detail::Object* object, std::uint64_t offset) {
  const detail::SourceFacts facts =
      object != nullptr ? object->describe_source(offset, path) : detail::SourceFacts();
  const bool is_whole = path.starts_with('/') || facts.folder.empty() || path.starts_with(facts.folder + "/");
  const std::string whole = detail::plain_path(is_whole ? path : facts.folder + "/" + path);

  SourceFile source;
  Result<objects::RegularFile> file = objects::RegularFile::adopt(
      options_.open_source ? options_.open_source({FileKind::source, "", whole}) : -1, whole);
  for (const std::string& place : places_of(whole)) {
    if (file.ok()) break;
    if (file = objects::RegularFile::open(place); file.ok()) source.path = place;
  }
  if (const int fetched = !file.ok() && object != nullptr ? object->fetch_source(whole) : -1; fetched >= 0)
    file = objects::RegularFile::adopt(fetched, whole);
  if (const Status status = file.ok() ? read_text(*file, source) : file.status(); !status.ok())
    return {.lack = status};

  if (const std::string& first = first_path_to_.try_emplace(source.path, whole).first->second;
      !source.path.empty() && first != whole)
    source.twin = first;

  // A checksum settles it. Without one, only the times can tell.
  if (!facts.md5.empty()) {
    if (facts.md5 != md5_of(source.text)) source.doubt = SourceDoubt::differs;
  } else if (facts.built_at != 0 && !source.path.empty() && file->identity().modified_at > facts.built_at) {
    source.doubt = SourceDoubt::newer_than_binary;
  }
  return source;
}

const SourceFile& SourceFiles::find(const std::string& path, detail::Object* object, std::uint64_t offset) {
  const auto known = files_.find({object, path});
  if (known != files_.end()) return known->second;
  return files_[{object, path}] = load(path, object, offset);
}

}  // namespace PERFHIST_NAMESPACE::annotate
