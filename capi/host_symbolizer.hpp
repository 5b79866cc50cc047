#pragma once
#include <string>
#include <vector>

#include "convert.hpp"
#include "perfhist/symbolizer.hpp"

namespace perfhist::capi {

/// A C host's `resolve` callback as a `Symbolizer`.
class HostSymbolizer final : public Symbolizer {
 public:
  explicit HostSymbolizer(const ph_evlist_opts& opts) : ctx_(opts.ctx), resolve_(opts.resolve) {}

  bool names_unmapped() const override { return true; }

  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    const std::optional<Answer> answer = ask(dso, offset, 0);
    if (!answer) return std::nullopt;
    answers_.assign(1, *answer);
    return Symbol{answers_[0].function, offset - answer->symbol_offset};
  }

  std::optional<SourceLine> find_line(const Dso& dso, std::uint64_t offset) override {
    ask_all(dso, offset);
    if (answers_.empty() || answers_.back().file.empty()) return std::nullopt;
    return SourceLine{answers_.back().file, answers_.back().line};
  }

  std::vector<InlinedCall> find_inlines(const Dso& dso, std::uint64_t offset) override {
    ask_all(dso, offset);
    std::vector<InlinedCall> calls;
    for (std::size_t depth = answers_.size(); depth-- > 1;)
      calls.push_back({answers_[depth].function, {answers_[depth - 1].file, answers_[depth - 1].line}});
    return calls;
  }

 private:
  struct Answer {
    std::string function, file;
    std::uint64_t symbol_offset;
    std::uint32_t line;
  };

  std::optional<Answer> ask(const Dso& dso, std::uint64_t offset, std::uint32_t depth) const {
    ph_frame frame{
        .sz = sizeof frame, .dso = dso.path == "[unknown]" ? "" : dso.path.c_str(), .address = offset};
    if (resolve_(ctx_, depth, &frame) != 0) refuse(ErrorCode::canceled, "the resolve callback said stop");
    if (text_or(frame.function).empty()) return std::nullopt;
    return Answer{frame.function, std::string(text_or(frame.file)), frame.symbol_offset, frame.line};
  }

  void ask_all(const Dso& dso, std::uint64_t offset) {
    constexpr std::uint32_t kMostDepth = 256;
    answers_.clear();
    for (std::uint32_t depth = 0; depth < kMostDepth; ++depth) {
      const std::optional<Answer> answer = ask(dso, offset, depth);
      if (!answer) return;
      answers_.push_back(*answer);
    }
  }

  void* ctx_;
  decltype(ph_evlist_opts::resolve) resolve_;
  std::vector<Answer> answers_;  // Outermost first.
};

}  // namespace perfhist::capi
