// Copies, fills and host registration, at the corners of their arguments.
#pragma once

#include "asking.cuh"

namespace copies_calls {

__device__ int symbol[16];
static unsigned char host[16384], back[16384];
static unsigned char* d;
static unsigned hash(const unsigned char* p) {
  unsigned h = 0;
  for (int i = 0; i < 16384; ++i) h = h * 31 + p[i];
  return h;
}
// Every copy stays well inside both 16 KB buffers, whatever the runtime makes of it.
static void three(const char* label, size_t pitch, size_t xsize, size_t ysize, cudaPos at,
                  cudaExtent extent) {
  cudaMemset(d, 0, 16384);
  cudaMemcpy3DParms p = {};
  p.srcPtr = make_cudaPitchedPtr(host, 64, 64, 8);
  p.dstPtr = make_cudaPitchedPtr(d, pitch, xsize, ysize);
  p.dstPos = at;
  p.extent = extent;
  p.kind = cudaMemcpyHostToDevice;
  STATUS(label, cudaMemcpy3D(&p));
  cudaMemcpy(back, d, 16384, cudaMemcpyDeviceToHost);
  printf("%s.hash %08x\n", label, hash(back));
}
static void fill(const char* label, size_t pitch, size_t ysize, cudaExtent extent) {
  cudaMemset(d, 0, 16384);
  STATUS(label, cudaMemset3D(make_cudaPitchedPtr(d, pitch, extent.width, ysize), 7, extent));
  cudaMemcpy(back, d, 16384, cudaMemcpyDeviceToHost);
  printf("%s.hash %08x\n", label, hash(back));
}

void ask() {
  for (int i = 0; i < 16384; ++i) host[i] = i * 7 + i / 256 + 1;
  cudaMalloc(&d, 16384);
  cudaMemset(d, 0, 16384);
  three("3d.plain", 64, 64, 8, {0, 0, 0}, {32, 4, 2});
  three("3d.ysize_below_height", 64, 64, 2, {0, 0, 0}, {32, 4, 2});
  three("3d.ysize_zero", 64, 64, 0, {0, 0, 0}, {32, 4, 2});
  three("3d.ysize_zero_depth1", 64, 64, 0, {0, 0, 0}, {32, 4, 1});
  three("3d.x_plus_width_past_pitch", 64, 64, 8, {48, 0, 0}, {32, 4, 2});
  three("3d.y_plus_height_past_ysize", 64, 64, 8, {0, 6, 0}, {32, 4, 2});
  three("3d.xsize_small", 64, 4, 8, {0, 0, 0}, {32, 4, 2});
  three("3d.pitch_small", 16, 16, 8, {0, 0, 0}, {32, 4, 2});
  three("3d.pitch_zero_one_row", 0, 0, 0, {0, 0, 0}, {32, 1, 1});
  three("3d.depth_zero", 64, 64, 8, {0, 0, 0}, {32, 4, 0});
  fill("set3d.plain", 64, 8, {32, 4, 2});
  fill("set3d.ysize_below_height", 64, 2, {32, 4, 2});
  fill("set3d.ysize_zero", 64, 0, {32, 4, 2});
  fill("set3d.pitch_small", 16, 8, {32, 4, 2});
  {
    cudaMemcpy3DParms p = {};
    STATUS("3d.all_zero", cudaMemcpy3D(&p));
  }
  STATUS("2d.one_row_pitch_small", cudaMemcpy2D(d, 8, host, 8, 32, 1, cudaMemcpyHostToDevice));
  STATUS("2d.one_row_pitch_zero", cudaMemcpy2D(d, 0, host, 0, 32, 1, cudaMemcpyHostToDevice));
  STATUS("2d.one_row_pitch_huge",
         cudaMemcpy2D(d, size_t(1) << 32, host, 64, 32, 1, cudaMemcpyHostToDevice));
  STATUS("2d.source_pitch_zero", cudaMemcpy2D(d, 64, host, 0, 32, 4, cudaMemcpyHostToDevice));
  STATUS("2d.no_rows_pitch_small", cudaMemcpy2D(d, 8, host, 8, 32, 0, cudaMemcpyHostToDevice));
  STATUS("set2d.one_row_pitch_small", cudaMemset2D(d, 8, 1, 32, 1));
  STATUS("set2d.pitch_small", cudaMemset2D(d, 8, 1, 32, 2));
  STATUS("set2d.odd_pitch", cudaMemset2D(d + 1, 33, 1, 31, 3));
  STATUS("copy.zero_null", cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  STATUS("copy.zero_bad_kind", cudaMemcpy(d, host, 0, (cudaMemcpyKind)7));
  STATUS("copy.bad_kind", cudaMemcpy(d, host, 4, (cudaMemcpyKind)7));
  STATUS("set.zero_null", cudaMemset(nullptr, 0, 0));
  STATUS("symbol.zero_past_end", cudaMemcpyToSymbol(symbol, host, 0, 128));
  STATUS("symbol.zero_at_end", cudaMemcpyToSymbol(symbol, host, 0, 64));
  STATUS("symbol.zero_not_symbol", cudaMemcpyToSymbol((const void*)host, host, 0));
  STATUS("symbol.past_end", cudaMemcpyToSymbol(symbol, host, 8, 60));
  STATUS("symbol.host_to_host", cudaMemcpyToSymbol(symbol, host, 4, 0, cudaMemcpyHostToHost));
  STATUS("symbol.default", cudaMemcpyToSymbol(symbol, d, 4, 0, cudaMemcpyDefault));
  STATUS("peer.same_device", cudaMemcpyPeer(d, 0, d + 64, 0, 16));
  void* p = (void*)1;
  size_t pitch = 1;
  STATUS("pitch.zero_width", cudaMallocPitch(&p, &pitch, 0, 4));
  VALUE("pitch.zero_width.null", !p);
  VALUE("pitch.zero_width.pitch", pitch);
  p = (void*)1;
  pitch = 1;
  STATUS("pitch.zero_height", cudaMallocPitch(&p, &pitch, 100, 0));
  VALUE("pitch.zero_height.null", !p);
  VALUE("pitch.zero_height.pitch", pitch);
  p = (void*)1;
  STATUS("malloc.impossible", cudaMalloc(&p, size_t(1) << 60));
  VALUE("malloc.impossible.null", !p);
  p = (void*)1;
  STATUS("host.zero", cudaMallocHost(&p, 0));
  VALUE("host.zero.null", !p);
  unsigned char* pinned;
  cudaMallocHost(&pinned, 4096);
  unsigned flags = 99;
  STATUS("pinned.flags", cudaHostGetFlags(&flags, pinned));
  VALUE("pinned.flags.value", flags);
  STATUS("pinned.register_again", cudaHostRegister(pinned, 4096, 0));
  STATUS("pinned.unregister", cudaHostUnregister(pinned));
  alignas(4096) static unsigned char page[3 * 4096];
  {
    cudaError_t e = cudaHostRegister(page, 4096, 0x80);
    printf("register.bad_flag %s\n", cudaGetErrorName(e));
    if (!e) cudaHostUnregister(page);
    cudaGetLastError();
  }
  STATUS("register.first", cudaHostRegister(page + 4096, 100, 0));
  {
    cudaError_t e = cudaHostRegister(page + 4096 + 200, 100, 0);
    printf("register.same_page %s\n", cudaGetErrorName(e));
    if (!e) cudaHostUnregister(page + 4096 + 200);
    cudaGetLastError();
  }
  STATUS("register.copy_runs_out", cudaMemcpy(d, page + 4096, 200, cudaMemcpyHostToDevice));
  STATUS("register.copy_runs_in", cudaMemcpy(d, page + 4000, 150, cudaMemcpyHostToDevice));
  STATUS("register.copy_just_after", cudaMemcpy(d, page + 4096 + 100, 50, cudaMemcpyHostToDevice));
  STATUS("register.unregister_inside", cudaHostUnregister(page + 4096 + 8));
  STATUS("register.unregister", cudaHostUnregister(page + 4096));
  STATUS("register.unregister_again", cudaHostUnregister(page + 4096));
  cudaPointerAttributes a = {};
  STATUS("attributes.null", cudaPointerGetAttributes(&a, nullptr));
  VALUE("attributes.null.type", a.type);
  VALUE("attributes.null.device", a.device);
  STATUS("free.host_null", cudaFreeHost(nullptr));
  cudaFreeHost(pinned);
  cudaFree(d);
}

}  // namespace copies_calls
