// Images: greyscale and blur. A picture is `height` rows of `width` pixels, top row first.
// The largest size that the check gives is 1,921 x 1,081 pixels.
#pragma once

#include <algorithm>
#include <cstdio>
#include <vector>

#include "common/compare_with_cpu.cuh"
#include "stage1_basics/image/picture.h"

// Each step defines a pair of functions. The first takes device memory. The second takes host
// memory, and returns the kernel's time in milliseconds.
void launch_greyscale(const Byte* rgb, Byte* grey, int width, int height);
float greyscale(const Byte* rgb, Byte* grey, int width, int height);

void launch_blur(const Byte* in, Byte* out, int width, int height, int radius);
float blur(const Byte* in, Byte* out, int width, int height, int radius);

// A step may round or cut off a fraction.
constexpr double kByteTolerance = 1;

inline void greyscale_cpu(const Byte* rgb, Byte* grey, int width, int height) {
  for (int pixel = 0; pixel < width * height; ++pixel, rgb += kChannels) {
    grey[pixel] = static_cast<Byte>((299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) / 1000);
  }
}

// The rounded mean of one channel, over the part of the square around (x, y) that exists.
inline Byte mean_around(const Byte* channel, int width, int height, int x, int y, int radius) {
  int sum = 0, count = 0;
  for (int row = std::max(y - radius, 0); row <= std::min(y + radius, height - 1); ++row) {
    for (int col = std::max(x - radius, 0); col <= std::min(x + radius, width - 1); ++col) {
      const int i = kChannels * (row * width + col);
      sum += channel[i];
      ++count;
    }
  }
  return static_cast<Byte>((sum + count / 2) / std::max(count, 1));
}

inline void blur_cpu(const Byte* in, Byte* out, int width, int height, int radius) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < kChannels; ++c) *out++ = mean_around(in + c, width, height, x, y, radius);
    }
  }
}

// Each pixel is read once and written once.
inline Work image_work(double pixels, int output_channels) {
  return {pixels * (kChannels + output_channels), 0};
}

// Filters the test scene on both processors, and saves the GPU's result as `path`.
// The filters are called as greyscale is.
template <typename Gpu, typename Cpu>
int run_filter(const char* path, int channels, Gpu on_gpu, Cpu on_cpu) {
  constexpr int kWidth = 480, kHeight = 320, kPixels = kWidth * kHeight;
  const std::vector<Byte> scene = draw_scene(kWidth, kHeight);
  std::vector<Byte> result(static_cast<size_t>(channels) * kPixels);
  on_gpu(scene.data(), result.data(), kWidth, kHeight);
  save_bmp("picture.bmp", scene.data(), kWidth, kHeight, kChannels);
  save_bmp(path, result.data(), kWidth, kHeight, channels);
  std::printf("Wrote picture.bmp and %s\n\n", path);

  return compare_with_cpu<Byte>(
      result.size(), [&](Byte* out) { return on_gpu(scene.data(), out, kWidth, kHeight); },
      [&](Byte* out) { on_cpu(scene.data(), out, kWidth, kHeight); }, kByteTolerance,
      image_work(kPixels, channels));
}

inline int run_greyscale(decltype(greyscale)* step) {
  return run_filter("greyscale.bmp", 1, step, greyscale_cpu);
}

inline int run_blur(decltype(blur)* step) {
  constexpr int kRadius = 3;
  return run_filter(
      "blur.bmp", kChannels, [&](auto... picture) { return step(picture..., kRadius); },
      [&](auto... picture) { blur_cpu(picture..., kRadius); });
}
