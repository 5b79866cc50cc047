#include "perfhist/unwind.hpp"

#include <bit>

#include "evlist.hpp"
#include "perfhist/frames_at.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

void take_stack(ph_sample& sample, const Sample& unwound) {
  sample.addresses = unwound.addresses.data();
  sample.depth = unwound.addresses.size();
  sample.flags |= PH_SAMPLE_CALL_SITES;
}

}  // namespace

[[gnu::noinline]] int ph_sample__unwind(ph_sample* sample, const void* ucontext, uint64_t* buffer,
                                        size_t capacity) {
  if (sample == nullptr || sample->sz < kFirstSize<ph_sample> || buffer == nullptr) return PH_ERR_INVALID;
  Sample unwound;
  const ErrorCode code = unwind_in_place(unwound, {buffer, capacity}, ucontext, ucontext == nullptr ? 1 : 0);
  take_stack(*sample, unwound);
  return static_cast<int>(code);
}

int ph_evlist__unwind(ph_evlist* evlist, ph_sample* sample, const ph_user_stack* stack, uint64_t* buffer,
                      size_t capacity) {
  ErrorCode end = ErrorCode::ok;
  const int status = guard([&] {
    ph_evlist& self = required(evlist, "evlist");
    ph_sample who = input(sample, "sample");
    const ph_user_stack given = input(stack, "stack");
    known_bits(given.reserved, 0, "stack->reserved");
    if (given.size != 0) required(static_cast<const char*>(given.bytes), "stack->bytes");
    who.depth = 0;
    Sample unwound = self.converter.convert(who);
    const std::span registers(&required(given.registers, "stack->registers"),
                              static_cast<std::size_t>(std::popcount(given.register_mask)));
    end = take(unwind_copy(self.evlist, unwound, {&required(buffer, "buffer"), capacity},
                           {given.register_mask,
                            registers,
                            {static_cast<const char*>(given.bytes), given.size},
                            given.elf_machine}));
    take_stack(*sample, unwound);
  });
  if (status != PH_OK || end == ErrorCode::ok) return status;
  return fail(static_cast<int>(end), end == ErrorCode::limit ? "the stack has more frames than the buffer"
                                                             : "the stack could not be followed to its end");
}

int ph_evlist__frame_at(ph_evlist* evlist, const ph_context* context, uint64_t address, uint32_t index,
                        ph_frame* frame) {
  return guard(evlist, [&] {
    ph_evlist& self = required(evlist, "evlist");
    const Context who = context != nullptr ? self.converter.convert(input(context, "context")) : Context();
    const std::vector<Frame> frames = frames_at(self.evlist, address, who);
    output(frame, "frame", from_frame(frames[in_range(index, frames.size(), "frame")]));
  });
}
