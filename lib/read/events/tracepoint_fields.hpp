#pragma once
#include <map>
#include <string>
#include <vector>

#include "read/base/destination.hpp"
#include "read/events/events.hpp"
#include "read/trace/field_printer.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Decodes the fields of tracepoints that the read options name, and no others.
class TracepointFields {
 public:
  /// Throws if no event has one of the fields.
  TracepointFields(Destination& destination, std::string_view tracing_data, Events& events);

  /// The unit of the event's samples, if a field is their weight.
  std::optional<std::string> unit_of(const Event& event) const;

  /// Gives the sample its labels, which last until the next call, and returns its period. Returns nothing if
  /// the event lacks the field that is the weight.
  std::optional<std::uint64_t> decode(const Event& event, Cursor raw, std::uint64_t period, Sample& sample);

  void warn_of_negative_weights() const;

 private:
  struct Labelled {
    std::string key;
    trace::FieldPrinter printer;
  };
  struct Decoder {
    std::vector<Labelled> labelled;
    std::optional<trace::Field> weight;
  };

  std::string name_code(const Sample& sample, std::uint64_t address, bool with_offset) const;

  Destination& destination_;
  std::map<const Event*, Decoder> decoders_;
  std::vector<std::string> texts_;
  std::vector<Label> labels_;
  std::uint64_t nr_negative_weights_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
