#include "machine/program.h"

#include <new>
#include <utility>

#include "decode/arithmetic/arithmetic.h"
#include "decode/linker.h"
#include "machine/isa/families.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

void refuse_instruction(const WarpContext& context, const Instruction& instruction) {
  stop_unsupported({context.warp, instruction, first_lane(context.mask)},
                   context.warp.frame->function->unsupported[instruction.target]);
}

const InstructionSet& instruction_set() {
  static const auto* const set = [] {
    // Never destroyed: a static destructor may launch a kernel.
    auto* all = new InstructionSet{{}, special_registers(), refuse_instruction};
    for (const auto add :
         {add_arithmetic, add_matrix, add_moves, add_loads_and_stores, add_atomics,
          add_async_copies, add_mbarriers, add_collectives, add_control, add_clusters}) {
      add(all->opcodes);
    }
    return all;
  }();
  return *set;
}

}  // namespace

Program::Program(std::vector<std::shared_ptr<const ptx::Module>> modules, AddressSpace& memory,
                 int device) {
  const auto allocate = [this, &memory, device](const ptx::Variable& variable, std::size_t size) {
    auto kind = variable.is_managed ? Allocation::Kind::kManaged : Allocation::Kind::kVariable;
    if (variable.space == ptx::Space::kConst) kind = Allocation::Kind::kConstant;
    Allocation* allocation = memory.allocate(kind, size, device);
    if (allocation == nullptr) throw std::bad_alloc();
    allocations_[&variable] = allocation;
    allocation->name = variable_name(variable.name);
    allocation->written.insert(0, size);
    return Linker::Storage{allocation->address, allocation->data};
  };
  linker_ = std::make_unique<Linker>(std::move(modules), instruction_set(), allocate);
}

Program::~Program() = default;

const Kernel* Program::kernel(const std::string& name) { return linker_->kernel(name); }

Allocation* Program::variable(const std::string& name) {
  const auto found = allocations_.find(linker_->variable(name));
  return found == allocations_.end() ? nullptr : found->second;
}

}  // namespace warpsim
