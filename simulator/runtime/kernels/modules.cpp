#include "runtime/kernels/modules.h"

#include <algorithm>
#include <new>

#include "ptx/parser.h"
#include "report/fault_text.h"
#include "runtime/base/api_error.h"
#include "runtime/kernels/assembler.h"
#include "runtime/kernels/fat_binary.h"

namespace warpsim {

struct Modules::Module {
  struct Initial {
    std::shared_ptr<Buffer> variable;
    std::vector<std::byte> bytes;  // the rest is zero
  };

  const void* fat_binary = nullptr;
  std::vector<std::shared_ptr<const ptx::Module>> ptx;
  std::map<std::string, Resources> resources;
  std::optional<Assembler> assembler;
  std::array<std::unique_ptr<Program>, kDeviceCount> programs;
  std::vector<Initial> initial_values;
  std::map<void**, const char*> managed_pointers;
  std::deque<Buffer*> managed;
  std::size_t constant_bytes = 0;
};

std::size_t LoadedKernel::max_dynamic_shared() const {
  const std::size_t usual = gpu->shared_per_block;
  return opted_in_shared.value_or(usual - std::min(usual, kernel->static_shared_bytes));
}

int LoadedKernel::max_threads() const {
  const int fit = largest_block(*gpu, registers);
  return kernel->max_threads == 0 ? fit : std::min(fit, static_cast<int>(kernel->max_threads));
}

int LoadedKernel::resident_blocks(int threads, std::size_t dynamic_shared) const {
  if (dynamic_shared > max_dynamic_shared()) return 0;
  constexpr std::array kPreferredCarveout = {100, 100, 0, 50};  // by cudaFuncCache
  return warpsim::resident_blocks(*gpu, threads, registers,
                                  kernel->static_shared_bytes + dynamic_shared,
                                  carveout >= 0 ? carveout : kPreferredCarveout.at(cache_config));
}

Modules::Modules(Memory& memory, const DeviceProfile& gpu) : memory_(memory), gpu_(gpu) {}
Modules::~Modules() = default;

Modules::Module* Modules::add(const void* fat_binary) {
  Module* module = modules_.emplace_back(std::make_unique<Module>()).get();
  module->fat_binary = fat_binary;
  return module;
}

void Modules::add_kernel(Module* module, const void* host_function, const char* name) {
  functions_[host_function] = {module, name};
  for (auto& loaded : kernels_) loaded.erase(host_function);  // a library took another's place
}

void Modules::add_variable(Module* module, const void* host_variable, const char* name) {
  variables_[host_variable] = {module, name};
}

void Modules::add_managed_variable(Module* module, void** host_pointer, const char* name) {
  module->managed_pointers[host_pointer] = name;
}

void Modules::bind_managed_variables(Module& module) {
  for (const auto& [pointer, name] : module.managed_pointers) {
    const Allocation* variable = load(module, 0).variable(name);
    if (variable == nullptr) continue;
    *pointer = pointer_to(variable->address);
    add_variable(&module, *pointer, name);
  }
}

void Modules::parse(Module& module) const {
  DeviceCode code = read_fat_binary(module.fat_binary, gpu_.arch());
  if (code.ptx.empty() && code.has_compressed_ptx) {
    unsupported("the program's PTX is compressed", "Compile with --no-compress.");
  }
  if (code.ptx.empty()) {
    unsupported("the program holds machine code but no PTX, which is what the simulator runs",
                "Compile with -arch=compute_80 -code=compute_80 --no-compress.");
  }
  std::vector<std::shared_ptr<const ptx::Module>> parsed;
  for (const std::string_view text : code.ptx) {
    try {
      parsed.push_back(std::make_shared<const ptx::Module>(ptx::parse(text)));
    } catch (const ptx::ParseError& error) {
      unsupported(std::string("the simulator cannot read the program's PTX: ") + error.what(),
                  "If the program has inline PTX, check that it assembles, with -arch=sm_80.");
    }
  }
  module.ptx = std::move(parsed);
  module.resources = std::move(code.resources);
  module.assembler.emplace(gpu_, code.assembler_options);
}

void Modules::instantiate(Module& module, int device) {
  const std::uint64_t first = memory_.next_serial();
  memory_.lend(module.managed);
  try {
    module.programs[device] = std::make_unique<Program>(module.ptx, memory_, device);
  } catch (const std::bad_alloc&) {
    fail(cudaErrorMemoryAllocation,
         host_fault("limit", "the program's __device__ variables do not fit in simulated memory",
                    "", "Make them smaller, or raise WARPSIM_MAX_MEMORY."));
  }
  module.constant_bytes = 0;
  for (const auto& variable : memory_.live_since(first)) {
    if (variable->kind == Allocation::Kind::kConstant) module.constant_bytes += variable->size;
    if (variable->kind == Allocation::Kind::kManaged) module.managed.push_back(variable.get());
    const std::byte* begin = variable->data;
    const std::byte* end = begin + variable->size;
    while (end > begin && end[-1] == std::byte{0}) --end;
    module.initial_values.push_back({variable, {begin, end}});
  }
}

Program& Modules::load(Module& module, int device) {
  if (module.ptx.empty()) parse(module);
  // Loading initialises the __managed__ variables, which all devices share: do it before any use.
  for (int other = 0; other < kDeviceCount; ++other) {
    const bool wanted = other == device || !module.managed_pointers.empty();
    if (wanted && !module.programs[other]) instantiate(module, other);
  }
  return *module.programs[device];
}

LoadedKernel& Modules::kernel(const void* host_function, int device) {
  auto& loaded = kernels_[device];
  if (const auto known = loaded.find(host_function); known != loaded.end()) return known->second;
  const auto registered = functions_.find(host_function);
  if (registered == functions_.end()) {
    fail(cudaErrorInvalidResourceHandle, "the function is not a __global__ kernel");
  }
  const auto [module, name] = registered->second;
  const Kernel* kernel = load(*module, device).kernel(name);
  if (kernel == nullptr) {
    unsupported(std::string("the program's PTX lacks the kernel ") + name,
                "Compile every file with -arch=compute_80 -code=compute_80 --no-compress.");
  }
  const auto [registers, stack_bytes] = module->resources[name];
  const std::size_t local_bytes = registers != 0 ? stack_bytes : kernel->local_bytes;
  LoadedKernel& result = loaded[host_function] = {&gpu_,
                                                  host_function,
                                                  name,
                                                  kernel,
                                                  registers,
                                                  local_bytes,
                                                  module->constant_bytes,
                                                  &*module->assembler,
                                                  {}};
  result.stack_frames = std::make_shared<std::map<std::string, std::size_t>>(
      stack_frames_of(module->resources, name));
  return result;
}

Buffer& Modules::variable(const void* symbol, int device) {
  const auto registered = variables_.find(symbol);
  Allocation* variable = nullptr;
  if (registered != variables_.end()) {
    variable = load(*registered->second.module, device).variable(registered->second.name);
  }
  if (variable == nullptr) {
    fail(cudaErrorInvalidSymbol,
         host_fault("invalid-pointer", "the symbol is no __device__ or __constant__ variable", "",
                    "Pass the variable itself: not its address, its name in quotes, or memory "
                    "from cudaMalloc."));
  }
  return static_cast<Buffer&>(*variable);
}

void Modules::reset(int device) {
  kernels_[device].clear();
  for (const auto& module : modules_) {
    for (const auto& [variable, bytes] : module->initial_values) {
      if (variable->device != device) continue;
      std::fill(std::copy(bytes.begin(), bytes.end(), variable->data),
                variable->data + variable->size, std::byte{0});
    }
  }
}

}  // namespace warpsim
