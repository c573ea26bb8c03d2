#pragma once

#include <capstone/capstone.h>

#include <cstdint>
#include <span>
#include <string>

#include "model/error.hpp"

namespace tandem {

/// Capstone, for one instruction at a time. Only the scanners include this.
class Disassembler {
 public:
  /// Throws Error.
  Disassembler(cs_arch architecture, cs_mode mode) {
    if (const cs_err fault = cs_open(architecture, mode, &handle_); fault != CS_ERR_OK) {
      throw Error(std::string("Capstone cannot read this machine's code: ") + cs_strerror(fault));
    }
    cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
    instruction_ = cs_malloc(handle_);
  }

  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;

  ~Disassembler() {
    cs_free(instruction_, 1);
    cs_close(&handle_);
  }

  /// The first instruction, as if it lay at address 0, until the next call. Null if there is none.
  const cs_insn* decode(std::span<const std::uint8_t> code) {
    const std::uint8_t* bytes = code.data();
    std::size_t size = code.size();
    std::uint64_t address = 0;
    return cs_disasm_iter(handle_, &bytes, &size, &address, instruction_) ? instruction_ : nullptr;
  }

  bool is_in_group(unsigned group) const { return cs_insn_group(handle_, instruction_, group); }

 private:
  csh handle_ = 0;
  cs_insn* instruction_ = nullptr;
};

}  // namespace tandem
