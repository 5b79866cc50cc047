#include "flags/callchain_flags.hpp"

#include "base/errors.hpp"

namespace cli {

Flags callchain_flags(CallchainSettings& settings) {
  return {
      {"-g,--call-graph", "[WORDS]",
       "How callchains are shown, with commas between:\n"
       "graph, fractal, flat, folded or none;\n"
       "a threshold in percent (0.5), then a print limit;\n"
       "caller or callee; function, address or srcline;\n"
       "percent, period or count",
       [&settings](const std::string& words) { settings.apply(words); },
       [](const std::string&) { return true; }},
      switch_flag("-G,--inverted", "Run callchains from caller to callee", settings.inverted),
  };
}

bool are_callchain_words(std::string_view text) {
  try {
    CallchainSettings().apply(text);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace cli
