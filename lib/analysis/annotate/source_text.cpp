#include "analysis/annotate/source_text.hpp"

#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::annotate {

Result<SourceText> SourceText::read(const objects::RegularFile& file) {
  constexpr std::uint64_t kMostBytes = 16 << 20;
  if (file.identity().size > kMostBytes)
    return Status(ErrorCode::limit, file.path() + ": it is larger than the limit of 16 MiB");
  SourceText source;
  source.text_.resize(file.identity().size);
  const Result<std::size_t> size = file.read(0, source.text_);
  if (!size.ok()) return size.status();
  source.text_.resize(*size);
  if (source.text_.find('\0') != std::string::npos)
    return Status(ErrorCode::format, file.path() + ": it is not text");
  std::string_view rest = source.text_;
  if (rest.starts_with(text::kByteOrderMark)) rest.remove_prefix(text::kByteOrderMark.size());
  for (; !rest.empty(); text::take_line(rest))
    source.line_starts_.push_back(static_cast<std::uint32_t>(source.text_.size() - rest.size()));
  return source;
}

std::string_view SourceText::line(std::uint32_t number) const {
  if (number == 0 || number > nr_lines()) return {};
  std::string_view found = all().substr(0, number < nr_lines() ? line_starts_[number] : text_.size());
  found.remove_prefix(line_starts_[number - 1]);
  while (!found.empty() && (found.back() == '\n' || text::is_blank(found.back()))) found.remove_suffix(1);
  return found;
}

}  // namespace PERFHIST_NAMESPACE::annotate
