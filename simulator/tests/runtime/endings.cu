// Programs whose end is what is tested. The argument names one; test_endings.py says what follows.
// It is built with --default-stream per-thread.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

__device__ int counter = 5;

__global__ void greet() { printf("hello\n"); }
__global__ void bump() { ++counter; }
__global__ void churn(unsigned long long rounds) {
  for (unsigned long long i = 0; i < rounds; ++i) atomicAdd(&counter, 1);  // churn
}

__global__ void __launch_bounds__(256) count_multiprocessors() {
  asm("mov.u32 %0, %%nsmid;" : "=r"(counter));
}

struct Owner {
  ~Owner() { cudaFree(pointer); }
  void* pointer = nullptr;
} owner;

void* scratch;

void print_counter() {
  int value = 0;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  printf("%d\n", value);
}

void say_ready() {
  puts("ready");
  fflush(stdout);
}

void commit_a_fault() {
  cudaSetDevice(7);  // fault
}

const std::map<std::string, void (*)()> kPrograms = {
    {"greet",
     [] {
       greet<<<1, 2>>>();
       cudaDeviceSynchronize();
       puts("done");
     }},
    {"no_wait",
     [] {
       greet<<<1, 2>>>();  // no_wait
     }},
    {"global_owner", [] { cudaMalloc(&owner.pointer, 4096); }},
    {"leak",
     [] {
       cudaMalloc(&scratch, 8);  // leak
     }},
    {"reset",
     [] {
       bump<<<1, 1>>>();
       print_counter();
       cudaDeviceReset();
       print_counter();
     }},
    {"two_threads",
     [] {
       bump<<<1, 1>>>();
       std::thread([] {
         bump<<<1, 1>>>();  // two_threads
       }).join();
     }},
    {"unsupported",
     [] {
       cudaIpcCloseMemHandle(nullptr);  // unsupported
       puts("went on");
     }},
    {"many_faults",
     [] {
       cudaSetDevice(7);
       cudaSetDevice(8);
       cudaSetDevice(9);
     }},
    {"crash",
     [] {
       *static_cast<volatile int*>(scratch) = 1;  // crash
     }},
    {"children",
     [] {
       if (fork() == 0) exit(0);
       wait(nullptr);
       bump<<<1, 1>>>();
       printf("%d\n", system("true"));
     }},
    {"churn",
     [] {
       churn<<<1, 1>>>(1);
       cudaDeviceSynchronize();
       churn<<<1, 1>>>(~0ULL);
       say_ready();
       cudaDeviceSynchronize();
     }},
    {"allocations",
     [] {
       for (int i = 0; i < 3000; ++i) {
         if (cudaMalloc(&scratch, 1024) != cudaSuccess) exit(1);
         cudaFree(scratch);
       }
     }},
    {"device",
     [] {
       cudaDeviceProp gpu;
       cudaGetDeviceProperties(&gpu, 0);
       int clock = 0, blocks = 0;
       cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, 0);
       cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_multiprocessors, 256, 0);
       printf("%s|%d.%d|%zu|%zu|%d|%d|", gpu.name, gpu.major, gpu.minor, gpu.totalGlobalMem >> 20,
              gpu.sharedMemPerBlockOptin >> 10, clock, blocks);
       cudaLaunchCooperativeKernel(count_multiprocessors, blocks * gpu.multiProcessorCount, 256,
                                   nullptr);
       print_counter();
     }},
    {"vanish",
     [] {
       commit_a_fault();
       _exit(0);
     }},
    {"fault_and_wait",
     [] {
       commit_a_fault();
       say_ready();
       pause();
     }},
    {"host_loop",
     [] {
       say_ready();
       while (true) pause();  // host_loop
     }},
};

int main(int, char** argv) { kPrograms.at(argv[1])(); }
