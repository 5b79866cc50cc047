// An annotation as plain lists.
#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

inline bool has_text(const ph_annotated_line& line) { return (line.flags & PH_LINE_HAS_TEXT) != 0; }

/// Its texts last as long as its snapshot.
struct AnnotatedCode {
  ph_annotated_function info;
  std::vector<ph_annotated_line> lines = {};
  std::vector<ph_annotated_instruction> instructions = {};
};

class AnnotationSnapshot {
 public:
  AnnotationSnapshot(ph_evsel* evsel, ph_annotation_opts opts, const ph_view_opts& view) {
    opts.sz = sizeof opts;
    opts.view = &view;
    handle_.reset(receive<ph_annotation>(ph_evsel__create_annotation, evsel, &opts));
    const ph_annotation* handle = handle_.get();
    info = get<ph_annotation_info>(ph_annotation__info, handle);
    for (std::uint32_t index = 0; index < info.nr_functions; ++index) {
      AnnotatedCode function{get<ph_annotated_function>(ph_annotation__function, handle, index)};
      for (std::uint32_t line = 0; line < function.info.nr_lines; ++line)
        function.lines.push_back(get<ph_annotated_line>(ph_annotation__line, handle, index, line));
      for (std::uint32_t at = 0; at < function.info.nr_instructions; ++at)
        function.instructions.push_back(
            get<ph_annotated_instruction>(ph_annotation__instruction, handle, index, at));
      functions.push_back(std::move(function));
    }
  }

  /// Nothing in a minimal build.
  static std::optional<AnnotationSnapshot> if_supported(ph_evsel* evsel, const ph_annotation_opts& opts,
                                                        const ph_view_opts& view) {
    try {
      return AnnotationSnapshot(evsel, opts, view);
    } catch (const Failure& failure) {
      if (failure.code != PH_ERR_UNSUPPORTED) throw;
      return std::nullopt;
    }
  }

  ph_annotation_info info{};
  std::vector<AnnotatedCode> functions;

 private:
  std::unique_ptr<ph_annotation, Deleter<ph_annotation__delete>> handle_;
};

}  // namespace PERFHIST_NAMESPACE::report
