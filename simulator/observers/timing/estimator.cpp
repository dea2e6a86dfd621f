#include "observers/timing/estimator.h"

#include <cmath>

#include "device/occupancy.h"
#include "observers/timing/summary.h"
#include "observers/timing/undo.h"

namespace warpsim::timing {
namespace {

// A program that launches one shape with more sets of arguments than this is in a loop over time
// steps or chunks. Its further launches get the estimate of an earlier one whose blocks look alike.
constexpr std::size_t kArgumentsToldApart = 16;
constexpr double kAlike = 0.02;
constexpr double kLongBlock = 1e5;

std::string caveat_for(const Sampler& sampler, const BufferUse& use) {
  if (sampler.printed()) return "The time of printf is left out.";
  if (sampler.blocks_wait()) return "Its blocks wait for each other, and that wait is left out.";
  if (use.managed) {
    return "Managed memory is taken to be on the GPU already: page faults are left out.";
  }
  return sampler.was_cut_short()
             ? "Its blocks were too long to run: what follows their first long loop is left out."
             : "";
}

}  // namespace

Estimator::Estimator(const DeviceProfile& gpu, const Kernel& kernel, Sass sass, int registers)
    : constants_(gpu), code_(std::move(sass), *kernel.module, constants_), registers_(registers) {
  if (kernel.uses_heap) throw NoEstimate("the model has no times for malloc and free in a kernel");
}

Allocations Estimator::steering(LaunchRequest request, AddressSpace& memory) {
  constexpr std::uint64_t kInstructions = 4096;
  const std::uint64_t clusters = request.grid.count() / request.cluster.count();
  request.sample = {{clusters / 2}, kInstructions};
  request.print = [](const std::string& /*text*/) { return true; };
  Undo undo;
  BufferWatch watch(code_, constants_);
  run_launch(request, memory, {&undo, &watch});
  return watch.use().steering;
}

Finding Estimator::estimate(const LaunchRequest& request, AddressSpace& memory) {
  const auto [grid, block] = std::pair(request.grid, request.block);
  std::vector<Earlier>& earlier = earlier_[{grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                            request.cluster.count(), request.dynamic_shared_bytes}];
  for (auto each = earlier.rbegin(); each != earlier.rend(); ++each) {
    if (each->parameters != request.parameters) continue;
    // Data may change the time. While it does not, long blocks are looked at ever more rarely.
    const bool looks = !each->finding.use.steering.empty() &&
                       (each->signature < kLongBlock || __builtin_popcountll(++each->repeats) == 1);
    if (!looks) return each->finding;
    break;
  }

  const DeviceProfile& gpu = constants_.gpu();
  const std::size_t shared_bytes =
      request.kernel->static_shared_bytes + request.dynamic_shared_bytes;
  const unsigned resident =
      std::max(resident_blocks(gpu, static_cast<int>(block.count()), registers_, shared_bytes), 1);
  Sampler sampler(request, memory, code_, constants_, resident);
  const double signature = sampler.signature();
  for (const Earlier& each : earlier) {
    const bool same =
        each.parameters == request.parameters || earlier.size() >= kArgumentsToldApart;
    if (same && std::abs(each.signature - signature) <= kAlike * signature) {
      return {each.finding.estimate, sampler.watch().use(), each.finding.work};
    }
  }

  sampler.survey();
  const auto taken_from_l1 = static_cast<double>(shared_bytes + gpu.reserved_shared_per_block);
  const Prediction prediction = predict(sampler, code_, resident, taken_from_l1, constants_);
  const BufferUse use = sampler.watch().use();
  auto estimate =
      std::make_shared<Estimate>(summarise(prediction, request, code_, resident, constants_));
  estimate->registers = registers_;
  estimate->bank_conflicts = 100 * prediction.sample.conflict_share;
  estimate->caveat = caveat_for(sampler, use);
  const double work = sampler.mean_length() * static_cast<double>(grid.count());
  earlier.push_back({request.parameters, signature, {estimate, use, work}});
  return earlier.back().finding;
}

}  // namespace warpsim::timing
