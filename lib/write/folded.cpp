// Folded stacks, a line for each distinct path, in the order of their names.
#include <algorithm>
#include <map>

#include "perfhist/detail/hex.hpp"
#include "perfhist/detail/path_sorter.hpp"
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
      job_.for_each_row(*evsel,
                        [&](const detail::SelectedRow& row, const Weight& weight) { add(row, weight); });
    }
    const std::vector<std::string> names = rank_names();
    detail::PathSorter(paths_, ranks_, job_.state.max_threads).sort();

    std::string text, line;
    std::vector<std::size_t> ends{0};  // Of the line, after each of its frames.
    std::int64_t period = 0;
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      const detail::Path& path = paths_[index];
      if (const std::size_t ahead = index + detail::kPathsAhead; ahead < paths_.size())
        paths_[ahead].prefetch(paths_[ahead].shared);
      ends.resize(path.shared + 1);
      line.resize(ends.back());
      for (std::uint32_t position = path.shared; position < path.depth; ++position)
        ends.push_back(line.append(names[ranks_.class_of(path.at(position))]).size());
      period += path.weight.period;
      const bool repeats = index + 1 < paths_.size() && paths_[index + 1].shared == paths_[index + 1].depth;
      if (repeats || period == 0) continue;
      text.append(line).back() = ' ';
      text.append(std::to_string(std::exchange(period, 0))).push_back('\n');
      if (text.size() >= kPieceSize) flush(text);
    }
    flush(text);
  }

 private:
  void add(const detail::SelectedRow& row, const Weight& weight) {
    std::span<const detail::LocationId> stack = whole_stack(job_, row, buffer_);
    if (!row.chain_is_stored || stack.data() != row.chain.data()) {
      detail::LocationId* copy = copies_[copies_.allocate(stack.size())];
      stack = {copy, std::copy(stack.begin(), stack.end(), copy)};
    }
    is_used_.resize(job_.places.tables.locations.size());
    for (const detail::LocationId location : stack) is_used_[location] = 1;
    paths_.push_back(
        {.leaf_first = stack.data(), .depth = static_cast<std::uint32_t>(stack.size()), .weight = weight});
  }

  /// Numbers the locations in the order of their names, and returns those, each with a `;` after it.
  std::vector<std::string> rank_names() {
    std::map<std::string, std::vector<detail::LocationId>> by_name;
    for (detail::LocationId id = 0; id < is_used_.size(); ++id) {
      if (is_used_[id] == 0) continue;
      job_.state.resolver.resolve(id, detail::resolution_of(job_.frame_key));
      by_name[folded_name(detail::shown_frame(job_.places, job_.frame_key, id))].push_back(id);
    }
    std::vector<std::string> names;
    for (const auto& [name, locations] : by_name) {
      for (const detail::LocationId id : locations)
        ranks_.add(id, names.size(), [&](detail::LocationId other) { return other == locations[0]; });
      names.push_back(name + ';');
    }
    return names;
  }

  void flush(std::string& text) const {
    if (!text.empty() && !job_.sink(text)) throw Canceled();
    text.clear();
  }

  const Job& job_;
  std::vector<detail::Path> paths_;
  std::vector<std::uint8_t> is_used_;  // By location.
  detail::Partition ranks_;
  detail::Arena<detail::LocationId> copies_;
  std::vector<detail::LocationId> buffer_;
};

}  // namespace

const Format kFolded = {"folded", true, [](const Job& job) { FoldedWriter(job).write(); }};

}  // namespace perfhist::write
