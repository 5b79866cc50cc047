#pragma once
#include <map>
#include <vector>

#include "analysis/annotate/disassembler.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::annotate {

/// Turns the code of functions into instructions with named targets.
class Assembly {
 public:
  explicit Assembly(bool is_intel_syntax) : is_intel_syntax_(is_intel_syntax) {}

  /// The instructions cover the function's bytes with no gap, as far as its file has them.
  Result<std::vector<AnnotatedInstruction>> read(detail::Object& object, const Symbol& function);

 private:
  Result<Disassembler*> disassembler_of(unsigned elf_machine);

  bool is_intel_syntax_;
  std::map<unsigned, std::unique_ptr<Disassembler>> disassemblers_;
};

}  // namespace PERFHIST_NAMESPACE::annotate
