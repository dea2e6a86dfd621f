// Runs an image step on a picture of your own: ./course app blur photo.jpg blurred.png
#include "common/files/app.h"

#include <filesystem>

#include "common/files/pictures.h"
#include "stage1_basics/image/image.cuh"

// A step defines one of the two, and the other is then null.
[[gnu::weak]] decltype(greyscale) greyscale;
[[gnu::weak]] decltype(blur) blur;

namespace {

constexpr int kRadius = 3;
constexpr double kMostSimulatedPixels = 2.5e6;
constexpr const char* kUsage = "usage: ./course app greyscale|blur PICTURE OUT.png";

}  // namespace

void warpwise::app(int argc, char** argv) {
  if (argc == 2 && argv[1] == std::string("--help")) return void(std::puts(kUsage));
  if (argc != 3) throw UserError(kUsage);
  const std::string from = argv[1], to = argv[2];
  if (strcasecmp(std::filesystem::path(to).extension().c_str(), ".png") != 0) {
    throw UserError("the result is a PNG picture, so " + to + " should end in .png");
  }
  const Picture in = decode_picture(read_bytes(from, kMostPictureBytes), from);
  const int pixels = in.width * in.height;
  if (simulated() && pixels > kMostSimulatedPixels) {
    throw UserError(from + " has " + figure(pixels) + " pixels, and the simulator takes up to " +
                    figure(kMostSimulatedPixels) + ". Scale it down, or use a GPU");
  }

  Picture out{in.width, in.height, blur != nullptr ? kChannels : 1, {}};
  out.pixels.resize(static_cast<std::size_t>(out.channels) * pixels);
  if (blur != nullptr) {
    blur(in.pixels.data(), out.pixels.data(), in.width, in.height, kRadius);
  } else {
    greyscale(in.pixels.data(), out.pixels.data(), in.width, in.height);
  }
  save_outputs({{to, encode_png(out)}}, {from});
  std::printf("Wrote %s, %d x %d pixels\n", to.c_str(), out.width, out.height);
}
