#pragma once
#include "report/base/output.hpp"
#include "report/model/annotation.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Whether any of its code has a line.
bool has_lines(const AnnotatedCode& function);
bool has_code(const AnnotatedCode& function);

/// What a reader must know of a line's file, or nothing.
std::string_view doubt_about(const ph_annotated_line& line);

/// Printable, with tabs as blanks.
std::string shown_source(const char* text);

void print_function_title(Output& out, const AnnotatedCode& function, const ph_annotation_info& totals);
/// The lines that cost at least `percent_limit` of the function, with two around each.
void print_hot_lines(Output& out, const AnnotatedCode& function, double percent_limit);
void print_instructions(Output& out, const AnnotatedCode& function, std::uint32_t scale);

/// The title and all lines that cost anything, and then the instructions if `with_instructions`.
std::string listing_of(const AnnotatedCode& function, const ph_annotation_info& totals,
                       bool with_instructions);

}  // namespace PERFHIST_NAMESPACE::report
