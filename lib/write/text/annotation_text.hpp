#pragma once
#include "perfhist/annotation.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Whether any of its code has a line.
bool has_lines(const AnnotatedFunction& function);
bool has_code(const AnnotatedFunction& function);

/// What a reader must know of a line's file, or nothing.
std::string_view doubt_about(const AnnotatedLine& line);

/// Printable, with tabs as blanks.
std::string shown_source(std::string_view text);

void print_function_title(Output& out, const AnnotatedFunction& function, const Totals& totals);
/// The lines that cost at least `percent_limit` of the function, with two around each.
void print_hot_lines(Output& out, const AnnotatedFunction& function, double percent_limit);
/// Unless `is_whole`, a long function shows only the stretches around its hottest instructions.
void print_instructions(Output& out, const AnnotatedFunction& function, std::int64_t scale,
                        bool is_whole = true);

/// The title and all lines that cost anything, and then the instructions if `with_instructions`.
std::string listing_of(const AnnotatedFunction& function, const Totals& totals, bool with_instructions);

}  // namespace PERFHIST_NAMESPACE::write
