// What a step's main() needs around the step: device memory that frees itself, and two stopwatches.
#pragma once

#include "common/common.cuh"
#include "common/device_buffer.cuh"

// Calls `work` twice and times the second call, since the first also loads the kernels.
template <typename Function>
float milliseconds_on_gpu(Function work) {
  work();
  GpuTimer timer;
  timer.start();
  work();
  return timer.stop_ms();
}

template <typename Function>
float milliseconds_on_cpu(Function work) {
  CpuTimer timer;
  timer.start();
  work();
  return timer.stop_ms();
}
