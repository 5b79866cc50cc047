// The way in for a host's samples: one, an array, or those of a ring.
#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "perfhist/detail/evlist/add_sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Enough of a sample to tell whether its stack has come before, and then to count it.
struct Outline {
  enum class Form : std::uint8_t {
    other,  ///< It may be anything, or be wrong. No other member is set.
    addresses,
    frames,
    frame_ids,
    stack_id
  };

  Weight weight;
  std::uint64_t time;
  InternedId stack_id, context_id;
  const void* words;  ///< The addresses or the ids of frames.
  const std::span<const CodeStamp>* stamps;
  std::uint32_t depth;  ///< From 1 to `kMaxStackDepth`, unless there is a stack id.
  std::int32_t pid, tid, cpu;
  Mode mode;
  Form form;
  bool has_call_sites;
  bool has_context;  ///< If not, and with no id, it is the default one.

  std::span<const std::uint64_t> addresses() const {
    return {static_cast<const std::uint64_t*>(words), form == Form::addresses ? depth : 0};
  }
};

/// Adds samples in order. It takes each step for dozens of them, so that their waits for memory overlap. A
/// stack that has come before is found by its fingerprint, and new stacks of addresses go through a
/// `SampleBatch`, as those of a file do.
///
/// A `Source` has these, for the index of a sample:
/// - `outline(index, Outline&)`, which does not fail;
/// - `add_frames(index, Fingerprinter&)`, for the form `frames`, which returns false if one of them is wrong;
/// - `context(index)` and `sample(index)`, whose results last until the next call. They may throw.
template <typename Source>
class SampleAdder {
 public:
  SampleAdder(EvlistState& state, EvselRows& event, Source& source)
      : state_(state), event_(event), rows_(event[Table::samples]), source_(source) {}

  [[gnu::always_inline]] Status add_one(std::size_t index) { return add_one(index, counter()); }

  /// For a sample with no branches, which `then(row, interned)` counts once its row is reserved. That returns
  /// false if a total would overflow.
  template <typename Then>
  [[gnu::always_inline]] Status add_one(std::size_t index, const Then& then) {
    Pending pending;
    start(index, pending);
    recall(pending);
    return count(index, pending, then);
  }

  /// Adds those from `next` to before `end`. If one fails or throws, `next` is left at it.
  [[gnu::noinline]] Status add_all(std::size_t& next, std::size_t end) {
    std::array<Pending, SampleBatch::kAtOnce> room;
    while (next < end) {
      const std::span<Pending> some(room.data(), std::min(room.size(), end - next));
      for (std::size_t index = next; Pending & pending : some) start(index++, pending);
      bool has_unknown = false;
      for (Pending& pending : some) has_unknown |= !recall(pending);
      if (has_unknown) intern_stacks(some);
      for (Pending& pending : some) {
        PERFHIST_TRY(count(next, pending, counter()));
        ++next;
      }
    }
    return {};
  }

 private:
  using Form = Outline::Form;

  struct Pending {
    Pending() {}  // NOLINT(modernize-use-equals-default): `start` sets what is read.

    union {
      Outline outline;
    };
    Fingerprint key;
    const Maps* maps;  // The process's, or null, and their version in the key.
    std::uint64_t version;
    const Pins::Pin *stack_pin, *context_pin;
    StackId stack;  // Set if `row` cannot tell.
    RowId row;      // One with the sample's stack, but perhaps of another context.
    bool has_key, has_stack;
  };

  struct Counter {
    [[gnu::always_inline]] bool operator()(RowId row, const InternedSample& sample) const {
      return adder.state_.writer.add(adder.event_, row, sample);
    }
    SampleAdder& adder;
  };
  Counter counter() { return {*this}; }

  /// Makes the key, and starts to fetch what `recall` will read.
  [[gnu::always_inline]] void start(std::size_t index, Pending& pending) {
    Outline& sample = pending.outline;
    source_.outline(index, sample);
    pending.has_key = pending.has_stack = false;
    pending.row = kNoId;
    pending.context_pin = nullptr;
    if (sample.form == Form::other) return;
    if (sample.context_id != InternedId{} && !take_context_pin(pending)) {
      sample.form = Form::other;
    } else if (sample.form == Form::stack_id) {
      state_.pins.prefetch(sample.stack_id);
    } else if (state_.retention.keeps(dimension::callchain) && make_key(index, pending)) {
      pending.has_key = true;
      state_.repeats.rows.prefetch(pending.key);
    }
  }

  [[gnu::always_inline]] bool take_context_pin(Pending& pending) {
    Outline& sample = pending.outline;
    pending.context_pin = state_.pins.find(sample.context_id, Pins::Kind::context);
    if (pending.context_pin == nullptr || sample.form == Form::stack_id)
      return pending.context_pin != nullptr;
    const ContextRecord& context = state_.store.tables().contexts[pending.context_pin->context()];
    sample.pid = pending.context_pin->pid;
    sample.tid = context.tid;
    sample.cpu = context.cpu;
    sample.mode = context.mode;
    return true;
  }

  /// The key has all that the stack depends on. It has the thread and the CPU too, so that the row that it
  /// finds is mostly the right one.
  [[gnu::always_inline]] bool make_key(std::size_t index, Pending& pending) {
    const Outline& sample = pending.outline;
    MachineMaps& machine = state_.interner.maps();
    const bool has_ids = sample.form == Form::frame_ids;
    pending.maps = has_ids ? nullptr : machine.of_process(sample.pid, sample.addresses(), sample.stamps);
    pending.version = pending.maps != nullptr ? pending.maps->version() : 0;
    const auto kept = [&](std::uint32_t dimension, std::int32_t value) -> std::uint64_t {
      return state_.retention.keeps(dimension) ? static_cast<std::uint32_t>(value) : 0;
    };
    Fingerprinter print(state_.repeats.keys);
    print.add(pending.version, has_ids ? state_.pins.nr_frames_released() : machine.kernel().version());
    print.add(std::uint64_t{event_.index} << 32 | sample.depth << 8 |
                  static_cast<std::uint32_t>(sample.mode) << 4 |
                  static_cast<std::uint32_t>(sample.form) << 1 | std::uint32_t{sample.has_call_sites},
              kept(dimension::thread, sample.tid) << 32 | kept(dimension::cpu, sample.cpu));
    if (sample.form != Form::frames) {
      print.add_bytes(sample.words, sample.depth * sizeof(std::uint64_t));
      pending.key = print.result();
      return true;
    }
    return make_key_of_frames(index, print, pending.key);
  }

  [[gnu::noinline]] bool make_key_of_frames(std::size_t index, Fingerprinter print, Fingerprint& key) {
    const bool are_right = source_.add_frames(index, print);
    key = print.result();
    return are_right;
  }

  /// Returns whether the stack is known, and starts to fetch its row.
  [[gnu::always_inline]] bool recall(Pending& pending) {
    if (pending.has_key) [[likely]] {
      pending.row = state_.repeats.rows.find(pending.key);
    } else if (pending.outline.form == Form::stack_id) {
      const Pins::Pin* pin = pending.stack_pin =
          state_.pins.find(pending.outline.stack_id, Pins::Kind::stack);
      if (pin == nullptr) return false;
      pending.has_stack = true;
      pending.stack = pin->stack();
      pending.row = pin->row;
    }
    rows_.prefetch(pending.row);
    return pending.row != kNoId;
  }

  [[gnu::noinline]] void intern_stacks(std::span<Pending> some) {
    const Budget::Scope scope = state_.writer.within_cap();
    SampleBatch& batch = state_.stack_batch;
    batch.clear();
    std::array<Pending*, SampleBatch::kAtOnce> held{};
    for (Pending& pending : some) {
      const Outline& sample = pending.outline;
      if (sample.form != Form::addresses || pending.row != kNoId || !batch.has_room(sample.depth)) continue;
      held[batch.size()] = &pending;
      batch.hold_stack({.context = {.pid = sample.pid, .mode = sample.mode},
                        .addresses = sample.addresses(),
                        .internal = {.stamps = sample.stamps},
                        .has_call_sites = sample.has_call_sites});
    }
    batch.locate();
    batch.intern_stacks();
    for (std::size_t index = 0; index < batch.size(); ++index) {
      held[index]->has_stack = true;
      held[index]->stack = batch.stack(index);
      if (batch.stack(index) != kNoId) rows_.prefetch(state_.store.row_hint(batch.stack(index)));
    }
  }

  template <typename Then>
  [[gnu::always_inline]] Status count(std::size_t index, Pending& pending, const Then& then) {
    if (!pending.has_stack && pending.row == kNoId) [[unlikely]]
      return count_unknown(index, pending, then);
    const Outline& sample = pending.outline;
    const Budget::Scope scope = state_.writer.within_cap();
    InternedSample interned{sample.time, kNoId, pending.has_stack ? pending.stack : rows_[pending.row].stack,
                            sample.weight};
    if (pending.context_pin != nullptr) {
      interned.context = state_.interner.context_at(pending.context_pin->context(), sample.time);
    } else if (sample.has_context) {
      const Context& context = source_.context(index);
      PERFHIST_TRY(check(context));
      interned.context = state_.interner.intern_context(context, sample.time);
    } else {
      interned.context = state_.interner.plain_context(sample.time);
    }
    RowId row = pending.row;
    if (!rows_.is_row_of(row, interned.context, interned.stack) || state_.writer.keeps_single_periods())
      row = reserve(pending, interned);
    return then(row, interned) ? Status() : total_overflows();
  }

  template <typename Then>
  [[gnu::noinline]] Status count_unknown(std::size_t index, Pending& pending, Then then) {
    const Sample& sample = source_.sample(index);
    if (!sample.branches.empty()) return add_sample(state_, event_, sample);
    const Budget::Scope scope = state_.writer.within_cap();
    InternedSample interned;
    PERFHIST_TRY(intern_sample(state_, sample, event_.traits, interned));
    const RowId row = pending.has_key ? reserve(pending, interned) : state_.writer.reserve(event_, interned);
    return then(row, interned) ? Status() : total_overflows();
  }

  /// Finds or makes the row, and remembers it for the next such sample.
  [[gnu::noinline]] RowId reserve(const Pending& pending, InternedSample interned) {
    const std::uint32_t nr_rows = rows_.size();
    const RowId row = state_.writer.reserve(event_, interned, pending.row);
    if (pending.outline.form == Form::stack_id) {
      pending.stack_pin->row = row;
      event_.traits.has_callchains |= pending.stack_pin->has_callchain;
      return row;
    }
    event_.traits.has_callchains |= pending.outline.depth > 1;
    // An overflow row has another stack. And maps that follow a process may have changed since the key.
    if (!pending.has_key || pending.row != kNoId || rows_[row].stack != interned.stack ||
        (pending.maps != nullptr && pending.maps->version() != pending.version))
      return row;
    state_.repeats.rows.remember(pending.key, row, to_index(row) >= nr_rows);
    state_.count_other_bytes();
    return row;
  }

  EvlistState& state_;
  EvselRows& event_;
  RowTable& rows_;
  Source& source_;
};

/// The source for an array of `Sample`.
struct SampleArray {
  [[gnu::always_inline]] void outline(std::size_t index, Outline& out) const {
    using Form = Outline::Form;
    const Sample& sample = samples[index];
    const ReaderHints& hints = sample.internal;
    const std::size_t depth = sample.depth();
    const bool has_stack_id = sample.stack_id != InternedId{};
    const bool is_plain = !sample.ip && sample.branches.empty() && hints.leaf == kNoId && !hints.is_debit &&
                          hints.maps == nullptr && hints.kernel_maps == nullptr &&
                          !hints.has_user_call_sites && depth <= kMaxStackDepth &&
                          has_stack_id == (depth == 0);
    const Context& who = sample.context;
    out = {sample.weight,
           sample.time,
           sample.stack_id,
           sample.context_id,
           sample.frame_ids.empty() ? static_cast<const void*>(sample.addresses.data())
                                    : sample.frame_ids.data(),
           hints.stamps,
           static_cast<std::uint32_t>(depth),
           who.pid,
           who.tid,
           who.cpu,
           who.mode,
           !is_plain                          ? Form::other
           : has_stack_id                     ? Form::stack_id
           : depth == sample.addresses.size() ? Form::addresses
           : depth == sample.frames.size()    ? Form::frames
           : depth == sample.frame_ids.size() ? Form::frame_ids
                                              : Form::other,
           sample.has_call_sites,
           true};
  }

  bool add_frames(std::size_t index, Fingerprinter& print) const {
    for (const Frame& frame : samples[index].frames) add_frame(print, frame);
    return true;
  }
  const Context& context(std::size_t index) const { return samples[index].context; }
  const Sample& sample(std::size_t index) const { return samples[index]; }

  std::span<const Sample> samples;
};

}  // namespace PERFHIST_NAMESPACE::detail
