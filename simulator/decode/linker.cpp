#include "decode/linker.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "decode/decoder.h"
#include "decode/function_builder.h"
#include "decode/windows.h"

namespace warpsim {
namespace {

constexpr std::uint64_t kFunctionStride = 16;  // member pointers use an address's lowest bit
constexpr std::size_t kWidestAccess = 16;
constexpr std::size_t kLargestSwizzle = 1024;  // no instruction can tell a greater alignment
constexpr std::size_t kReservedSharedBytes = 1024;

}  // namespace

Linker::Linker(std::vector<std::shared_ptr<const ptx::Module>> modules,
               const InstructionSet& instructions, Allocate allocate)
    : modules_(std::move(modules)), instructions_(instructions), allocate_(std::move(allocate)) {
  for (const auto& module : modules_) {
    for (const ptx::Variable& variable : module->variables) {
      define(*module, variable.name, !variable.is_extern || variable.space == ptx::Space::kShared,
             variable.is_visible, {module.get(), &variable});
    }
    for (const ptx::Function& function : module->functions) {
      define(*module, function.name, function.is_defined, function.is_visible,
             {module.get(), nullptr, kFunctionWindow + callees_.size() * kFunctionStride});
      callees_.push_back({module.get(), &function, nullptr});
    }
  }
  for (const auto& module : modules_) {
    for (const ptx::Variable& variable : module->variables) {
      const bool stored =
          variable.space == ptx::Space::kGlobal || variable.space == ptx::Space::kConst;
      if (stored && !variable.is_extern) place(*module, variable);
    }
  }
}

void Linker::define(const ptx::Module& module, const std::string& name, bool defined, bool visible,
                    const Definition& definition) {
  if (!defined) {
    if (definition.variable == nullptr) declarations_.try_emplace(name, definition);
    return;
  }
  // Of several visible definitions, as of an inline variable, every module uses the first.
  const Definition& first = definitions_[nullptr].try_emplace(name, definition).first->second;
  definitions_[&module][name] = visible ? first : definition;
}

const Linker::Definition* Linker::lookup(const ptx::Module* module, const std::string& name) const {
  for (const ptx::Module* owner : {module, static_cast<const ptx::Module*>(nullptr)}) {
    const auto names = definitions_.find(owner);
    if (names == definitions_.end()) continue;
    if (const auto found = names->second.find(name); found != names->second.end()) {
      return &found->second;
    }
  }
  const auto declared = declarations_.find(name);
  return declared == declarations_.end() ? nullptr : &declared->second;
}

std::optional<Symbol> Linker::find(const ptx::Module& module, const std::string& name) {
  const Definition* definition = lookup(&module, name);
  if (definition == nullptr) return std::nullopt;
  const ptx::Variable* variable = definition->variable;
  if (variable == nullptr) return Symbol{ptx::Space::kGlobal, definition->function, true};
  if (variable->space == ptx::Space::kShared) {
    return Symbol{variable->space, shared_address(*variable), false, variable};
  }
  return Symbol{variable->space, place(*definition->module, *variable)};
}

unsigned Linker::shared_tag(const ptx::Variable& variable) {
  if (variable.is_extern && variable.bytes == 0) {
    SharedVariable& dynamic = shared_[kDynamicSharedTag];
    const std::string name = variable_name(variable.name);
    const bool one_name = !dynamic.dynamic || dynamic.name == name;
    dynamic = {one_name ? name : "extern __shared__", 0, variable.alignment, true};
    return kDynamicSharedTag;
  }
  if (const auto known = shared_tags_.find(&variable); known != shared_tags_.end()) {
    return known->second;
  }
  if (shared_.size() > kMaxTags) throw Unsupported("a program with so many shared variables");
  shared_floor_ -= std::min<std::uint64_t>(shared_floor_, variable.bytes);
  shared_floor_ -= shared_floor_ % std::max(variable.alignment, kWidestAccess);
  shared_.push_back(
      {variable_name(variable.name), variable.bytes, variable.alignment, false, shared_floor_});
  return shared_tags_[&variable] = shared_.size() - 1;
}

std::uint64_t Linker::shared_address(const ptx::Variable& variable) {
  const unsigned tag = shared_tag(variable);
  return tagged(tag) + shared_[tag].offset;
}

// Cooperative groups put the barriers of tiles wider than a warp there. They clear only the bits
// that they use, so the whole counts as written.
std::uint64_t Linker::reserved_shared_address() {
  reserved_shared_.name = "reserved by the system";
  reserved_shared_.bytes = reserved_shared_.alignment = kReservedSharedBytes;
  shared_[shared_tag(reserved_shared_)].starts_written = true;
  return shared_address(reserved_shared_);
}

unsigned Linker::mapped_tag(unsigned tag, unsigned rank) {
  if (shared_[tag].mapped_from != 0) tag = shared_[tag].mapped_from;
  const auto [entry, is_new] = mapped_tags_.try_emplace({tag, rank}, shared_.size());
  if (is_new) {
    SharedVariable& mapped = shared_.emplace_back(shared_[tag]);
    mapped.mapped_from = tag;
    mapped.rank = rank;
  }
  return entry->second;
}

std::uint64_t Linker::place(const ptx::Module& module, const ptx::Variable& variable) {
  if (const auto known = addresses_.find(&variable); known != addresses_.end())
    return known->second;
  const std::size_t size = std::max<std::size_t>(variable.bytes, 1);
  const auto [address, data] = allocate_(variable, size);
  addresses_[&variable] = address;
  std::memset(data, 0, size);
  std::copy_n(variable.initial.begin(), std::min(variable.initial.size(), size),
              reinterpret_cast<std::uint8_t*>(data));
  for (const ptx::Relocation& relocation : variable.relocations) {
    const std::optional<Symbol> symbol = find(module, relocation.symbol);
    const std::size_t bytes = relocation.byte < 0 ? sizeof(std::uint64_t) : 1;
    if (!symbol || relocation.at > size || bytes > size - relocation.at) continue;
    const std::uint64_t value = (symbol->address + window_of(symbol->space) + relocation.addend) >>
                                (8 * std::max(relocation.byte, 0));
    std::memcpy(data + relocation.at, &value, bytes);
  }
  return address;
}

Callee* Linker::callee_at(std::uint64_t address) {
  const std::uint64_t index = (address - kFunctionWindow) / kFunctionStride;
  return address % kFunctionStride == 0 && index < callees_.size() ? &callees_[index] : nullptr;
}

const Function& Linker::decode(Callee& callee) {
  if (!callee.decoded) {
    callee.decoded =
        std::make_unique<Function>(FunctionBuilder(*this, *callee.module, *callee.text).build());
  }
  return *callee.decoded;
}

// Adds up the shared and local memory of the kernel and of every function that it names.
void Linker::measure(Kernel& kernel, std::uint64_t entry) {
  std::set<std::uint64_t> seen{entry};
  std::set<unsigned> tags;
  for (std::vector<std::uint64_t> pending{entry}; !pending.empty();) {
    Callee& callee = *callee_at(pending.back());
    pending.pop_back();
    const std::string& name = callee.text->name;
    kernel.prints |= name == "vprintf";
    kernel.uses_heap |= name == "malloc" || name == "free";
    if (!callee.text->is_defined) continue;
    const Function& function = decode(callee);
    for (const Instruction& each : function.code) kernel.reads_clock |= each.role == Role::kClock;
    kernel.functions.push_back(&function);
    tags.insert(function.shared_tags.begin(), function.shared_tags.end());
    for (const auto& [slot, array] : function.dynamic_arrays) kernel.dynamic_arrays.insert(array);
    for (const Instruction& each : function.code)
      kernel.uses_async_proxy |= each.memory.async_proxy;
    kernel.local_bytes += function.local_bytes;
    kernel.independent_blocks = kernel.independent_blocks && function.independent_blocks;
    for (const std::uint64_t next : function.callees) {
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  for (const unsigned tag : tags) {
    if (shared_[tag].dynamic) continue;
    kernel.static_shared_bytes =
        round_up(kernel.static_shared_bytes, shared_[tag].alignment) + shared_[tag].bytes;
  }
  std::size_t alignment = kWidestAccess;
  for (const ptx::Variable* array : kernel.dynamic_arrays) {
    alignment = std::max(alignment, array->alignment);
  }
  kernel.dynamic_shared_start = round_up(kernel.static_shared_bytes, alignment) % kLargestSwizzle;
}

const Kernel* Linker::kernel(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return &known->second;
  const Definition* definition = lookup(nullptr, name);
  Callee* callee = definition != nullptr ? callee_at(definition->function) : nullptr;
  if (callee == nullptr || !callee->text->is_kernel || !callee->text->is_defined) return nullptr;

  Kernel kernel;
  kernel.name = function_name(name);
  kernel.mangled_name = name;
  kernel.module = callee->module;
  kernel.parameters = lay_out_parameters(*callee->text);
  if (!kernel.parameters.empty()) {
    kernel.parameter_bytes = kernel.parameters.back().offset + kernel.parameters.back().bytes;
  }
  kernel.max_threads = callee->text->max_threads;
  kernel.required_threads = callee->text->required_threads;
  kernel.cluster = callee->text->cluster;
  kernel.target = callee->module->target;
  kernel.linker = this;
  shared_floor_ = kSharedAddresses;
  kernel.entry = &decode(*callee);
  measure(kernel, definition->function);
  return &(kernels_[name] = std::move(kernel));
}

const ptx::Variable* Linker::variable(const std::string& name) const {
  const Definition* definition = lookup(nullptr, name);
  return definition != nullptr ? definition->variable : nullptr;
}

}  // namespace warpsim
