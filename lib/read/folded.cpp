// Folded stacks: `root;...;leaf COUNT` on each line.
#include <cmath>
#include <vector>

#include "read/base/foreign_objects.hpp"
#include "read/base/lines.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

using text::split_last_word;

/// For a count such as `1.5` or `2e-3`, or a whole one that is written so.
std::optional<double> to_real(std::string_view word) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size() && std::isfinite(number)
             ? std::optional(number)
             : std::nullopt;
}

/// The count in units of 1/`scale`, if it has one that fits. With a scale of 1, it must be whole.
std::optional<std::int64_t> to_count(std::string_view word, std::int64_t scale) {
  std::int64_t scaled = 0;
  if (const auto whole = text::to_number<std::int64_t>(word))
    return !__builtin_mul_overflow(*whole, scale, &scaled) ? std::optional(scaled) : std::nullopt;
  const double real = to_real(word).value_or(HUGE_VAL) * static_cast<double>(scale);
  if (std::abs(real) >= 0x1p63 || (scale == 1 && real != std::floor(real))) return std::nullopt;
  return std::llround(real);
}

bool has_fraction(std::string_view line) {
  while (!line.empty() && text::is_blank(line.back())) line.remove_suffix(1);
  const std::size_t before_digits = line.find_last_not_of("0123456789");
  if (before_digits == line.npos || text::is_blank(line[before_digits])) return false;
  if (line.starts_with(text::kByteOrderMark)) line.remove_prefix(text::kByteOrderMark.size());
  const double count = to_real(split_last_word(line).second).value_or(0);
  return count != std::floor(count) && !text::is_blank_or_comment(line);
}

/// The unit must be known before the first sample. Of a stream only the head can be looked at.
bool has_fractions(Input& input) {
  std::string lines;
  for (std::uint64_t offset = 0; offset == 0 || input.can_seek(); offset += kHeadSize) {
    const std::string piece = input.read(offset, kHeadSize);
    std::string_view rest = lines += piece;
    if (piece.size() == kHeadSize && piece.find('\n') == piece.npos && lines.size() <= kLongestLine) continue;
    for (const bool is_last = piece.size() < kHeadSize;
         rest.find('\n') != rest.npos || (is_last && !rest.empty());) {
      if (has_fraction(text::take_line(rest))) return true;
    }
    if (piece.size() < kHeadSize || rest.size() > kLongestLine) break;
    lines.erase(0, lines.size() - rest.size());
  }
  return false;
}

/// async-profiler and perf's collapsers mark how a function ran: compiled, inlined, interpreted or by C1.
std::string_view without_tier(std::string_view name) {
  const bool is_marked = name.size() > 4 && name.back() == ']' && name.substr(name.size() - 4, 2) == "_[" &&
                         std::string_view("ji01").find(name[name.size() - 2]) != name.npos;
  return name.substr(0, name.size() - (is_marked ? 4 : 0));
}

bool is_folded(std::string_view head) {
  const bool is_cut = head.size() == kHeadSize;
  head = head_as_text(head);
  bool has_only_comments = !head.empty();
  while (!head.empty()) {
    const std::string_view line = text::take_line(head);
    if (text::is_blank_or_comment(line)) continue;
    const auto [stack, count] = split_last_word(text::trim(line));
    if (!stack.empty() && (count.find_first_not_of("-.,0123456789") == count.npos || to_real(count)))
      return true;
    if (head.empty() && is_cut && line.find(';') != line.npos) return true;
    has_only_comments = false;
  }
  return has_only_comments;
}

class FoldedReader {
 public:
  FoldedReader(Destination& destination, bool has_fractions)
      : destination_(destination),
        evsel_(destination.evsel("samples", has_fractions ? text::kMillionths : "count")),
        scale_(has_fractions ? text::kMillion : 1) {
    Destination::add_traits(evsel_, {.has_callchains = true});
  }

  void add_line(std::string_view line) {
    if (text::is_blank_or_comment(line)) return;
    auto [stack, word] = split_last_word(text::trim(line));
    const auto period = to_count(word, scale_);
    if (!period && has_fraction(line) && scale_ == 1)
      fail(ErrorCode::format,
           "its first count with a fraction comes too late for a stream; save it to a file");
    if (!period) {
      fail(ErrorCode::format,
           "it ends in '" + std::string(word.substr(word.size() - std::min<std::size_t>(word.size(), 40))) +
               "', not in a count of at most 63 bits as `main;work 12` does");
    }
    ++nr_lines_;
    if (text::to_number<std::int64_t>(split_last_word(stack).second)) ++nr_with_two_counts_;
    if (*period == 0) {
      nr_tiny_ += to_real(word) != 0 ? 1U : 0U;
      return;
    }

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
    if (nr_tiny_ != 0) destination_.warn(WarningKind::tiny_counts, nr_tiny_);
    if (nr_lines_ > 1 && nr_with_two_counts_ == nr_lines_) {
      destination_.warn(WarningKind::two_counts);
    }
  }

 private:
  LocationId locate(std::string_view name) {
    leaf_mode_ = name.ends_with("_[k]") ? Mode::kernel : Mode::user;
    if (const auto known = locations_.find(name); known != locations_.end()) return known->second;
    Frame frame{.function = name.empty() ? kUnknownName : without_tier(name), .mode = leaf_mode_};
    if (const auto address = name.starts_with("0x") ? text::to_address(name) : std::nullopt)
      frame = {.address = *address};
    return locations_.emplace(name, destination_.intern_frame(frame, kUnknownDso)).first->second;
  }

  Destination& destination_;
  Evsel& evsel_;
  std::int64_t scale_;
  TextMap<LocationId> locations_;
  std::vector<LocationId> chain_;
  Mode leaf_mode_ = Mode::user;
  std::uint64_t nr_lines_ = 0, nr_with_two_counts_ = 0, nr_tiny_ = 0;
};

void read_folded(Input& input, Destination& destination) {
  destination.refuse_time_ranges();
  FoldedReader reader(destination, has_fractions(input));
  if (destination.options().header_only) return;
  for_each_line(input, destination, [&](std::string_view line) { reader.add_line(line); });
  reader.finish();
}

}  // namespace

const Format kFolded = {"folded stacks", is_folded, read_folded, true};

}  // namespace PERFHIST_NAMESPACE::read
