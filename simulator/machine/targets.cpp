#include "machine/targets.h"

#include "decode/windows.h"
#include "machine/grid.h"

namespace warpsim {
namespace {

using ptx::Space;

Target global_target(Grid& grid, std::uint64_t address) {
  Target target;
  target.allocation = grid.memory.find(address);
  if (target.allocation == nullptr) return target;
  Allocation& allocation = *target.allocation;
  if (allocation.kind == Allocation::Kind::kConstant) target.space = Space::kConst;
  target.address = allocation.address;
  target.data = allocation.data;
  const bool usable = !allocation.freed && grid.memory.reachable(allocation, grid.request.device);
  target.size = usable ? allocation.size : 0;
  return target;
}

Target shared_target(const Warp& warp, Block& block, unsigned tag) {
  const SharedVariable* variable = warp.grid->linker.shared_variable(tag);
  if (variable == nullptr) return {Space::kShared};
  auto& arrays = block.shared;
  if (arrays.size() <= tag) arrays.resize(tag + 1);
  if (!arrays[tag]) {
    SharedArray& array = *(arrays[tag] = std::make_unique<SharedArray>());
    array.variable = variable;
    array.block = &block;
    array.data.resize(variable->dynamic ? warp.grid->request.dynamic_shared_bytes
                                        : variable->bytes);
    const std::uint64_t offset =
        variable->dynamic ? warp.grid->request.kernel->dynamic_shared_start : variable->offset;
    array.target = {Space::kShared, tagged(tag) + offset, array.data.size(), array.data.data()};
    array.target.shared = &array;
    array.slot = warp.grid->shared_arrays++;
  }
  return arrays[tag]->target;
}

Target shared_target(const Warp& warp, std::uint64_t address) {
  const unsigned tag = tag_of(address);
  const SharedVariable* variable = warp.grid->linker.shared_variable(tag);
  if (variable == nullptr || variable->mapped_from == 0)
    return shared_target(warp, *warp.block, tag);
  const std::vector<Block*>& blocks = warp.block->cluster->blocks;
  if (variable->rank >= blocks.size()) return {Space::kShared};
  Target target = shared_target(warp, *blocks[variable->rank], variable->mapped_from);
  target.address += tagged(tag) - tagged(variable->mapped_from);
  return target;
}

Target local_target(const Warp& warp, std::uint64_t address) {
  const std::uint64_t number = (address >> kFrameShift) % kMaxFrames;
  const unsigned tag = tag_of(address);
  Target target{Space::kLocal};
  if (number >= warp.grid->frames.size()) return target;
  Frame& frame = warp.grid->frames[number];
  if (frame.warp != &warp || tag == 0 || tag >= frame.function->locals.size()) return target;
  const LocalObject& object = frame.function->locals[tag];
  target.address = (number << kFrameShift) + tagged(tag) + object.begin;
  target.size = object.end - object.begin;
  target.data = frame.locals.data() + object.begin;
  target.lane_stride = frame.lane_stride;
  target.frame = &frame;
  return target;
}

}  // namespace

Target find_target(const Warp& warp, Space space, std::uint64_t address) {
  std::uint64_t window = 0;
  if (space == Space::kGeneric) {
    space = space_of(address);
    window = window_of(space);
  } else if (space == Space::kParam && space_of(address) != Space::kParam) {
    space = Space::kLocal;  // a __device__ function's parameters are in its frame
  }
  if (space == Space::kParam) {
    const std::vector<std::byte>& parameters = warp.grid->request.parameters;
    return {space, kParamWindow, parameters.size(), const_cast<std::byte*>(parameters.data())};
  }
  if (space != Space::kShared && space != Space::kLocal) return global_target(*warp.grid, address);
  Target target =
      space == Space::kShared ? shared_target(warp, address) : local_target(warp, address);
  target.address += window;
  return target;
}

const void* identity_of(const Target& target) {
  if (target.shared != nullptr) return target.shared->variable;
  return target.allocation;
}

}  // namespace warpsim
