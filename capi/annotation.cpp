#include "perfhist/annotation.hpp"

#include "evlist.hpp"
#include "options.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_annotation : Annotation {};

namespace {

const AnnotatedFunction& function_at(const ph_annotation* annotation, std::uint32_t index) {
  const std::vector<AnnotatedFunction>& all = required(annotation, "annotation").functions;
  return all[in_range(index, all.size(), "function")];
}

}  // namespace

int ph_evsel__create_annotation(ph_evsel* evsel, const ph_annotation_opts* opts, ph_annotation** annotation) {
  return guard(evsel, [&] {
    ph_annotation*& out = cleared(annotation, "annotation");
    Evsel& self = required(evsel, "evsel").evsel;
    AnnotationOptions converted = to_annotation_options(opts);
    converted.view = to_view(options(opts, "opts").view);
    out = new ph_annotation{take(create_annotation(self, converted))};
  });
}

void ph_annotation__delete(ph_annotation* annotation) { delete annotation; }

int ph_annotation__info(const ph_annotation* annotation, ph_annotation_info* info) {
  return guard([&] {
    const Annotation& self = required(annotation, "annotation");
    output(info, "info",
           {.count = self.totals.all.count,
            .period = self.totals.all.period,
            .base = self.totals.base,
            .unresolved_period = self.totals.unresolved.period,
            .nr_functions = static_cast<std::uint32_t>(self.functions.size()),
            .scale = static_cast<std::uint32_t>(self.totals.scale)});
  });
}

int ph_annotation__function(const ph_annotation* annotation, uint32_t index,
                            ph_annotated_function* function) {
  return guard([&] {
    const AnnotatedFunction& found = function_at(annotation, index);
    output(function, "function",
           {.name = found.name.c_str(),
            .dso = found.dso.c_str(),
            .count = found.self.count,
            .period = found.self.period,
            .calls_count = found.calls.count,
            .calls_period = found.calls.period,
            .nr_lines = static_cast<std::uint32_t>(found.lines.size()),
            .nr_instructions = static_cast<std::uint32_t>(found.instructions.size()),
            .entry_line = found.entry_line});
  });
}

int ph_annotation__line(const ph_annotation* annotation, uint32_t function, uint32_t index,
                        ph_annotated_line* line) {
  return guard([&] {
    const std::vector<AnnotatedLine>& all = function_at(annotation, function).lines;
    const AnnotatedLine& found = all[in_range(index, all.size(), "line")];
    output(line, "line",
           {.file = found.file.c_str(),
            .text = found.text ? found.text->c_str() : "",
            .source = found.source.c_str(),
            .count = found.self.count,
            .period = found.self.period,
            .calls_count = found.calls.count,
            .calls_period = found.calls.period,
            .inlined_count = found.inlined.count,
            .inlined_period = found.inlined.period,
            .line = found.line,
            .flags = flag_if(found.is_in_function, PH_LINE_IN_FUNCTION) |
                     flag_if(found.text.has_value(), PH_LINE_HAS_TEXT) |
                     flag_if(found.doubt == SourceDoubt::newer_than_binary, PH_LINE_SOURCE_NEWER) |
                     flag_if(found.doubt == SourceDoubt::differs, PH_LINE_SOURCE_DIFFERS)});
  });
}

int ph_annotation__instruction(const ph_annotation* annotation, uint32_t function, uint32_t index,
                               ph_annotated_instruction* instruction) {
  return guard([&] {
    using Kind = AnnotatedInstruction::Kind;
    const std::vector<AnnotatedInstruction>& all = function_at(annotation, function).instructions;
    const AnnotatedInstruction& found = all[in_range(index, all.size(), "instruction")];
    output(instruction, "instruction",
           {.text = found.text.c_str(),
            .offset = found.offset,
            .target = found.target.value_or(0),
            .count = found.self.count,
            .period = found.self.period,
            .calls_count = found.calls.count,
            .calls_period = found.calls.period,
            .block_count = found.block.count,
            .block_cycles = found.block.period,
            .size = found.size,
            .line_index = found.line_index,
            .flags = flag_if(found.kind == Kind::call, PH_INSTRUCTION_CALL) |
                     flag_if(found.kind == Kind::jump, PH_INSTRUCTION_JUMP) |
                     flag_if(found.target.has_value(), PH_INSTRUCTION_HAS_TARGET)});
  });
}
