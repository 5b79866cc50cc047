// x86 goes through Zydis, because Capstone 4 does not know the AVX-512 of libc's string functions.
#include <absl/strings/str_cat.h>

#include <Zydis/Zydis.h>

#include "analysis/annotate/disassembler.hpp"

namespace PERFHIST_NAMESPACE::annotate {
namespace {

class Zydis final : public Disassembler {
 public:
  static std::string file_name() {
    return absl::StrCat("libZydis.so.", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), ".",
                        ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
  }

  bool start(bool is_64_bit, bool is_intel_syntax) {
    auto* start_decoder = library_.find<decltype(ZydisDecoderInit)>("ZydisDecoderInit");
    auto* start_formatter = library_.find<decltype(ZydisFormatterInit)>("ZydisFormatterInit");
    auto* set = library_.find<decltype(ZydisFormatterSetProperty)>("ZydisFormatterSetProperty");
    if (!library_.is_whole()) return false;
    start_decoder(&decoder_, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                  is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    start_formatter(&formatter_, is_intel_syntax ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
    set(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    set(&formatter_, ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED);
    set(&formatter_, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
    set(&formatter_, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
    return true;
  }

  Decoded decode(std::string_view code, std::uint64_t /*address*/) override {
    using Kind = AnnotatedInstruction::Kind;
    ZydisDecodedInstruction found;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char text[256];
    if (ZYAN_FAILED(decode_(&decoder_, code.data(), code.size(), &found, operands)) ||
        ZYAN_FAILED(format_(&formatter_, &found, operands, found.operand_count_visible, text, sizeof text,
                            ZYDIS_RUNTIME_ADDRESS_NONE, nullptr)))
      return {1, "(bad)"};

    Decoded decoded{found.length, text};
    const ZydisInstructionCategory category = found.meta.category;
    if (category == ZYDIS_CATEGORY_CALL) decoded.kind = Kind::call;
    if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) decoded.kind = Kind::jump;
    if (decoded.kind != Kind::plain && found.operand_count_visible == 1 &&
        operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[0].imm.is_relative != 0) {
      decoded.distance = found.length + operands[0].imm.value.s;
      decoded.text.erase(decoded.text.rfind(' ') + 1);
    }
    return decoded;
  }

 private:
  SharedLibrary library_{file_name()};
  decltype(ZydisDecoderDecodeFull)* decode_ =
      library_.find<decltype(ZydisDecoderDecodeFull)>("ZydisDecoderDecodeFull");
  decltype(ZydisFormatterFormatInstruction)* format_ =
      library_.find<decltype(ZydisFormatterFormatInstruction)>("ZydisFormatterFormatInstruction");
  ZydisDecoder decoder_{};
  ZydisFormatter formatter_{};
};

}  // namespace

Result<std::unique_ptr<Disassembler>> x86_disassembler(bool is_64_bit, bool is_intel_syntax) {
  auto zydis = std::make_unique<Zydis>();
  if (!zydis->start(is_64_bit, is_intel_syntax))
    return Status(ErrorCode::unsupported, "x86 code needs " + Zydis::file_name() + "; install Zydis");
  return std::unique_ptr<Disassembler>(std::move(zydis));
}

}  // namespace PERFHIST_NAMESPACE::annotate
