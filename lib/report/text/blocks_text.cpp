#include "report/text/blocks_text.hpp"

#include <fmt/core.h>

#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"
#include "report/model/blocks.hpp"
#include "report/text/names.hpp"
#include "report/text/table.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

void append_place(std::string& out, const ph_frame& frame, bool by_line) {
  if (by_line) {
    const std::string_view file = frame.file;
    append_printable(out, file.substr(file.rfind('/') + 1));
    append_unsigned(out += ':', frame.line);
  } else if (*frame.function != '\0') {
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

void append_block_range(std::string& out, const BlockHists& blocks, std::uint32_t index) {
  const auto [start, end] = blocks.range(index);
  const bool by_line = *start.file != '\0' && *end.file != '\0';
  append_place(out += '[', start, by_line);
  append_place(out += " -> ", end, by_line);
  out += ']';
}

void print_blocks(Output& out, const ph_evsel_info& event, const BlockHists& blocks, double percent_limit,
                  const TextStyle& style) {
  const ph_block_hists_info info = blocks.info();
  const std::vector<std::uint32_t> shown = shown_blocks(blocks, percent_limit);
  const auto share = [&](const char* header, std::int64_t ph_block::* figure, std::int64_t base) {
    return figure_column(header, 0, [&blocks, figure, base](std::string& text, std::uint32_t i) {
      append_percent(text, blocks.block(i).*figure, base);
    });
  };
  const auto amount = [&](const char* header, std::int64_t ph_block::* figure, std::uint32_t scale) {
    return figure_column(header, 0, [&blocks, figure, scale](std::string& text, std::uint32_t i) {
      append_cycles(text, unscaled(blocks.block(i).*figure, scale));
    });
  };
  const Table table(
      {share("Sampled Cycles%", &ph_block::cycles, info.cycles),
       amount("Sampled Cycles", &ph_block::cycles, info.scale),
       share("Avg Cycles%", &ph_block::average_cycles, info.average_cycles),
       amount("Avg Cycles", &ph_block::average_cycles, 1),
       text_column("[Program Block Range]",
                   [&](std::string& text, std::uint32_t i) { append_block_range(text, blocks, i); }),
       text_column(
           "Shared Object",
           [&](std::string& text, std::uint32_t i) { append_printable(text, blocks.range(i).second.dso); })},
      shown, style.separator);
  if (style.headers) {
    append_event_header(out.text(), event.name, unscaled(event.count, event.scale),
                        unscaled(event.period, event.scale));
    out.line("#");
    table.print_header(out);
  }
  for (const std::uint32_t index : shown) table.print_row(out, index);
  out.line("\n");
}

}  // namespace PERFHIST_NAMESPACE::report
