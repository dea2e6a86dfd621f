// Grades the image steps, on noise: every pixel differs from its neighbours.
#include <vector>

#include "stage1_basics/grading/checks.h"
#include "stage1_basics/image/image.cuh"

using namespace warpwise;

namespace {

constexpr int kMostWidth = 1921, kMostHeight = 1081;

std::vector<Byte> noise(int width, int height) {
  return random_integers<Byte>(std::size_t{kChannels} * width * height, 1, 0, 255);
}

HostArray<Byte> blank(const char* name, std::size_t row_bytes, int height) {
  return {name, std::vector<Byte>(row_bytes * height), row_bytes};
}

Run make_grey(int width, int height) {
  const TwoSidedInput<Byte> rgb("rgb", noise(width, height));
  HostArray<Byte> want = blank("grey", width, height);
  greyscale_cpu(rgb.copy(), want.values.data(), width, height);
  return expect_both_right<Byte>(
      format("width = %d, height = %d", width, height), rgb.bytes(), want, kByteTolerance,
      [&](Byte* grey) { launch_greyscale(rgb, grey, width, height); },
      [&](Byte* grey) { greyscale(rgb.copy(), grey, width, height); });
}

Run make_blurred(int width, int height, int radius) {
  const TwoSidedInput<Byte> in("in", noise(width, height));
  HostArray<Byte> want = blank("out", std::size_t{kChannels} * width, height);
  blur_cpu(in.copy(), want.values.data(), width, height, radius);
  return expect_both_right<Byte>(
      format("width = %d, height = %d, radius = %d", width, height, radius), in.bytes(), want,
      kByteTolerance, [&](Byte* out) { launch_blur(in, out, width, height, radius); },
      [&](Byte* out) { blur(in.copy(), out, width, height, radius); });
}

Run filter(int width, int height, int radius) {
  return step() == Step::kGreyscale ? make_grey(width, height)
                                    : make_blurred(width, height, radius);
}

}  // namespace

TEST_CASE("right at awkward sizes") {
  filter(32, 32, 1);
  filter(1, 1, 1);
  filter(67, 13, 2);
  filter(5, 41, 3);  // the square is wider than the picture
  filter(33, 3, 0);
}

TEST_CASE("right at full size" * when(on_gpu())) { filter(kMostWidth, kMostHeight, 3); }

TECHNIQUE_CASE("the threads share the work", true) {
  constexpr int kWidth = 64, kHeight = 48, kPixels = kWidth * kHeight;
  expect_a_thread_for_each(filter(kWidth, kHeight, 1), kPixels, "pixels");
}

SCALE_CASE(true) {
  filter(kMostWidth, 157, 1);
  filter(5, kMostHeight, 1);
  constexpr int kBytes = kChannels * kMostWidth * kMostHeight;
  const DeviceArray<Byte> in("in", kBytes), out("out", kBytes);
  expect_gpu_filled(dry_run(format("width = %d, height = %d", kMostWidth, kMostHeight), [&] {
    if (step() == Step::kGreyscale) return launch_greyscale(in, out, kMostWidth, kMostHeight);
    launch_blur(in, out, kMostWidth, kMostHeight, 3);
  }));
}
