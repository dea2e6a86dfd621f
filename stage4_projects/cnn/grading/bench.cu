// Times each layer by itself on random data, and the whole network on MNIST's test images.
#include "common/bench/bench.h"
#include "stage4_projects/cnn/app/mnist.h"
#include "topic_steps.h"

namespace warpwise {
namespace {

constexpr int kImages = 10000;
constexpr int kImagesOnOneCore = 500;
constexpr int kImagesOnSimulator = 2000;
constexpr double kTolerance = 1e-3;
constexpr std::size_t kMostMistakesKept = 150;

// Random inputs for all images, of which the host may hold a part.
Input<float> random_inputs(Bench& bench, std::size_t count) {
  const std::size_t per_image = count / kImages;
  return {"in", random_floats(bench.host_part(kImages, per_image) * per_image, 1), count};
}

// `on_cpu(first, n)` returns the outputs of n images. Those of all are what a step must match.
template <typename Cpu>
void time_cpu(Bench& bench, const Input<float>& in, Output<float>& out, Cpu on_cpu) {
  constexpr int kAtOnce = 10;
  const std::size_t per_image = out.size() / kImages;
  const int images = static_cast<int>(in.host().size() / (in.size() / kImages));
  const int on_one_core = std::min(images, kImagesOnOneCore);
  std::vector<float> want(images * per_image);
  const auto fill = [&](int begin, int end) {
    for (int first = begin; first < end; first += kAtOnce) {
      const std::vector<float> part = on_cpu(first, std::min(kAtOnce, end - first));
      std::copy(part.begin(), part.end(), &want[first * per_image]);
    }
  };
  bench.items(kImages);
  bench.cpu([&] { fill(0, on_one_core); }, 1.0 * on_one_core / images);
  bench.cpu_all_cores([&] { in_parallel(images, fill); });
  bench.verify([&out] { out.poison(); },
               [&out, want = std::move(want)] { return compare(out, want, kTolerance); });
}

void time_conv(Bench& bench, const char* name, ConvShape Network::*layer) {
  const ConvShape s = network_for(kImages).*layer;
  if (!bench.begin_case(name, conv_work(s))) return;
  const Input<float> in = random_inputs(bench, s.inputs());
  const Input<float> filters("filters", random_floats(s.weights(), 2));
  const Input<float> bias("bias", random_floats(s.out_channels, 3));
  Output<float> out("out", s.outputs());
  time_cpu(bench, in, out, [&](int first, int n) {
    return conv2d_cpu(&in.host()[in.size() / kImages * first], filters.host().data(),
                      bias.host().data(), network_for(n).*layer);
  });
  bench.steps(STEP_FUNCTION(conv2d), [&](auto* step) { step(in, filters, bias, out, s); },
              {Step::kConv2d});
}

void time_pool(Bench& bench, const char* name, PoolShape Network::*layer) {
  const PoolShape s = network_for(kImages).*layer;
  if (!bench.begin_case(name, pool_work(s))) return;
  const Input<float> in = random_inputs(bench, s.inputs());
  Output<float> out("out", s.outputs());
  time_cpu(bench, in, out, [&](int first, int n) {
    return relu_pool_cpu(&in.host()[in.size() / kImages * first], network_for(n).*layer);
  });
  bench.steps(STEP_FUNCTION(relu_pool), [&](auto* step) { step(in, out, s); }, {Step::kReluPool});
}

void time_dense(Bench& bench) {
  const DenseShape s = network_for(kImages).dense;
  if (!bench.begin_case("dense", dense_work(s))) return;
  const Input<float> in = random_inputs(bench, s.inputs());
  const Input<float> weights("weights", random_floats(s.weights(), 2));
  const Input<float> bias("bias", random_floats(s.classes, 3));
  Output<float> out("out", s.outputs());
  time_cpu(bench, in, out, [&](int first, int n) {
    return dense_cpu(&in.host()[first * kFeatures], weights.host().data(), bias.host().data(),
                     network_for(n).dense);
  });
  bench.steps(STEP_FUNCTION(dense), [&](auto* step) { step(in, weights, bias, out, s); },
              {Step::kDense});
}

// How often each digit was read as each, and the first of the images that were misread.
Details describe(const std::vector<int>& digits, const std::vector<float>& images) {
  std::vector<int> labels = read_labels(test_labels_file());
  labels.resize(digits.size());
  Details details = {{"confusion", std::vector<double>(kClasses * kClasses)}};
  for (std::size_t i = 0; i < digits.size(); ++i) {
    ++details["confusion"][labels[i] * kClasses + digits[i]];
  }
  std::vector<int> wrong = mistakes(digits, labels);
  wrong.resize(std::min(wrong.size(), kMostMistakesKept));
  for (const int i : wrong) {
    details["wrong_labels"].push_back(labels[i]);
    details["wrong_digits"].push_back(digits[i]);
    for (int pixel = 0; pixel < kPixels; ++pixel) {
      details["wrong_pixels"].push_back(std::round(255 * images[i * kPixels + pixel]));
    }
  }
  return details;
}

void time_network(Bench& bench) {
  if (!bench.begin_case("network", network_work(kImages))) return;
  const Input<float> images("images", read_test_images());
  const Input<Weights> weights("weights", {read_weights(weights_file())});
  const DeviceArray<float> scratch("scratch", std::size_t{kImages} * kScratchPerImage);
  Output<float> logits("logits", kImages, kClasses);
  time_cpu(bench, images, logits, [&](int first, int n) {
    return classify_cpu<float>(&images.host()[first * kPixels], weights.host()[0], n);
  });
  bench.steps(STEP_FUNCTION(classify),
              [&](auto* step) { step(images, weights, logits, scratch, kImages); });
  bench.details(STEP_FUNCTION(classify), [&](auto* step) {
    const int n = bench.is_simulated() ? kImagesOnSimulator : kImages;
    Output<float> read("logits", n, kClasses);
    step(images, weights, read, scratch, n);
    return describe(digits_of(read.download()), images.host());
  });
}

}  // namespace

void benchmark(Bench& bench) {
  time_conv(bench, "conv1", &Network::conv1);
  time_pool(bench, "pool1", &Network::pool1);
  time_conv(bench, "conv2", &Network::conv2);
  time_pool(bench, "pool2", &Network::pool2);
  time_dense(bench);
  time_network(bench);
}

}  // namespace warpwise
