// AArch64 goes through Capstone.
#include <capstone/capstone.h>

#include <algorithm>

#include "analysis/annotate/disassembler.hpp"
#include "objects/base/bytes.hpp"
#include "perfhist/detail/base/hex.hpp"

namespace PERFHIST_NAMESPACE::annotate {
namespace {

class Capstone final : public Disassembler {
 public:
  static std::string file_name() { return "libcapstone.so." + std::to_string(CS_API_MAJOR); }

  Capstone() = default;
  Capstone(const Capstone&) = delete;
  Capstone& operator=(const Capstone&) = delete;
  ~Capstone() override {
    if (found_ != nullptr) free_(found_, 1);
    if (session_ != 0) close_(&session_);
  }

  bool start() {
    auto* open = library_.find<decltype(cs_open)>("cs_open");
    auto* set = library_.find<decltype(cs_option)>("cs_option");
    auto* allocate = library_.find<decltype(cs_malloc)>("cs_malloc");
    if (!library_.is_whole() || open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &session_) != CS_ERR_OK)
      return false;
    set(session_, CS_OPT_DETAIL, CS_OPT_ON);
    found_ = allocate(session_);
    return found_ != nullptr;
  }

  Decoded decode(std::string_view code, std::uint64_t address) override {
    using Kind = AnnotatedInstruction::Kind;
    constexpr unsigned kJumps[] = {ARM64_INS_B,    ARM64_INS_BR,  ARM64_INS_CBZ,
                                   ARM64_INS_CBNZ, ARM64_INS_TBZ, ARM64_INS_TBNZ};
    if (code.size() < 4) return {static_cast<std::uint32_t>(code.size()), "(bad)"};
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(code.data());
    std::size_t size = 4;
    if (std::uint64_t next = address; !decode_(session_, &bytes, &size, &next, found_))
      return {4, ".inst 0x" + detail::hex_digits(objects::Bytes(code, false).u32())};

    Decoded decoded{4, found_->mnemonic};
    if (found_->op_str[0] != '\0') decoded.text.append(" ").append(found_->op_str);
    if (found_->id == ARM64_INS_BL || found_->id == ARM64_INS_BLR) decoded.kind = Kind::call;
    if (std::ranges::count(kJumps, found_->id) != 0) decoded.kind = Kind::jump;
    const cs_arm64& parts = found_->detail->arm64;
    if (decoded.kind != Kind::plain && parts.op_count > 0 &&
        parts.operands[parts.op_count - 1].type == ARM64_OP_IMM) {
      const auto target = static_cast<std::uint64_t>(parts.operands[parts.op_count - 1].imm);
      decoded.distance = static_cast<std::int64_t>(target - address);
      decoded.text.erase(decoded.text.rfind(' ') + 1);
    }
    return decoded;
  }

 private:
  SharedLibrary library_{file_name()};
  decltype(cs_disasm_iter)* decode_ = library_.find<decltype(cs_disasm_iter)>("cs_disasm_iter");
  decltype(cs_free)* free_ = library_.find<decltype(cs_free)>("cs_free");
  decltype(cs_close)* close_ = library_.find<decltype(cs_close)>("cs_close");
  csh session_ = 0;
  cs_insn* found_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<Disassembler>> aarch64_disassembler() {
  auto capstone = std::make_unique<Capstone>();
  if (!capstone->start())
    return Status(ErrorCode::unsupported,
                  "AArch64 code needs " + Capstone::file_name() + "; install Capstone");
  return std::unique_ptr<Disassembler>(std::move(capstone));
}

}  // namespace PERFHIST_NAMESPACE::annotate
