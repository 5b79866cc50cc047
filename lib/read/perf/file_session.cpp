#include "read/perf/file_session.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

void FileSession::read_ahead(const Record& record, Hole* hole, std::optional<Unwinder>& unwinder,
                             UnwoundSamples& unwound) {
  Event* event = events().owner_of(record);
  if (event == nullptr) return;
  if (hole != nullptr && event->is_off_cpu) hole->fill_until(hole->last);
  SampleFields fields =
      hole != nullptr ? parse_sample(event->attr, record, *hole) : parse_sample(event->attr, record);
  if (fields.user_stack.empty() || event->is_off_cpu || event->mode == nullptr ||
      !destination().keeps(dimension::callchain))
    return;
  const std::size_t begin = unwound.frames_.size();
  const std::optional<Unwinder::Outcome> outcome = stacks().unwind_ahead(
      event->attr, fields, record.swapped, history_.maps_at(fields.pid, moment_of(fields, record)), unwinder,
      unwound.frames_);
  fields.hole = nullptr;  // It can be filled only during this call.
  if (outcome)
    unwound.items_.push_back({record.offset, event, fields, begin, unwound.frames_.size(), *outcome});
}

[[gnu::hot]] void FileSession::add_sample(const Record& record, UnwoundSamples& unwound) {
  if (UnwoundSamples::Item* item = unwound.take(record)) {
    const UnwoundStack stack{item->outcome,
                             std::span(unwound.frames_).subspan(item->begin, item->end - item->begin)};
    add_parsed(*item->event, record, item->fields, &stack);
  } else if (Event* event = claim(record)) {
    SampleFields fields = parse_sample(event->attr, record);
    add_parsed(*event, record, fields, nullptr);
  }
}

const Map* FileSession::map_of(const SampleFields& fields, const Record& record) const {
  const Moment moment = moment_of(fields, record);
  return (record.mode() == Mode::kernel ? history_.kernel_maps_at(moment)
                                        : history_.maps_at(fields.pid, moment))
      .find(fields.ip);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
