#include "machine/access.h"

#include <cstring>
#include <optional>

#include "decode/windows.h"
#include "machine/addresses.h"
#include "machine/grid.h"
#include "machine/targets.h"

namespace warpsim {
namespace {

using ptx::Space;

// One request of a warp, on its way from addresses to objects.
class Route {
 public:
  Route(const WarpContext& context, const Instruction& instruction, AccessKind kind, Space space,
        unsigned bytes, const void* values, std::uint32_t part)
      : warp_(context.warp),
        instruction_(instruction),
        site_(site_of(context.warp, instruction)),
        kind_(kind),
        space_(space),
        lanes_(context.mask),
        bytes_(bytes),
        values_(static_cast<std::byte*>(const_cast<void*>(values))),
        part_(part) {}

  // Calls `perform` with a Request for each object that the lanes reach. Lanes with a bad address
  // are left out.
  template <class Perform>
  [[gnu::always_inline]] void follow(const Addresses& addresses, Perform perform) {
    if (site_.shape->matches(addresses, lanes_, bytes_) || reshape(addresses, lanes_)) {
      const std::uint64_t base = addresses[site_.shape->lowest];
      if (const Target* target = whole_target(base)) return perform(request_at(*target, base));
    }
    follow_each(addresses, perform);
  }

  // The lowest address, if in[0] makes the shape that it did last time.
  template <class Address>
  [[nodiscard]] std::optional<std::uint64_t> base_as_before(Registers registers) const {
    const Lanes<Address>& bases = registers.at<Address>(instruction_.in[0]);
    if (!site_.shape->matches(bases, lanes_, bytes_)) return std::nullopt;
    return bases[site_.shape->lowest] + static_cast<Address>(instruction_.memory.offset);
  }

  // The object that admits every lane of the site's shape, if there is one.
  [[gnu::always_inline]] const Target* whole_target(std::uint64_t base) {
    const AccessShape& shape = *site_.shape;
    const Target& target = target_at(base);
    const bool admits = target.holds(base, shape.span) && shape.aligned &&
                        (base & (bytes_ - 1)) == 0 &&
                        (kind_ == AccessKind::kLoad || target.space != Space::kConst) &&
                        !takes_remote_as_own(warp_, instruction_, target);
    return admits ? &target : nullptr;
  }

  [[nodiscard]] Request request_at(const Target& target, std::uint64_t base,
                                   bool continues = false) const {
    return {warp_,       instruction_,
            kind_,       target,
            site_.shape, base - target.address,
            values_,     warp_.frame->activity->first_site + instruction_.pc,
            part_,       continues};
  }

 private:
  [[gnu::always_inline]] static Site& site_of(const Warp& warp, const Instruction& instruction) {
    std::unique_ptr<Site>& site = warp.frame->activity->sites[instruction.pc];
    return site ? *site : make_site(site);
  }

  [[gnu::noinline]] static Site& make_site(std::unique_ptr<Site>& site) {
    return *(site = std::make_unique<Site>());
  }

  template <class Perform>
  [[gnu::noinline]] void follow_each(const Addresses& addresses, Perform perform) {
    Lanes<Target> targets;
    LaneMask valid = 0;
    for (const unsigned lane : EachLane(lanes_)) {
      targets[lane] = find_target(warp_, space_, addresses[lane]);
      if (admit({warp_, instruction_, lane}, kind_, targets[lane], addresses[lane], bytes_)) {
        valid |= lane_bit(lane);
      } else if (kind_ == AccessKind::kLoad) {
        std::memset(values_ + std::size_t{lane} * bytes_, 0, bytes_);
      }
    }
    for (bool continues = false; valid != 0; continues = true) {
      const unsigned first = first_lane(valid);
      const Target& target = targets[first];
      LaneMask group = 0;
      for (const unsigned lane : EachLane(valid)) {
        const bool near = AccessShape::compact(addresses, lane_bit(lane) | lane_bit(first));
        const bool same =
            targets[lane].data == target.data && targets[lane].address == target.address;
        if (same && near) group |= lane_bit(lane);
      }
      valid &= ~group;
      reshape(addresses, group);
      perform(request_at(target, addresses[site_.shape->lowest], continues));
    }
  }

  bool reshape(const Addresses& addresses, LaneMask group) {
    if (!AccessShape::compact(addresses, group)) return false;
    if (site_.shape.use_count() > 1) site_.shape = std::make_shared<AccessShape>(*site_.shape);
    site_.shape->assign(addresses, group, bytes_);
    return true;
  }

  [[gnu::always_inline]] const Target& target_at(std::uint64_t address) {
    Target& last = site_.last;
    if (space_ == Space::kShared) {
      const auto& arrays = warp_.block->shared;
      const unsigned tag = tag_of(address);
      if (tag < arrays.size() && arrays[tag]) return arrays[tag]->target;
    } else if (last.allocation != nullptr && last.holds(address, 1) && !last.allocation->freed) {
      return last;
    }
    return last = find_target(warp_, space_, address);
  }

  const Warp& warp_;
  const Instruction& instruction_;
  Site& site_;
  AccessKind kind_;
  Space space_;
  LaneMask lanes_;
  unsigned bytes_;
  std::byte* values_;
  std::uint32_t part_;
};

[[gnu::always_inline]] inline void show(const Request& request) {
  for (Observer* observer : request.warp.grid->observers) observer->on_request(request);
}

// Copies to the host read this, to poison what nothing wrote.
void mark_written(const Request& request) {
  Allocation* allocation = request.target.allocation;
  if (allocation == nullptr || allocation->written.full()) return;
  if (!request.warp.grid->request.sample.is_whole()) return;
  const AccessShape& shape = *request.shape;
  const bool alone = !request.warp.grid->observers.empty();
  const auto insert = alone ? &ByteSet::insert : &ByteSet::insert_atomically;
  if (shape.contiguous) return (allocation->written.*insert)(request.offset, shape.span);
  for (const unsigned lane : EachLane(shape.leaders)) {
    (allocation->written.*insert)(request.offset_of(lane), shape.bytes);
  }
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
  const AccessShape& shape = *request.shape;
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

// One element of each lane's access, into a register.
template <class T>
[[gnu::always_inline]] inline void gather_element(const Request& request, std::size_t element,
                                                  T* __restrict out) {
  constexpr unsigned kRun = AccessShape::kRun;
  const AccessShape& shape = *request.shape;
  const std::byte* base = request.target.data + request.offset + element * sizeof(T);
  const auto at = [&](unsigned lane) {
    return reinterpret_cast<const T*>(base + shape.offsets[lane]);
  };
  if (shape.lanes != kAllLanes || request.target.lane_stride != 0) {
    for (const unsigned lane : EachLane(shape.lanes)) {
      out[lane] = reinterpret_cast<const T*>(request.data_of(lane))[element];
    }
  } else if (shape.runs == AccessShape::Runs::kSameAddress) {
#pragma GCC unroll 4
    for (unsigned first = 0; first < kWarpSize; first += kRun) {
      const T value = *at(first);
      for (unsigned i = 0; i < kRun; ++i) out[first + i] = value;
    }
  } else if (shape.runs == AccessShape::Runs::kConsecutive && shape.bytes == sizeof(T)) {
#pragma GCC unroll 4
    for (unsigned first = 0; first < kWarpSize; first += kRun) {
      const T* __restrict run = at(first);
      for (unsigned i = 0; i < kRun; ++i) out[first + i] = run[i];
    }
  } else {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = *at(lane);
  }
}

// Returns whether any byte changed.
bool scatter(const Request& request) {
  const AccessShape& shape = *request.shape;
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

Addresses addresses_of(Registers registers, const Instruction& instruction) {
  Addresses addresses;
  const auto offset = static_cast<std::uint64_t>(instruction.memory.offset);
  if (instruction.memory.wide) {
    const Addresses& bases = registers.at<std::uint64_t>(instruction.in[0]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = bases[lane] + offset;
  } else {
    const Lanes<std::uint32_t>& bases = registers.at<std::uint32_t>(instruction.in[0]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      addresses[lane] = bases[lane] + static_cast<std::uint32_t>(offset);
    }
  }
  return addresses;
}

template <class T>
bool load_as_before(const WarpContext& context, const Instruction& instruction) {
  const std::size_t count = instruction.out.size();
  Route route(context, instruction, AccessKind::kLoad, instruction.memory.space, count * sizeof(T),
              nullptr, 0);
  const std::optional<std::uint64_t> base =
      instruction.memory.wide ? route.base_as_before<std::uint64_t>(context.registers)
                              : route.base_as_before<std::uint32_t>(context.registers);
  const Target* target = base ? route.whole_target(*base) : nullptr;
  if (target == nullptr) return false;
  const Request request = route.request_at(*target, *base);
  show(request);
  for (std::size_t i = 0; i < count; ++i) {
    gather_element(request, i, context.registers.at<T>(instruction.out[i]).data());
  }
  return true;
}

template bool load_as_before<std::uint32_t>(const WarpContext&, const Instruction&);
template bool load_as_before<std::uint64_t>(const WarpContext&, const Instruction&);

void load(const WarpContext& context, const Instruction& instruction, Space space,
          const Addresses& addresses, unsigned bytes, void* values, std::uint32_t part) {
  Route(context, instruction, AccessKind::kLoad, space, bytes, values, part)
      .follow(addresses, [&](const Request& request) {
        show(request);
        gather(request, static_cast<std::byte*>(values));
      });
}

void store(const WarpContext& context, const Instruction& instruction, Space space,
           const Addresses& addresses, unsigned bytes, const void* values, std::uint32_t part) {
  Route(context, instruction, AccessKind::kStore, space, bytes, values, part)
      .follow(addresses, [&](const Request& request) {
        show(request);
        mark_written(request);
        if (scatter(request)) ++context.warp.grid->memory_version;
      });
}

void update(const WarpContext& context, const Instruction& instruction, const Addresses& addresses,
            unsigned bytes, const std::function<void(unsigned, std::byte*)>& change) {
  std::array<std::byte, std::size_t{kWarpSize} * PendingCopy::kMaxBytes> found;
  Route(context, instruction, AccessKind::kAtomic, instruction.memory.space, bytes, found.data(), 0)
      .follow(addresses, [&](const Request& request) {
        context.warp.grid->announce(event::AtomicStart{request});
        bool changed = false;
        for (const unsigned lane : EachLane(request.shape->lanes)) {
          std::byte* before = &found[std::size_t{lane} * bytes];
          std::byte* data = request.data_of(lane);
          with_size(bytes, [&](auto size) {
            std::memcpy(before, data, size);
            change(lane, data);
            changed = changed || std::memcmp(before, data, size) != 0;
          });
        }
        show(request);
        mark_written(request);
        if (changed) ++context.warp.grid->memory_version;
      });
}

void load(const WarpContext& context, const Instruction& instruction, const Addresses& addresses,
          unsigned bytes, void* values) {
  load(context, instruction, instruction.memory.space, addresses, bytes, values);
}

void store(const WarpContext& context, const Instruction& instruction, const Addresses& addresses,
           unsigned bytes, const void* values) {
  store(context, instruction, instruction.memory.space, addresses, bytes, values);
}

}  // namespace warpsim
