// Thrust sort_by_key and reduce_by_key total values per key, and copy_if with a functor keeps the
// large totals. remove_if and unique then compact in place, over several blocks. With an argument,
// it makes a mistake instead.
#include <cuda_runtime.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <vector>
#define CK(x)                                                           \
  do {                                                                  \
    cudaError_t e_ = (x);                                               \
    if (e_ != cudaSuccess) {                                            \
      printf("line %d: %s\nwrong\n", __LINE__, cudaGetErrorString(e_)); \
      exit(1);                                                          \
    }                                                                   \
  } while (0)
struct Above {
  int limit;
  __host__ __device__ bool operator()(int v) const { return v > limit; }
};
// With a comparison of its own, Thrust sorts by merging, in dependent launches.
struct Later {
  __device__ bool operator()(int a, int b) const { return a > b; }
};
bool run() {
  const int n = 900, limit = 700;
  std::vector<int> k(n), v(n), want_keys, want_sums, want_large;
  std::map<int, int> totals;
  for (int i = 0; i < n; i++) {
    k[i] = (i * i + 3 * i) % 61 - 30;
    v[i] = i * 7 % 50;
    totals[k[i]] += v[i];
  }
  for (auto [key, sum] : totals) {
    want_keys.push_back(key);
    want_sums.push_back(sum);
    if (sum > limit) want_large.push_back(sum);
  }
  thrust::device_vector<int> keys(k.begin(), k.end()), values(v.begin(), v.end()), heads(n),
      sums(n), large(n);
  thrust::sort_by_key(keys.begin(), keys.end(), values.begin());
  auto ends =
      thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), heads.begin(), sums.begin());
  auto large_end = thrust::copy_if(sums.begin(), ends.second, large.begin(), Above{limit});
  std::vector<int> got_keys(ends.first - heads.begin()), got_sums(got_keys.size()),
      got_large(large_end - large.begin());
  thrust::copy(heads.begin(), ends.first, got_keys.begin());
  thrust::copy(sums.begin(), ends.second, got_sums.begin());
  thrust::copy(large.begin(), large_end, got_large.begin());
  std::vector<int> digits(20000);
  for (size_t i = 0; i < digits.size(); i++) digits[i] = i % 10;
  thrust::device_vector<int> kept(digits.begin(), digits.end());
  if (thrust::remove_if(kept.begin(), kept.end(), Above{2}) != kept.begin() + 6000) return false;
  // The first blocks keep all their elements, and the rest only some.
  for (int i = 0; i < 20000; i++) digits[i] = i < 10000 ? i : i / 4;
  kept = digits;
  if (thrust::unique(kept.begin(), kept.end()) != kept.begin() + 12500) return false;
  thrust::sort(kept.begin(), kept.begin() + 12500, Later{});
  if (kept[0] != 9999) return false;
  return got_keys == want_keys && got_sums == want_sums && got_large == want_large;
}
void transform_over_its_own_input() {
  thrust::device_vector<int> data(30000);
  const auto first = data.begin();
  thrust::transform(first, first + 20000, first + 10000, Above{-1});  // <- here
}
int main(int count, char**) {
  if (count > 1) transform_over_its_own_input();
  bool good = false;
  try {
    good = run();
  } catch (const std::exception& e) {
    puts(e.what());
  }
  CK(cudaDeviceSynchronize());
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
