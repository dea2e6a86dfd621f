// The network that reads a handwritten digit: two rounds of convolution, ReLU and pooling, and a
// fully connected layer that gives each of the ten digits a score, its logit.
// The largest size that the check gives is 10,000 images.
#pragma once

#include <cstring>
#include <vector>

#include "stage4_projects/cnn/layers.cuh"

constexpr int kSide = 28;                                // an image is 1 x 28 x 28,
constexpr int kChannels1 = 8;                            // then 8 x 24 x 24,
constexpr int kSide1 = (kSide - kFilter + 1) / 2;        // pooled to 8 x 12 x 12,
constexpr int kChannels2 = 16;                           // then 16 x 8 x 8,
constexpr int kSide2 = (kSide1 - kFilter + 1) / 2;       // pooled to 16 x 4 x 4,
constexpr int kFeatures = kChannels2 * kSide2 * kSide2;  // which are 256 features
constexpr int kClasses = 10;
constexpr int kPixels = kSide * kSide;

// What training found, laid out as layers.cuh says.
struct Weights {
  float filters1[kChannels1 * kTaps], bias1[kChannels1];
  float filters2[kChannels2 * kChannels1 * kTaps], bias2[kChannels2];
  float dense[kClasses * kFeatures], bias3[kClasses];
};

// Room for the two largest results of a layer.
constexpr int kScratchPerImage = kChannels1 * (2 * kSide1 * 2 * kSide1 + kSide1 * kSide1);

// What steps 4 to 6 define. All pointers are device memory, as cudaMalloc returns it: images is
// n x kPixels, from 0 for paper to 1 for ink, and logits is n x kClasses. scratch has
// n x kScratchPerImage floats to use at will. Indices fit in an int, so n is at most 100,000.
void classify(const float* images, const Weights* weights, float* logits, float* scratch, int n);

// The shapes of the five layers, for a batch of n images.
struct Network {
  ConvShape conv1;
  PoolShape pool1;
  ConvShape conv2;
  PoolShape pool2;
  DenseShape dense;
};

inline Network network_for(int n) {
  return {{n, 1, kSide, kSide, kChannels1},
          {n * kChannels1, 2 * kSide1, 2 * kSide1},
          {n, kChannels1, kSide1, kSide1, kChannels2},
          {n * kChannels2, 2 * kSide2, 2 * kSide2},
          {n, kFeatures, kClasses}};
}

// One image at a time, so that the layers' results stay in the CPU's cache.
template <typename T>
std::vector<T> classify_cpu(const float* images, const Weights& w, int n) {
  const Network net = network_for(1);
  std::vector<T> logits;
  for (int image = 0; image < n; ++image, images += kPixels) {
    std::vector<T> x(images, images + kPixels);
    x = conv2d_cpu(x.data(), w.filters1, w.bias1, net.conv1);
    x = relu_pool_cpu(x.data(), net.pool1);
    x = conv2d_cpu(x.data(), w.filters2, w.bias2, net.conv2);
    x = relu_pool_cpu(x.data(), net.pool2);
    x = dense_cpu(x.data(), w.dense, w.bias3, net.dense);
    logits.insert(logits.end(), x.begin(), x.end());
  }
  return logits;
}

// Only the images, the weights and the logits have to cross device memory.
inline Work network_work(int n) {
  const Network net = network_for(n);
  return {4.0 * n * (kPixels + kClasses) + sizeof(Weights),
          conv_work(net.conv1).flops + conv_work(net.conv2).flops + dense_work(net.dense).flops};
}

constexpr int kWeightCount = sizeof(Weights) / sizeof(float);

// From kWeightCount floats, in the order of the members.
inline Weights weights_from(const std::vector<float>& values) {
  Weights weights;
  std::memcpy(&weights, values.data(), sizeof weights);
  return weights;
}
