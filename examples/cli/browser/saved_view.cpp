#include "browser/saved_view.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace cli {

std::string save_view(Viewport& viewport, const std::string& title) {
  // With every tree open, a view can be gigabytes.
  constexpr std::size_t kMostBytes = 16'000'000;
  if (viewport.outline() == nullptr) return "There is nothing to save";
  std::string text = title + '\n' + viewport.outline()->header() + '\n';
  bool is_cut = false;
  viewport.for_each_line([&](const std::string& line) {
    is_cut = text.size() > kMostBytes;
    if (!is_cut) text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
    return !is_cut;
  });
  if (is_cut) text += "[The rest is left out; --stdio prints it all.]\n";

  for (int number = 0;; ++number) {
    const std::string name = fmt::format("perf.hist.{}", number);
    FILE* file = std::fopen(name.c_str(), "wxe");
    if (file == nullptr && errno == EEXIST) continue;
    bool is_written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
    if (file != nullptr && std::fclose(file) != 0) is_written = false;
    if (!is_written) return fmt::format("{}: {}", name, std::strerror(errno));
    return is_cut ? fmt::format("The first {} MB are in {}", kMostBytes / 1'000'000, name)
                  : name + " written";
  }
}

}  // namespace cli
