// A weak definition of every function that NVIDIA's libraries export. Those that the simulator has
// take their place; the rest say `unsupported`.
#include <string>

#include "runtime/host/entry.h"

namespace {

// What each library returns for something it cannot do.
enum Status : int {
  cudart = cudaErrorNotSupported,
  cublas = 15,   // CUBLAS_STATUS_NOT_SUPPORTED
  curand = 999,  // CURAND_STATUS_INTERNAL_ERROR
  other = 1,
};

[[gnu::noinline]] int refuse(const char* name, Status status) {
  const warpsim::Body body = [&](warpsim::Runtime&) {
    warpsim::unsupported(
        std::string("the simulator does not have ") + name,
        "Run this program on a GPU. docs/simulator-runtime.md lists what is simulated.");
  };
  if (status == cudart) return warpsim::api_query(name, body);
  warpsim::library_call(name, body);
  return status;
}

}  // namespace

// The label names the symbol, so that the headers' declarations do not matter.
#define REFUSE(library, name)                                          \
  WARPSIM_EXPORT __attribute__((weak)) int refuse_##name() asm(#name); \
  int refuse_##name() { return refuse(#name, library); }

#include "toolkit_exports.inc"

// The ways into the libraries that bring a runtime of their own, and into the driver.
REFUSE(other, cuInit)
REFUSE(cublas, cublasLtMatmul)
REFUSE(cublas, cublasLtMatmulAlgoCheck)
REFUSE(cublas, cublasLtMatmulAlgoGetHeuristic)
REFUSE(cublas, cublasLtMatmulAlgoGetIds)
REFUSE(cublas, cublasLtMatmulAlgoInit)
REFUSE(cublas, cublasLtMatrixTransform)
REFUSE(other, cudnnCreate)
REFUSE(other, cufftCreate)
REFUSE(other, cufftPlan1d)
REFUSE(other, cufftPlan2d)
REFUSE(other, cufftPlan3d)
REFUSE(other, cufftPlanMany)
REFUSE(other, cusolverDnCreate)
REFUSE(other, cusolverSpCreate)
REFUSE(other, cusparseCreate)
REFUSE(other, ncclCommInitAll)
REFUSE(other, ncclCommInitRank)
