#pragma once
#include <string>
#include <vector>

#include "convert.hpp"
#include "perfhist/detail/store/tables.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE::capi {

/// A C host's `resolve` callback as a `Symbolizer`.
class HostSymbolizer final : public Symbolizer {
 public:
  explicit HostSymbolizer(const ph_evlist_opts& opts)
      : ctx_(opts.ctx), resolve_(opts.resolve), resolve_in_(opts.resolve_in) {}

  bool names_unmapped() const override { return true; }

  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    if (!ask(dso, offset, 1)) return std::nullopt;
    return Symbol{answers_[0].function, offset - answers_[0].symbol_offset};
  }

  std::optional<SourceLine> find_line(const Dso& dso, std::uint64_t offset) override {
    if (!ask(dso, offset, kMostDepth) || answers_.back().file.empty()) return std::nullopt;
    return SourceLine{answers_.back().file, answers_.back().line};
  }

  std::vector<InlinedCall> find_inlines(const Dso& dso, std::uint64_t offset) override {
    ask(dso, offset, kMostDepth);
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

  static constexpr std::uint32_t kMostDepth = 256;

  /// Asks the host until there are `depth` answers about a location, or no more. Returns whether there are
  /// any. The answers are kept, as questions about one location come together.
  bool ask(const Dso& dso, std::uint64_t offset, std::uint32_t depth) {
    if (offset != offset_ || dso != dso_) {
      answers_.clear();
      has_all_ = false;
      dso_ = dso;
      offset_ = offset;
    }
    while (!has_all_ && answers_.size() < depth) {
      const bool is_mapped = dso.path != detail::kUnknownDsoName;
      ph_frame frame{.sz = sizeof frame, .dso = is_mapped ? dso.path.c_str() : "", .address = offset};
      const ph_object object{.sz = sizeof object, .build_id = dso.build_id.c_str(), .pid = dso.pid};
      const auto nesting = static_cast<std::uint32_t>(answers_.size());
      if ((resolve_ != nullptr ? resolve_(ctx_, nesting, &frame)
                               : resolve_in_(ctx_, &object, nesting, &frame)) != 0)
        refuse(ErrorCode::canceled, "the resolve callback said stop");
      const std::string function(sized_text(frame.function, frame.function_size));
      has_all_ = function.empty();
      if (!has_all_)
        answers_.push_back({function, std::string(sized_text(frame.file, frame.file_size)),
                            frame.symbol_offset, frame.line});
    }
    return !answers_.empty();
  }

  void* ctx_;
  decltype(ph_evlist_opts::resolve) resolve_;
  decltype(ph_evlist_opts::resolve_in) resolve_in_;
  Dso dso_;
  std::uint64_t offset_ = 0;
  bool has_all_ = false;
  std::vector<Answer> answers_;  // Outermost first.
};

}  // namespace PERFHIST_NAMESPACE::capi
