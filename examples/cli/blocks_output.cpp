#include "blocks_output.hpp"

#include <fmt/core.h>

#include "names.hpp"
#include "numbers.hpp"
#include "printable.hpp"
#include "profile_json.hpp"
#include "table.hpp"

namespace cli {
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

std::vector<std::uint32_t> shown_blocks(const BlockHists& blocks, double percent_limit) {
  std::vector<std::uint32_t> shown;
  const ph_block_hists_info info = blocks.info();
  for (std::uint32_t index = 0; index < info.nr_blocks; ++index) {
    if (percent_of(blocks.block(index).cycles, info.cycles) >= percent_limit) shown.push_back(index);
  }
  return shown;
}

}  // namespace

void append_block_range(std::string& out, const BlockHists& blocks, std::uint32_t index) {
  const auto [start, end] = blocks.range(index);
  const bool by_line = *start.file != '\0' && *end.file != '\0';
  append_place(out += '[', start, by_line);
  append_place(out += " -> ", end, by_line);
  out += ']';
}

void write_block_range(Json& json, const BlockHists& blocks, std::uint32_t index) {
  const auto [start, end] = blocks.range(index);
  (blocks.block(index).flags & PH_BLOCK_HAS_START) != 0 ? write_frame(json.key("start"), start, PH_BY_ADDRESS)
                                                        : json.key("start").null();
  write_frame(json.key("end"), end, PH_BY_ADDRESS);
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
  const auto amount = [&](const char* header, std::int64_t ph_block::* figure) {
    return figure_column(header, 0, [&blocks, figure](std::string& text, std::uint32_t i) {
      append_cycles(text, blocks.block(i).*figure);
    });
  };
  const Table table(
      {share("Sampled Cycles%", &ph_block::cycles, info.cycles), amount("Sampled Cycles", &ph_block::cycles),
       share("Avg Cycles%", &ph_block::average_cycles, info.average_cycles),
       amount("Avg Cycles", &ph_block::average_cycles),
       text_column("[Program Block Range]",
                   [&](std::string& text, std::uint32_t i) { append_block_range(text, blocks, i); }),
       text_column(
           "Shared Object",
           [&](std::string& text, std::uint32_t i) { append_printable(text, blocks.range(i).second.dso); })},
      shown, style.separator);
  if (style.headers) {
    append_event_header(out.text(), event.name, event.count, event.period);
    out.line("#");
    table.print_header(out);
  }
  for (const std::uint32_t index : shown) table.print_row(out, index);
  out.line("\n");
}

void write_blocks(Json& json, const BlockHists& blocks, double percent_limit) {
  const ph_block_hists_info info = blocks.info();
  json.key("cycles").integer(info.cycles);
  json.key("blocks").begin_array();
  for (const std::uint32_t index : shown_blocks(blocks, percent_limit)) {
    const ph_block block = blocks.block(index);
    json.begin_object();
    write_block_range(json, blocks, index);
    json.key("count").integer(block.count);
    json.key("cycles").integer(block.cycles);
    json.key("percent").real(percent_of(block.cycles, info.cycles));
    json.key("average_cycles").integer(block.average_cycles);
    json.key("average_percent").real(percent_of(block.average_cycles, info.average_cycles));
    json.end_object();
  }
  json.end_array();
}

}  // namespace cli
