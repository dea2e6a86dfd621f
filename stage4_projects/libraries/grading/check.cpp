// Grades the libraries steps: right answers, and the library doing the work.
#include "common/check/check.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "stage2_memory/matmul/grading/check_product.h"
#include "stage4_projects/libraries/darts.cuh"
#include "stage4_projects/libraries/gemm.cuh"
#include "stage4_projects/libraries/schedule.cuh"

using namespace warpwise;
using warpsim::Operation;

namespace {

constexpr int kMostDarts = 50'000'017;

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

// What the calls of a library's functions read and wrote, of those with `part` in their name.
std::size_t bytes_handled_by(const Run& result, const char* part) {
  std::size_t bytes = 0;
  for (const Operation& call : result.operations) {
    if (call.kind == Operation::Kind::kLibraryCall && contains(call.name, part)) {
      bytes += call.bytes;
    }
  }
  return bytes;
}

// A few numbers may cross: a total, say.
void expect_data_stays_on_device(const Run& result) {
  constexpr std::size_t kFewBytes = 64;
  for (const Operation& copy : result.operations) {
    const bool crosses = copy.direction == Operation::Direction::kDeviceToHost ||
                         copy.direction == Operation::Direction::kHostToDevice;
    if (!crosses || copy.bytes <= kFewBytes) continue;
    refuse(format("%zu bytes are copied between host and device, but this step needs no such copy",
                  copy.bytes),
           "The library works on device memory, where the data already is.", copy.where);
  }
}

// Step 1.

Run multiply(int m, int n, int k) {
  const Cublas cublas;
  const Input<float> a("a", random_floats(m * k, 1));
  const Input<float> b("b", random_floats(k * n, 2));
  Output<float> c("c", m, n);
  Run result = run(format("m = %d, n = %d, k = %d", m, n, k),
                   [&] { gemm(cublas.handle, a, b, c, m, n, k); });

  const float* first = a.host().data();
  const float* second = b.host().data();
  if (m > 1 && m == n && n == k && !compare(c, matmul_cpu<double>(second, first, m, n, k), 1e-3)) {
    refuse(
        "`c` is B A, not A B",
        "cuBLAS takes a row-major matrix for its transpose. Ask it for the transpose of C, which "
        "is the\ntranspose of B times the transpose of A.");
  }
  std::vector<double> tolerance =
      matmul_cpu<double>(absolute(a.host()).data(), absolute(b.host()).data(), m, n, k);
  for (double& magnitude : tolerance) magnitude = sum_tolerance(k, magnitude);
  expect_close(c, matmul_cpu<double>(first, second, m, n, k), tolerance);
  return result;
}

// Steps 2 and 3.

struct Throw {
  Run run;
  unsigned hits = 0;
};

Throw throw_and_count(int n, float radius, int seed) {
  const std::string label = format("n = %d, radius %g, seed %d", n, radius, seed);
  Output<unsigned> hits("hits", 1);
  Throw result;
  if (step() == Step::kCurandHost) {
    const DeviceArray<float> xy("xy", std::size_t{2} * n);
    result.run = run(label, [&] {
      curandGenerator_t generator = make_generator(seed);
      if (generator == nullptr) {
        refuse("make_generator returns no generator", "Make one with curandCreateGenerator.");
      }
      throw_stored_darts(generator, xy, n, radius, hits);
      CURAND_CHECK(curandDestroyGenerator(generator));
    });
  } else {
    result.run = run(label, [&] { throw_darts(seed, n, radius, hits); });
  }
  result.hits = hits.download()[0];
  if (result.hits == poison<unsigned>()) {
    refuse("`hits` was never written", "Clear it, and let a kernel add the hits to it.");
  }
  return result;
}

// A radius of 2 takes in the whole square, so this count is exact.
void expect_every_dart_thrown(int n) {
  const unsigned hits = throw_and_count(n, 2, 1).hits;
  if (hits == static_cast<unsigned>(n)) return;
  refuse(format("%u darts hit, where all %d must", hits, n),
         "This target covers the unit square. Throw exactly n darts, with both coordinates "
         "between 0 and 1.");
}

Throw expect_likely_count(int n, float radius, int seed) {
  Throw result = throw_and_count(n, radius, seed);
  const Odds odds(n, radius);
  if (std::fabs(result.hits - odds.mean) <= odds.tolerance()) return result;
  refuse(format("%u darts hit, but random ones would score %.0f, give or take %.0f", result.hits,
                odds.mean, odds.deviation),
         "Each dart needs two fresh numbers, spread evenly between 0 and 1, and no two threads may "
         "get the\nsame numbers.");
}

// Darts that repeat each other still score well on average, and show only in many counts. Honest
// ones fail these tests about once in a million designs, and always with the same verdict.
void expect_independent_darts() {
  constexpr int kSize = 1 << 15;
  constexpr int kSeeds = 24;
  std::array<unsigned, kSeeds> counts{};
  for (int seed = 0; seed < kSeeds; ++seed) counts[seed] = throw_and_count(kSize, 1, seed).hits;

  const double mean = std::accumulate(counts.begin(), counts.end(), 0.0) / kSeeds;
  double squares = 0;
  unsigned common_factor = 0;
  for (const unsigned count : counts) {
    squares += (count - mean) * (count - mean);
    common_factor = std::gcd(common_factor, count);
  }
  if (squares == 0) {
    refuse(format("%d seeds all give %u hits", kSeeds, counts[0]),
           "The darts must depend on the seed. Pass it on to cuRAND.");
  }
  if (common_factor > 1) {
    refuse(format("with %d seeds, the hits are always a multiple of %u", kSeeds, common_factor),
           "Threads are throwing the same darts. Give each thread of the whole grid a subsequence "
           "of its own:\nthat is curand_init's second argument.");
  }
  const double deviation = std::sqrt(squares / (kSeeds - 1));
  const double honest = Odds(kSize, 1).deviation;
  if (deviation < 0.35 * honest || deviation > 1.8 * honest) {
    refuse(format("from seed to seed the hits vary by %.0f, but for random darts it is %.0f",
                  deviation, honest),
           "Darts are being used twice, by different threads or by neighbouring seeds. Give all "
           "threads the\nseed as it is, and each a subsequence of its own.");
  }
  if (throw_and_count(kSize, 1, 0).hits != counts[0]) {
    refuse("the same seed gives other darts the second time",
           "A run must be repeatable. Let nothing but the seed choose the numbers.");
  }
}

// Step 4.

Run schedule_and_compare(int n, int longest = 100000) {
  std::vector<int> lengths = random_lengths(n, longest);
  const DeviceArray<int> device_lengths("lengths", lengths);
  Output<std::int64_t> device_waits("waits", n);
  std::int64_t total = 0;
  Run result = run(format("n = %d, lengths up to %d", n, longest),
                   [&] { total = schedule(device_lengths, device_waits, n); });

  std::vector<std::int64_t> waits(n);
  const std::int64_t want = schedule_cpu(lengths, waits);
  expect_equal(device_lengths, lengths);
  const char* widen =
      "Thrust adds in the type of the starting value, and a plain 0 is an int. Start from\n"
      "std::int64_t{0}.";
  const auto wraps = [](std::int64_t got, std::int64_t right) {
    return got != right && got == static_cast<std::int32_t>(right);
  };
  if (wraps(device_waits.download().back(), waits.back())) {
    refuse("the waits overflow 32 bits", widen);
  }
  expect_equal(device_waits, waits);
  if (wraps(total, want)) refuse("the total overflows 32 bits", widen);
  if (total != want) {
    refuse(format("the total is %ld, but should be %ld", total, want),
           "`waits` is right. Return the sum of its n elements.");
  }
  return result;
}

// Thrust's kernels are CUB's, and are named for what they do.
void expect_library_kernels(const Run& result) {
  for (const auto& [word, function] : {std::pair("Sort", "thrust::sort"),
                                       {"Scan", "thrust::exclusive_scan"},
                                       {"Reduce", "thrust::reduce"}}) {
    const auto does_it = [word = word](const warpsim::Launch& launch) {
      return contains(launch.name, "cub::") && contains(launch.name, word);
    };
    if (std::any_of(result.launches.begin(), result.launches.end(), does_it)) continue;
    refuse(format("no kernel of %s was launched", function),
           "Let the library do this part too, on the GPU: pass thrust::device first.");
  }
}

bool throws_darts() { return step() == Step::kCurandHost || step() == Step::kCurandDevice; }

}  // namespace

TEST_CASE("the product is right at awkward sizes" * when(step() == Step::kCublas)) {
  multiply(33, 33, 33);  // square first, where the order of A and B is all that can be wrong
  multiply(1, 1, 1);
  multiply(31, 67, 5);
  multiply(71, 13, 97);
  if (on_gpu()) multiply(kMostM, kMostN, kMostK);
}

TECHNIQUE_CASE("cuBLAS multiplies", step() == Step::kCublas) {
  constexpr int kSize = 64;
  const Run result = multiply(kSize, kSize, kSize);
  expect_at_most(result, counter::fp32_flops.per(kSize * kSize * kSize, "multiplication"), 0.5,
                 "A kernel of your own does the arithmetic. Call cublasSgemm in its place.");
  expect_data_stays_on_device(result);
  // Sgemm, GemmEx and their batched forms all count.
  if (bytes_handled_by(result, "emm") < 3 * sizeof(float) * kSize * kSize) {
    refuse("cuBLAS did not compute the product", "Hand all of A, B and C to cublasSgemm.");
  }
  if (result.calls("cublasCreate") > 0) {
    refuse("gemm makes a cuBLAS handle of its own",
           "That can take longer than the product. Use the handle that is passed in.");
  }
}

TEST_CASE("n darts are thrown" * when(throws_darts())) {
  for (const int n : {4096, 1, 33, 513, 20011}) expect_every_dart_thrown(n);
  if (on_gpu()) expect_every_dart_thrown(kMostDarts);
}

TEST_CASE("the darts are independent" * when(throws_darts())) { expect_independent_darts(); }

TEST_CASE("the darts are spread evenly" * when(throws_darts())) {
  for (const float radius : {1.0f, 0.7f, 0.25f}) {
    expect_likely_count(on_gpu() ? kMostDarts : 40009, radius, 7);
  }
}

TECHNIQUE_CASE("where the numbers come from", throws_darts()) {
  constexpr int kSize = 1 << 16;
  const Run result = expect_likely_count(kSize, 1, 1).run;
  expect_data_stays_on_device(result);
  expect_at_least(result, counter::active_lanes.per(kSize, "dart"), 2,
                  "A kernel has to look at every dart.");
  if (step() == Step::kCurandHost &&
      bytes_handled_by(result, "curandGenerate") < 2 * sizeof(float) * kSize) {
    refuse("cuRAND's host API did not make the darts",
           "Let curandGenerateUniform fill `xy`, with two numbers for each dart.");
  }
  if (step() == Step::kCurandDevice) {
    // Enough to keep each thread's generator in memory between calls, but not the darts. Loads
    // say nothing: the default generator reads large tables as it starts.
    expect_at_most(result, counter::global_store_bytes.per(kSize, "dart"), 2,
                   "The darts pass through memory. Use each number in the thread that makes it.");
  }
}

TEST_CASE("the schedule is right at awkward sizes" * when(step() == Step::kThrust)) {
  for (const int n : {33, 1, 10007}) schedule_and_compare(n);
  schedule_and_compare(257, 1 << 30);  // a few of these outgrow an int
  if (on_gpu()) schedule_and_compare(3000017);
}

TECHNIQUE_CASE("Thrust sorts, scans and reduces", step() == Step::kThrust) {
  const Run result = schedule_and_compare(4096);
  expect_data_stays_on_device(result);
  expect_library_kernels(result);
}

// In steps 1 and 4, a library chooses the launches.
SCALE_CASE(throws_darts()) {
  expect_every_dart_thrown(4'300'003);
  const DeviceArray<unsigned> hits("hits", 1);
  const DeviceArray<float> xy("xy", std::size_t{2} * kMostDarts);
  expect_gpu_filled(dry_run(format("n = %d", kMostDarts), [&] {
    if (step() == Step::kCurandDevice) return throw_darts(1, kMostDarts, 1, hits);
    curandGenerator_t generator = make_generator(1);
    throw_stored_darts(generator, xy, kMostDarts, 1, hits);
    CURAND_CHECK(curandDestroyGenerator(generator));
  }));
}
