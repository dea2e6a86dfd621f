#include "common/check/scale.h"

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "common/check/outcome.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

constexpr std::uint64_t kWarpSize = 32;

// Blocks of less than a warp count as the warps that they would make up.
std::uint64_t full_blocks(const warpsim::Launch& launch) {
  return launch.grid.count() * std::min(launch.block.count(), kWarpSize) / kWarpSize;
}

// Its widest launch. A kernel that no smaller size has used is taken to be made for this one.
const warpsim::Launch& main_launch(const Run& run) {
  const auto rank = [](const warpsim::Launch& launch) {
    const auto moved = habits().bytes_moved.find(launch.name);
    const bool is_new = moved == habits().bytes_moved.end();
    return std::pair(is_new ? std::numeric_limits<std::uint64_t>::max() : moved->second,
                     full_blocks(launch));
  };
  return *std::max_element(run.launches.begin(), run.launches.end(),
                           [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

int most_of_the_simulated_sms() {
  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  return sms / 2 + 1;
}

std::string counted(std::uint64_t count, const std::string& noun) {
  return figure(static_cast<double>(count)) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace

void expect_gpu_filled(const Run& run, int blocks) {
  if (run.launches.empty()) {
    refuse("no kernel was launched", "A kernel has to compute the result, at every size.");
  }
  const warpsim::Launch& launch = main_launch(run);
  if (habits().asks_the_device) blocks = std::min(blocks, most_of_the_simulated_sms());
  if (full_blocks(launch) >= static_cast<std::uint64_t>(blocks)) return;
  refuse(
      format("a grid of %s of %s leaves most of a GPU idle",
             counted(launch.grid.count(), "block").c_str(),
             counted(launch.block.count(), "thread").c_str()),
      format("A block runs on one SM, and a GPU has up to a hundred or more. Share the work among\n"
             "hundreds of blocks. This step wants at least %d, each of at least 32 threads.",
             blocks),
      launch.where);
}

Run dry_run(const std::string& label, const std::function<void()>& body) {
  warpsim::simulator()->set_dry_run(true);
  Run result = run(label, body);
  warpsim::simulator()->set_dry_run(false);
  return result;
}

}  // namespace warpwise
