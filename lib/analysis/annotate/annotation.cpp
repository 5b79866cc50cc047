// Lays a function's samples over its instructions and lines.
#include <set>

#include "analysis/annotate/assembly.hpp"
#include "analysis/annotate/function_samples.hpp"
#include "analysis/annotate/source_files.hpp"
#include "perfhist/detail/base/plain_path.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"

namespace PERFHIST_NAMESPACE {
namespace annotate {
namespace {

using detail::LocationId, detail::WarningKind;

constexpr std::uint32_t kContextLines = 8;
constexpr std::size_t kLongestShownLine = 1024;
/// Lines with no code belong to a function if they lie in a gap of at most this many.
constexpr std::uint32_t kLongestGap = 500;

class FunctionAnnotator {
 public:
  FunctionAnnotator(detail::EvlistState& state, const AnnotationOptions& options, FunctionSamples& samples)
      : state_(state), options_(options), samples_(samples), symbol_(tables().symbol_at(samples.example)) {
    has_addresses_ = tables().locations[samples.example].named() == detail::kNoSource;
    const LocationId origin = origin_of(samples.example);
    if (tables().locations[origin].named() == detail::kNoSource && !tables().symbol_at(origin).is_from_host &&
        state.resolver.objects() != nullptr)
      object_ = &state.resolver.objects()->object_of(tables().dso_at(origin).dso);
  }

  AnnotatedFunction annotate(Assembly& assembly, SourceFiles& sources) {
    read_code(assembly);
    add_samples();
    add_declaration();
    if (options_.source) add_texts(sources);
    return finish();
  }

 private:
  using Place = std::pair<std::string, std::uint32_t>;  // A file and a line.
  struct Instruction {
    AnnotatedInstruction shown;
    AnnotatedLine* line;
  };

  const detail::Tables& tables() const { return state_.store.tables(); }
  void warn(WarningKind kind, std::string subject) {
    if (!options_.quiet) state_.warnings.add({kind, std::move(subject)});
  }

  LocationId origin_of(LocationId frame) const {
    const auto origin = samples_.origins.find(frame);
    return origin != samples_.origins.end() ? origin->second : frame;
  }
  std::uint64_t code_of(LocationId frame) const { return tables().locations[origin_of(frame)].call_site(); }

  /// `offset` is that of some code of `function` on the line.
  AnnotatedLine& line_of(const SourceLine& place, std::uint64_t offset, std::string_view function) {
    const auto [line, is_new] =
        lines_.try_emplace({std::string(place.file), place.file.empty() ? 0 : place.line});
    if (is_new) {
      std::tie(line->second.file, line->second.line) = line->first;
      SourceUse& use = uses_.try_emplace(line->second.file, SourceUse{offset, function}).first->second;
      use.last_line = std::max(use.last_line, place.line);
    }
    return line->second;
  }

  AnnotatedLine& own_line_of(const SourceLine& place, std::uint64_t offset) {
    AnnotatedLine& line = line_of(place, offset, samples_.name);
    line.is_in_function = true;
    return line;
  }

  /// The function's own line: for inlined code, the one that calls it.
  AnnotatedLine& line_at(std::uint64_t offset) {
    const std::vector<InlinedCall> calls = object_->find_inlines(offset);
    return own_line_of(
        calls.empty() ? object_->find_line(offset).value_or(SourceLine()) : calls.back().call_site, offset);
  }

  SourceLine place_of(LocationId frame) {
    state_.resolver.resolve(frame, detail::Resolution::line);
    return {tables().strings[tables().lines[frame].file], tables().lines[frame].line};
  }

  /// The lines of code that was never sampled show where the function starts and ends.
  void read_code(Assembly& assembly) {
    if (object_ == nullptr || !has_addresses_ || (!options_.assembly && !options_.source)) return;
    Result<std::vector<AnnotatedInstruction>> code =
        assembly.read(*object_, {"", symbol_.start, symbol_.size});
    if (!code.ok()) {
      if (!options_.assembly) return;
      if (code.status().code() == ErrorCode::io) return warn(WarningKind::no_code, samples_.dso);
      return warn(WarningKind::no_assembly, samples_.dso + ": " + code.status().message());
    }
    for (AnnotatedInstruction& each : *code) {
      const std::uint64_t offset = each.offset;
      instructions_.emplace_hint(instructions_.end(), offset,
                                 Instruction{std::move(each), &line_at(symbol_.start + offset)});
    }
  }

  /// The one that covers the location. A return address counts for its call.
  Instruction& instruction_at(LocationId id) {
    const std::uint64_t place = code_of(id);
    const std::uint64_t offset = has_addresses_ ? place - symbol_.start : detail::to_index(id);
    if (const auto next = instructions_.upper_bound(offset); next != instructions_.begin()) {
      Instruction& before = std::prev(next)->second;
      if (offset - before.shown.offset < std::max(before.shown.size, 1U)) return before;
    }
    AnnotatedLine& line = own_line_of(place_of(state_.resolver.expand(id).back()), place);
    return instructions_.emplace(offset, Instruction{{.offset = offset}, &line}).first->second;
  }

  void add_samples() {
    for (const auto& [id, weight] : samples_.leaves) {
      Instruction& instruction = instruction_at(id);
      instruction.shown.self += weight;
      instruction.line->self += weight;
      if (!options_.inlined_lines) continue;
      const std::span<const LocationId> frames = state_.resolver.expand(id);
      if (frames.size() > 1) samples_.inlined_leaves[frames[0]] += weight;
    }
    for (const auto& [id, weight] : samples_.inlined_leaves) {
      if (!options_.inlined_lines) break;
      const SourceLine place = place_of(id);
      line_of(place, code_of(id), tables().strings[tables().symbol_at(id).function]).inlined += weight;
    }
    for (const auto& [id, weight] : samples_.blocks) instruction_at(id).shown.block += weight;
    for (const auto& [callers, weight] : samples_.by_callers) {
      std::set<Weight*> sums;
      for (const LocationId id : callers) {
        Instruction& instruction = instruction_at(id);
        sums.insert({&instruction.shown.calls, &instruction.line->calls});
      }
      for (Weight* sum : sums) *sum += weight;
    }
  }

  /// An inlined function has no entry, so it starts where it is declared.
  void add_declaration() {
    for (const auto& [path, use] : uses_) {
      if (symbol_.declared_at != 0 && detail::plain_path(path) == tables().strings[symbol_.declared_in])
        declaration_ = &own_line_of({path, symbol_.declared_at}, use.offset);
    }
  }

  /// Adds the lines between and around those that have code, and gives all their text.
  void add_texts(SourceFiles& sources) {
    for (const auto& [path, use] : uses_) {
      if (path.empty()) continue;
      const SourceFile& file = sources.find(path, object_, use);
      if (!file.lack.empty()) warn(WarningKind::no_source, file.lack);
      add_neighbours(path, file.doubt == SourceDoubt::differs ? use.last_line : file.text.nr_lines());
      for (auto at = lines_.lower_bound({path, 0}); at != lines_.end() && at->first.first == path; ++at) {
        AnnotatedLine& line = at->second;
        if (file.lack.empty() && line.line != 0)
          line.text = file.text.line(line.line).substr(0, kLongestShownLine);
        line.source = file.path;
        line.doubt = file.doubt;
      }
    }
  }

  void add_neighbours(const std::string& path, std::uint32_t nr_lines) {
    if (nr_lines == 0) return;
    std::vector<std::pair<std::uint32_t, bool>> known;
    for (auto at = lines_.lower_bound({path, 1}), end = lines_.upper_bound({path, nr_lines}); at != end; ++at)
      known.emplace_back(at->second.line, at->second.is_in_function);
    std::uint32_t last_own = 0;
    for (const auto& [number, is_own] : known) {
      const std::uint32_t end = std::min(number + kContextLines, nr_lines);
      for (std::uint32_t near = number - std::min(number - 1, kContextLines); near <= end; ++near)
        line_of({path, near}, 0, {});
      if (!is_own) continue;
      if (last_own != 0 && number - last_own <= kLongestGap) {
        while (++last_own < number) own_line_of({path, last_own}, 0);
      }
      last_own = number;
    }
  }

  AnnotatedFunction finish() {
    AnnotatedFunction function{samples_.name, samples_.dso, samples_.self, samples_.calls};
    const AnnotatedLine* entry =
        object_ != nullptr && has_addresses_ ? &line_at(symbol_.start) : declaration_;
    function.entry_line = entry != nullptr ? entry->line : 0;
    function.inlined_into.assign(samples_.holders.begin(), samples_.holders.end());
    std::vector<AnnotatedLine*> order;
    for (auto& [place, line] : lines_) {
      order.push_back(&line);
      if ((entry == nullptr || entry->file.empty()) && line.is_in_function) entry = &line;
    }
    const std::string own_file = entry != nullptr ? entry->file : "";
    std::ranges::sort(order, {}, [&](const AnnotatedLine* line) {
      return std::tuple(line->file != own_file, std::string_view(line->file), line->line);
    });
    std::map<const AnnotatedLine*, std::uint32_t> index_of;
    for (AnnotatedLine* line : order) {
      index_of[line] = static_cast<std::uint32_t>(function.lines.size());
      function.lines.push_back(std::move(*line));
    }
    if (!has_addresses_ || !options_.assembly) return function;
    for (auto& [offset, instruction] : instructions_) {
      instruction.shown.line_index = index_of[instruction.line];
      function.instructions.push_back(std::move(instruction.shown));
    }
    return function;
  }

  detail::EvlistState& state_;
  const AnnotationOptions& options_;
  FunctionSamples& samples_;
  detail::Source symbol_;
  bool has_addresses_ = false;
  detail::Object* object_ = nullptr;  // Null if the names came from a host or with the profile.
  std::map<Place, AnnotatedLine> lines_;
  const AnnotatedLine* declaration_ = nullptr;
  std::map<std::string, SourceUse> uses_;  // By file.
  // By offset. Named frames have none, so each location stands for an instruction that is never shown.
  std::map<std::uint64_t, Instruction> instructions_;
};

}  // namespace
}  // namespace annotate

static Result<Annotation> annotation_of(Evsel& evsel, const AnnotationOptions& options) {
  detail::EvlistState& state = detail::Access::state(evsel);
  Annotation annotation;
  Result<std::vector<annotate::FunctionSamples>> found =
      annotate::find_functions(evsel, options, annotation.totals);
  if (!found.ok()) return found.status();
  annotate::Assembly assembly(options.intel_syntax);
  annotate::SourceFiles sources(options, state.store.tables());
  for (annotate::FunctionSamples& samples : *found)
    annotation.functions.push_back(
        annotate::FunctionAnnotator(state, options, samples).annotate(assembly, sources));
  state.resolver.collect_warnings();
  return annotation;
}

Result<Annotation> create_annotation(Evsel& evsel, const AnnotationOptions& options) {
  return detail::with_span_labels(evsel, detail::WantedLabels(options.view),
                                  [&](Evsel& event) { return annotation_of(event, options); });
}

}  // namespace PERFHIST_NAMESPACE
