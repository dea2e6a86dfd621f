// Small programs around estimates. `scenes NAME` prints `key value` lines for test_scenes.py.
#include <cooperative_groups.h>
#include <cublas_v2.h>

#include <cstdio>
#include <functional>
#include <map>
#include <string>

namespace {

constexpr int kLarge = 1 << 24;

__global__ void scale(float* data, float factor) {
  data[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

__global__ void chain(float* data, long long steps) {
  float value = data[threadIdx.x];
  for (long long step = 0; step < steps; ++step) value = value * 0.5f + 1;
  data[threadIdx.x] = value;
}

__global__ void count(int* total, int* own) {
  atomicAdd(total, 1);
  ++own[blockIdx.x * blockDim.x + threadIdx.x];
}

__global__ void fill(int* data, int value) { data[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void repeat_as_told(const int* steps, float* out) {
  float value = 0;
  for (int step = steps[blockIdx.x]; step > 0; --step) value = value * 0.5f + 1;
  out[threadIdx.x] = value;
}

__global__ void allocate() { free(malloc(threadIdx.x + 1)); }

// Each block waits for the one before it.
__global__ void relay(volatile int* batons) {
  while (blockIdx.x > 0 && batons[blockIdx.x - 1] == 0) {
  }
  batons[blockIdx.x] = 1;
}

__global__ void meet(int meetings) {
  for (int i = 0; i < meetings; ++i) cooperative_groups::this_grid().sync();
}

template <typename T>
T* zeros(size_t count) {
  T* data;
  cudaMalloc(&data, count * sizeof(T));
  cudaMemset(data, 0, count * sizeof(T));
  return data;
}

void say(const char* key, double value) { std::printf("%s %.9g\n", key, value); }

int first_of(const int* data) {
  int value;
  cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

void time(const char* key, const std::function<void()>& work) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaDeviceSynchronize();
  cudaEventRecord(start);
  work();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  say(key, ms);
}

void exact_results() {
  int *total = zeros<int>(1), *own = zeros<int>(300 * 64);
  count<<<300, 64>>>(total, own);
  time("launch", [&] { count<<<300, 64>>>(total, own); });
  say("total", first_of(total));
  say("own", first_of(own + 150 * 64));
}

void streams() {
  float *data = zeros<float>(kLarge), *other = zeros<float>(kLarge), *host;
  cudaMallocHost(&host, 2 * sizeof(float) * kLarge);
  cudaStream_t one, two;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  const auto small = [&](cudaStream_t stream) {
    for (int i = 0; i < 3; ++i) chain<<<1, 32, 0, stream>>>(stream == one ? data : other, 100000);
  };
  const auto large = [&](cudaStream_t stream) {
    scale<<<kLarge / 256, 256, 0, stream>>>(stream == one ? data : other, 2);
  };
  const auto upload = [&](cudaStream_t stream) {
    cudaMemcpyAsync(stream == one ? data : other, host, sizeof(float) * kLarge, cudaMemcpyDefault,
                    stream);
  };
  time("small", [&] { small(one); });
  time("small_beside_small", [&] { small(one), small(two); });
  time("large", [&] { large(one); });
  time("large_beside_large", [&] { large(one), large(two); });
  time("upload", [&] { upload(one); });
  time("upload_beside_upload", [&] { upload(one), upload(two); });
  time("upload_beside_large", [&] { upload(one), large(two); });

  const auto tiny = [&] {
    for (int i = 0; i < 50; ++i) scale<<<1, 32, 0, one>>>(data, 1);
  };
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  tiny();
  cudaStreamEndCapture(one, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  time("tiny", tiny);
  time("tiny_in_graph", [&] { cudaGraphLaunch(executable, one); });
}

void large_launches() {
  int* steps = zeros<int>(kLarge);
  float* out = zeros<float>(32);
  time("short_loop", [&] { chain<<<1, 32>>>(out, 100000); });
  time("long_loop", [&] { chain<<<1, 32>>>(out, 100000000000); });
  out = zeros<float>(32);
  fill<<<kLarge / 256, 256>>>(steps, 100000);
  time("told_by_skipped", [&] { repeat_as_told<<<1, 32>>>(steps, out); });
  fill<<<kLarge / 256, 256>>>(steps, 7);
  say("flag", first_of(steps));
  time("told_again", [&] { repeat_as_told<<<1, 32>>>(steps, out); });
  relay<<<100000, 1>>>(zeros<int>(100000));
  int meetings = 20;
  void* arguments[] = {&meetings};
  cudaLaunchCooperativeKernel(meet, 132, 64, arguments);
  cudaDeviceSynchronize();
}

void libraries() {
  constexpr int kSide = 4096;
  float *a = zeros<float>(kLarge), *c = zeros<float>(kLarge), one = 1;
  cublasHandle_t blas;
  cublasCreate(&blas);
  time("sgemm", [&] {
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, a, kSide, a, kSide, &one,
                c, kSide);
  });
  time("saxpy", [&] { cublasSaxpy(blas, 64, &one, a, 1, c, 1); });
  allocate<<<1, 2>>>();
  cudaDeviceSynchronize();
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, void (*)()> scenes = {{"exact_results", exact_results},
                                                    {"streams", streams},
                                                    {"large_launches", large_launches},
                                                    {"libraries", libraries}};
  scenes.at(argv[1])();
}
