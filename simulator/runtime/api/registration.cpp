// What nvcc's generated code calls as the program starts (crt/host_runtime.h).
#include "runtime/host/entry.h"

using namespace warpsim;

namespace {

Modules::Module* module_of(void** handle) { return reinterpret_cast<Modules::Module*>(handle); }

}  // namespace

WARPSIM_EXPORT void** __cudaRegisterFatBinary(void* fat_binary) {
  const Entry entry;
  return reinterpret_cast<void**>(entry.rt.modules.add(fat_binary));
}

WARPSIM_EXPORT void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

// Modules stay loaded, for the work that is still queued.
WARPSIM_EXPORT void __cudaUnregisterFatBinary(void** /*module*/) {}

WARPSIM_EXPORT void __cudaRegisterFunction(void** module, const char* host_function, char*,
                                           const char* name, int, uint3*, uint3*, dim3*, dim3*,
                                           int*) {
  const Entry entry;
  entry.rt.modules.add_kernel(module_of(module), host_function, name);
}

WARPSIM_EXPORT void __cudaRegisterVar(void** module, char* host_variable, char*, const char* name,
                                      int, size_t, int, int) {
  const Entry entry;
  entry.rt.modules.add_variable(module_of(module), host_variable, name);
}

WARPSIM_EXPORT void __cudaRegisterManagedVar(void** module, void** host_pointer, char*,
                                             const char* name, int, size_t, int, int) {
  const Entry entry;
  entry.rt.modules.add_managed_variable(module_of(module), host_pointer, name);
}

// Called before host code first uses a __managed__ variable.
WARPSIM_EXPORT char __cudaInitModule(void** module) {
  const Body bind = [&](Runtime& rt) { rt.modules.bind_managed_variables(*module_of(module)); };
  return api_query(__func__, bind) == cudaSuccess ? 1 : 0;
}
