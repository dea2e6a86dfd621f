#include "observers/checks/undefined/origins.h"

#include <limits>

namespace warpsim {

OriginId Origins::add(Origin::Kind kind, const Warp& warp, const Instruction& instruction,
                      unsigned lane, const void* object, std::size_t detail) {
  if (origins_.size() > std::numeric_limits<OriginId>::max()) return kDefined;
  const std::uint32_t place = watch_.place_of(*warp.frame, instruction);
  const auto [entry, fresh] = known_.try_emplace({kind, place, object}, origins_.size());
  if (fresh) {
    origins_.push_back(
        {kind, place, object, detail, warp.block->number, warp.index * kWarpSize + lane});
  }
  return entry->second;
}

void Origins::describe(Fault& fault, const Origin& origin) const {
  const std::string thread = watch_.thread_name(origin.block, origin.thread);
  const auto shared_name = [&] {
    return "shared memory `" + static_cast<const SharedVariable*>(origin.object)->name + "`";
  };
  fault.note = thread + " reads element " + std::to_string(origin.detail) + ", which nothing wrote";
  switch (origin.kind) {
    case Origin::Kind::kLocal:
      fault.message = "read of an uninitialized local array or variable";
      fault.remedy = "Give it a first value, as in `float sums[8] = {};`.";
      break;
    case Origin::Kind::kShared:
      fault.message = "read of uninitialized " + shared_name();
      fault.remedy =
          "Shared memory starts as garbage. Write every element that is read, also in a block "
          "that is only partly filled.";
      break;
    case Origin::Kind::kGlobal: {
      const auto& allocation = *static_cast<const Allocation*>(origin.object);
      const SourceLine allocated = watch_.memory.allocated_at(allocation);
      fault.message = "read of uninitialized global memory " + watch_.allocation_name(allocation);
      if (allocated.line != 0) fault.related.push_back({allocated, "allocates it"});
      fault.remedy =
          "cudaMalloc does not clear memory. Is a cudaMemcpy or cudaMemset missing, or too short?";
      break;
    }
    case Origin::Kind::kAbsentLane:
      fault.message = "a shuffle reads from a lane that takes no part";
      fault.note = thread + " reads lane " + std::to_string(origin.detail) +
                   ", which has exited or is not in the mask";
      fault.remedy =
          "That value is undefined. Let all 32 lanes shuffle, the spare ones with a neutral value.";
      break;
    case Origin::Kind::kEarlyRead:
      fault.message = "read of " + shared_name() + " before its asynchronous copy was waited for";
      fault.note = thread + " reads it";
      fault.related.push_back({watch_.place(origin.detail).line, "this copy may be under way"});
      fault.remedy = "Commit the copy and wait for it, and then call __syncthreads().";
      break;
    default:
      fault.message = "use of a variable that was never assigned";
      fault.note = thread + " reads it";
      fault.remedy = "Give it a first value on every path, as in `float sum = 0;`.";
  }
}

void Origins::report(Taint taint, const Warp& warp, const Instruction& instruction,
                     const char* use) {
  const Origin& origin = origins_[taint.origin];
  const char* kind = origin.kind == Origin::Kind::kAbsentLane ? "bad-mask" : "uninitialized";
  if (origin.kind == Origin::Kind::kEarlyRead) kind = "missing-sync";
  Fault* fault = watch_.faults.add(kind, watch_.place(origin.place), 0, origin.object);
  if (fault == nullptr) return;
  fault->related.push_back({watch_.place(watch_.place_of(*warp.frame, instruction)).line,
                            std::string("the value ") + use + ", in " +
                                watch_.thread_name(warp, first_lane(taint.lanes))});
  describe(*fault, origin);
  if (origin.kind != Origin::Kind::kEarlyRead) reports_.emplace_back(fault, origin.object);
}

void Origins::withdraw_reports(const std::function<bool(const void*)>& has_race) {
  for (const auto& [fault, object] : reports_) {
    if (has_race(object)) FaultLog::withdraw(*fault);
  }
}

}  // namespace warpsim
