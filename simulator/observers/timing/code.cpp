#include "observers/timing/code.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>
#include <utility>

namespace warpsim::timing {
namespace {

std::vector<std::uint32_t> first_lines_of_blocks(const ptx::Module& module) {
  std::set<std::uint32_t> lines;
  for (const ptx::Function& function : module.functions) {
    const auto starts = [&](std::size_t index) {
      if (index < function.body.size()) lines.insert(function.body[index].line);
    };
    starts(0);
    for (const ptx::Scope& scope : function.scopes) {
      for (const auto& [label, index] : scope.labels) starts(index);
    }
    for (std::size_t index = 0; index < function.body.size(); ++index) {
      const std::string& opcode = function.body[index].opcode;
      if (opcode == "bra" || opcode == "brx" || opcode == "ret" || opcode == "exit") {
        starts(index + 1);
      }
    }
  }
  return {lines.begin(), lines.end()};
}

// The register file has two banks, of even and odd registers, and each gives one operand in a
// cycle. One that the instruction before marked .reuse comes from a cache instead.
class RegisterBanks {
 public:
  void count_reads(const SassInstruction& instruction, Operation& operation) {
    std::set<long> seen;
    for (std::size_t slot = 0; slot < kept_.size(); ++slot) {
      const bool given = slot + 1 < instruction.operands.size();
      const std::string operand = given ? instruction.operands[slot + 1] : "";
      const std::size_t at = operand.find_first_not_of("-|~");
      const bool is_register =
          at != std::string::npos && operand[at] == 'R' && operand[at + 1] != 'Z';
      const long number = is_register ? std::strtol(&operand[at + 1], nullptr, 10) : -1;
      if (number >= 0 && seen.insert(number).second) {
        ++(number == kept_[slot] ? operation.reused : operation.reads)[number % kRegisterBanks];
      }
      kept_[slot] = operand.find(".reuse") != std::string::npos ? number : -1;
    }
  }

 private:
  std::array<long, 3> kept_ = {-1, -1, -1};
};

}  // namespace

Code::Code(Sass instructions, const ptx::Module& module, const Constants& constants)
    : sass(std::move(instructions)), flow(sass, first_lines_of_blocks(module)), sites(1) {
  if (sass.back().ptx_line == 0) throw NoEstimate("the program was compiled without -lineinfo");
  RegisterBanks banks;
  for (const SassInstruction& instruction : sass) {
    Operation& operation = operations.emplace_back(operation_of(instruction, constants));
    if (operation.pipe >= Pipe::kFma && operation.pipe <= Pipe::kAlu)
      banks.count_reads(instruction, operation);
    sites.resize(std::max<std::size_t>(sites.size(), instruction.ptx_line + 1));
    LineUse& site = sites[instruction.ptx_line];
    site.aggregated = site.aggregated || instruction.opcode.rfind("VOTE", 0) == 0;
    site.flops = std::max(site.flops, mma_flops(instruction));
    if (!operation.is_traced()) continue;
    site.floating = instruction.has("F32") || instruction.has("F64");
    if (site.number == Flow::kNone) site.number = traced_sites++;
    if (!operation.local) site.bytes = std::max(site.bytes, operation.bytes);
  }
  for (Flow::Index landmark = 0; landmark < flow.landmarks().size(); ++landmark) {
    sites[flow.landmarks()[landmark].ptx_line].landmark = landmark;
  }
}

}  // namespace warpsim::timing
