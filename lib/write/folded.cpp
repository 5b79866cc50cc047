// Folded stacks, a line for each distinct path, in the order of their names.
#include <algorithm>
#include <map>
#include <numeric>

#include "perfhist/detail/hex.hpp"
#include "write/format.hpp"

namespace perfhist::write {
namespace {

/// The format has no escapes, so `;` becomes `:`. Control characters, and a `#` that would start a comment,
/// become `\xNN`.
std::string folded_name(const Frame& frame) {
  if (frame.function.empty())
    return frame.address != 0 ? "0x" + detail::hex_digits(frame.address) : "[unknown]";
  std::string text(frame.function), name;
  if (!frame.file.empty()) text.append(" ").append(frame.file).append(":").append(std::to_string(frame.line));
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    const auto is_c1 = [&](std::size_t at) {
      return at + 1 < text.size() && text[at] == '\xc2' && (text[at + 1] & 0xe0) == 0x80;
    };
    if (byte < ' ' || byte == 0x7f || is_c1(index) || (index > 0 ? is_c1(index - 1) : byte == '#')) {
      name.append(byte < 16 ? "\\x0" : "\\x").append(detail::hex_digits(byte));
    } else {
      name += byte == ';' ? ':' : text[index];
    }
  }
  return name;
}

class FoldedWriter {
 public:
  explicit FoldedWriter(const Job& job) : job_(job) {}

  void write() {
    for (const Evsel* evsel : job_.evsels) {
      job_.for_each_row(
          *evsel, [&](const detail::SelectedRow& row, const Weight& weight) { add(row, weight.period); });
    }
    const std::vector<std::string_view> names = sort_paths();
    std::string text;
    for (const Path& path : paths_) {
      if (path.period == 0) continue;
      for (const std::uint32_t name : path.names) text.append(names[name]).push_back(';');
      text.back() = ' ';
      text.append(std::to_string(path.period)).push_back('\n');
      if (text.size() >= kPieceSize) flush(text);
    }
    flush(text);
  }

 private:
  struct Path {
    std::span<std::uint32_t> names;  // From the root.
    std::int64_t period = 0;
  };

  std::uint32_t name_of(detail::LocationId location) {
    std::uint32_t& name = name_of_location_.extended_to(location, kNone);
    if (name != kNone) return name;
    job_.state.resolver.resolve(location, detail::resolution_of(job_.frame_key));
    const auto fresh = static_cast<std::uint32_t>(names_.size());
    return name = names_
                      .try_emplace(folded_name(detail::shown_frame(job_.places, job_.frame_key, location)),
                                   fresh)
                      .first->second;
  }

  void add(const detail::SelectedRow& row, std::int64_t period) {
    const std::span<const detail::LocationId> stack = whole_stack(job_, row, buffer_);
    wanted_.resize(stack.size());
    std::transform(stack.rbegin(), stack.rend(), wanted_.begin(),
                   [&](detail::LocationId id) { return name_of(id); });
    const std::uint32_t id = index_.intern(
        absl::HashOf(absl::MakeConstSpan(wanted_)),
        [&](std::uint32_t other) { return std::ranges::equal(paths_[other].names, wanted_); },
        [&] {
          std::uint32_t* copy = arena_[arena_.allocate(wanted_.size())];
          paths_.push_back({{copy, std::copy(wanted_.begin(), wanted_.end(), copy)}});
          return static_cast<std::uint32_t>(paths_.size() - 1);
        });
    paths_[id].period += period;
  }

  /// Renumbers the names in their order, and returns them so.
  std::vector<std::string_view> sort_paths() {
    std::vector<std::string_view> sorted;
    std::vector<std::uint32_t> rank(names_.size());
    for (const auto& [text, name] : names_) {
      rank[name] = static_cast<std::uint32_t>(sorted.size());
      sorted.push_back(text);
    }
    for (const Path& path : paths_) {
      for (std::uint32_t& name : path.names) name = rank[name];
    }
    std::sort(paths_.begin(), paths_.end(), [](const Path& a, const Path& b) {
      return std::ranges::lexicographical_compare(a.names, b.names);
    });
    return sorted;
  }

  void flush(std::string& text) const {
    if (!text.empty() && !job_.sink(text)) throw Canceled();
    text.clear();
  }

  const Job& job_;
  std::map<std::string, std::uint32_t> names_;
  detail::PagedVector<std::uint32_t> name_of_location_;
  std::vector<Path> paths_;
  detail::IdIndex index_;
  detail::Arena<std::uint32_t> arena_;
  std::vector<detail::LocationId> buffer_;
  std::vector<std::uint32_t> wanted_;
};

}  // namespace

const Format kFolded = {"folded", true, [](const Job& job) { FoldedWriter(job).write(); }};

}  // namespace perfhist::write
