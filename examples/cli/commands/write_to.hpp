// Where the library's bytes go. A failure of either side is thrown.
#pragma once
#include <functional>
#include <perfhist/write.hpp>
#include <string_view>

#include "base/library.hpp"
#include "base/output_file.hpp"

namespace cli {

/// A call of the library that writes to a sink.
using Writer = std::function<Status(const Sink&)>;

/// Of one profile, or of the diff of several. `options` must outlive the result.
Writer writer_of(std::vector<Profile> profiles, const WriteOptions& options);

/// Writes the output and commits the file.
void save_output(const Writer& writer, OutputFile& file);

/// Returns whether there was any output. Only then does `heading` go before it.
bool print_output(const Writer& writer, std::string_view heading = {});

/// Prints a JSON document, with `members` before its own. They end in no comma, and may be empty.
void print_json(const Writer& writer, std::string_view members);

}  // namespace cli
