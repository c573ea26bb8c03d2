#include <algorithm>
#include <array>
#include <deque>

#include "binary/change/disassembler.hpp"
#include "binary/change/scanner.hpp"

namespace tandem {
namespace {

/// What all instructions have in common that are the same up to their first displacement or immediate.
struct Form {
  struct Field {
    std::uint8_t offset = 0;
    std::uint8_t width = 0;  ///< Zero if there is no such field.
    std::uint8_t access = 0;
    bool is_relative = false;  ///< To the end of the instruction.
  };

  std::uint8_t length = 0;
  bool is_padding = false;
  std::array<Field, 2> fields;  ///< Those that may be addresses.
};

std::int64_t field_value(std::span<const std::uint8_t> instruction, Form::Field field) {
  switch (field.width) {
    case 1:
      return number_in<std::int8_t>(instruction, field.offset);
    case 4:
      return number_in<std::int32_t>(instruction, field.offset);
    default:
      return number_in<std::int64_t>(instruction, field.offset);
  }
}

constexpr std::uint8_t widest_vector = 64;

/// Capstone 4 lacks much of AVX-512. All such instructions address memory as `mov` does, so it is given one
/// of the same length in their place, padded with prefixes; or `imul`, if they end in a byte of their own.
/// See "Instruction Format" in Intel's manual. Empty for any other instruction.
std::vector<std::uint8_t> plain_stand_in(std::span<const std::uint8_t> code) {
  constexpr std::uint8_t mov = 0x8b;
  constexpr std::uint8_t imul = 0x6b;
  constexpr std::uint8_t idle_prefix = 0x2e;
  constexpr std::uint8_t without_operands = 0x77;
  constexpr std::array with_byte{0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6};
  const std::size_t prefix = code[0] == 0xc5 ? 2 : code[0] == 0xc4 ? 3 : code[0] == 0x62 ? 4 : 0;
  if (prefix == 0 || code.size() <= prefix) {
    return {};
  }
  const int map = prefix == 2 ? 1 : code[1] & 7;
  if (map == 1 && code[prefix] == without_operands) {
    return {};
  }
  const auto longest = code.first(std::min<std::size_t>(code.size(), 15));
  std::vector<std::uint8_t> plain(longest.begin(), longest.end());
  std::fill_n(plain.begin(), prefix, idle_prefix);
  plain[prefix] = map == 3 || (map == 1 && std::ranges::count(with_byte, code[prefix]) > 0) ? imul : mov;
  return plain;
}

class X86Scanner : public Scanner {
 public:
  std::optional<std::size_t> scan(const Image& image, std::span<std::uint8_t> code, Address address,
                                  std::size_t declared, std::vector<Reference>& found) override {
    std::size_t size = declared;
    for (std::size_t at = 0; at < code.size();) {
      if (at >= declared && code[at] == 0) {
        ++at;
        continue;
      }
      const Form* form = form_of(code.subspan(at));
      if (form == nullptr || form->length > code.size() - at) {
        return std::nullopt;
      }
      const auto instruction = code.subspan(at, form->length);
      for (const Form::Field field : form->fields) {
        if (field.width == 0 || (!field.is_relative && !image.is_fixed)) {
          continue;
        }
        const Address target = static_cast<Address>(field_value(instruction, field)) +
                               (field.is_relative ? address + at + form->length : 0);
        if (field.is_relative ? target - address >= code.size() : is_address(image, target)) {
          found.push_back({address + at, target, field.access});
          std::ranges::fill(instruction.subspan(field.offset, field.width), 0);
        }
      }
      at += form->length;
      size = form->is_padding ? size : std::max(size, at);
    }
    return size;
  }

 private:
  /// The end of an array counts too.
  static bool is_address(const Image& image, Address number) {
    return number >= image.sections.front().address && number <= image.sections.back().end();
  }

  /// Disassembling is slow, and a program has few forms, so each is looked up by its bytes in a tree.
  const Form* form_of(std::span<const std::uint8_t> code) {
    std::int32_t node = 0;
    for (const std::uint8_t byte : code) {
      node = tree_[static_cast<std::size_t>(node)][byte];
      if (node <= 0) {
        break;
      }
    }
    return node < 0 ? &forms_[static_cast<std::size_t>(-node - 1)] : learn(code);
  }

  const Form* learn(std::span<const std::uint8_t> code) {
    const std::vector<std::uint8_t> plain = plain_stand_in(code);
    const cs_insn* instruction = disassembler_.decode(plain.empty() ? code : plain);
    auto form = instruction == nullptr ? std::nullopt : describe(*instruction);
    if (!form) {
      return nullptr;
    }
    if (!plain.empty() && form->fields[0].access > 0) {
      form->fields[0].access = widest_vector;
    }
    const cs_x86_encoding& encoding = instruction->detail->x86.encoding;
    const std::size_t head = encoding.disp_offset != 0  ? encoding.disp_offset
                             : encoding.imm_offset != 0 ? encoding.imm_offset
                                                        : form->length;
    std::size_t node = 0;
    for (const std::uint8_t byte : code.first(head - 1)) {
      if (tree_[node][byte] == 0) {
        tree_[node][byte] = static_cast<std::int32_t>(tree_.size());
        tree_.emplace_back();
      }
      node = static_cast<std::size_t>(tree_[node][byte]);
    }
    forms_.push_back(*form);
    tree_[node][code[head - 1]] = -static_cast<std::int32_t>(forms_.size());
    return &forms_.back();
  }

  /// Capstone's widths of fields are wrong after some prefixes, so they are worked out from the offsets.
  std::optional<Form> describe(const cs_insn& instruction) const {
    const cs_x86& detail = instruction.detail->x86;
    const std::uint8_t displacement = detail.encoding.disp_offset;
    const std::uint8_t immediate = detail.encoding.imm_offset;
    Form form{.length = static_cast<std::uint8_t>(instruction.size),
              .is_padding = instruction.id == X86_INS_NOP || instruction.id == X86_INS_INT3};
    if (displacement >= form.length || immediate >= form.length) {
      return std::nullopt;
    }
    for (const cs_x86_op& operand : std::span(detail.operands, detail.op_count)) {
      if (operand.type == X86_OP_MEM && !form.is_padding) {
        const bool is_relative = operand.mem.base == X86_REG_RIP;
        const bool is_direct = instruction.id != X86_INS_LEA && operand.mem.index == X86_REG_INVALID &&
                               (is_relative || operand.mem.base == X86_REG_INVALID);
        if (displacement != 0 && (immediate > displacement ? immediate : form.length) - displacement >= 4) {
          form.fields[0] = {displacement, 4, is_direct ? operand.size : std::uint8_t{0}, is_relative};
        } else if (is_relative) {
          return std::nullopt;
        }
      } else if (operand.type == X86_OP_IMM && immediate != 0) {
        const bool is_jump = disassembler_.is_in_group(CS_GRP_BRANCH_RELATIVE);
        const auto width = static_cast<std::uint8_t>(form.length - immediate);
        if (width == 4 || width == 8 || (is_jump && width == 1)) {
          form.fields[1] = {immediate, width, 0, is_jump};
        }
      }
    }
    return form;
  }

  Disassembler disassembler_{CS_ARCH_X86, CS_MODE_64};
  /// For each next byte a node's index, or a form's, counted down from -1. Zero if it has not been seen.
  std::deque<std::array<std::int32_t, 256>> tree_{1};
  std::deque<Form> forms_;
};

}  // namespace

std::unique_ptr<Scanner> make_x86_scanner() { return std::make_unique<X86Scanner>(); }

}  // namespace tandem
