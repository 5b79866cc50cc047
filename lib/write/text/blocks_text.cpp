#include "write/text/blocks_text.hpp"

#include <fmt/core.h>

#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"
#include "write/model/blocks.hpp"
#include "write/text/names.hpp"
#include "write/text/table.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

void append_place(std::string& out, const Frame& frame, bool by_line) {
  if (by_line) {
    const std::string_view file = frame.file;
    append_printable(out, file.substr(file.rfind('/') + 1));
    append_unsigned(out += ':', frame.line);
  } else if (!frame.function.empty()) {
    append_printable(out, frame.function);
    append_unsigned(out += '+', frame.symbol_offset);
  } else {
    append_address(out, frame.address);
  }
}

void append_cycles(std::string& out, std::int64_t cycles) {
  if (cycles < 1000) return append_integer(out, cycles);
  const bool millions = cycles >= 1'000'000;
  out += fmt::format("{:.1f}{}", static_cast<double>(cycles) / (millions ? 1e6 : 1e3), millions ? 'M' : 'K');
}

}  // namespace

void append_block_range(std::string& out, const Block& block) {
  const Frame &start = block.start, &end = block.end;
  const bool by_line = !start.file.empty() && !end.file.empty();
  append_place(out += '[', start, by_line);
  append_place(out += " -> ", end, by_line);
  out += ']';
}

void print_blocks(Output& out, const Evsel& event, const BlockHists& blocks, const ReportSettings& settings) {
  const Totals& totals = totals_of(blocks);
  const std::vector<std::uint32_t> shown = shown_blocks(blocks, settings.percent_limit);
  const auto share = [&](const char* header, auto figure, std::int64_t base) {
    return figure_column(header, 0, [&blocks, figure, base](std::string& text, std::uint32_t i) {
      append_percent(text, std::invoke(figure, blocks[i]), base);
    });
  };
  const auto amount = [&](const char* header, auto figure, std::int64_t scale) {
    return figure_column(header, 0, [&blocks, figure, scale](std::string& text, std::uint32_t i) {
      append_cycles(text, unscaled(std::invoke(figure, blocks[i]), scale));
    });
  };
  const TextTable table(
      {share("Sampled Cycles%", &Block::cycles, totals.base),
       amount("Sampled Cycles", &Block::cycles, totals.scale),
       share("Avg Cycles%", &Block::average_cycles, blocks.average_cycles),
       amount("Avg Cycles", &Block::average_cycles, 1),
       text_column("[Program Block Range]",
                   [&](std::string& text, std::uint32_t i) { append_block_range(text, blocks[i]); }),
       text_column("Shared Object",
                   [&](std::string& text, std::uint32_t i) { append_printable(text, blocks[i].end.dso); })},
      shown, settings.separator);

  if (!settings.quiet) {
    append_event_header(out.text(), event.name(), unscaled(event.total(), event.scale()));
    out.line("#");
    table.print_header(out);
  }
  for (const std::uint32_t index : shown) table.print_row(out, index);
  out.line("\n");
}

}  // namespace PERFHIST_NAMESPACE::write
