// Reads your own digits with a step's classify(): ./course app cnn seven.png
#include "common/files/app.h"

#include <climits>

#include "common/files/options.h"
#include "stage4_projects/cnn/app/digit.h"
#include "stage4_projects/cnn/app/mnist.h"

namespace warpwise {
namespace {

constexpr const char* kUsage = R"(usage: ./course app cnn [options] [FILE...]
A FILE is a PNG, JPEG or BMP picture of one digit, or an IDX file of 28 x 28 images, gzip or not.
With no FILE: MNIST's 10,000 test images, and their labels.
  --labels FILE    the right digits, as an IDX file: prints the accuracy
  --weights FILE   other weights, as safetensors
  --first N        only the first N images
  --out FILE       writes each image's digit and logits as CSV)";

constexpr int kBatch = 10000;
constexpr int kSimulatedBatch = 100;
constexpr std::size_t kMostSimulated = 10000;
constexpr std::size_t kMostListed = 20;

struct Images {
  std::vector<float> pixels;
  std::vector<std::string> names;  // a picture's path; empty for an image of an IDX file
};

Images read_images(const std::vector<std::string>& files) {
  Images images;
  for (const std::string& path : files) {
    const std::string bytes = read_bytes(path, std::max(kMostIdxBytes, kMostPictureBytes));
    if (bytes.empty()) throw UserError(path + " is empty");
    const bool idx = is_idx(bytes);
    const std::vector<float> more =
        idx ? parse_images(bytes, path) : digit_in(decode_picture(bytes, path), path);
    images.pixels.insert(images.pixels.end(), more.begin(), more.end());
    images.names.resize(images.pixels.size() / kPixels, idx ? "" : path);
  }
  return images;
}

std::vector<float> logits_for(const float* pixels, std::size_t count, const Weights& trained) {
  const std::size_t batch = std::min<std::size_t>(count, simulated() ? kSimulatedBatch : kBatch);
  const Input<Weights> weights("weights", {trained});
  const DeviceArray<float> scratch("scratch", batch * kScratchPerImage);
  std::vector<float> all;
  for (std::size_t first = 0; first < count; first += batch) {
    const std::size_t n = std::min(batch, count - first);
    const Input<float> images("images", {pixels + first * kPixels, pixels + (first + n) * kPixels});
    const Output<float> logits("logits", n * kClasses);
    classify(images, weights, logits, scratch, static_cast<int>(n));
    require_no_fault();
    for (const float logit : logits.download()) {
      if (!std::isfinite(logit)) throw UserError("a logit is NaN or infinite. Does the step pass?");
      all.push_back(logit);
    }
  }
  return all;
}

// Softmax, for the digit with the largest logit.
double probability(const float* logits, int digit) {
  double sum = 0;
  for (int i = 0; i < kClasses; ++i) sum += std::exp(logits[i] - logits[digit]);
  return 1 / sum;
}

std::string as_csv(const std::vector<int>& digits, const std::vector<float>& logits) {
  std::string csv = "image,digit";
  for (int i = 0; i < kClasses; ++i) csv += format(",logit_%d", i);
  for (std::size_t image = 0; image < digits.size(); ++image) {
    csv += format("\n%zu,%d", image, digits[image]);
    for (int i = 0; i < kClasses; ++i) csv += format(",%.9g", logits[image * kClasses + i]);
  }
  return csv + '\n';
}

void print_digits(const Images& images, const std::vector<int>& digits,
                  const std::vector<float>& logits) {
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (images.names[i].empty() && digits.size() > kMostListed) continue;
    const std::string name = images.names[i].empty() ? format("image %zu", i) : images.names[i];
    std::printf("%s: %d (%.1f%%)\n", name.c_str(), digits[i],
                100 * probability(&logits[i * kClasses], digits[i]));
  }
  if (digits.size() <= kMostListed) return;
  std::printf("%s images, read as", figure(static_cast<double>(digits.size())).c_str());
  for (int digit = 0; digit < kClasses; ++digit) {
    std::printf("  %d: %td", digit, std::count(digits.begin(), digits.end(), digit));
  }
  std::puts("");
}

void print_accuracy(const std::vector<int>& digits, const std::vector<int>& labels) {
  const auto count = static_cast<double>(digits.size());
  const double right = count - static_cast<double>(mistakes(digits, labels).size());
  std::printf("%s of %s are right: %.2f%%\n", figure(right).c_str(), figure(count).c_str(),
              100 * right / count);
}

}  // namespace

void app(int argc, char** argv) {
  const Options options(argc, argv, {"labels", "weights", "first", "out"}, {"help"});
  if (options.has("help")) return void(std::puts(kUsage));
  const std::size_t most = options.whole("first", INT_MAX, 1, INT_MAX);
  const bool shipped = options.operands().empty();
  std::vector<std::string> inputs = shipped ? std::vector{test_images_file()} : options.operands();
  const Images images = read_images(inputs);
  inputs.push_back(options.text("weights", weights_file()));
  const Weights weights = read_weights(inputs.back());

  std::vector<int> labels;
  if (shipped || options.has("labels")) {
    inputs.push_back(options.text("labels", test_labels_file()));
    labels = read_labels(inputs.back());
    if (labels.size() != images.names.size()) {
      throw UserError(inputs.back() + format(" has %zu labels, for %zu images", labels.size(),
                                             images.names.size()));
    }
  }
  const std::size_t count = std::min(images.names.size(), most);
  if (simulated() && !options.has("first") && count > kMostSimulated) {
    throw UserError(
        format("%zu images are a long wait on the simulator. Try --first 1000, or ask "
               "for all with --first %zu",
               count, count));
  }

  const std::vector<float> logits = logits_for(images.pixels.data(), count, weights);
  const std::vector<int> digits = digits_of(logits);
  if (options.has("out")) save_outputs({{options.text("out"), as_csv(digits, logits)}}, inputs);
  print_digits(images, digits, logits);
  if (!labels.empty()) print_accuracy(digits, labels);
}

}  // namespace warpwise
