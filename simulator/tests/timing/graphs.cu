// Irregular look-ups: hash-table probes, one level of breadth-first search and tree roots.
#include "timed.cuh"

__host__ __device__ unsigned slot_of(unsigned key, unsigned mask) {
  key *= 2654435761u;
  return (key ^ key >> 15) & mask;
}
unsigned key_of(unsigned i) { return mix(i) | 1; }
unsigned* table_of(int keys, unsigned slots) {
  std::vector<unsigned> table(slots);
  for (int i = 0; i < keys; ++i) {
    unsigned key = key_of(i), s = slot_of(key, slots - 1);
    while (table[s] && table[s] != key) s = (s + 1) % slots;
    table[s] = key;
  }
  return array<unsigned>(slots, [&](int i) { return table[i]; });
}

__global__ void probe(const unsigned* keys, const unsigned* table, unsigned mask, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned key = keys[i], s = slot_of(key, mask);
  while (table[s] && table[s] != key) s = (s + 1) & mask;
  out[i] = table[s] ? int(s) : -1;
}
__global__ void count_keys(const unsigned* keys, unsigned* table, unsigned mask, int* counts) {
  unsigned key = keys[blockIdx.x * blockDim.x + threadIdx.x], s = slot_of(key, mask);
  for (;; s = (s + 1) & mask) {
    unsigned old = atomicCAS(&table[s], 0, key);
    if (old == 0 || old == key) break;
  }
  atomicAdd(&counts[s], 1);
}
template <int kLanes>
__global__ void push(const int* start, const int* edge, const int* level, int* next) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, v = t / kLanes;
  if (level[v] != 1) return;
  for (int e = start[v] + t % kLanes; e < start[v + 1]; e += kLanes)
    if (level[edge[e]] < 0) next[edge[e]] = 2;
}
__global__ void pull(const int* start, const int* edge, const int* level, int* next) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (level[v] >= 0) return;
  for (int e = start[v]; e < start[v + 1]; ++e)
    if (level[edge[e]] == 1) {
      next[v] = 2;
      break;
    }
}
__global__ void roots(const int* parent, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, v = i;
  while (parent[v] != v) v = parent[v];
  out[i] = v;
}

int main() {
  const int n = 1 << 21, nodes = 1 << 19;
  unsigned* keys = array<unsigned>(n, key_of);
  unsigned *roomy = table_of(n, 4 * n), *crowded = table_of(n / 10 * 4, n / 2);
  int *out = zeros<int>(4 * n), edges = 0;
  int* start = array<int>(
      nodes + 1, [&](int v) { return edges += v ? (mix(v) % 100 ? 4 + mix(v) % 13 : 300) : 0; });
  int* edge = array<int>(edges, [&](int e) { return mix(e) % nodes; });
  int* level = array<int>(nodes, [](int v) { return unit(~v) < 0.15f ? 1 : -1; });
  int* parent = array<int>(n, [](int v) { return v < 64 ? v : mix(v) % v; });
  timed("probe 25% full", [&] { probe<<<n / 256, 256>>>(keys, roomy, 4 * n - 1, out); });
  timed("probe 80% full", [&] { probe<<<n / 256, 256>>>(keys, crowded, n / 2 - 1, out); });
  timed("count known keys", [&] { count_keys<<<n / 256, 256>>>(keys, roomy, 4 * n - 1, out); });
  timed("bfs push by thread", [&] { push<1><<<nodes / 256, 256>>>(start, edge, level, out); });
  timed("bfs push by warp", [&] { push<32><<<nodes / 8, 256>>>(start, edge, level, out); });
  timed("bfs pull", [&] { pull<<<nodes / 256, 256>>>(start, edge, level, out); });
  timed("union-find roots", [&] { roots<<<n / 256, 256>>>(parent, out); });
}
