#include "read/events/tracepoint_fields.hpp"

#include <set>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// `spelling` is FIELD or, as in perf, EVENT.FIELD, where the event needs no system.
const trace::Field* field_of(const Event& event, const trace::EventFormat& format,
                             std::string_view spelling) {
  const std::size_t dot = spelling.rfind('.');
  if (dot != spelling.npos && !names_event(spelling.substr(0, dot), event.name)) return nullptr;
  return format.find(spelling.substr(dot + 1));
}

}  // namespace

TracepointFields::TracepointFields(Destination& destination, std::string_view tracing_data, Events& events)
    : destination_(destination) {
  const ReadOptions& options = destination.options();
  std::map<std::uint64_t, std::string_view> descriptions = trace::descriptions_in(tracing_data);
  std::set<std::string> missing(options.fields.begin(), options.fields.end()), known;
  if (!options.weight.empty()) missing.insert(options.weight);
  std::size_t nr_parsed = 0;
  for (const Event& event : events.all()) {
    const auto description = descriptions.find(event.attr.config);
    if (event.attr.type != PERF_TYPE_TRACEPOINT || description == descriptions.end() ||
        !event.attr.samples(PERF_SAMPLE_RAW) || !destination.is_chosen(event.name))
      continue;
    nr_parsed += description->second.size();
    if (nr_parsed > kMostTracingData)
      fail(ErrorCode::limit, "its tracepoints' formats pass the limit of 64 MiB");
    const trace::EventFormat format(description->second);
    for (const trace::Field& field : format.fields) known.insert(field.name);
    Decoder& decoder = decoders_[&event];
    std::optional<std::vector<trace::Expression>> arguments;
    for (const std::string& name : options.fields) {
      const trace::Field* field = field_of(event, format, name);
      if (field == nullptr) continue;
      if (!arguments) arguments = trace::parse_print_arguments(format);
      decoder.labelled.push_back({std::string(kFieldPrefix) + name, {*field, *arguments}});
      if (name != options.weight) missing.erase(name);
    }
    if (const trace::Field* field =
            options.weight.empty() ? nullptr : field_of(event, format, options.weight)) {
      if (!field->is_number())
        fail(ErrorCode::invalid,
             "the field '" + options.weight + "' is no number, so it cannot be the weight");
      decoder.weight = *field;
      missing.erase(options.weight);
    }
  }
  // If the options choose no event, that is the fault to report.
  const auto is_chosen = [&](const Event& event) { return destination.is_chosen(event.shown_name()); };
  if (missing.empty() || std::ranges::none_of(events.all(), is_chosen)) return;
  std::string names;
  for (const std::string& name : known) {
    if (!name.starts_with("common_") && names.size() < 1000)
      names.append(names.empty() ? "" : ", ").append(name);
  }
  fail(ErrorCode::invalid, "no event has the field '" + *missing.begin() + "'; " +
                               (names.empty() ? "only tracepoints have fields" : "the fields are " + names));
}

std::optional<std::string> TracepointFields::unit_of(const Event& event) const {
  const auto found = decoders_.find(&event);
  if (found == decoders_.end()) return std::nullopt;
  const std::optional<trace::Field>& weight = found->second.weight;
  if (!weight) return std::nullopt;
  return weight->name.find("bytes") != std::string::npos ? "bytes" : weight->name;
}

std::optional<std::uint64_t> TracepointFields::decode(const Event& event, Cursor raw, std::uint64_t period,
                                                      Sample& sample) {
  const Decoder& decoder = decoders_[&event];
  if (!decoder.weight && !destination_.options().weight.empty()) return std::nullopt;
  labels_.clear();
  texts_.resize(decoder.labelled.size());
  for (std::size_t index = 0; const auto& [key, printer] : decoder.labelled) {
    const std::string& text = texts_[index++] = printer.text(
        raw,
        [&](std::uint64_t address, bool with_offset) { return name_code(sample, address, with_offset); });
    if (printer.field().is_number())
      labels_.push_back({key, std::nullopt, static_cast<std::int64_t>(printer.field().number(raw))});
    if (!printer.field().is_number() || text != std::to_string(labels_.back().number))
      labels_.push_back({key, text});
  }
  sample.context.labels = labels_;
  if (!decoder.weight) return period;
  // A call that failed gives a negative number in place of its size.
  const std::uint64_t weight = decoder.weight->number(raw);
  nr_negative_weights_ += weight > INT64_MAX;
  // A sample of every nth event stands for them all.
  std::uint64_t total = 0;
  if (weight <= INT64_MAX &&
      __builtin_mul_overflow(weight, event.attr.is_frequency || event.attr.sample_period > 1 ? period : 1,
                             &total))
    check(total_overflows());
  return total;
}

std::string TracepointFields::name_code(const Sample& sample, std::uint64_t address, bool with_offset) const {
  const Map* map = sample.internal.kernel_maps->find(address);
  if (map == nullptr || destination_.symbolizer() == nullptr) return {};
  const std::optional<Symbol> symbol = destination_.symbolizer()->find_symbol(*map->dso, address - map->bias);
  if (!symbol) return {};
  return std::string(symbol->name) +
         (with_offset ? "+0x" + hex_digits(address - map->bias - symbol->start) : "");
}

void TracepointFields::warn_of_negative_weights() const {
  if (nr_negative_weights_ != 0) destination_.warn(WarningKind::negative_weights, nr_negative_weights_);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
