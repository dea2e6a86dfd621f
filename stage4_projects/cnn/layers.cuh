// The three kinds of layer in a convolutional network. A batch is stored image by image, an image
// channel by channel, and a channel row by row.
// The largest size that the check gives is {211, 7, 29, 31, 13} for conv2d, {70001, 23, 25} for
// relu_pool and {10007, 263, 11} for dense.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/common.cuh"

constexpr int kFilter = 5;  // a filter is kFilter x kFilter weights for each input channel
constexpr int kTaps = kFilter * kFilter;

// in is n x channels x height x width, filters is out_channels x channels x kFilter x kFilter, and
// out is n x out_channels x out_height() x out_width(): the places where a whole filter fits.
struct ConvShape {
  int n, channels, height, width, out_channels;

  __host__ __device__ int out_height() const { return height - kFilter + 1; }
  __host__ __device__ int out_width() const { return width - kFilter + 1; }
  __host__ __device__ int inputs() const { return n * channels * height * width; }
  __host__ __device__ int weights() const { return out_channels * channels * kTaps; }
  __host__ __device__ int outputs() const { return n * out_channels * out_height() * out_width(); }
};

// in is planes x height x width. An odd last row or column is left out.
struct PoolShape {
  int planes, height, width;

  __host__ __device__ int out_height() const { return height / 2; }
  __host__ __device__ int out_width() const { return width / 2; }
  __host__ __device__ int inputs() const { return planes * height * width; }
  __host__ __device__ int outputs() const { return planes * out_height() * out_width(); }
};

// in is n x features, weights is classes x features, and out is n x classes.
struct DenseShape {
  int n, features, classes;

  __host__ __device__ int inputs() const { return n * features; }
  __host__ __device__ int weights() const { return classes * features; }
  __host__ __device__ int outputs() const { return n * classes; }
};

// Steps 1 to 3 define one each. All pointers are device memory.
void conv2d(const float* in, const float* filters, const float* bias, float* out, ConvShape shape);
void relu_pool(const float* in, float* out, PoolShape shape);
void dense(const float* in, const float* weights, const float* bias, float* out, DenseShape shape);

// The CPU baselines compute in T: float to race against, double to check against.
template <typename T>
std::vector<T> conv2d_cpu(const T* in, const float* filters, const float* bias, ConvShape s) {
  std::vector<T> out(s.outputs());
  for (int plane = 0; plane < s.n * s.out_channels; ++plane) {
    const int image = plane / s.out_channels, out_channel = plane % s.out_channels;
    for (int y = 0; y < s.out_height(); ++y) {
      T* row = &out[(plane * s.out_height() + y) * s.out_width()];
      std::fill_n(row, s.out_width(), bias[out_channel]);
      for (int channel = 0; channel < s.channels; ++channel) {
        const T* corner = &in[((image * s.channels + channel) * s.height + y) * s.width];
        const float* filter = &filters[(out_channel * s.channels + channel) * kTaps];
        for (int x = 0; x < s.out_width(); ++x) {
          T sum = 0;
          for (int dy = 0; dy < kFilter; ++dy) {
            for (int dx = 0; dx < kFilter; ++dx) {
              sum += corner[dy * s.width + x + dx] * filter[dy * kFilter + dx];
            }
          }
          row[x] += sum;
        }
      }
    }
  }
  return out;
}

template <typename T>
std::vector<T> relu_pool_cpu(const T* in, PoolShape s) {
  std::vector<T> out(s.outputs());
  T* next = out.data();
  for (int plane = 0; plane < s.planes; ++plane) {
    for (int y = 0; y < s.out_height(); ++y) {
      for (int x = 0; x < s.out_width(); ++x) {
        const T* corner = &in[(plane * s.height + 2 * y) * s.width + 2 * x];
        *next++ = std::max({T{0}, corner[0], corner[1], corner[s.width], corner[s.width + 1]});
      }
    }
  }
  return out;
}

template <typename T>
std::vector<T> dense_cpu(const T* in, const float* weights, const float* bias, DenseShape s) {
  std::vector<T> out(s.outputs());
  for (int i = 0; i < s.outputs(); ++i) {
    const int image = i / s.classes, row = i % s.classes;
    T sum = bias[row];
    for (int f = 0; f < s.features; ++f) {
      sum += in[image * s.features + f] * weights[row * s.features + f];
    }
    out[i] = sum;
  }
  return out;
}

// A multiply-add is two operations. Comparisons and biases are not counted.
inline Work conv_work(ConvShape s) {
  return {4.0 * s.inputs() + 4.0 * s.outputs() + 4.0 * s.weights(),
          2.0 * s.outputs() * s.channels * kTaps};
}
inline Work pool_work(PoolShape s) { return {4.0 * s.inputs() + 4.0 * s.outputs(), 0}; }
inline Work dense_work(DenseShape s) {
  return {4.0 * s.inputs() + 4.0 * s.outputs() + 4.0 * s.weights(), 2.0 * s.outputs() * s.features};
}
