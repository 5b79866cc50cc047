#include "read/script/columns.hpp"

#include <vector>

#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read::script {
namespace {

/// perf pads a number to 16 columns, and puts one more blank before a frame's address.
constexpr std::size_t kNumberWidth = 16;

struct Word {
  std::string_view text;
  std::size_t start;
  std::size_t width;  // With the blanks before it.

  bool is_hex() const {
    return text.size() <= kNumberWidth && text.find_first_not_of("0123456789abcdef") == text.npos;
  }
  /// A word such as `add` is a name, unless it is padded.
  bool is_number() const { return is_hex() && (text[0] <= '9' || width >= 12); }
};

std::vector<Word> words_of(std::string_view text, std::size_t indent) {
  std::vector<Word> words;
  std::size_t end = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = text::take_word(rest);
    const auto start = static_cast<std::size_t>(word.data() - text.data());
    words.push_back({word, start, start + word.size() - end + (words.empty() ? indent : 0)});
    end = start + word.size();
  }
  return words;
}

bool is_page_size(std::string_view word) {
  return word == "N/A" || (std::string_view("BKMG").find(word.back()) != word.npos &&
                           text::is_digits(word.substr(0, word.size() - 1)));
}

/// `FROM/TO/PREDICTED/IN_TX/ABORT/CYCLES`
bool is_branch(std::string_view word) {
  for (const char* flags : {"/-/-/", "/X/-/", "/X/A/", "/-/A/"}) {
    if (word.find(flags) != word.npos) return true;
  }
  return false;
}

bool starts_last_columns(std::string_view word) {
  return word == "insn:" || word == "ilen:" || word == "IPC:" || is_branch(word) ||
         (word.starts_with("ABI:") && text::is_digits(word.substr(4))) || word.starts_with("AX:0x");
}

/// Where the last ` (OBJECT)` ends, or 0. A path may have brackets of its own.
std::size_t end_of_object(std::string_view text) {
  std::size_t end = 0, depth = 0;
  bool is_object = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' && depth++ == 0) {
      const std::string_view inside = text.substr(at + 1);
      is_object = (at == 0 || text::is_blank(text[at - 1])) &&
                  (inside.starts_with('/') || inside.starts_with('[') || inside.starts_with("inlined)"));
    }
    if (text[at] != ')' || depth == 0) continue;
    --depth;
    if (depth == 0 && is_object && (at + 1 == text.size() || text[at + 1] != '/')) end = at + 1;
  }
  return end;
}

bool is_tracepoint(std::string_view event) {
  const std::size_t colon = event.find(':');
  return colon != event.npos && event.find('/') == event.npos &&
         event.find_first_not_of("ukhpPGHSDIWeb:", colon) != event.npos;
}

/// For text that has lost perf's padding: the last of the numbers that it starts with.
std::optional<std::size_t> find_unpadded_address(const std::vector<Word>& words) {
  std::optional<std::size_t> found;
  bool is_in_source = false;  // A data source is words in capitals, and `or`, `hit`, `miss` and their like.
  for (std::size_t index = 0; index < words.size(); ++index) {
    is_in_source = words[index].text.starts_with('|') || (is_in_source && !words[index].is_number());
    if (words[index].is_number() || (index == 0 && text::to_address(words[0].text))) {
      found = index;
    } else if (!is_in_source) {
      break;
    }
  }
  return found;
}

}  // namespace

std::string_view without_last_columns(std::string_view text, std::size_t indent) {
  if (const std::size_t end = end_of_object(text); end != 0) return text.substr(0, end);
  std::vector<Word> words = words_of(text, indent);
  words.erase(std::ranges::find_if(words, starts_last_columns, &Word::text), words.end());
  for (int nr_sizes = 0; nr_sizes < 2 && !words.empty() && is_page_size(words.back().text); ++nr_sizes)
    words.pop_back();
  if (!words.empty() && words.back().is_hex() && words.back().width == kNumberWidth) words.pop_back();
  return words.empty() ? std::string_view() : text.substr(0, words.back().start + words.back().text.size());
}

OwnFrame find_own_frame(const HeaderLine& header) {
  // The event `branches` has its target after an arrow.
  const bool has_fields = is_tracepoint(header.event);
  std::string_view rest = has_fields ? header.rest : header.rest.substr(0, header.rest.find(" => "));
  // The field before the first of these ends in a blank of its own.
  const std::size_t indent = header.indent_of_rest - (header.indent_of_rest > 0 ? 1 : 0);
  const bool has_branches = is_branch(rest);
  rest = without_last_columns(text::trim(rest), indent);
  const bool has_object = end_of_object(rest) != 0;
  const std::vector<Word> words = words_of(rest, indent);

  const std::size_t none = words.size();  // Not an optional, which g++ 12 takes for uninitialised at -O1.
  std::size_t address = none;
  bool is_padded = false;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const Word& word = words[index];
    is_padded |= word.is_hex() && word.width >= kNumberWidth;
    if (word.is_hex() && word.width > kNumberWidth && (word.text[0] != '0' || word.text.size() == 1))
      address = index;
  }
  // A tracepoint's own words may look like an address, but not like a whole frame.
  if (has_fields && !has_object && words.size() - address > 2) address = none;
  OwnFrame own;
  if (address == none && (has_object || (!has_fields && rest.find('=') == rest.npos))) {
    address = find_unpadded_address(words).value_or(none);
    const bool is_bare =
        address != none && (address + 1 == words.size() || words[address + 1].text.starts_with('|'));
    if (is_bare && (is_padded || rest.find('|') != rest.npos)) address = none;  // It is another column.
    own.is_unclear = address != none ? is_bare && address > 0 : has_object;
  }
  if (address == none) return own;
  std::string_view frame = rest.substr(words[address].start);
  // With no object, only an offset ends a name for certain.
  const std::size_t offset = has_object ? frame.npos : frame.find("+0x");
  if (offset != frame.npos) frame = frame.substr(0, frame.find_first_of(" \t", offset));
  own.is_unclear |= has_branches && !has_object && offset == frame.npos && words.size() - address > 2;
  own.frame = parse_frame(frame);
  return own;
}

}  // namespace PERFHIST_NAMESPACE::read::script
