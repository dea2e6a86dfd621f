// Digits and trained weights from files, for the check, the benchmark and the app.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/files/files.h"
#include "common/files/idx.h"
#include "common/files/tensors.h"
#include "common/support/text.h"
#include "stage4_projects/cnn/network.cuh"

namespace warpwise {

inline std::string data_file(const std::string& name) {
  return course_file("stage4_projects/cnn/app/data/" + name);
}
inline std::string test_images_file() { return data_file("t10k-images-idx3-ubyte.gz"); }
inline std::string test_labels_file() { return data_file("t10k-labels-idx1-ubyte.gz"); }
inline std::string weights_file() { return data_file("weights.safetensors"); }

inline Weights read_weights(const std::string& path) {
  constexpr std::size_t kMostBytes = 16 << 20;
  return weights_from(parse_tensors(read_bytes(path, kMostBytes), path,
                                    {{"conv1.weight", {kChannels1, 1, kFilter, kFilter}},
                                     {"conv1.bias", {kChannels1}},
                                     {"conv2.weight", {kChannels2, kChannels1, kFilter, kFilter}},
                                     {"conv2.bias", {kChannels2}},
                                     {"dense.weight", {kClasses, kFeatures}},
                                     {"dense.bias", {kClasses}}}));
}

// As classify() takes them.
inline std::vector<float> parse_images(const std::string& bytes, const std::string& name) {
  const IdxArray array = parse_idx(bytes, name);
  if (array.shape.size() != 3 || array.shape[1] != kSide || array.shape[2] != kSide) {
    throw UserError(
        name + " does not hold images of 28 x 28 pixels" +
        (array.shape.size() == 1 ? ". If it holds labels, put --labels before it" : ""));
  }
  if (array.values.empty()) throw UserError(name + " holds no images");
  std::vector<float> images(array.values.begin(), array.values.end());
  for (float& pixel : images) pixel /= 255;
  return images;
}

inline std::vector<float> read_test_images() {
  return parse_images(read_bytes(test_images_file(), kMostIdxBytes), test_images_file());
}

inline std::vector<int> read_labels(const std::string& path) {
  const IdxArray array = parse_idx(read_bytes(path, kMostIdxBytes), path);
  if (array.shape.size() != 1) throw UserError(path + " does not hold labels: one byte an image");
  for (std::size_t i = 0; i < array.values.size(); ++i) {
    if (array.values[i] >= kClasses) {
      throw UserError(path + format(": label %zu is %d, which is no digit", i, array.values[i]));
    }
  }
  return {array.values.begin(), array.values.end()};
}

// For each image, the digit with the largest logit.
inline std::vector<int> digits_of(const std::vector<float>& logits) {
  std::vector<int> digits;
  for (auto first = logits.begin(); first != logits.end(); first += kClasses) {
    digits.push_back(static_cast<int>(std::max_element(first, first + kClasses) - first));
  }
  return digits;
}

// The images that were misread.
inline std::vector<int> mistakes(const std::vector<int>& digits, const std::vector<int>& labels) {
  std::vector<int> wrong;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (digits[i] != labels[i]) wrong.push_back(static_cast<int>(i));
  }
  return wrong;
}

}  // namespace warpwise
