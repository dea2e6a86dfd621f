// Copies and fills. Each takes its `_us`, from event to event, plus its bytes at its `_gbs`.
#include <memory>
#include <string>
#include <vector>

#include "harness.cuh"

namespace {

constexpr size_t kHostBytes = 64 * kMB;
constexpr size_t kDeviceBytes = 512 * kMB;

using Pinned = std::unique_ptr<char, decltype(&cudaFreeHost)>;

Pinned pinned(size_t bytes) {
  char* memory = nullptr;
  check(cudaMallocHost(&memory, bytes));
  return {memory, cudaFreeHost};
}

void record_transfer(const std::string& name, size_t bytes, const std::function<void(size_t)>& move,
                     const char* function = __builtin_FUNCTION()) {
  const double fixed = median_ns([&] { move(4); });
  record((name + "_us").c_str(), fixed / 1e3, "us", __FILE__, function);
  record((name + "_gbs").c_str(), bytes / (median_ns([&] { move(bytes); }) - fixed), "GB/s",
         __FILE__, function);
}

auto copier(void* to, const void* from, cudaStream_t stream = nullptr) {
  return [=](size_t bytes) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream)); };
}

void host_copies() {
  const Pinned locked = pinned(kHostBytes);
  std::vector<char> pageable(kHostBytes);
  record_transfer("d2h_pinned", kHostBytes, copier(locked.get(), arena()));
  record_transfer("h2d_pinned", kHostBytes, copier(arena(), locked.get()));
  record_transfer("d2h_pageable", kHostBytes, copier(pageable.data(), arena()));
  record_transfer("h2d_pageable", kHostBytes, copier(arena(), pageable.data()));
}

// The rate each way. The events are in the default stream, which waits for both of the others.
void duplex() {
  const Pinned host = pinned(2 * kHostBytes);
  cudaStream_t up, down;
  check(cudaStreamCreate(&up));
  check(cudaStreamCreate(&down));
  const double ns = median_ns([&] {
    copier(arena(), host.get(), up)(kHostBytes);
    copier(host.get() + kHostBytes, arena() + kHostBytes, down)(kHostBytes);
  });
  record("duplex_gbs", kHostBytes / ns, "GB/s");
  check(cudaStreamDestroy(up));
  check(cudaStreamDestroy(down));
}

// A copy's rate counts each byte once, although it is both read and written.
void on_device() {
  char* upper = arena() + kDeviceBytes;
  record_transfer("memset", kDeviceBytes,
                  [&](size_t bytes) { check(cudaMemsetAsync(upper, 1, bytes)); });
  record_transfer("d2d", kDeviceBytes, copier(upper, arena()));
}

const Family family("copies", {host_copies, duplex, on_device});

}  // namespace
