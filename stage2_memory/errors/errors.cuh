// What the steps about errors define. This header leaves common/common.cuh out, because in step 1
// you write its CUDA_CHECK yourself.
// The largest size that the check gives is n = 300,007.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

// Step 1: allocates two buffers on the device, and frees them again.
void try_buffers(std::size_t input_bytes, std::size_t output_bytes);

// Step 2: sets data[i] to i, with blocks of `block` threads. `data` is device memory.
void count_up(int* data, int n, int block);
