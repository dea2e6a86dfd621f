// Grades the cnn steps: right layers, a right network, and where their data travels.
#include "common/check/check.h"
#include "stage4_projects/cnn/app/mnist.h"

using namespace warpwise;

namespace {

constexpr ConvShape kLargestConv = {211, 7, 29, 31, 13};
constexpr PoolShape kLargestPool = {70001, 23, 25};
constexpr DenseShape kLargestDense = {10007, 263, 11};
constexpr int kMostImages = 10'000;  // MNIST's test images

constexpr int kProfiledImages = 4;
constexpr double kLeastAccuracy = 98.5;

std::vector<float> magnitudes(std::vector<float> values) {
  for (float& value : values) value = std::fabs(value);
  return values;
}

std::vector<double> doubles(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

// `sums` is the result for the magnitudes of the inputs.
Tolerance rounding_of(std::vector<double> sums, int terms) {
  for (double& sum : sums) sum = sum_tolerance(terms, sum);
  return sums;
}

Run convolve(ConvShape s) {
  const Input<float> in("in", random_floats(s.inputs(), 1));
  const Input<float> filters("filters", random_floats(s.weights(), 2));
  const Input<float> bias("bias", random_floats(s.out_channels, 3));
  Output<float> out("out", s.outputs() / s.out_width(), s.out_width());
  Run result = run(format("n = %d, channels = %d, height = %d, width = %d, out_channels = %d", s.n,
                          s.channels, s.height, s.width, s.out_channels),
                   [&] { conv2d(in, filters, bias, out, s); });
  const auto on_cpu = [&](auto as) {
    return conv2d_cpu(doubles(as(in.host())).data(), as(filters.host()).data(),
                      as(bias.host()).data(), s);
  };
  expect_close(out, on_cpu([](const auto& values) { return values; }),
               rounding_of(on_cpu(magnitudes), s.channels * kTaps + 1));
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

// Mostly negative, so that many squares are negative throughout.
Run pool(PoolShape s) {
  const Input<float> in("in", random_floats(s.inputs(), 1, -3, 1));
  Output<float> out("out", s.outputs() / s.out_width(), s.out_width());
  Run result = run(format("planes = %d, height = %d, width = %d", s.planes, s.height, s.width),
                   [&] { relu_pool(in, out, s); });
  expect_equal(out, relu_pool_cpu(in.host().data(), s));
  expect_gpu_worked_alone(result, 4 * out.bytes(), out.bytes());
  return result;
}

Run connect(DenseShape s) {
  const Input<float> in("in", random_floats(s.inputs(), 1));
  const Input<float> weights("weights", random_floats(s.weights(), 2));
  const Input<float> bias("bias", random_floats(s.classes, 3));
  Output<float> out("out", s.n, s.classes);
  Run result = run(format("n = %d, features = %d, classes = %d", s.n, s.features, s.classes),
                   [&] { dense(in, weights, bias, out, s); });
  const auto on_cpu = [&](auto as) {
    return dense_cpu(doubles(as(in.host())).data(), as(weights.host()).data(),
                     as(bias.host()).data(), s);
  };
  expect_close(out, on_cpu([](const auto& values) { return values; }),
               rounding_of(on_cpu(magnitudes), s.features + 1));
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

struct Classified {
  Run result;
  HostArray<float> logits;
};

Classified call_classify(const std::vector<float>& pixels, const Weights& trained) {
  const int n = static_cast<int>(pixels.size() / kPixels);
  const Input<float> images("images", pixels);
  const Input<Weights> weights("weights", {trained});
  const DeviceArray<float> scratch("scratch", std::size_t{kScratchPerImage} * n);
  Output<float> logits("logits", n, kClasses);
  Run result = run(format("n = %d", n), [&] { classify(images, weights, logits, scratch, n); });
  return {result, logits.to_host()};
}

// On small whole numbers, no sum reaches 2^24, so every order of adding gives the same logits.
Run classify_exactly(int n) {
  const auto images = random_integers<float>(std::size_t{kPixels} * n, n, 0, 3);
  const Weights weights = weights_from(random_integers<float>(kWeightCount, n + 1, -1, 1));
  const auto [result, logits] = call_classify(images, weights);
  expect_equal(logits, classify_cpu<float>(images.data(), weights, n));
  expect_gpu_did_the_work(result, 4 * images.size(), 4 * logits.values.size());
  return result;
}

// ReLU and pooling enlarge no error, so the three sums' bounds add up.
void classify_closely(int n) {
  const auto images = random_floats(std::size_t{kPixels} * n, 1, 0, 1);
  const auto values = random_floats(kWeightCount, 2);
  expect_close(call_classify(images, weights_from(values)).logits,
               classify_cpu<double>(images.data(), weights_from(values), n),
               rounding_of(classify_cpu<double>(images.data(), weights_from(magnitudes(values)), n),
                           kTaps + kChannels1 * kTaps + kFeatures + 5));
}

void expect_accuracy() {
  std::vector<int> digits, labels;
  try {
    labels = read_labels(test_labels_file());
    digits =
        digits_of(call_classify(read_test_images(), read_weights(weights_file())).logits.values);
  } catch (const UserError& error) {
    skip("MNIST cannot be read", error.what());
  }
  const double accuracy = 100 - 100.0 * mistakes(digits, labels).size() / labels.size();
  if (accuracy < kLeastAccuracy) {
    refuse(format("%.2f%% of MNIST's test images are read rightly, and %.1f%% are wanted", accuracy,
                  kLeastAccuracy),
           "Smaller batches were right. Does the grid reach all 10,000 images?");
  }
}

void expect_one_store_each(const Run& result, int outputs, const std::string& advice) {
  expect_at_most(result, counter::global_store_bytes.per(outputs, "output"), 4, advice);
}

void expect_a_full_grid(const Run& result, int outputs) {
  std::uint64_t threads = 0;
  for (const auto& launch : result.launches) {
    threads = std::max(threads, launch.grid.count() * launch.block.count());
  }
  if (threads < outputs / 16u) {
    refuse(format("%d outputs are left to %d threads", outputs, static_cast<int>(threads)),
           "A GPU needs many threads. Give each one output, or a few.", result.launches[0].where);
  }
}

void expect_to_stay_on_the_device(const Run& result) {
  if (result.calls("cudaMalloc") > 0) {
    refuse("classify() calls cudaMalloc",
           "That can take longer than the whole network, and cudaFree waits for the device.\n"
           "Keep the layers' results in scratch.");
  }
  using Operation = warpsim::Operation;
  for (const Operation& operation : result.operations) {
    const bool crosses = operation.direction == Operation::Direction::kDeviceToHost ||
                         operation.direction == Operation::Direction::kHostToDevice;
    if (crosses || (operation.kind == Operation::Kind::kHostWait && operation.where.line > 0 &&
                    operation.where.file != __FILE__)) {
      refuse(crosses ? "data crosses between host and device" : "the host waits for the device",
             "Kernels on one stream run in order, and each finds what the last one left in\n"
             "device memory. Queue them all, and return.",
             operation.where);
    }
  }
}

}  // namespace

TEST_CASE("a right convolution" * when(step() == Step::kConv2d)) {
  convolve({1, 1, 5, 5, 1});
  convolve({1, 1, 9, 37, 1});
  convolve({1, 3, 7, 6, 2});
  convolve({3, 2, 13, 11, 5});
  if (on_gpu()) convolve(kLargestConv);
}

TEST_CASE("right pooling" * when(step() == Step::kReluPool)) {
  pool({3, 8, 12});
  pool({1, 2, 2});
  pool({5, 7, 67});
  pool({31, 9, 6});
  if (on_gpu()) pool(kLargestPool);
}

TEST_CASE("a right fully connected layer" * when(step() == Step::kDense)) {
  connect({2, 64, 4});
  connect({1, 1, 1});
  connect({3, 31, 7});
  connect({5, 257, 33});
  if (on_gpu()) connect(kLargestDense);
}

TEST_CASE("a right network" * when(step() >= Step::kEngine)) {
  classify_exactly(1);
  classify_closely(3);
  if (on_gpu()) classify_exactly(2503);
}

TEST_CASE("it reads MNIST" * when(step() >= Step::kEngine && on_gpu())) { expect_accuracy(); }

TECHNIQUE_CASE("neighbouring threads work on neighbouring outputs", step() == Step::kConv2d) {
  const ConvShape s = network_for(kProfiledImages).conv2;
  const Run result = convolve(s);
  expect_one_store_each(result, s.outputs(), "Add up in a register, and store the sum once.");
  expect_a_full_grid(result, s.outputs());
  expect_at_least(result, counter::global_store_bytes / counter::global_store_sectors, 16,
                  "The lanes of a warp write far apart, and so they read far apart too. Let x be\n"
                  "what changes from one thread to the next.");
}

TECHNIQUE_CASE("one pass does both", step() == Step::kReluPool) {
  const PoolShape s = network_for(kProfiledImages).pool1;
  const Run result = pool(s);
  expect_one_store_each(result, s.outputs(),
                        "ReLU needs no pass of its own: take the largest of the four, and of 0.");
  expect_a_full_grid(result, s.outputs());
  expect_at_least(result, counter::global_load_bytes / counter::global_load_sectors, 12,
                  "The lanes of a warp read far apart. Let x be what changes from one thread to\n"
                  "the next.");
}

TECHNIQUE_CASE("a warp reads along a row", step() == Step::kDense) {
  const DenseShape s = network_for(kProfiledImages).dense;
  const Run result = connect(s);
  expect_at_least(result, counter::global_load_bytes / counter::global_load_sectors, 24,
                  "Lanes read from different rows, or far apart in one. Let lane l take features\n"
                  "l, l + 32, l + 64 and so on.");
  expect_at_most(
      result, counter::global_load_sectors.per(s.outputs(), "output"), 80,
      "Two rows of 256 floats are 64 sectors. Give each output to one warp, and let its\n"
      "lanes read 32 neighbouring features at a time.");
}

TECHNIQUE_CASE("what travels, and how far", step() >= Step::kEngine) {
  const Run result = classify_exactly(kProfiledImages);
  const double products = network_work(kProfiledImages).flops / 2;
  expect_to_stay_on_the_device(result);
  if (step() == Step::kEngine) return;

  expect_at_most(result, counter::global_store_bytes.per(kProfiledImages, "image"), 4 * kClasses,
                 "Only the ten logits need go to device memory. Keep the layers' results in\n"
                 "shared memory and registers.");
  expect_at_most(result, counter::local_load_requests + counter::local_store_requests, 0,
                 "An array has gone to local memory. It stays in registers only if every index is\n"
                 "a constant, so put #pragma unroll before the loops over it.");
  if (step() == Step::kFused) return;

  expect_at_most(
      result,
      (counter::global_load_requests + counter::shared_load_requests +
       counter::constant_load_requests)
          .per(products / 32, "multiply-add by a warp"),
      0.2,
      "Each load takes the place of a multiply-add. Load a row of inputs once, with load_quads,\n"
      "and use it for every tap, row and channel that it has a part in.");
}

// The simulator has 8 SMs, so this is more than one grid's worth for a grid that is sized by them.
TEST_CASE("right for many images" * when(step() == Step::kRegisterTiles && !on_gpu())) {
  classify_exactly(131);
}

SCALE_CASE(step() == Step::kConv2d) {
  convolve({67, 1, 36, 36, 4});
  const ConvShape s = kLargestConv;
  const DeviceArray<float> in("in", s.inputs()), filters("filters", s.weights()),
      bias("bias", s.out_channels), out("out", s.outputs());
  expect_gpu_filled(
      dry_run(format("%d outputs", s.outputs()), [&] { conv2d(in, filters, bias, out, s); }));
}

SCALE_CASE(step() == Step::kReluPool) {
  pool({2101, 23, 25});
  const PoolShape s = kLargestPool;
  const DeviceArray<float> in("in", s.inputs()), out("out", s.outputs());
  expect_gpu_filled(dry_run(format("planes = %d", s.planes), [&] { relu_pool(in, out, s); }));
}

SCALE_CASE(step() == Step::kDense) {
  connect({1031, 3, 11});
  const DenseShape s = kLargestDense;
  const DeviceArray<float> in("in", s.inputs()), weights("weights", s.weights()),
      bias("bias", s.classes), out("out", s.outputs());
  expect_gpu_filled(
      dry_run(format("%d outputs", s.outputs()), [&] { dense(in, weights, bias, out, s); }));
}

SCALE_CASE(step() >= Step::kEngine) {
  classify_exactly(263);
  constexpr std::size_t n = kMostImages;
  const DeviceArray<float> images("images", kPixels * n), logits("logits", kClasses * n),
      scratch("scratch", kScratchPerImage * n);
  const DeviceArray<Weights> weights("weights", 1);
  expect_gpu_filled(
      dry_run(format("n = %zu", n), [&] { classify(images, weights, logits, scratch, n); }));
}
