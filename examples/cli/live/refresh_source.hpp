// Where the samples of `top` come from. A source prints nothing, so that any display can drive it.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <perfhist/decay.hpp>
#include <string>
#include <vector>

#include "model/top_settings.hpp"

namespace cli {

/// Records lost since the start. Does not include the lost samples that the evlist counts.
struct Losses {
  std::uint64_t overrun = 0;  ///< Records for which the kernel's buffers had no room.
  std::uint64_t dropped = 0;  ///< Records over the size limit of one refresh.
};

/// A source adds samples to an evlist, which must outlive the source.
class RefreshSource {
 public:
  virtual ~RefreshSource() = default;

  /// Waits for up to a twentieth of a second, and tells whether a refresh is due. Leaves the evlist alone.
  virtual bool wait() { return true; }
  /// Adds the samples that came since the last refresh. With `last`, also adds those held back for ordering.
  virtual void add(bool last) = 0;
  /// Whether the latest add() took the last samples.
  virtual bool ended() const = 0;
  virtual Losses losses() const { return {}; }
  /// Why the samples ended early, if they did.
  virtual std::optional<std::string> truncation() const { return std::nullopt; }
  /// How a launched command failed, if it did.
  virtual std::optional<std::string> command_failure() const { return std::nullopt; }
  /// Warnings for the user, such as a lower sampling rate than was asked for.
  virtual std::vector<std::string> warnings() const { return {}; }
};

/// Fades the evlist's samples, or with `zero` forgets them, then adds the new ones at full weight.
inline void refresh(Evlist& evlist, RefreshSource& source, bool zero, bool last) {
  zero ? reset(evlist) : check(decay(evlist));
  source.add(last);
}

/// `window` is in nanoseconds.
std::unique_ptr<RefreshSource> replay_source(Evlist& evlist, const InputSettings& input,
                                             std::uint64_t window);

/// `delay` is the nanoseconds between refreshes.
std::unique_ptr<RefreshSource> live_source(Evlist& evlist, const LiveSettings& options, std::uint64_t delay);

}  // namespace cli
