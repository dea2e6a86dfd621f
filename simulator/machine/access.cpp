#include "machine/access.h"

#include <cstring>

#include "decode/windows.h"
#include "machine/grid.h"
#include "machine/targets.h"
#include "observers/checks/bounds.h"
#include "observers/counters/traffic.h"

namespace warpsim {
namespace {

using ptx::Space;

// One request of a warp, on its way from addresses to checked objects.
struct Route {
  // Calls `perform` with a Request for each object that the lanes reach. Lanes with a bad address
  // are reported and left out.
  template <class Perform>
  [[gnu::always_inline]] void follow(Perform perform) {
    if (site.shape->matches(addresses, lanes, bytes) || reshape(lanes)) {
      const Shape& shape = *site.shape;
      const std::uint64_t base = addresses[shape.lowest];
      const Target& target = target_at(base);
      if (target.holds(base, shape.span) && shape.aligned && (base & (bytes - 1)) == 0 &&
          (kind == AccessKind::kLoad || target.space != Space::kConst)) {
        const Request request = request_for(target);
        count_request(site.tally, request, true);
        perform(request);
        return;
      }
    }
    follow_each(perform);
  }

  template <class Perform>
  [[gnu::noinline]] void follow_each(Perform perform) {
    Lanes<Target> targets;
    LaneMask valid = 0;
    for (const unsigned lane : EachLane(lanes)) {
      targets[lane] = find_target(warp, space, addresses[lane]);
      if (check_address(warp, instruction, kind, targets[lane], addresses[lane], bytes, lane)) {
        valid |= lane_bit(lane);
      }
    }
    if (kind == AccessKind::kLoad) {
      for (const unsigned lane : EachLane(lanes & ~valid)) {
        std::memset(values + std::size_t{lane} * bytes, 0, bytes);
      }
    }
    for (bool first = true; valid != 0; first = false) {
      const Target& target = targets[first_lane(valid)];
      LaneMask group = 0;
      for (const unsigned lane : EachLane(valid)) {
        const bool near = Shape::compact(addresses, lane_bit(lane) | lane_bit(first_lane(valid)));
        const bool same =
            targets[lane].data == target.data && targets[lane].address == target.address;
        if (same && near) group |= lane_bit(lane);
      }
      valid &= ~group;
      reshape(group);
      const Request request = request_for(target);
      count_request(site.tally, request, first);
      perform(request);
    }
  }

  bool reshape(LaneMask group) {
    if (!Shape::compact(addresses, group)) return false;
    if (site.shape.use_count() > 1) site.shape = std::make_shared<Shape>(*site.shape);
    site.shape->assign(addresses, group, bytes);
    return true;
  }

  const Target& target_at(std::uint64_t address) {
    if (space == Space::kShared) {
      const auto& arrays = warp.block->shared;
      const unsigned tag = tag_of(address);
      if (tag < arrays.size() && arrays[tag]) return arrays[tag]->target;
    } else if (site.last.allocation != nullptr && site.last.holds(address, 1) &&
               !site.last.allocation->freed) {
      return site.last;
    }
    return site.last = find_target(warp, space, address);
  }

  [[nodiscard]] Request request_for(const Target& target) const {
    const std::size_t offset = addresses[site.shape->lowest] - target.address;
    return {warp, instruction, kind, target, site.shape, offset, values};
  }

  Warp& warp;
  const Instruction& instruction;
  Site& site;
  AccessKind kind;
  Space space;
  const Addresses& addresses;
  LaneMask lanes;
  unsigned bytes;
  std::byte* values;
};

[[gnu::always_inline]] inline Route route(const Context& context, const Instruction& instruction,
                                          AccessKind kind, Space space, const Addresses& addresses,
                                          unsigned bytes, const void* values) {
  std::unique_ptr<Site>& site = context.warp.frame->activity->sites[instruction.pc];
  if (!site) site = std::make_unique<Site>();
  return {context.warp, instruction, *site,
          kind,         space,       addresses,
          context.mask, bytes,       static_cast<std::byte*>(const_cast<void*>(values))};
}

// Calls `function` with the size as a constant, so that its copies compile to single moves.
template <class Function>
[[gnu::always_inline]] inline void with_size(unsigned bytes, Function function) {
  switch (bytes) {
    case 4:
      return function(std::integral_constant<std::size_t, 4>());
    case 8:
      return function(std::integral_constant<std::size_t, 8>());
    case 16:
      return function(std::integral_constant<std::size_t, 16>());
    case 2:
      return function(std::integral_constant<std::size_t, 2>());
    default:
      return function(std::integral_constant<std::size_t, 1>());
  }
}

void gather(const Request& request, std::byte* __restrict values) {
  const Shape& shape = *request.shape;
  const std::byte* base = request.target.data + request.offset;
  with_size(shape.bytes, [&](auto size) {
    if (shape.lanes != kAllLanes || request.target.lane_stride != 0) {
      for (const unsigned lane : EachLane(shape.lanes)) {
        std::memcpy(values + lane * size, request.data_of(lane), size);
      }
    } else if (shape.contiguous) {
      std::memcpy(values, base, kWarpSize * size);
    } else if (shape.leaders == 1) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        std::memcpy(values + lane * size, base, size);
    } else {
#pragma GCC unroll 32
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        std::memcpy(values + lane * size, base + shape.offsets[lane], size);
      }
    }
  });
}

// Returns whether any byte changed.
bool scatter(const Request& request) {
  const Shape& shape = *request.shape;
  bool changed = false;
  with_size(shape.bytes, [&](auto size) {
    const auto put = [&](std::byte* to, const std::byte* from, std::size_t bytes) {
      changed = changed || std::memcmp(to, from, bytes) != 0;
      std::memcpy(to, from, bytes);
    };
    if (shape.contiguous && request.target.lane_stride == 0) {
      put(request.data_of(0), request.values, kWarpSize * size);
      return;
    }
    for (const unsigned lane : EachLane(shape.lanes)) {
      put(request.data_of(lane), request.values + lane * size, size);
    }
  });
  return changed;
}

}  // namespace

Addresses addresses_of(const Context& context, const Instruction& instruction) {
  Addresses addresses;
  const auto offset = static_cast<std::uint64_t>(instruction.memory.offset);
  if (instruction.memory.wide) {
    const Addresses& bases = context.registers.at<std::uint64_t>(instruction.in[0]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = bases[lane] + offset;
  } else {
    const Lanes<std::uint32_t>& bases = context.registers.at<std::uint32_t>(instruction.in[0]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      addresses[lane] = bases[lane] + static_cast<std::uint32_t>(offset);
    }
  }
  return addresses;
}

void load(const Context& context, const Instruction& instruction, Space space,
          const Addresses& addresses, unsigned bytes, void* values) {
  route(context, instruction, AccessKind::kLoad, space, addresses, bytes, values)
      .follow([&](const Request& request) {
        context.warp.grid->monitor.on_load(request);
        gather(request, static_cast<std::byte*>(values));
      });
}

void store(const Context& context, const Instruction& instruction, Space space,
           const Addresses& addresses, unsigned bytes, const void* values) {
  Grid& grid = *context.warp.grid;
  route(context, instruction, AccessKind::kStore, space, addresses, bytes, values)
      .follow([&](const Request& request) {
        grid.monitor.on_store(request);
        if (scatter(request)) ++grid.memory_version;
      });
}

void update(const Context& context, const Instruction& instruction, const Addresses& addresses,
            unsigned bytes, const std::function<void(unsigned, std::byte*)>& change) {
  Grid& grid = *context.warp.grid;
  route(context, instruction, AccessKind::kAtomic, instruction.memory.space, addresses, bytes,
        nullptr)
      .follow([&](const Request& request) {
        bool changed = false;
        for (const unsigned lane : EachLane(request.shape->lanes)) {
          std::array<std::byte, PendingCopy::kMaxBytes> before{};
          std::byte* data = request.data_of(lane);
          with_size(bytes, [&](auto size) {
            std::memcpy(before.data(), data, size);
            change(lane, data);
            changed = changed || std::memcmp(before.data(), data, size) != 0;
          });
        }
        grid.monitor.on_atomic(request);
        if (changed) ++grid.memory_version;
      });
}

void load(const Context& context, const Instruction& instruction, const Addresses& addresses,
          unsigned bytes, void* values) {
  load(context, instruction, instruction.memory.space, addresses, bytes, values);
}

void store(const Context& context, const Instruction& instruction, const Addresses& addresses,
           unsigned bytes, const void* values) {
  store(context, instruction, instruction.memory.space, addresses, bytes, values);
}

}  // namespace warpsim
