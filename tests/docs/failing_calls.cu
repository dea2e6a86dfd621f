// Makes mistakes from docs/troubleshooting.md, one fault each, and prints the error that it gets.
#include <cassert>
#include <cstdio>

__constant__ float table[4];

__global__ void store(float* out) { *out = 1; }
__global__ void store_wide(float4* out) { *out = make_float4(1, 2, 3, 4); }
__global__ void insist(int n) { assert(n > 0); }

void show(cudaError_t error) {
  std::printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
}

float* zeros() {
  float* device = nullptr;
  cudaMalloc(&device, 64);
  cudaMemset(device, 0, 64);
  return device;
}

void refused_calls(float* device) {
  float host[64] = {};
  store<<<1, 2048>>>(device);
  show(cudaGetLastError());
  void* arguments[] = {&device};
  show(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(store), 1 << 20, 32, arguments));
  show(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
  show(cudaFree(host));
  float* huge = nullptr;
  show(cudaMalloc(&huge, static_cast<size_t>(-4)));
  show(cudaMemcpyToSymbol("table", host, sizeof table));

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  show(cudaEventElapsedTime(host, start, stop));
  cudaEventRecord(start);
  store<<<1, 1>>>(device);
  cudaEventRecord(stop);
  show(cudaEventElapsedTime(host, start, stop));

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  show(cudaStreamSynchronize(stream));
  cudaStreamEndCapture(stream, &graph);
  cudaFree(device);
}

// Nothing cures a kernel's error, so each run has one: the one that its argument numbers.
int main(int, char** argv) {
  if (*argv[1] == '0') refused_calls(zeros());
  if (*argv[1] == '0') store<<<1, 1>>>(nullptr);
  if (*argv[1] == '1') store_wide<<<1, 1>>>(reinterpret_cast<float4*>(zeros() + 1));
  if (*argv[1] == '2') insist<<<1, 1>>>(0);
  show(cudaDeviceSynchronize());
}
