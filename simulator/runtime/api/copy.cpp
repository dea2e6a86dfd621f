// The memcpy and memset functions.
#include "report/fault_text.h"
#include "runtime/buffers/copies.h"
#include "runtime/buffers/fills.h"
#include "runtime/host/entry.h"

using namespace warpsim;

namespace {

void check_symbol_direction(cudaMemcpyKind kind, cudaMemcpyKind usual) {
  if (kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault) return;
  fail(cudaErrorInvalidMemcpyDirection,
       host_fault("invalid-copy", "the copy's direction puts the symbol on the host", "",
                  "Leave the direction out. The argument before it is an offset in bytes."));
}

Copy to_symbol(Runtime& rt, const void* symbol, const void* from, size_t bytes, size_t offset,
               cudaMemcpyKind kind) {
  void* const to = in_symbol(rt.modules, symbol, offset, bytes);
  check_symbol_direction(kind, cudaMemcpyHostToDevice);
  return {rt, {to}, {from}, {bytes}, kind};
}

Copy from_symbol(Runtime& rt, void* to, const void* symbol, size_t bytes, size_t offset,
                 cudaMemcpyKind kind) {
  const void* const from = in_symbol(rt.modules, symbol, offset, bytes);
  check_symbol_direction(kind, cudaMemcpyDeviceToHost);
  return {rt, {to}, {from}, {bytes}, kind};
}

Copy between_peers(Runtime& rt, void* to, int to_device, const void* from, int from_device,
                   size_t bytes) {
  checked_device(to_device);
  checked_device(from_device);
  return {rt, {to}, {from}, {bytes}, cudaMemcpyDeviceToDevice};
}

Copy between_peers(Runtime& rt, const cudaMemcpy3DPeerParms& p) {
  checked_device(p.dstDevice);
  checked_device(p.srcDevice);
  return Copy(rt, cudaMemcpy3DParms{p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos, p.dstPtr,
                                    p.extent, cudaMemcpyDeviceToDevice});
}

Fill fill_3d(Runtime& rt, const cudaPitchedPtr& to, int value, const cudaExtent& extent) {
  return Fill(rt, {to.ptr, to.pitch, to.pitch * to.ysize},
              {extent.width, extent.height, extent.depth}, value);
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return api_call(__func__, [&](Runtime& rt) { Copy(rt, {to}, {from}, {bytes}, kind).run_sync(); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api_call(__func__,
                  [&](Runtime& rt) { Copy(rt, {to}, {from}, {bytes}, kind).run_async(stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return api_call(__func__, [&](Runtime& rt) {
    Copy(rt, {to, to_pitch}, {from, from_pitch}, {width, height}, kind).run_sync();
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    Copy(rt, {to, to_pitch}, {from, from_pitch}, {width, height}, kind).run_async(stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return api_call(__func__, [&](Runtime& rt) { Copy(rt, pointee(parameters)).run_sync(); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) { Copy(rt, pointee(parameters)).run_async(stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return api_call(
      __func__, [&](Runtime& rt) { to_symbol(rt, symbol, from, bytes, offset, kind).run_sync(); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    to_symbol(rt, symbol, from, bytes, offset, kind).run_async(stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return api_call(
      __func__, [&](Runtime& rt) { from_symbol(rt, to, symbol, bytes, offset, kind).run_sync(); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    from_symbol(rt, to, symbol, bytes, offset, kind).run_async(stream);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return api_call(__func__, [&](Runtime& rt) {
    between_peers(rt, to, to_device, from, from_device, bytes).run_sync();
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    between_peers(rt, to, to_device, from, from_device, bytes).run_async(stream);
  });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  return api_call(__func__,
                  [&](Runtime& rt) { between_peers(rt, pointee(parameters)).run_sync(); });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return api_call(__func__,
                  [&](Runtime& rt) { between_peers(rt, pointee(parameters)).run_async(stream); });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return api_call(__func__, [&](Runtime& rt) { Fill(rt, {to}, {bytes}, value).run_sync(); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) { Fill(rt, {to}, {bytes}, value).run_async(stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return api_call(__func__, [&](Runtime& rt) {
    Fill(rt, {to, pitch}, {width, height}, value).run_sync();
  });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    Fill(rt, {to, pitch}, {width, height}, value).run_async(stream);
  });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return api_call(__func__, [&](Runtime& rt) { fill_3d(rt, to, value, extent).run_sync(); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) { fill_3d(rt, to, value, extent).run_async(stream); });
}
