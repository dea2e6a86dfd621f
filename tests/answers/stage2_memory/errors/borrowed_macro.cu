// Wrong for step 1: it includes the macro that it should write.
#include "common/common.cuh"
#include "stage2_memory/errors/errors.cuh"

void try_buffers(std::size_t input_bytes, std::size_t output_bytes) {
  float *input = nullptr, *output = nullptr;
  CUDA_CHECK(cudaMalloc(&input, input_bytes));
  CUDA_CHECK(cudaMalloc(&output, output_bytes));
  CUDA_CHECK(cudaFree(input));
  CUDA_CHECK(cudaFree(output));
}

int main() { try_buffers(1, 1); }
