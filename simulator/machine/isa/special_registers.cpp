// %tid, %clock and the other registers that describe the machine.
#include <map>

#include "machine/grid.h"
#include "machine/isa/families.h"

namespace warpsim {
namespace {

// Instruction::mode is the axis, or the number in the register's name.
using Read = std::uint64_t (*)(const Warp& warp, unsigned lane, unsigned which);

template <Read Value, class T>
void read_register(const WarpContext& context, const Instruction& instruction) {
  Lanes<T> values;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    values[lane] = static_cast<T>(Value(context.warp, lane, instruction.mode));
  }
  context.registers.write<T>(instruction.out[0], values, context.mask);
}

unsigned along(const Extent& extent, unsigned axis) {
  return std::array{extent.x, extent.y, extent.z}[axis];
}

#define WARPSIM_REGISTER(name, value)                                                   \
  std::uint64_t name([[maybe_unused]] const Warp& warp, [[maybe_unused]] unsigned lane, \
                     [[maybe_unused]] unsigned which) {                                 \
    return value;                                                                       \
  }
WARPSIM_REGISTER(tid, warp.thread_index[which][lane])
WARPSIM_REGISTER(ntid, along(warp.grid->request.block, which))
WARPSIM_REGISTER(ctaid, warp.block->index[which])
WARPSIM_REGISTER(nctaid, along(warp.grid->request.grid, which))
WARPSIM_REGISTER(cluster_nctaid, along(warp.grid->request.cluster, which))
WARPSIM_REGISTER(cluster_ctaid, ctaid(warp, lane, which) % cluster_nctaid(warp, lane, which))
WARPSIM_REGISTER(clusterid, ctaid(warp, lane, which) / cluster_nctaid(warp, lane, which))
WARPSIM_REGISTER(nclusterid, nctaid(warp, lane, which) / cluster_nctaid(warp, lane, which))
WARPSIM_REGISTER(cluster_ctarank, warp.block->rank)
WARPSIM_REGISTER(cluster_nctarank, warp.grid->request.cluster.count())
WARPSIM_REGISTER(is_explicit_cluster, warp.grid->request.explicit_cluster ? 1 : 0)
WARPSIM_REGISTER(laneid, lane)
WARPSIM_REGISTER(warpid, warp.index)
WARPSIM_REGISTER(smid, warp.block->number % warp.grid->request.multiprocessors)
WARPSIM_REGISTER(nsmid, warp.grid->request.multiprocessors)
WARPSIM_REGISTER(gridid, warp.grid->request.number)
WARPSIM_REGISTER(constant, which)
WARPSIM_REGISTER(lanemask_eq, lane_bit(lane))
WARPSIM_REGISTER(lanemask_lt, lane_bit(lane) - 1)
WARPSIM_REGISTER(lanemask_le, (lane_bit(lane) << 1) - 1)
WARPSIM_REGISTER(lanemask_ge, kAllLanes << lane)
WARPSIM_REGISTER(lanemask_gt, kAllLanes << lane << 1)
WARPSIM_REGISTER(dynamic_shared, warp.grid->request.dynamic_shared_bytes)
WARPSIM_REGISTER(total_shared, warp.grid->request.dynamic_shared_bytes +
                                   warp.grid->request.kernel->static_shared_bytes)
// cooperative_groups/details/driver_abi.h reads its workspace's address from %envreg1 and 2.
WARPSIM_REGISTER(workspace, warp.grid->workspace ? warp.grid->workspace->address >> which : 0)
#undef WARPSIM_REGISTER

// The clock counts instructions. Each reading also moves it on, so that a loop which waits out a
// second of GPU time ends soon.
template <class T>
void read_clock(const WarpContext& context, const Instruction& instruction) {
  constexpr std::uint64_t kTicksPerReading = 1024;
  Grid& grid = *context.warp.grid;
  grid.clock_skew += kTicksPerReading;
  ++grid.memory_version;
  Lanes<T> values;
  values.fill(static_cast<T>((grid.instructions + grid.clock_skew) >> instruction.mode));
  context.registers.write<T>(instruction.out[0], values, context.mask);
}

SpecialRegister reader(Handler run, unsigned which, bool wide, Role role) {
  SpecialRegister special;
  special.read.run = run;
  special.read.mode = which;
  special.read.role = role;
  special.read.counted = false;
  special.wide = wide;
  return special;
}

template <Read Value>
SpecialRegister plain(unsigned which = 0) {
  return reader(read_register<Value, std::uint32_t>, which, false, Role::kCompute);
}

}  // namespace

std::map<std::string, SpecialRegister> special_registers() {
  constexpr unsigned kWarpsPerMultiprocessor = 64;
  const SpecialRegister clock64 = reader(read_clock<std::uint64_t>, 0, true, Role::kClock);
  const SpecialRegister low = reader(read_clock<std::uint32_t>, 0, false, Role::kClock);
  const SpecialRegister high = reader(read_clock<std::uint32_t>, 32, false, Role::kClock);
  std::map<std::string, SpecialRegister> all = {
      {"%laneid", plain<laneid>()},
      {"%warpid", plain<warpid>()},
      {"%nwarpid", plain<constant>(kWarpsPerMultiprocessor)},
      {"%smid", plain<smid>()},
      {"%nsmid", plain<nsmid>()},
      {"%cluster_ctarank", plain<cluster_ctarank>()},
      {"%cluster_nctarank", plain<cluster_nctarank>()},
      {"%is_explicit_cluster", plain<is_explicit_cluster>()},
      {"%gridid", reader(read_register<gridid, std::uint64_t>, 0, true, Role::kClock)},
      {"WARP_SZ", plain<constant>(kWarpSize)},
      {"%lanemask_eq", plain<lanemask_eq>()},
      {"%lanemask_lt", plain<lanemask_lt>()},
      {"%lanemask_le", plain<lanemask_le>()},
      {"%lanemask_ge", plain<lanemask_ge>()},
      {"%lanemask_gt", plain<lanemask_gt>()},
      {"%dynamic_smem_size", plain<dynamic_shared>()},
      {"%total_smem_size", plain<total_shared>()},
      {"%envreg1", plain<workspace>(32)},
      {"%envreg2", plain<workspace>(0)},
      {"%clock", low},
      {"%clock_hi", high},
      {"%clock64", clock64},
      {"%globaltimer", clock64},
      {"%globaltimer_lo", low},
      {"%globaltimer_hi", high},
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string suffix = {'.', "xyz"[axis]};
    all["%tid" + suffix] = plain<tid>(axis);
    all["%ntid" + suffix] = plain<ntid>(axis);
    all["%ctaid" + suffix] = plain<ctaid>(axis);
    all["%nctaid" + suffix] = plain<nctaid>(axis);
    all["%clusterid" + suffix] = plain<clusterid>(axis);
    all["%nclusterid" + suffix] = plain<nclusterid>(axis);
    all["%cluster_ctaid" + suffix] = plain<cluster_ctaid>(axis);
    all["%cluster_nctaid" + suffix] = plain<cluster_nctaid>(axis);
  }
  return all;
}

}  // namespace warpsim
