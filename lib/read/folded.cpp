// Folded stacks: `root;...;leaf COUNT` on each line.
#include <unordered_map>
#include <vector>

#include "read/base/foreign_objects.hpp"
#include "read/base/lines.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

/// Splits a trimmed line into all before its last word, and that word.
std::pair<std::string_view, std::string_view> split_last_word(std::string_view line) {
  const std::size_t start = line.find_last_of(" \t") + 1;
  return {text::trim(line.substr(0, start)), line.substr(start)};
}

bool is_folded(std::string_view head) {
  const bool is_cut = head.size() == kHeadSize;
  head = head_as_text(head);
  bool has_only_comments = !head.empty();
  while (!head.empty()) {
    const std::string_view line = text::take_line(head);
    if (text::is_blank_or_comment(line)) continue;
    const auto [stack, count] = split_last_word(text::trim(line));
    if (!stack.empty() && count.find_first_not_of("-.,0123456789") == count.npos) return true;
    if (head.empty() && is_cut && line.find(';') != line.npos) return true;
    has_only_comments = false;
  }
  return has_only_comments;
}

class FoldedReader {
 public:
  explicit FoldedReader(Destination& destination)
      : destination_(destination), evsel_(destination.evsel("samples", "count")) {
    Destination::add_traits(evsel_, {.has_callchains = true});
  }

  void add_line(std::string_view line) {
    if (text::is_blank_or_comment(line)) return;
    auto [stack, word] = split_last_word(text::trim(line));
    const auto period = text::to_number<std::int64_t>(word);
    if (!period) {
      fail(ErrorCode::format,
           "it ends in '" + std::string(word.substr(word.size() - std::min<std::size_t>(word.size(), 40))) +
               "', not in a whole count of at most 63 bits as `main;work 12` does");
    }
    ++nr_lines_;
    if (text::to_number<std::int64_t>(split_last_word(stack).second)) ++nr_with_two_counts_;
    if (*period == 0) return;

    if (stack.ends_with(';')) stack.remove_suffix(1);
    chain_.clear();
    for (std::size_t start = 0, end = 0; start <= stack.size(); start = end + 1) {
      if (chain_.size() == kMaxStackDepth)
        check(stack_too_deep(1 + static_cast<std::size_t>(std::ranges::count(stack, ';'))));
      end = std::min(stack.find(';', start), stack.size());
      chain_.push_back(locate(text::trim(stack.substr(start, end - start))));
    }
    std::reverse(chain_.begin(), chain_.end());
    destination_.add(evsel_, {.weight = {1, *period},
                              .context = {kUnknownName, -1, -1, -1, leaf_mode_},
                              .internal = {.chain = chain_, .is_debit = *period < 0}});
  }

  void finish() {
    if (nr_lines_ > 1 && nr_with_two_counts_ == nr_lines_) {
      destination_.warn(WarningKind::two_counts);
    }
  }

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const { return hash_text(name); }
  };

  LocationId locate(std::string_view name) {
    leaf_mode_ = name.ends_with("_[k]") ? Mode::kernel : Mode::user;
    if (const auto known = locations_.find(name); known != locations_.end()) return known->second;
    Frame frame{.function = name.empty() ? kUnknownName : name, .mode = leaf_mode_};
    if (const auto address = name.starts_with("0x") ? text::to_address(name) : std::nullopt)
      frame = {.address = *address};
    return locations_.emplace(name, destination_.intern_frame(frame, kUnknownDso)).first->second;
  }

  Destination& destination_;
  Evsel& evsel_;
  std::unordered_map<std::string, LocationId, Hash, std::equal_to<>> locations_;
  std::vector<LocationId> chain_;
  Mode leaf_mode_ = Mode::user;
  std::uint64_t nr_lines_ = 0, nr_with_two_counts_ = 0;
};

void read_folded(Input& input, Destination& destination) {
  destination.refuse_time_ranges();
  FoldedReader reader(destination);
  if (destination.options().header_only) return;
  for_each_line(input, destination, [&](std::string_view line) { reader.add_line(line); });
  reader.finish();
}

}  // namespace

const Format kFolded = {"folded stacks", is_folded, read_folded};

}  // namespace PERFHIST_NAMESPACE::read
