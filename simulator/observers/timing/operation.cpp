// Which pipeline runs what follows the Nsight Compute Profiling Guide, "Pipelines". The opcodes are
// those of CUDA Binary Utilities, "Instruction Set Reference".
#include "observers/timing/operation.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <unordered_map>

namespace warpsim::timing {
namespace {

// Opcodes that cost the same. The profile has NAME_interval and NAME_latency.
struct Family {
  const char* opcodes;
  Pipe pipe;
  Action action;
  const char* name;
};

const std::vector<Family> kFamilies = {
    {"FFMA FMUL FADD FFMA32I FMUL32I FADD32I FSWZADD VIADD", Pipe::kFma, Action::kCompute, "ffma"},
    {"IMAD IMUL IDP IDP4A", Pipe::kFmaHeavy, Action::kCompute, "imad"},
    {"HFMA2 HADD2 HMUL2 HFMA2_32I HADD2_32I HMUL2_32I", Pipe::kFmaHeavy, Action::kCompute, "hfma2"},
    {"IADD IADD3 IADD32I LOP LOP3 LOP32I PLOP3 SHF SHL SHR LEA ISETP ISCADD IABS IMNMX VIMNMX "
     "VIMNMX3 VIADDMNMX VABSDIFF VABSDIFF4 SEL FSEL FSET FSETP FMNMX FMNMX3 HSET2 HSETP2 HMNMX2 "
     "VHMNMX MOV MOV32I PRMT SGXT BMSK P2R R2P PSETP CS2R I2FP I2I I2IP LEPC",
     Pipe::kAlu, Action::kCompute, "alu"},
    {"F2FP F2IP", Pipe::kAlu, Action::kCompute, "f2fp"},
    {"VOTE VOTEU ELECT", Pipe::kAlu, Action::kCompute, "vote"},
    {"DFMA DADD DMUL DSETP DMNMX", Pipe::kFp64, Action::kCompute, "dfma"},
    {"MUFU FCHK", Pipe::kXu, Action::kCompute, "mufu"},
    {"F2I I2F F2F FRND", Pipe::kXu, Action::kCompute, "convert"},
    {"POPC FLO BREV", Pipe::kXu, Action::kCompute, "popc"},
    {"HMMA QMMA", Pipe::kTensor, Action::kCompute, "hmma"},
    {"IMMA BMMA", Pipe::kTensor, Action::kCompute, "imma"},
    {"DMMA", Pipe::kTensor, Action::kCompute, "dmma"},
    {"HGMMA IGMMA QGMMA BGMMA", Pipe::kTensor, Action::kWgmma, nullptr},
    {"SHFL MOVM", Pipe::kLsu, Action::kExchange, "shfl"},
    {"REDUX CREDUX", Pipe::kBranch, Action::kCompute, "redux"},
    {"MATCH", Pipe::kBranch, Action::kCompute, "match"},
    {"BRA BRX BRXU JMP JMX CALL RET", Pipe::kBranch, Action::kCompute, "branch"},
    {"LDC", Pipe::kBranch, Action::kConstant, "ldc"},
    {"LD LDG LDS LDL LDSM", Pipe::kLsu, Action::kLoad, nullptr},
    {"ST STG STS STL STSM STAS", Pipe::kLsu, Action::kStore, nullptr},
    {"ATOM ATOMG ATOMS RED REDG REDAS", Pipe::kLsu, Action::kAtomic, nullptr},
    {"LDGSTS", Pipe::kLsu, Action::kAsyncCopy, nullptr},
    {"UTMALDG UTMASTG UTMAREDG UBLKCP UBLKRED", Pipe::kNone, Action::kBulkCopy, nullptr},
    {"BAR", Pipe::kNone, Action::kBarrier, nullptr},
    {"SYNCS ARRIVES", Pipe::kNone, Action::kMbarrier, nullptr},
    {"MEMBAR", Pipe::kNone, Action::kFence, nullptr},
    {"UCGABAR_WAIT", Pipe::kNone, Action::kClusterWait, nullptr},
    {"LDGDEPBAR", Pipe::kNone, Action::kCommitCopies, nullptr},
    {"UTMACMDFLUSH", Pipe::kNone, Action::kWaitForBulkStores, nullptr},
    {"DEPBAR", Pipe::kNone, Action::kWaitForOlder, nullptr},
    // These take an issue slot and no more. So do the uniform datapath's, which start with U.
    {"NOP EXIT KILL BPT BSSY BSYNC BREAK BMOV B2R R2B S2R S2UR CS2UR R2UR LDCU WARPSYNC WARPGROUP "
     "WARPGROUPSET ENDCOLLECTIVE YIELD NANOSLEEP ERRBAR CGAERRBAR CCTL CCTLL FENCE QSPC ACQBULK "
     "PREEXIT PMTRIG RPCMOV",
     Pipe::kNone, Action::kCompute, nullptr},
};

const Family& family_of(const std::string& opcode) {
  static const auto table = [] {
    std::unordered_map<std::string, const Family*> families;
    for (const Family& family : kFamilies) {
      std::istringstream opcodes(family.opcodes);
      for (std::string each; opcodes >> each;) families[each] = &family;
    }
    return families;
  }();
  if (const auto found = table.find(opcode); found != table.end()) return *found->second;
  if (opcode.rfind('U', 0) == 0) return kFamilies.back();
  throw NoEstimate("the model does not know the instruction " + opcode);
}

std::string measured_as(const SassInstruction& instruction, const Family& family) {
  const bool wide = instruction.has("F64") || instruction.has("S64") || instruction.has("U64");
  if (family.pipe == Pipe::kXu && wide) return "convert_double";
  if (instruction.opcode == "IMAD" && (instruction.has("WIDE") || instruction.has("HI"))) {
    return "imad_wide";
  }
  return instruction.has("TF32") && family.pipe == Pipe::kTensor ? "hmma_tf32" : family.name;
}

// An mma's work, as a share of that of the shape that was measured.
double share_of_measured_shape(const SassInstruction& instruction) {
  constexpr double kFlopsForEachOfK = 2 * 16 * 8;
  const std::string& opcode = instruction.opcode;
  const double k = opcode == "DMMA"          ? 2
                   : instruction.has("TF32") ? 8
                   : opcode == "HMMA"        ? 16
                   : opcode == "BMMA"        ? 256
                                             : 32;
  return mma_flops(instruction) / (kFlopsForEachOfK * k);
}

long number_in(const std::string& operand, const char* after) {
  const std::size_t at = operand.find(after);
  return at == std::string::npos ? 0 : std::strtol(&operand[at + std::strlen(after)], nullptr, 0);
}

std::uint8_t bytes_of(const SassInstruction& instruction) {
  if (instruction.has("128") || instruction.opcode == "LDSM" || instruction.opcode == "STSM") {
    return 16;
  }
  if (instruction.has("64") || instruction.has("F64")) return 8;
  return 4;
}

// A wgmma takes 32 bytes of each row of A and each column of B, whatever their type. A warp
// computes 16 of the 64 rows, and is charged a quarter of the reads of shared memory.
void cost_wgmma(Operation& operation, const SassInstruction& instruction,
                const Constants& constants) {
  constexpr int kRows = 16, kDepth = 16, kDepthBytes = 32;
  const auto n = static_cast<int>(number_in(instruction.text, "64x"));
  const bool a_in_registers = instruction.operands.at(1).rfind("gdesc", 0) != 0;
  operation.interval = static_cast<float>(2.0 * kRows * n * kDepth * kSchedulers /
                                          constants["hgmma_flops_per_cycle"]);
  operation.latency = static_cast<float>(constants["hgmma_latency"]);
  operation.argument = (n / 4 + (a_in_registers ? 0 : kRows)) * kDepthBytes;
  operation.ends_group = instruction.operands.back() == "gsb0";
}

void read_details(Operation& operation, const SassInstruction& instruction) {
  const std::vector<std::string>& operands = instruction.operands;
  const auto last_number = [&] { return std::strtol(operands.back().c_str(), nullptr, 0); };
  if (instruction.opcode == "WARPGROUP" && instruction.has("DEPBAR") && !operands.empty()) {
    operation.action = Action::kWaitForWgmma;
    operation.argument = static_cast<std::int32_t>(last_number());
  } else if (operation.action == Action::kWaitForOlder && operands.size() >= 2) {
    operation.scoreboard = number_in(operands[0], "B") % Control::kScoreboards;
    operation.argument = static_cast<std::int32_t>(std::strtol(operands[1].c_str(), nullptr, 0));
  } else if (operation.action == Action::kFence && instruction.has("CTA")) {
    operation.action = Action::kCompute;
  } else if (instruction.opcode == "LDL" || instruction.opcode == "STL") {
    operation.local = true;
    operation.argument = static_cast<std::int32_t>(number_in(instruction.text, "+"));
  }
  operation.bytes = bytes_of(instruction);
  operation.waits = !instruction.has("ARV");
  operation.skips_l1 =
      instruction.has("BYPASS") || instruction.has("GPU") || instruction.has("SYS");
  operation.merges_lanes = instruction.has("POPC");
  operation.retries = instruction.has("SPIN");
}

}  // namespace

// Its shape is m, n = 8 and k, as 16816 or 8x8x4.
unsigned mma_flops(const SassInstruction& instruction) {
  const Family& family = family_of(instruction.opcode);
  if (family.pipe != Pipe::kTensor || family.action != Action::kCompute) return 0;
  for (std::string shape : instruction.modifiers) {
    shape.erase(std::remove(shape.begin(), shape.end(), 'x'), shape.end());
    if (shape.rfind("168", 0) == 0) return 2 * 16 * 8 * std::strtoul(&shape[3], nullptr, 10);
    if (shape.rfind("88", 0) == 0) return 2 * 8 * 8 * std::strtoul(&shape[2], nullptr, 10);
  }
  return 0;
}

Operation operation_of(const SassInstruction& instruction, const Constants& constants) {
  const Family& family = family_of(instruction.opcode);
  Operation operation;
  operation.pipe = family.pipe;
  operation.action = family.action;
  operation.control = instruction.control;
  operation.guarded = instruction.guarded;
  if (family.action == Action::kWgmma) {
    cost_wgmma(operation, instruction, constants);
  } else if (family.name != nullptr) {
    const std::string name = measured_as(instruction, family);
    const double share = family.pipe == Pipe::kTensor ? share_of_measured_shape(instruction) : 1;
    operation.interval = static_cast<float>(constants[name + "_interval"] * share);
    operation.latency = static_cast<float>(constants[name + "_latency"]);
  } else {
    operation.latency = static_cast<float>(constants["s2r_latency"]);
  }
  // The measured rate of halves is that of two pipelines: the .MMA form runs on the tensor cores.
  if (family.pipe == Pipe::kFmaHeavy) {
    operation.interval =
        std::max(operation.interval, static_cast<float>(constants["imad_interval"]));
  }
  if (instruction.opcode == "HFMA2" && instruction.has("MMA")) operation.pipe = Pipe::kTensor;
  read_details(operation, instruction);
  return operation;
}

}  // namespace warpsim::timing
