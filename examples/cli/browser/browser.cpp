#include "browser/browser.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/interrupts.hpp"
#include "report/base/parse.hpp"
#include "report/base/printable.hpp"

namespace cli {
namespace {

constexpr std::string_view kHelpLines[] = {
    "Up Down PgUp PgDn Space Home End   Move",
    "Left Right      Scroll sideways",
    "Enter +         Open or close a line",
    "e               Open or close all under a line",
    "E C             Open all, close all",
    "t d k           Zoom to the line's thread or object, or to the kernel; again to leave",
    "/               Only symbols that contain a text",
    "Escape          Undo the last zoom, or else the limit",
    "o               Sort keys, such as comm,sym",
    "c               Count children, or not",
    "G               Callers first, or callees first",
    "y               Hierarchy",
    "w               Hot streams",
    "Tab Shift-Tab   The next or previous event",
    "F               Shares of all samples, or of those shown",
    "L               Hide entries under a percentage",
    "H               Column headers",
    "z f             In top: forget old samples at each refresh; freeze the display",
    "h ? F1          This help",
    "q Ctrl-C        Quit",
};
constexpr int kNrHelpLines = std::size(kHelpLines);

Style style_of(const Line& line) {
  return std::abs(line.percent) >= 5     ? Style::kHot
         : std::abs(line.percent) >= 0.5 ? Style::kWarm
                                         : Style::kPlain;
}

}  // namespace

bool opens_browser(bool tui, bool asks_for_text) {
  if (tui && asks_for_text)
    throw UsageError("--tui goes with no flag that asks for text, such as --stdio or --json");
  const bool opens = !asks_for_text && Screen::is_available();
  if (tui && !opens) throw std::runtime_error("--tui needs a terminal that $TERM describes");
  return opens;
}

Needs browser_needs(Needs needs) {
  needs.dimensions |= PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_CPU | PH_DIM_LABELS | PH_DIM_CALLCHAIN;
  return needs;
}

Browser::Browser(Subject subject)
    : subject_(subject),
      choices_(subject.settings),
      keeps_time_((HistsView(subject.settings, 0).fields().needs & PH_DIM_TIME) != 0) {
  load({});
}

void Browser::load(const std::vector<LineId>& place) {
  HistsSettings& settings = subject_.settings;
  choices_.apply(settings);
  std::vector<Event> events = events_of(subject_.evlist);
  recorded_ = report_traits(recorded_by(events));
  events = events_with(events, HistsView(settings, recorded_).table());
  const std::vector<std::vector<Event>> tables = tables_of(subject_.evlist, events, subject_.group);
  std::unique_ptr<Outline> outline;
  if (!tables.empty()) {
    const std::vector<Event>& members = tables[choices_.table %= tables.size()];
    outline = choices_.streams ? streams_outline(settings, subject_.evlist, members[0])
                               : hists_outline(settings, members, recorded_, subject_.group_order);
  }
  viewport_.replace(outline ? outline->lines(folds_) : std::vector<Line>(), place);
  outline_ = std::move(outline);
  nr_tables_ = tables.size();
  is_stale_ = true;
}

// Until the user presses a key, the cursor stays at the top, on the hottest entry.
void Browser::reload() { load(was_touched_ ? viewport_.place() : std::vector<LineId>()); }

void Browser::change(const std::function<void(Choices&)>& edit, const std::vector<LineId>& place) {
  const Choices before = choices_;
  try {
    edit(choices_);
    choices_.apply(subject_.settings);
    const std::uint32_t needs = HistsView(subject_.settings, recorded_).fields().needs;
    if ((needs & PH_DIM_TIME) != 0 && !keeps_time_) throw UsageError("to sort by time, start with -s time");
    load(place);
  } catch (const std::runtime_error& error) {
    message_ = printable(error.what());
    choices_ = before;
    choices_.apply(subject_.settings);
  }
}

void Browser::set_status(std::string_view text) {
  const std::string before = std::exchange(status_, printable(text));
  is_stale_ |= before != status_;
}

int Browser::page_height() const { return std::max(1, screen_.height() - (shows_header_ ? 3 : 2)); }

void Browser::draw() {
  const int top = shows_header_ ? 2 : 1, last = screen_.height() - 1, first = viewport_.scroll(page_height());
  const std::string position =
      nr_tables_ > 1 ? fmt::format(" (event {} of {})", choices_.table + 1, nr_tables_) : "";
  screen_.draw(0, choices_.describe() + (outline_ ? outline_->title() + position : "No samples"),
               Style::kBar);
  screen_.draw(1,
               help_line_ ? "Keys"
               : outline_ ? outline_->header()
                          : "",
               Style::kHeader, help_line_ ? 0 : skipped_columns_);
  widest_ = 0;
  for (int row = 0; row < page_height(); ++row) {
    if (help_line_) {
      screen_.draw(top + row, *help_line_ + row < kNrHelpLines ? kHelpLines[*help_line_ + row] : "");
    } else if (const int index = first + row; index < viewport_.size()) {
      const Line& line = viewport_.lines()[static_cast<std::size_t>(index)];
      const std::string text = outline_->text(line);
      widest_ = std::max(widest_, static_cast<int>(terminal_width(text)));
      screen_.draw(top + row, text, index == viewport_.cursor() ? Style::kCursor : style_of(line),
                   skipped_columns_);
    } else {
      screen_.draw(top + row,
                   index == 0 && outline_ ? "  Nothing matches; Escape undoes a zoom or limit" : "");
    }
  }
  if (prompt_) {
    const std::string text = prompt_->question + printable(prompt_->answer);
    const int width = static_cast<int>(terminal_width(text)),
              skipped = std::max(0, width + 1 - screen_.width());
    screen_.draw(last, text, Style::kHeader, skipped);
    return screen_.show(last, width - skipped);
  }
  const std::string hint = status_ + (status_.empty() ? "" : "  ") + "? help  q quit";
  screen_.draw(last,
               help_line_         ? "Up and Down scroll; any other key closes the help"
               : message_.empty() ? hint
                                  : message_,
               Style::kBar);
  screen_.show(top + viewport_.cursor() - first);
}

bool Browser::step(int timeout_ms) {
  if (std::exchange(is_stale_, false)) draw();
  // Handle all pending keys now, because a live source calls step() rarely.
  for (int key = screen_.read_key(timeout_ms); key != kNoKey && !has_left_; key = screen_.read_key(0)) {
    is_stale_ = true;
    has_left_ = key == kHungUp;
    if (key != kResized && key != kHungUp) press(key);
  }
  if (std::exchange(is_stale_, false) && !has_left_) draw();
  return !has_left_ && interrupted == 0;
}

void Browser::press(int key) {
  message_.clear();
  if (prompt_) return type(key);
  if (help_line_ && (key == kUp || key == kDown)) {
    help_line_ =
        std::clamp(*help_line_ + (key == kUp ? -1 : 1), 0, std::max(0, kNrHelpLines - page_height()));
  } else if (help_line_) {
    help_line_.reset();
  } else if (key == 'h' || key == '?' || key == kHelp) {
    help_line_ = 0;
  } else if (key == 'q') {
    has_left_ = true;
  } else if (move(key) || choose(key)) {
    was_touched_ = true;
  } else if (!on_key || !on_key(key)) {
    message_ = "That key does nothing here; ? lists the keys";
  }
}

bool Browser::move(int key) {
  constexpr int kSidestep = 8;
  switch (key) {
    case kUp: viewport_.move_by(-1); break;
    case kDown: viewport_.move_by(1); break;
    case kPageUp: viewport_.move_by(-page_height()); break;
    case ' ':
    case kPageDown: viewport_.move_by(page_height()); break;
    case kHome: viewport_.move_by(-viewport_.size()); break;
    case kEnd: viewport_.move_by(viewport_.size()); break;
    case kLeft: skipped_columns_ = std::max(0, skipped_columns_ - kSidestep); break;
    case kRight: skipped_columns_ += skipped_columns_ + screen_.width() < widest_ ? kSidestep : 0; break;
    case '\n':
    case '+': fold(Fold::kOpen); break;
    case 'e': fold(Fold::kAllOpen); break;
    case 'E':
    case 'C':
      folds_.set_all(key == 'E' ? Fold::kAllOpen : Fold::kClosed);
      if (outline_) viewport_.replace(outline_->lines(folds_), viewport_.place());
      break;
    case 'H': shows_header_ = !shows_header_; break;
    default: return false;
  }
  return true;
}

void Browser::fold(Fold to_open) {
  const Line* line = viewport_.chosen();
  if (line == nullptr || !line->can_open) return;
  folds_.set(line->id, line->is_open ? Fold::kClosed : to_open);
  viewport_.replace(outline_->lines(folds_), viewport_.place());
}

bool Browser::choose(int key) {
  using Order = CallchainSettings::Order;
  const HistsView view(subject_.settings, recorded_);
  switch (key) {
    case 't':
    case 'd': zoom_to_key(key == 't'); break;
    case 'k': toggle_zoom({PH_FILTER_DSO, "[kernel.kallsyms]"}); break;
    case kEscape:
      choices_.zooms.empty() ? change([](Choices& c) { c.percent_limit = 0; })
                             : zoom_out(choices_.zooms.size() - 1);
      break;
    case '/':
      prompt_ = {"Only symbols that contain: ", "",
                 [place = viewport_.place()](Choices& c, const std::string& text) {
                   std::erase_if(c.zooms,
                                 [](const Choices::Zoom& z) { return z.kind == PH_FILTER_SYMBOL_PART; });
                   if (!text.empty()) c.zooms.push_back({PH_FILTER_SYMBOL_PART, text, 0, place});
                 }};
      break;
    case 'o':
      prompt_ = {"Sort keys (comm, pid, dso, sym, srcline, cpu, ...): ", "",
                 [](Choices& c, const std::string& keys) {
                   if (keys.empty()) return;
                   c.sort = keys;
                   c.fields.reset();
                   c.streams = false;
                 }};
      break;
    case 'L':
      prompt_ = {"Hide entries under this percentage: ", "", [](Choices& c, const std::string& text) {
                   c.percent_limit = text.empty() ? 0 : parse_percent(text);
                 }};
      break;
    case 'c':
    case 'G':
      if ((recorded_ & PH_EVSEL_CALLCHAINS) == 0) {
        message_ = "These samples have no callchains; record with -g";
      } else if (key == 'c') {
        change([&](Choices& c) { c.children = !view.children(); });
      } else {
        change([&](Choices& c) { c.order = view.callee_order() ? Order::kCaller : Order::kCallee; });
        message_ = choices_.order == Order::kCaller ? "Callchains run from caller to callee"
                                                    : "Callchains run from callee to caller";
      }
      break;
    case 'y': change([](Choices& c) { c.hierarchy = !c.hierarchy; }); break;
    case 'w': change([](Choices& c) { c.streams = !c.streams; }); break;
    case 'F': change([](Choices& c) { c.relative = !c.relative; }); break;
    case '\t':
    case kBackTab:
      if (nr_tables_ > 1) {
        change([&](Choices& c) { c.table += key == '\t' ? 1 : nr_tables_ - 1; });
      } else {
        message_ = "There is no other event or group";
      }
      break;
    default: return false;
  }
  return true;
}

void Browser::type(int key) {
  std::string& answer = prompt_->answer;
  if (key == '\n') {
    change([&](Choices& choices) { prompt_->apply(choices, answer); });
    prompt_.reset();
  } else if (key == kEscape) {
    prompt_.reset();
  } else if (key == kBackspace) {
    while (!answer.empty() && (answer.back() & 0xc0) == 0x80) answer.pop_back();
    if (!answer.empty()) answer.pop_back();
  } else if (key >= ' ') {
    answer += static_cast<char>(key);
  }
}

void Browser::zoom_to_key(bool to_thread) {
  for (std::size_t index = choices_.zooms.size(); index-- > 0;) {
    const std::uint32_t kind = choices_.zooms[index].kind;
    if (to_thread ? kind == PH_FILTER_TID || kind == PH_FILTER_COMM : kind == PH_FILTER_DSO)
      return zoom_out(index);
  }
  const Line* line = viewport_.chosen();
  if (line == nullptr) return;
  if (!to_thread && line->dso != nullptr) return toggle_zoom({PH_FILTER_DSO, line->dso});
  constexpr std::pair<std::string_view, std::uint32_t> kKeys[] = {{"pid", PH_FILTER_TID},
                                                                  {"tid", PH_FILTER_TID},
                                                                  {"comm", PH_FILTER_COMM},
                                                                  {"dso", PH_FILTER_DSO},
                                                                  {"dso_from", PH_FILTER_DSO}};
  for (const auto& [name, kind] : kKeys) {
    if (to_thread == (kind == PH_FILTER_DSO)) continue;
    if (const auto key = outline_->key(*line, name)) return toggle_zoom({kind, key->text, key->number});
  }
  message_ = to_thread ? "This line has no one thread; sort by comm or pid, with o"
                       : "This line has no one object; sort by dso, with o";
}

void Browser::toggle_zoom(Choices::Zoom zoom) {
  const auto same = std::ranges::find(choices_.zooms, zoom.kind, &Choices::Zoom::kind);
  if (same != choices_.zooms.end() && same->text == zoom.text)
    return zoom_out(static_cast<std::size_t>(same - choices_.zooms.begin()));
  zoom.place = viewport_.place();
  change([&](Choices& choices) {
    std::erase_if(choices.zooms, [&](const Choices::Zoom& other) { return other.kind == zoom.kind; });
    choices.zooms.push_back(zoom);
  });
}

void Browser::zoom_out(std::size_t index) {
  const std::vector<LineId> place = choices_.zooms[index].place;
  change(
      [&](Choices& choices) {
        choices.zooms.erase(choices.zooms.begin() + static_cast<std::ptrdiff_t>(index));
      },
      place);
}

}  // namespace cli
