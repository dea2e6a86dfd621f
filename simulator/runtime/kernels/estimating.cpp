#include "runtime/kernels/estimating.h"

#include <algorithm>

#include "machine/launch_context.h"
#include "runtime/kernels/assembler.h"
#include "runtime/kernels/run.h"
#include "runtime/work/queue.h"

namespace warpsim {
namespace {

PutOff::BufferSet buffers_of(const timing::Allocations& allocations, Memory& memory) {
  PutOff::BufferSet buffers;
  for (const std::uint64_t address : allocations) {
    Buffer* buffer = memory.find(address);
    if (buffer != nullptr && !buffer->freed) buffers.insert(buffer->shared_from_this());
  }
  return buffers;
}

// A sample's blocks may not have touched all that the others do.
void add_arguments(PutOff::Launch& launch, const LaunchRequest& request, Memory& memory) {
  const std::vector<std::uint64_t> words = LaunchContext(request, memory).parameter_words();
  const Function& entry = *request.kernel->entry;
  for (std::size_t i = 0; i < words.size(); ++i) {
    Buffer* buffer = memory.find(words[i]);
    if (buffer == nullptr) continue;
    const bool written = i < 64 && (entry.written_parameters >> i & 1) != 0;
    (written ? launch.written : launch.read).insert(buffer->shared_from_this());
  }
}

timing::Finding find(Work& work, const LoadedKernel& kernel, LaunchRequest request) {
  Context& rt = work.queue->context();
  Memory& memory = rt.memory;
  request.progress = [&rt](std::uint64_t /*blocks*/, std::uint64_t /*instructions*/) {
    return !rt.interrupted;
  };
  if (request.has_company && !work.in_reach.empty() && work.rivals.empty()) {
    throw timing::NoEstimate("it may be waiting for the host");
  }
  timing::Estimator& estimator = kernel.assembler->estimator(*kernel.kernel);
  PutOff& put_off = work.queue->put_off();
  if (!put_off.empty()) put_off.settle(buffers_of(estimator.steering(request, memory), memory));
  timing::Finding finding = estimator.estimate(request, memory);
  if (put_off.is_stale(buffers_of(finding.use.steering, memory))) {
    auto doubted = std::make_shared<Estimate>(*finding.estimate);
    doubted->caveat =
        "Its branches or addresses depend on the results of work that was too large to run.";
    finding.estimate = doubted;
  }
  return finding;
}

}  // namespace

bool estimate_launch(Work& work, const LoadedKernel& kernel, const LaunchRequest& request) {
  constexpr double kWorkOfUnknownThread = 4;
  Context& rt = work.queue->context();
  Launch launch;
  launch.name = kernel.kernel->name;
  launch.grid = request.grid;
  launch.block = request.block;
  PutOff::Launch later;
  later.work =
      static_cast<double>(request.grid.count() * request.block.count()) * kWorkOfUnknownThread;
  try {
    const timing::Finding finding = find(work, kernel, request);
    const Estimate& estimate = *(launch.estimate = finding.estimate);
    work.duration = estimate.ms * 1e6 - timing::Constants(rt.settings.gpu)["cold_launch_us"] * 1e3;
    work.load =
        std::min(std::max({estimate.waves, estimate.memory / 100, estimate.compute / 100}), 1.0);
    later = {buffers_of(finding.use.read, rt.memory),
             buffers_of(finding.use.written, rt.memory),
             finding.work,
             {}};
  } catch (const timing::NoEstimate& reason) {
    launch.no_estimate = reason.what();
  }
  if (rt.settings.estimate_only && !rt.interrupted) {
    add_arguments(later, request, rt.memory);
    launch.skipped = work.queue->put_off().takes(later);
  }
  rt.journal.launch_estimated(work.id, launch);
  if (!launch.skipped) return false;

  for (const auto& buffer : later.written) buffer->written.insert(0, buffer->size);
  LaunchRequest silent = request;
  silent.print = [](const std::string& /*text*/) { return true; };
  silent.progress = [&rt](std::uint64_t /*blocks*/, std::uint64_t /*instructions*/) {
    return !rt.interrupted;
  };
  later.run = [&rt, silent] { run_kernel(silent, {}, rt.memory); };
  work.queue->put_off().add(std::move(later));
  rt.journal.launch_ended(work.id, {}, {});
  return true;
}

}  // namespace warpsim
