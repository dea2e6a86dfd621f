// cuRAND's host API. The numbers come from cuRAND's own generators for the CPU, which need no GPU
// and give the same sequences; the simulator writes them to device memory in stream order.
#include "runtime/base/cuda_api.h"

#pragma GCC visibility push(default)
#include <curand.h>
#pragma GCC visibility pop

#include <algorithm>
#include <limits>

#include "libraries/matrix.h"
#include "runtime/base/real_runtime.h"
#include "runtime/host/entry.h"

using namespace warpsim;

namespace {

struct Generator {
  Generator(curandRngType_t type, bool for_host) : type(type), for_host(for_host) {}
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  ~Generator() {
    if (real != nullptr) WARPSIM_REAL(curandDestroyGenerator)(real);
  }

  // On a GPU, these make normal numbers only in pairs.
  [[nodiscard]] bool needs_pairs() const {
    return type == CURAND_RNG_PSEUDO_DEFAULT || type == CURAND_RNG_PSEUDO_XORWOW ||
           type == CURAND_RNG_PSEUDO_MRG32K3A;
  }

  curandRngType_t type;
  bool for_host;
  curandGenerator_t real = nullptr;
  cudaStream_t stream = nullptr;
};

Handles<curandGenerator_t, Generator>& generators() {
  static auto& generators =
      *new Handles<curandGenerator_t, Generator>("generator", cudaErrorInitializationError);
  return generators;
}

std::string reason_for(curandStatus_t status) {
  switch (status) {
    case CURAND_STATUS_LENGTH_NOT_MULTIPLE:
      return "the count must be even for normal numbers, and a multiple of a quasirandom "
             "generator's dimensions";
    case CURAND_STATUS_TYPE_ERROR:
      return "the generator is of the wrong type for it";
    default:
      return "the status is " + std::to_string(status);
  }
}

curandStatus_t call(const char* name, const std::function<curandStatus_t(Runtime&)>& body) {
  curandStatus_t status = CURAND_STATUS_LAUNCH_FAILURE;
  const int error = library_call(name, [&](Runtime& rt) {
    status = body(rt);
    if (status != CURAND_STATUS_SUCCESS) fail(cudaErrorInvalidValue, reason_for(status));
  });
  return error == cudaErrorInitializationError ? CURAND_STATUS_NOT_INITIALIZED : status;
}

curandStatus_t create(const char* name, curandGenerator_t* handle, curandRngType_t type,
                      bool for_host) {
  return call(name, [&](Runtime&) {
    const auto generator = std::make_shared<Generator>(type, for_host);
    curandGenerator_t& result = pointee(handle);
    const curandStatus_t status = WARPSIM_REAL(curandCreateGeneratorHost)(&generator->real, type);
    if (status == CURAND_STATUS_SUCCESS) result = generators().add(generator);
    return status;
  });
}

template <class Number, class Real, class... Parameters>
curandStatus_t generate(const char* name, Real* real, curandGenerator_t handle, Number* out,
                        std::size_t count, Parameters... parameters) {
  return call(name, [&](Runtime& rt) {
    const std::shared_ptr<Generator> owner = generators().share(handle);
    const Generator& generator = *owner;
    if (generator.for_host) {
      rt.guard.lift();
      return real(generator.real, out, count, parameters...);
    }
    // Normal numbers are those that take two parameters.
    if (sizeof...(parameters) == 2 && generator.needs_pairs() && count % 2 != 0) {
      return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    }
    const auto rows = static_cast<std::int64_t>(
        std::min<std::size_t>(count, std::numeric_limits<std::int64_t>::max()));
    const Matrix output(rt.memory, "the output", out, sizeof(Number) == 4 ? CUDA_R_32F : CUDA_R_64F,
                        rows, 1, 0);
    if (rt.dry_run) return CURAND_STATUS_SUCCESS;
    const auto numbers = std::make_shared<std::vector<Number>>(count);
    const curandStatus_t status = real(generator.real, numbers->data(), count, parameters...);
    if (status == CURAND_STATUS_SUCCESS) {
      submit_call(rt.streams, generator.stream, {}, {output},
                  [=](const Work& work) {
                    output.write_bytes(numbers->data());
                    // A graph gives fresh numbers at each launch.
                    if (work.from_graph) real(owner->real, numbers->data(), count, parameters...);
                  },
                  {"curand_per_ns", static_cast<double>(count)});
    }
    return status;
  });
}

}  // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t* handle, curandRngType_t type) {
  return create(__func__, handle, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* handle, curandRngType_t type) {
  return create(__func__, handle, type, true);
}

// It frees device memory, and so waits for the device.
curandStatus_t curandDestroyGenerator(curandGenerator_t handle) {
  return call(__func__, [&](Runtime& rt) {
    const bool for_host = generators()[handle].for_host;
    generators().remove(handle);
    if (!for_host) rt.streams.wait_for_device(this_thread().device);
    return CURAND_STATUS_SUCCESS;
  });
}

curandStatus_t curandSetStream(curandGenerator_t handle, cudaStream_t stream) {
  return call(__func__, [&](Runtime&) {
    generators()[handle].stream = stream;
    return CURAND_STATUS_SUCCESS;
  });
}

// The dynamic ordering leaves the order to the GPU, so the default will do. The CPU's lack it.
curandStatus_t curandSetGeneratorOrdering(curandGenerator_t handle, curandOrdering_t ordering) {
  return call(__func__, [&](Runtime&) {
    const Generator& generator = generators()[handle];
    const bool may_be_dynamic = !generator.for_host && generator.type != CURAND_RNG_PSEUDO_MT19937;
    if (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && may_be_dynamic)
      ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
    return WARPSIM_REAL(curandSetGeneratorOrdering)(generator.real, ordering);
  });
}

// clang-format off
#define PASS_ON(name, parameters, ...) \
  curandStatus_t name parameters {     \
    return call(#name, [&](Runtime&) { return WARPSIM_REAL(name)(__VA_ARGS__); }); \
  }
#define SETTING(name, Value) \
  PASS_ON(name, (curandGenerator_t handle, Value value), generators()[handle].real, value)
#define GENERATE(name, Number)                                              \
  curandStatus_t name(curandGenerator_t handle, Number* out, size_t count) { \
    return generate(#name, WARPSIM_REAL(name), handle, out, count);          \
  }
#define GENERATE_NORMAL(name, Real)                                                                 \
  curandStatus_t name(curandGenerator_t handle, Real* out, size_t count, Real mean, Real spread) { \
    return generate(#name, WARPSIM_REAL(name), handle, out, count, mean, spread);                  \
  }

SETTING(curandSetPseudoRandomGeneratorSeed, unsigned long long)
SETTING(curandSetGeneratorOffset, unsigned long long)
SETTING(curandSetQuasiRandomGeneratorDimensions, unsigned)
PASS_ON(curandGenerateSeeds, (curandGenerator_t handle), generators()[handle].real)
PASS_ON(curandGetVersion, (int* version), version)
PASS_ON(curandGetDirectionVectors32,
        (curandDirectionVectors32_t* vectors[], curandDirectionVectorSet_t set), vectors, set)
PASS_ON(curandGetDirectionVectors64,
        (curandDirectionVectors64_t* vectors[], curandDirectionVectorSet_t set), vectors, set)
PASS_ON(curandGetScrambleConstants32, (unsigned** constants), constants)
PASS_ON(curandGetScrambleConstants64, (unsigned long long** constants), constants)
GENERATE(curandGenerate, unsigned)
GENERATE(curandGenerateLongLong, unsigned long long)
GENERATE(curandGenerateUniform, float)
GENERATE(curandGenerateUniformDouble, double)
GENERATE_NORMAL(curandGenerateNormal, float)
GENERATE_NORMAL(curandGenerateNormalDouble, double)
GENERATE_NORMAL(curandGenerateLogNormal, float)
GENERATE_NORMAL(curandGenerateLogNormalDouble, double)
// clang-format on

curandStatus_t curandGeneratePoisson(curandGenerator_t handle, unsigned* out, size_t count,
                                     double lambda) {
  return generate(__func__, WARPSIM_REAL(curandGeneratePoisson), handle, out, count, lambda);
}
