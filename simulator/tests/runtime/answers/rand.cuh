// cuRAND's generators.
#pragma once

#include "asking.cuh"

namespace rand_calls {

static unsigned* d;
static unsigned h[16384];
static void show(const char* g, const char* label, int status, int words) {
  cudaDeviceSynchronize();
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  unsigned sum = 0;
  for (int i = 0; i < words; ++i) sum = sum * 31 + h[i];
  printf("%s.%s status=%d first=%08x all=%08x\n", g, label, status, h[0], sum);
  cudaMemset(d, 0, sizeof h);
  cudaDeviceSynchronize();
}

// MT19937 is left out: on the CPU, seeding it takes seconds.
void ask() {
  cudaMalloc(&d, 2 * sizeof h);
  cudaMemset(d, 0, sizeof h);
  cudaStream_t s;
  cudaStreamCreate(&s);
  const struct {
    const char* name;
    curandRngType_t type;
  } all[] = {{"xorwow", CURAND_RNG_PSEUDO_XORWOW},
             {"mrg", CURAND_RNG_PSEUDO_MRG32K3A},
             {"mtgp", CURAND_RNG_PSEUDO_MTGP32},

             {"philox", CURAND_RNG_PSEUDO_PHILOX4_32_10},
             {"sobol32", CURAND_RNG_QUASI_SOBOL32},
             {"scrambled64", CURAND_RNG_QUASI_SCRAMBLED_SOBOL64}};
  for (const auto& [name, type] : all) {
    curandGenerator_t g;
    int status = curandCreateGenerator(&g, type);
    printf("%s.create %d\n", name, status);
    if (status) continue;
    printf("%s.seed %d\n", name, curandSetPseudoRandomGeneratorSeed(g, 1234));
    show(name, "bits", curandGenerate(g, d, 1001), 1001);
    show(name, "bits_again", curandGenerate(g, d, 9000), 9000);
    show(name, "uniform", curandGenerateUniform(g, (float*)d, 333), 333);
    show(name, "uniform_double", curandGenerateUniformDouble(g, (double*)d, 77), 154);
    status = curandGenerateNormal(g, (float*)d, 100, 0, 1);
    cudaMemcpy(h, d, 400, cudaMemcpyDeviceToHost);
    float f[100];
    memcpy(f, h, 400);
    printf("%s.normal status=%d %ld %ld\n", name, status, lroundf(f[0] * 100),
           lroundf(f[99] * 100));
    cudaMemset(d, 0, sizeof h);
    show(name, "bits_after_normal", curandGenerate(g, d, 10), 10);
    show(name, "poisson", curandGeneratePoisson(g, d, 64, 4.0), 64);
    show(name, "none", curandGenerate(g, d, 0), 0);
    printf("%s.normal_odd %d\n", name, curandGenerateNormal(g, (float*)d, 7, 0, 1));
    printf("%s.log_normal_odd %d\n", name, curandGenerateLogNormalDouble(g, (double*)d, 7, 0, 1));
    printf("%s.poisson_negative %d\n", name, curandGeneratePoisson(g, d, 4, -1.0));
    cudaMemset(d, 0, sizeof h);
    printf("%s.offset %d\n", name, curandSetGeneratorOffset(g, 5));
    show(name, "uniform_after_offset", curandGenerateUniform(g, (float*)d, 16), 16);
    curandDestroyGenerator(g);
    curandCreateGenerator(&g, type);
    printf("%s.ordering_dynamic %d\n", name,
           curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_DYNAMIC));
    curandDestroyGenerator(g);
  }
  for (int k : {0, 3}) {  // a captured generation, launched twice
    curandGenerator_t g;
    curandCreateGenerator(&g, all[k].type);
    curandSetStream(g, s);
    curandGenerate(g, d, 8192);
    cudaDeviceSynchronize();
    cudaGraph_t graph;
    cudaGraphExec_t x;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    const int status = curandGenerate(g, d, 8192);
    const cudaError_t end = cudaStreamEndCapture(s, &graph);
    printf("%s.capture %d %s\n", all[k].name, status, cudaGetErrorName(end));
    if (!end && !cudaGraphInstantiate(&x, graph)) {
      unsigned got[2];
      for (unsigned& v : got) {
        cudaGraphLaunch(x, s);
        cudaStreamSynchronize(s);
        cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost);
      }
      printf("%s.graph_gives_fresh_numbers %d\n", all[k].name, got[0] != got[1]);
    }
    cudaGetLastError();
    curandDestroyGenerator(g);
  }
  cudaFree(d);
}

}  // namespace rand_calls
