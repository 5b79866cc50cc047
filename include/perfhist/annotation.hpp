// The samples of functions, by source line and by instruction. Part of perfhist::io, not of the header-only
// core.
#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "perfhist/elf_symbolizer.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

/// A source path that starts with the folder `from` is looked for under `to`.
struct PrefixMap {
  std::string from = {};
  std::string to = {};
};

struct AnnotationOptions {
  ViewOptions view = {};  ///< Its table, frame key and inlines are ignored.
  /// Only functions of this name, even if they have only what they call. Otherwise the hottest by self.
  /// Inlined ones count if there is no other, with `inlined_lines`, or if the name ends in " (inlined)".
  std::optional<std::string> function = {};
  std::uint32_t max_functions = 10;
  bool source = true;  ///< If not, no source file is opened.
  bool assembly = true;
  bool inlined_lines = false;  ///< Also list the lines of inlined code.
  bool intel_syntax = false;
  bool quiet = false;  ///< Missing code and sources get no warning.
  std::vector<PrefixMap> prefix_maps = {};
  /// Each is tried with ever shorter ends of a path. A file there must show that it is the source.
  std::vector<std::string> source_dirs = {};
  /// Is asked first for each source. Returns a descriptor of a regular file, which the library closes, or -1.
  std::function<int(const FileRequest&)> open_source = {};
};

/// Why a source may not be the one that was compiled. One that `differs` gives no text.
enum class SourceDoubt : std::uint8_t { none, newer_than_binary, differs };

struct AnnotatedLine {
  std::string file = {};  ///< Empty for code whose line is unknown.
  std::uint32_t line = 0;
  std::optional<std::string> text = {};
  std::string source = {};  ///< The path that `text` was read from; empty if it was handed over or fetched.
  SourceDoubt doubt = SourceDoubt::none;
  bool is_in_function = false;  ///< If not, it is context or a line of inlined code.
  Weight self = {};             ///< With all that was inlined at this line.
  Weight calls = {};            ///< Of samples in what it called, each counted once.
  Weight inlined = {};  ///< Of inlined code that was written at this line. Other lines have it as self.
};

struct AnnotatedInstruction {
  enum class Kind : std::uint8_t { plain, call, jump };

  std::uint64_t offset = 0;      ///< In the function.
  std::uint32_t size = 0;        ///< 0 for a sampled place whose code is unknown, which has no text.
  std::uint32_t line_index = 0;  ///< Into the function's lines.
  std::string text = {};
  Kind kind = Kind::plain;
  std::optional<std::uint64_t> target = {};  ///< The offset that it jumps to, if that is in the function.
  Weight self = {};
  Weight calls = {};
  Weight block = {};  ///< The runs and cycles of the basic block that it ends.
};

/// The `self` of its lines sums to its own. So does that of its instructions, if it has any.
struct AnnotatedFunction {
  std::string name = {};
  std::string dso = {};
  Weight self = {};
  Weight calls = {};                      ///< Of samples that were taken in other functions below it.
  std::uint32_t entry_line = 0;           ///< The number of the line where it is entered, or 0.
  std::vector<AnnotatedLine> lines = {};  ///< By file, its own first, and then by number.
  /// None for an inlined function, or for frames that came with their names.
  std::vector<AnnotatedInstruction> instructions = {};
  std::vector<std::string> inlined_into = {};  ///< The functions that hold its code, if it is an inlined one.
};

/// A snapshot.
struct Annotation {
  Totals totals = {};
  std::vector<AnnotatedFunction> functions = {};  ///< Hottest first.
};

/// This resolves symbols and lines, which is a write. What is missing joins the evlist's warnings.
Result<Annotation> create_annotation(Evsel& evsel, const AnnotationOptions& options = {});

}  // namespace PERFHIST_NAMESPACE
