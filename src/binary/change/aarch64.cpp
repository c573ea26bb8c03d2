#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

#include "binary/change/disassembler.hpp"
#include "binary/change/scanner.hpp"

namespace tandem {
namespace {

constexpr std::size_t word_size = 4;
constexpr Address page_size = 4096;
constexpr std::uint32_t lld_filling = 0xd4d4d4d4;

/// The bits of an instruction that hold an address or a part of one.
constexpr std::uint32_t far_jump_bits = 0x03ffffff;
constexpr std::uint32_t near_bits = 0x00ffffe0;
constexpr std::uint32_t bit_test_bits = 0x0007ffe0;
constexpr std::uint32_t address_bits = 0x60ffffe0;
constexpr std::uint32_t within_page_bits = 0x003ffc00;

/// A bit for each of x0 to x30.
using Registers = std::uint32_t;
constexpr Registers lost_in_calls = 0x4007ffff;

/// What one instruction does with addresses.
struct Step {
  enum class Flow : std::uint8_t { on, fork, jump, anywhere, out };

  Flow flow = Flow::on;
  bool is_page = false;  ///< It takes the address of a page, which later instructions add to.
  bool is_copy = false;
  bool is_padding = false;
  std::uint32_t field = 0;  ///< Its bits that lead to a place at `offset` from itself.
  std::int64_t offset = 0;
  std::uint32_t access = 0;
  Registers base = 0;  ///< It adds `offset` to this one.
  Registers reads = 0;
  Registers writes = 0;
};

Registers register_bit(unsigned name) {
  if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28) {
    return 1U << (name - ARM64_REG_X0);
  }
  if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30) {
    return 1U << (name - ARM64_REG_W0);
  }
  return name == ARM64_REG_X29 ? 1U << 29 : name == ARM64_REG_X30 ? 1U << 30 : 0;
}

/// Capstone 4 mistakes some reads for writes and the reverse, so the mnemonic decides.
std::size_t results_of(std::string_view mnemonic) {
  constexpr std::array without{"st", "cm", "ccm", "tst", "cb", "tb", "b", "prf", "msr", "movk", "ret"};
  const bool has_none = !mnemonic.starts_with("bic") &&
                        std::ranges::any_of(without, [&](auto start) { return mnemonic.starts_with(start); });
  return has_none ? 0 : mnemonic.starts_with("ldp") || mnemonic.starts_with("ldnp") ? 2 : 1;
}

std::uint32_t bytes_moved(const cs_insn& instruction) {
  switch (instruction.op_str[0]) {
    case 'q':
      return 16;
    case 'x':
    case 'd':
      return 8;
    default:
      return 4;
  }
}

void describe_registers(const cs_insn& instruction, Step& step) {
  const cs_arm64& detail = instruction.detail->arm64;
  const std::span operands(detail.operands, detail.op_count);
  const bool adds = instruction.id == ARM64_INS_ADD && operands.size() == 3 &&
                    operands[2].type == ARM64_OP_IMM && operands[2].shift.value == 0;
  const std::size_t results = results_of(instruction.mnemonic);
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const cs_arm64_op& operand = operands[index];
    if (operand.type == ARM64_OP_MEM && operand.mem.index == ARM64_REG_INVALID && !detail.writeback) {
      step.base = register_bit(operand.mem.base);
      step.offset = operand.mem.disp;
      step.access = bytes_moved(instruction);
    } else if (operand.type == ARM64_OP_MEM) {
      step.reads |= register_bit(operand.mem.base) | register_bit(operand.mem.index);
    } else if (adds && index == 1) {
      step.base = register_bit(operand.reg);
      step.offset = operands[2].imm;
    } else if (operand.type == ARM64_OP_REG) {
      (index < results ? step.writes : step.reads) |= register_bit(operand.reg);
    }
  }
  step.is_copy = instruction.id == ARM64_INS_MOV && step.reads != 0 && step.writes != 0;
}

Step describe_step(const cs_insn& instruction) {
  const cs_arm64& detail = instruction.detail->arm64;
  Step step{.is_page = instruction.id == ARM64_INS_ADRP, .is_padding = instruction.id == ARM64_INS_NOP};
  describe_registers(instruction, step);
  const auto leads = [&](std::uint32_t field, Step::Flow flow) {
    step.field = field;
    step.flow = flow;
    step.offset = detail.operands[detail.op_count - 1].imm;
  };
  const std::string_view mnemonic = instruction.mnemonic;
  if (mnemonic == "b") {
    leads(far_jump_bits, Step::Flow::jump);
  } else if (mnemonic == "bl") {
    leads(far_jump_bits, Step::Flow::on);
  } else if (mnemonic.starts_with("b.") || mnemonic == "cbz" || mnemonic == "cbnz") {
    leads(near_bits, Step::Flow::fork);
  } else if (mnemonic == "tbz" || mnemonic == "tbnz") {
    leads(bit_test_bits, Step::Flow::fork);
  } else if (mnemonic.starts_with("adr")) {
    leads(address_bits, Step::Flow::on);
  } else if (mnemonic.starts_with("ldr") && detail.op_count == 2 && detail.operands[1].type == ARM64_OP_IMM) {
    leads(near_bits, Step::Flow::on);
    step.access = bytes_moved(instruction);
  } else if (mnemonic == "br" || mnemonic == "ret" || mnemonic == "brk") {
    step.flow = mnemonic == "br" ? Step::Flow::anywhere : Step::Flow::out;
  }
  step.writes |= mnemonic == "bl" || mnemonic == "blr" ? lost_in_calls : 0;
  return step;
}

/// Follows a register that holds a page's address along every path of a function.
class PageWalk {
 public:
  explicit PageWalk(std::span<const Step> steps) : steps_(steps), seen_(steps.size()) {}

  /// The steps that add to what the given one took. Absent if that goes where it cannot be followed.
  std::optional<std::vector<std::size_t>> users_of(std::size_t first) {
    for (const std::size_t index : visited_) {
      seen_[index] = 0;
    }
    visited_.clear();
    open_ = {{first + 1, steps_[first].writes}};
    std::vector<std::size_t> users;
    while (!open_.empty()) {
      auto [index, holders] = open_.back();
      open_.pop_back();
      holders = index < steps_.size() ? holders & ~seen_[index] : 0;
      if (holders == 0) {
        continue;
      }
      seen_[index] |= holders;
      visited_.push_back(index);
      const Step& step = steps_[index];
      const bool is_read = (step.reads & holders) != 0;
      if (is_read && !step.is_copy) {
        return std::nullopt;
      }
      if ((step.base & holders) != 0) {
        users.push_back(index);
      }
      go_on(index, is_read ? holders | step.writes : holders & ~step.writes);
    }
    return users;
  }

 private:
  void go_on(std::size_t index, Registers holders) {
    const Step& step = steps_[index];
    if (step.flow <= Step::Flow::fork) {
      open_.emplace_back(index + 1, holders);
    }
    if (step.flow == Step::Flow::fork || step.flow == Step::Flow::jump) {
      open_.emplace_back(index + static_cast<std::size_t>(step.offset / std::int64_t{word_size}), holders);
    }
    // A switch may lead to whatever nothing falls into.
    for (std::size_t other = 0; step.flow == Step::Flow::anywhere && holders != 0 && other < steps_.size();
         ++other) {
      if (steps_[other].flow > Step::Flow::fork) {
        open_.emplace_back(other + 1, holders);
      }
    }
  }

  std::span<const Step> steps_;
  std::vector<Registers> seen_;
  std::vector<std::size_t> visited_;
  std::vector<std::pair<std::size_t, Registers>> open_;
};

/// Where each step, and the end, would be without the padding that aligns loops. A function need not be
/// aligned itself, so that padding changes when it moves.
std::vector<std::size_t> places_without_alignment(std::span<const Step> steps) {
  constexpr std::size_t most_padding = 3;
  std::vector<std::size_t> places{0};
  for (std::size_t first = 0; first < steps.size();) {
    std::size_t end = first;
    while (end < steps.size() && steps[end].is_padding) {
      ++end;
    }
    const bool aligns = end > first && end - first <= most_padding;
    for (end = std::max(end, first + 1); first < end; ++first) {
      places.push_back(places.back() + (aligns ? 0 : 1));
    }
  }
  return places;
}

class Aarch64Scanner : public Scanner {
 public:
  std::optional<std::size_t> scan(const Image& /*image*/, std::span<std::uint8_t> code, Address address,
                                  std::size_t declared, std::vector<Reference>& found) override {
    std::vector<Step> steps;
    std::size_t size = declared;
    for (std::size_t at = 0; at + word_size <= code.size(); at += word_size) {
      steps.push_back(step_of(code.subspan(at, word_size)));
      size = steps.back().is_padding ? size : std::max(size, at + word_size);
    }
    const std::vector<std::size_t> kept = places_without_alignment(steps);
    const auto place_of = [&](std::size_t index) { return address + kept[index] * word_size; };
    const auto put = [&](std::size_t index, std::uint32_t bits, std::size_t value) {
      const std::uint32_t word = (number_in<std::uint32_t>(code, index * word_size) & ~bits) |
                                 (static_cast<std::uint32_t>(value) << std::countr_zero(bits) & bits);
      std::memcpy(&code[index * word_size], &word, word_size);
    };
    PageWalk walk(steps);
    bool is_whole = true;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      const Address place = address + index * word_size;
      const Address target = (step.is_page ? place / page_size * page_size : place) + step.offset;
      if (step.is_page) {
        const auto users = walk.users_of(index);
        is_whole &= users.has_value();
        for (const std::size_t user : users.value_or(std::vector<std::size_t>())) {
          found.push_back({place_of(user), target + steps[user].offset, steps[user].access});
          put(user, within_page_bits, 0);
        }
        put(index, step.field, 0);
      } else if (step.field != 0 && target - address >= steps.size() * word_size) {
        found.push_back({place_of(index), target, step.access});
        put(index, step.field, 0);
      } else if (step.field != 0) {
        put(index, step.field, kept[(target - address) / word_size] - kept[index]);
      }
    }
    for (std::size_t index = 0; index < steps.size(); ++index) {
      std::memmove(&code[kept[index] * word_size], &code[index * word_size], word_size);
    }
    std::ranges::fill(code.subspan(kept[std::min(size / word_size, steps.size())] * word_size), 0);
    return is_whole ? std::optional(size) : std::nullopt;
  }

 private:
  /// Whatever Capstone does not know is newer than the instructions that form addresses.
  const Step& step_of(std::span<const std::uint8_t> bytes) {
    const auto word = number_in<std::uint32_t>(bytes, 0);
    const auto [entry, is_new] =
        known_.try_emplace(word, Step{.is_padding = word == 0 || word == lld_filling});
    if (const cs_insn* instruction =
            is_new && !entry->second.is_padding ? disassembler_.decode(bytes) : nullptr) {
      entry->second = describe_step(*instruction);
    }
    return entry->second;
  }

  Disassembler disassembler_{CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN};
  std::unordered_map<std::uint32_t, Step> known_;
};

}  // namespace

std::unique_ptr<Scanner> make_aarch64_scanner() { return std::make_unique<Aarch64Scanner>(); }

}  // namespace tandem
