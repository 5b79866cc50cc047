#include "browser/browser.hpp"

#include <array>
#include <perfhist/text.hpp>

#include "base/errors.hpp"
#include "base/interrupts.hpp"
#include "browser/saved_view.hpp"
#include "flags/values.hpp"

namespace cli {
namespace {

/// These take a new snapshot, so a run of one of them is taken as one step.
bool is_costly(int key) {
  return key == kBackTab ||
         (key > 0 && std::string_view("cGywnFktdf\t").find(static_cast<char>(key)) != std::string_view::npos);
}

}  // namespace

bool opens_browser(bool tui, bool asks_for_text) {
  if (tui && asks_for_text)
    throw UsageError("--tui goes with no flag that asks for text, such as --stdio or --json");
  const bool opens = !asks_for_text && Screen::is_available();
  if (tui && !opens) throw std::runtime_error("--tui needs a terminal that $TERM describes");
  return opens;
}

void prepare_for_browser(ReportPlan& plan, InputSettings& input) {
  plan.dimensions |=
      dimension::comm | dimension::thread | dimension::cpu | dimension::labels | dimension::callchain;
  input.keeps_facts = true;
}

Browser::Browser(Browsed subject) : subject_(std::move(subject)), choices_(subject_.options) {
  load({});
  // A limit that the user sets later hides entries, and leaves their trees as they are.
  subject_.options.report.call_graph.threshold = style_.call_graph.threshold;
}

void Browser::load(const Place& place) {
  // The figures, the command and the object take this many columns.
  constexpr int kBeforeName = 66, kLeast = 32, kMost = 90;
  choices_.apply(subject_.options);
  subject_.options.report.name_width =
      choices_.whole_names
          ? 0
          : static_cast<std::uint32_t>(std::clamp(screen_.width() - kBeforeName, kLeast, kMost));
  Opened opened = subject_.open(choices_);
  viewport_.show(std::move(opened.outline), place);
  nr_tables_ = opened.nr_tables;
  has_callchains_ = opened.has_callchains;
  style_ = opened.style;
  is_stale_ = true;
}

// Until the user presses a key, the cursor stays at the top, on the hottest entry.
void Browser::reload() { load(was_touched_ ? viewport_.place() : Place()); }

void Browser::change(const std::function<void(Choices&)>& edit, const Place& place) {
  const Choices before = choices_;
  try {
    edit(choices_);

    load(place);
    const auto layout_of = [](const Choices& c) {
      return std::tie(c.sort, c.children, c.hierarchy, c.streams);
    };
    if (layout_of(choices_) != layout_of(before)) skipped_ = 0;
  } catch (const std::runtime_error& error) {
    message_ = printable(error.what());
    choices_ = before;
    choices_.apply(subject_.options);
  }
}

void Browser::set_status(std::string_view text) {
  const std::string before = std::exchange(status_, printable(text));
  is_stale_ |= before != status_;
}

bool Browser::step(int timeout_ms) {
  if (std::exchange(is_stale_, false)) draw();
  // Keys that come while these are handled wait for the next step, so a held key cannot stall a live source.
  std::vector<int> keys;
  for (int key = screen_.read_key(timeout_ms); key != kNoKey;
       key = key != kHungUp ? screen_.read_key(0) : kNoKey)
    keys.push_back(key);
  for (std::size_t index = 0, times = 1; index < keys.size() && !has_left_; index += times) {
    const int key = keys[index];
    const bool joins = !prompt_ && !sheet_ && is_costly(key);
    for (times = 1; joins && index + times < keys.size() && keys[index + times] == key;) ++times;
    // All but the tabs are switches, which an even number of presses leaves as they were.
    if (times % 2 == 1 || key == '\t' || key == kBackTab) press(key, times);
    is_stale_ = true;
  }
  if (std::exchange(is_stale_, false) && !has_left_) draw();
  return !has_left_ && interrupted == 0;
}

void Browser::press(int key, std::size_t times) {
  has_left_ = key == kHungUp;
  if (key == kHungUp || key == kResized || key == kUnknown) return;
  if (key == control('L')) return screen_.forget();
  message_.clear();
  if (prompt_) return press_in_prompt(*prompt_, key);
  if (sheet_) return press_in_sheet(*sheet_, key);
  if (key == 'q') {
    has_left_ = true;
  } else if (key == 'P') {
    message_ = printable(save_view(viewport_, title()));
  } else if (open_dialog(key) || move(key) || choose(key, times)) {
    was_touched_ = true;
  } else if (!on_key || !on_key(key)) {
    message_ = "That key does nothing here; ? lists the keys";
  }
}

// A menu is of the line that was chosen when it opened. A refresh keeps the cursor on that line.
void Browser::press_in_sheet(Sheet& sheet, int key) {
  if (sheet.scroll(key, page_height())) return;
  if (sheet.is_menu() && key == '\n') key = sheet.keys[static_cast<std::size_t>(sheet.cursor)];
  const bool is_item = key != kEscape && std::ranges::count(sheet.keys, key) > 0;
  sheet_.reset();
  if (is_item) press(key);
}

void Browser::press_in_prompt(Prompt& prompt, int key) {
  if (key != '\n' && key != kEscape) return prompt.type(key);
  if (key == '\n') change([&](Choices& choices) { prompt.apply(choices, prompt.answer); });
  prompt_.reset();
}

bool Browser::open_dialog(int key) {
  switch (key) {
    case 'h':
    case '?':
    case kHelp: sheet_ = help_sheet(); break;
    case 'a': annotate(); break;
    case 'm': sheet_ = menu(); break;
    case 'i': sheet_ = {"Header", subject_.header}; break;
    case '/':
      prompt_ = {
          "Only symbols that contain: ", [place = viewport_.place()](Choices& c, const std::string& text) {
            text.empty() ? c.leave(FilterKind::symbol_part)
                         : c.zoom_in({FilterKind::symbol_part, {{FilterKind::symbol_part, text}}, place});
          }};
      break;
    case 'o':
      prompt_ = {"Sort keys (comm, pid, dso, sym, srcline, cpu, ...): ",
                 [](Choices& c, const std::string& keys) {
                   if (keys.empty()) return;
                   c.sort = keys;
                   c.fields.reset();
                   c.streams = false;
                 }};
      break;
    case 'L':
      prompt_ = {"Hide entries under this percentage: ", [](Choices& c, const std::string& text) {
                   c.percent_limit = text.empty() ? 0 : percent_in(text);
                 }};
      break;
    default: return false;
  }
  return true;
}

void Browser::annotate() {
  const Line* line = viewport_.chosen();
  const std::optional<HistKey> symbol =
      line != nullptr ? viewport_.outline()->key(*line, "symbol") : std::nullopt;
  if (!subject_.annotate) {
    message_ = "To compare lines, run annotate --diff";
  } else if (!symbol || symbol->unknown) {
    message_ = "This line has no one function; sort by sym, with o";
  } else if (std::vector<std::string> lines = subject_.annotate(choices_, symbol->text); lines.empty()) {
    message_ = "This function has no code of its own; annotate the one that it was inlined into";
  } else {
    sheet_ = {"Annotation", std::move(lines)};
  }
}

Sheet Browser::menu() const {
  Sheet sheet{"Menu", {}};
  const auto add = [&](int key, const std::string& text) {
    sheet.lines.push_back(std::string{' ', static_cast<char>(key), ' ', ' '} + text);
    sheet.keys.push_back(key);
  };
  for (const int key : std::array<int, 3>{'t', 'd', 'k'}) {
    if (const std::optional<Zoom> zoom = zoom_for(key))
      add(key, (choices_.zoom_of(zoom->kind) != nullptr ? "Zoom out of " : "Zoom into ") + zoom->describe());
  }
  if (const Line* line = viewport_.chosen(); line != nullptr && line->opens != Line::Opens::kNever)
    add('e', viewport_.is_open() ? "Close this line" : "Open all under this line");
  if (subject_.annotate) add('a', "Annotate this function");
  add('/', "Filter by symbol");
  add('o', "Sort by other keys");
  add('P', "Save this view");
  add('i', "Show the header");
  add('q', "Quit");
  return sheet;
}

bool Browser::move(int key) {
  switch (key) {
    case kUp: viewport_.move_by(-1); break;
    case kDown: viewport_.move_by(1); break;
    case kPageUp: viewport_.move_by(-page_height()); break;
    case ' ':
    case kPageDown: viewport_.move_by(page_height()); break;
    case kHome: viewport_.move_to_start(); break;
    case kEnd: viewport_.move_to_end(); break;
    case kLeft:
    case kRight:
    case '<':
    case '>': scroll_sideways(key); break;
    case '\n':
      if (viewport_.chosen() != nullptr && viewport_.chosen()->opens == Line::Opens::kNever)
        return open_dialog('m');
      [[fallthrough]];
    case '+': viewport_.toggle(Fold::kOpen); break;
    case 'e': viewport_.toggle(Fold::kAllOpen); break;
    case 'E': viewport_.fold_all(Fold::kAllOpen); break;
    case 'C': viewport_.fold_all(Fold::kClosed); break;
    case 'H': shows_header_ = !shows_header_; break;
    default: return false;
  }
  return true;
}

bool Browser::choose(int key, std::size_t times) {
  switch (key) {
    case 't':
    case 'd':
    case 'k':
      if (std::optional<Zoom> zoom = zoom_for(key)) {
        toggle_zoom(*std::move(zoom));
      } else {
        message_ = key == 't' ? "This line has no one thread; sort by comm or pid, with o"
                              : "This line has no one object; sort by dso, with o";
      }
      break;
    case kEscape:
      if (!choices_.zooms.empty()) {
        toggle_zoom(choices_.zooms.back());
      } else if (choices_.percent_limit != 0) {
        change([](Choices& c) { c.percent_limit = 0; });
      }
      break;
    case 'c':
    case 'G':
      if (!has_callchains_) {
        message_ = "These samples have no callchains; record with -g";
      } else if (key == 'c') {
        change([&](Choices& c) { c.children = !style_.children; });
      } else {
        change([&](Choices& c) {
          c.order = style_.call_graph.order == ChainOrder::callee ? ChainOrder::caller : ChainOrder::callee;
        });
        message_ = choices_.order == ChainOrder::caller ? "Callchains run from caller to callee"
                                                        : "Callchains run from callee to caller";
      }
      break;
    case 'y': change([](Choices& c) { c.hierarchy = !c.hierarchy; }); break;
    case 'w': change([](Choices& c) { c.streams = !c.streams; }); break;
    case 'n': change([](Choices& c) { c.whole_names = !c.whole_names; }); break;
    case 'F': change([](Choices& c) { c.relative = !c.relative; }); break;
    case '\t':
    case kBackTab:
      if (nr_tables_ > 1) {
        change([&](Choices& c) {
          c.table = (c.table + times * (key == '\t' ? 1 : nr_tables_ - 1)) % nr_tables_;
        });
      } else {
        message_ = "There is no other event or group";
      }
      break;
    default: return false;
  }
  return true;
}

std::optional<Choices::Zoom> Browser::zoom_for(int key) const {
  struct Way {
    int key;
    FilterKind kind;
    std::string_view sort_key;
  };
  constexpr Way kWays[] = {{'t', FilterKind::tid, "pid"},      {'t', FilterKind::tid, "tid"},
                           {'t', FilterKind::comm, "comm"},    {'d', FilterKind::dso, "dso"},
                           {'d', FilterKind::dso, "dso_from"}, {'k', FilterKind::mode, ""}};
  for (const Way& way : kWays) {
    if (const Zoom* active = choices_.zoom_of(way.kind); active != nullptr && way.key == key) return *active;
  }
  constexpr auto kKernel = static_cast<std::int64_t>(Mode::kernel);
  if (key == 'k') return Zoom::of({.kind = FilterKind::mode, .min = kKernel, .max = kKernel});
  const Line* line = viewport_.chosen();
  if (line == nullptr) return {};
  if (const auto dso = viewport_.outline()->dso(*line); dso && key == 'd')
    return Zoom::of({FilterKind::dso, std::string(*dso)});
  for (const Way& way : kWays) {
    if (const auto value = viewport_.outline()->key(*line, way.sort_key); value && way.key == key)
      return Zoom::of({way.kind, std::string(value->text), "", value->number, value->number});
  }
  return {};
}

void Browser::toggle_zoom(Zoom zoom) {
  if (choices_.zoom_of(zoom.kind) != nullptr)
    return change([&](Choices& choices) { choices.leave(zoom.kind); },
                  zoom.place.empty() ? viewport_.place() : zoom.place);
  zoom.place = viewport_.place();
  change([&](Choices& choices) { choices.zoom_in(zoom); });
}

}  // namespace cli
