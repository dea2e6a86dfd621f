// With --default-stream per-thread, the header renames each function that may use the default
// stream. The renamed one is the plain one, with another meaning for a null stream.
#include <cstdint>
#include <utility>

#include "runtime/base/thread.h"

namespace {

using Word = std::uintptr_t;

template <class Call>
cudaError_t per_thread(Call call) {
  cudaStream_t& meaning = warpsim::this_thread().default_stream;
  cudaStream_t before = std::exchange(meaning, cudaStreamPerThread);
  const cudaError_t status = call();
  meaning = before;
  return status;
}

}  // namespace

// Both names are bound by label, so one list of parameters serves every toolkit. A Word stands for
// any pointer or integer, which all travel alike.
#define PER_THREAD(name, suffix, parameters, arguments)            \
  extern "C" cudaError_t plain_##name parameters asm(#name);       \
  WARPSIM_EXPORT_AS(name##suffix, per_thread_##name, parameters) { \
    return per_thread([&] { return plain_##name arguments; });     \
  }

// CUDA 12's header renames it, and both names are wanted.
#undef cudaStreamGetCaptureInfo

// clang-format off
#define WORDS_1(name, suffix) PER_THREAD(name, suffix, (Word a), (a))
#define WORDS_2(name, suffix) PER_THREAD(name, suffix, (Word a, Word b), (a, b))
#define WORDS_3(name, suffix) PER_THREAD(name, suffix, (Word a, Word b, Word c), (a, b, c))
#define WORDS_4(name, suffix) PER_THREAD(name, suffix, (Word a, Word b, Word c, Word d), (a, b, c, d))
#define WORDS_5(name, suffix) \
  PER_THREAD(name, suffix, (Word a, Word b, Word c, Word d, Word e), (a, b, c, d, e))
#define WORDS_6(name, suffix) \
  PER_THREAD(name, suffix, (Word a, Word b, Word c, Word d, Word e, Word f), (a, b, c, d, e, f))
#define WORDS_7(name, suffix) \
  PER_THREAD(name, suffix, (Word a, Word b, Word c, Word d, Word e, Word f, Word g), \
             (a, b, c, d, e, f, g))
#define LAUNCH(name) \
  PER_THREAD(name, _ptsz, (Word a, dim3 b, dim3 c, Word d, Word e, Word f), (a, b, c, d, e, f))

LAUNCH(__cudaLaunchKernel)
LAUNCH(cudaLaunchCooperativeKernel)
LAUNCH(cudaLaunchKernel)
WORDS_2(cudaEventRecord, _ptsz)
WORDS_3(cudaEventRecordWithFlags, _ptsz)
WORDS_2(cudaFreeAsync, _ptsz)
WORDS_2(cudaGraphLaunch, _ptsz)
WORDS_2(cudaGraphUpload, _ptsz)
WORDS_3(cudaLaunchHostFunc, _ptsz)
WORDS_3(cudaLaunchKernelExC, _ptsz)
WORDS_3(cudaMallocAsync, _ptsz)
WORDS_4(cudaMallocFromPoolAsync, _ptsz)
WORDS_5(cudaMemPrefetchAsync, _ptsz)
WORDS_5(cudaMemPrefetchAsync_v2, _ptsz)
WORDS_4(cudaMemcpy, _ptds)
WORDS_7(cudaMemcpy2D, _ptds)
PER_THREAD(cudaMemcpy2DAsync, _ptsz,
           (Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h), (a, b, c, d, e, f, g, h))
WORDS_1(cudaMemcpy3D, _ptds)
WORDS_2(cudaMemcpy3DAsync, _ptsz)
WORDS_1(cudaMemcpy3DPeer, _ptds)
WORDS_2(cudaMemcpy3DPeerAsync, _ptsz)
WORDS_5(cudaMemcpyAsync, _ptsz)
WORDS_5(cudaMemcpyFromSymbol, _ptds)
WORDS_6(cudaMemcpyFromSymbolAsync, _ptsz)
WORDS_5(cudaMemcpyToSymbol, _ptds)
WORDS_6(cudaMemcpyToSymbolAsync, _ptsz)
WORDS_3(cudaMemset, _ptds)
WORDS_5(cudaMemset2D, _ptds)
WORDS_6(cudaMemset2DAsync, _ptsz)
PER_THREAD(cudaMemset3D, _ptds, (cudaPitchedPtr a, Word b, cudaExtent c), (a, b, c))
PER_THREAD(cudaMemset3DAsync, _ptsz, (cudaPitchedPtr a, Word b, cudaExtent c, Word d), (a, b, c, d))
WORDS_4(cudaMemsetAsync, _ptsz)
WORDS_4(cudaStreamAddCallback, _ptsz)
WORDS_4(cudaStreamAttachMemAsync, _ptsz)
WORDS_2(cudaStreamBeginCapture, _ptsz)
WORDS_2(cudaStreamEndCapture, _ptsz)
WORDS_3(cudaStreamGetAttribute, _ptsz)
WORDS_7(cudaStreamGetCaptureInfo, _ptsz)
WORDS_6(cudaStreamGetCaptureInfo_v2, _ptsz)
WORDS_2(cudaStreamGetDevice, _ptsz)
WORDS_2(cudaStreamGetFlags, _ptsz)
WORDS_2(cudaStreamGetId, _ptsz)
WORDS_2(cudaStreamGetPriority, _ptsz)
WORDS_2(cudaStreamIsCapturing, _ptsz)
WORDS_1(cudaStreamQuery, _ptsz)
WORDS_3(cudaStreamSetAttribute, _ptsz)
WORDS_1(cudaStreamSynchronize, _ptsz)
WORDS_3(cudaStreamWaitEvent, _ptsz)
// clang-format on
