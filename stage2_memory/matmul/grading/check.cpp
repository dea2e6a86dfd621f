// Grades the matmul steps.
#include "stage2_memory/matmul/grading/check_product.h"

using namespace warpwise;

namespace {

Run multiply(int m, int n, int k) { return expect_right_product(matmul, m, n, k); }

}  // namespace

TEST_CASE("right at awkward sizes") {
  multiply(64, 64, 64);  // whole tiles first, so that the first failure is the most basic one
  multiply(33, 33, 33);
  multiply(1, 1, 1);
  multiply(31, 67, 5);
  multiply(71, 13, 97);
}

TEST_CASE("right at full size" * when(on_gpu())) { multiply(kMostM, kMostN, kMostK); }

TECHNIQUE_CASE("what reaches global memory", true) {
  constexpr int kSize = 64;
  const Run result = multiply(kSize, kSize, kSize);

  // 32 neighbouring floats fill 4 sectors; 32 floats of a column lie in 32.
  const char* coalesce =
      "The threads of a warp touch addresses that lie far apart. They differ in threadIdx.x, so\n"
      "threadIdx.x should choose the column, in A, B and C alike.";
  expect_at_most(result, counter::global_load_sectors / counter::global_load_requests,
                 step() == Step::kNaive ? 6 : 16, coalesce);
  expect_at_least(result, counter::global_store_bytes / counter::global_store_sectors, 16,
                  coalesce);
  expect_at_least(result, counter::active_lanes / counter::warp_instructions, 16,
                  "Most of each warp is idle. Give every element of C a thread of its own.");
  const Metric bytes = counter::global_load_bytes.per(kSize * kSize * kSize, "multiplication");
  if (step() == Step::kNaive) {
    // 12 bytes when the sum is kept in C. Further loads could only water down the ratios above.
    expect_at_most(result, bytes, 16, "A multiplication needs one float of A and one of B.");
    return;
  }

  // Step 1 loads 8 bytes for each product, and tiles of width T divide that by T. Allow T = 8.
  expect_at_most(result, bytes, 1,
                 "Without tiles that figure is 8, and tiles T wide make it 8 / T. Let each thread "
                 "copy one element\nof A and one of B to shared memory, and multiply from there.");
  expect_at_least(result, counter::global_load_bytes / counter::global_load_sectors, 16, coalesce);
  expect_at_least(result, counter::shared_load_requests, 1,
                  "The tiles belong in __shared__ arrays, where the whole block can read them.");
}

SCALE_CASE(true) {
  multiply(kMostM, 307, 2);
  multiply(7, kMostN, 2);
  expect_gpu_filled(dry_product(matmul, kMostM, kMostN, kMostK));
}
