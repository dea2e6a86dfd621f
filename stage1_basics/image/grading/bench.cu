// Times the image steps beside the CPU, on a full HD picture.
#include "stage1_basics/grading/benchmarks.h"
#include "stage1_basics/image/image.cuh"

namespace warpwise {
namespace {

constexpr int kWidth = 1920, kHeight = 1080, kPixels = kWidth * kHeight, kRadius = 3;

// Times one filter with and without its copies. `radius` is empty for greyscale.
template <typename Launch, typename Whole, typename Cpu, typename... Radius>
void time_filter(Bench& bench, int channels, const Launch& launch, const Whole& whole, Cpu cpu,
                 Radius... radius) {
  const std::vector<Byte> scene = draw_scene(kWidth, kHeight);
  const auto on_cpu = [&](Byte* out) { cpu(scene.data(), out, kWidth, kHeight, radius...); };
  const Work work = image_work(kPixels, channels);

  if (bench.begin_case(whole.name + "-copies", work)) {
    std::vector<Byte> out(channels * kPixels);
    verify_against_cpu(bench, out, kByteTolerance, on_cpu);
    bench.steps(whole,
                [&](auto* step) { step(scene.data(), out.data(), kWidth, kHeight, radius...); });
  }
  if (bench.begin_case(whole.name, work)) {
    const Input<Byte> in("in", scene);
    Output<Byte> out("out", channels * kPixels);
    verify_against_cpu(bench, out, kByteTolerance, on_cpu);
    bench.steps(launch, [&](auto* step) { step(in, out, kWidth, kHeight, radius...); });
  }
}

}  // namespace

void benchmark(Bench& bench) {
  time_filter(bench, 1, STEP_FUNCTION(launch_greyscale), STEP_FUNCTION(greyscale), greyscale_cpu);
  time_filter(bench, kChannels, STEP_FUNCTION(launch_blur), STEP_FUNCTION(blur), blur_cpu, kRadius);
}

}  // namespace warpwise
