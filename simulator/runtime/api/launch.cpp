// Launching kernels and host functions.
#include <vector>

#include "runtime/host/entry.h"
#include "runtime/kernels/kernel_task.h"
#include "runtime/kernels/launch_check.h"
#include "runtime/work/tasks.h"

using namespace warpsim;

namespace {

// What stands between <<< and >>>. The trace is taken there: by the launch itself, the innermost
// line of the user's is that of the kernel's definition.
struct Configuration {
  LaunchShape shape;
  cudaStream_t stream;
  Trace trace;
};

struct Configurations {
  std::vector<Configuration> pushed;  // an argument of a launch may launch too
  Trace popped;
};

Configurations& configurations() {
  thread_local auto& configurations = *new Configurations;  // destructors may launch
  return configurations;
}

void launch(Runtime& rt, const void* function, const LaunchShape& shape, void** arguments,
            cudaStream_t handle, const Trace& trace) {
  Stream* target = nullptr;
  try {
    Stream& stream = *(target = &rt.streams[handle]);
    const int device = this_thread().device;
    const LoadedKernel& kernel = rt.modules.kernel(function, device);
    if (stream.device != device) {
      refuse_launch(*kernel.kernel, cudaErrorInvalidResourceHandle,
                    "a stream of device " + std::to_string(stream.device) + " while device " +
                        std::to_string(device) + " is current",
                    "Call cudaSetDevice first.");
    }
    rt.streams.submit(
        stream, std::make_shared<KernelTask>(rt, rt.repeats, kernel, shape, arguments), {}, trace);
  } catch (ApiError& error) {
    if (target != nullptr) spoil_capture(*target);
    if (error.fault) error.fault->where = host_line(trace);
    throw;
  }
}

void apply(const cudaLaunchAttribute& attribute, LaunchShape& shape) {
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative:
      shape.cooperative = attribute.val.cooperative != 0;
      return;
    case cudaLaunchAttributeClusterDimension:
      if (const auto& size = attribute.val.clusterDim; (size.x | size.y | size.z) != 0) {
        shape.cluster = {size.x, size.y, size.z};
      }
      return;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      shape.dependent = attribute.val.programmaticStreamSerializationAllowed != 0;
      return;
    // Hints.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributeMemSyncDomainMap:
      return;
    default:
      unsupported("the simulator lacks launch attribute " + std::to_string(attribute.id),
                  "Leave it out, or run this on a GPU.");
  }
}

}  // namespace

LaunchShape warpsim::shape_of(const cudaLaunchConfig_t& config) {
  LaunchShape shape{config.gridDim, config.blockDim, config.dynamicSmemBytes};
  require(config.numAttrs == 0 || config.attrs != nullptr, "the attributes are null");
  for (unsigned i = 0; i < config.numAttrs; ++i) apply(config.attrs[i], shape);
  return shape;
}

WARPSIM_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                    cudaStream_t stream) {
  configurations().pushed.push_back({{grid, block, shared_bytes}, stream, capture_trace()});
  return 0;
}

WARPSIM_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                      cudaStream_t* stream) {
  auto& [pushed, popped] = configurations();
  if (pushed.empty()) {
    return api_query("a launch", [](Runtime&) {
      fail(cudaErrorMissingConfiguration, "the kernel was called without <<<grid, block>>>");
    });
  }
  *grid = pushed.back().shape.grid;
  *block = pushed.back().shape.block;
  *shared_bytes = pushed.back().shape.dynamic_shared_bytes;
  *stream = pushed.back().stream;
  popped = std::move(pushed.back().trace);
  pushed.pop_back();
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  Trace trace = std::exchange(configurations().popped, {});
  if (trace.empty()) trace = capture_trace();
  return api_call(__func__, [&](Runtime& rt) {
    launch(rt, function, {grid, block, shared_bytes}, arguments, stream, trace);
  });
}

// A kernel's handle is the address of its host function.
WARPSIM_EXPORT cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

WARPSIM_EXPORT cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                                              void** arguments, size_t shared_bytes,
                                              cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, size_t shared_bytes,
                                        cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    launch(rt, function, {grid, block, shared_bytes, true}, arguments, stream, capture_trace());
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  return api_call(__func__, [&](Runtime& rt) {
    const LaunchShape shape = shape_of(pointee(config));
    launch(rt, function, shape, arguments, config->stream, capture_trace());
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.streams.submit(rt.streams[stream], host_task(rt.idle_runner, function, data));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api_call(__func__, [&](Runtime& rt) {
    require(callback != nullptr && flags == 0, "the callback is null, or the flags are not 0");
    refuse_in_capture(rt.streams[stream]);
    rt.streams.submit(rt.streams[stream], callback_task(rt.idle_runner, [=](cudaError_t status) {
                        callback(stream, status, data);
                      }));
  });
}
