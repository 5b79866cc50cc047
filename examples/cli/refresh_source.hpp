// Where the samples of `top` come from. A source prints nothing, so that any display can drive it.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "handles.hpp"

namespace cli {

/// Totals since the start, apart from the lost samples that the evlist counts.
struct Losses {
  std::uint64_t overrun = 0;  ///< Records for which the kernel's buffers had no room.
  std::uint64_t dropped = 0;  ///< Records past what one refresh may take.
};

/// The evlist that a source is made with must outlive it.
class RefreshSource {
 public:
  virtual ~RefreshSource() = default;

  /// Waits for up to a twentieth of a second, and tells whether a refresh is due. Leaves the evlist alone.
  virtual bool wait() { return true; }
  /// Adds what came since the last refresh. With `last`, holds nothing back.
  virtual void add(bool last) = 0;
  /// Whether the latest add() left nothing to come.
  virtual bool ended() const = 0;
  virtual Losses losses() const { return {}; }
  /// Why the samples ended early, if they did.
  virtual std::optional<std::string> truncation() const { return std::nullopt; }
  /// Sentences on how the source falls short of what was asked for.
  virtual std::vector<std::string> warnings() const { return {}; }
};

/// Fades the evlist's samples, or with `zero` forgets them, then adds the new ones at full weight.
inline void refresh(Evlist& evlist, RefreshSource& source, bool zero, bool last) {
  check(zero ? ph_evlist__reset(evlist.handle()) : ph_evlist__decay(evlist.handle()));
  source.add(last);
}

/// `window` is in nanoseconds.
std::unique_ptr<RefreshSource> replay_source(Evlist& evlist, const std::string& path, std::uint64_t window,
                                             const ph_read_opts& opts);

struct LiveOptions {
  std::vector<int> pids;
  std::vector<std::string> command;  ///< To launch. The source ends when it does, and ends it.
  bool all_cpus = false;
  bool callchains = false;
  bool keeps_off_terminal = false;  ///< The command then has /dev/null in place of the terminal.
  std::uint32_t frequency = 4000;
};

/// `delay` is the nanoseconds between refreshes.
std::unique_ptr<RefreshSource> live_source(Evlist& evlist, const LiveOptions& options, std::uint64_t delay);

}  // namespace cli
