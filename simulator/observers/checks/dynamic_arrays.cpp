#include "observers/checks/dynamic_arrays.h"

#include <algorithm>

#include "decode/dataflow.h"

namespace warpsim {

DynamicArrays::DynamicArrays(Watch& watch) : watch_(watch) {
  const std::set<const ptx::Variable*>& arrays = watch.request.kernel->dynamic_arrays;
  if (arrays.size() < 2) return;
  arrays_.assign(arrays.begin(), arrays.end());
  std::sort(arrays_.begin(), arrays_.end(),
            [](const ptx::Variable* a, const ptx::Variable* b) { return a->name < b->name; });
  arrays_.resize(std::min(arrays_.size(), 8 * sizeof(Names)));
}

// The arrays that each register can point into. A pointer from memory or a caller has no name.
const std::vector<DynamicArrays::Names>& DynamicArrays::names_in(const Function& function) {
  const auto [entry, fresh] = names_.try_emplace(&function, function.slots.size());
  std::vector<Names>& names = entry->second;
  if (!fresh) return names;
  for (const auto& [slot, array] : function.dynamic_arrays) {
    const auto found = std::find(arrays_.begin(), arrays_.end(), array);
    if (found != arrays_.end()) names[slot] = 1U << (found - arrays_.begin());
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Instruction& each : function.code) {
      if (reads_memory(each)) continue;
      Names from = 0;
      for (const Slot in : each.in) from |= names[in];
      for (const Slot out : each.out) {
        changed = changed || (from & ~names[out]) != 0;
        names[out] |= from;
      }
    }
  }
  return names;
}

std::string DynamicArrays::name_of(Names name) const {
  return "`" + variable_name(arrays_[first_lane(name)]->name) + "`";
}

void DynamicArrays::follow(const Request& request) {
  const Instruction& instruction = request.instruction;
  const Frame& frame = *request.warp.frame;
  const bool has_address =
      instruction.role != Role::kCall && !instruction.memory.async_proxy && !instruction.in.empty();
  Names name = has_address ? names_in(*frame.function)[instruction.in[0]] : 0;
  if (lane_count(name) != 1) name = 0;
  const std::uint32_t place = watch_.place_of(frame, instruction);
  std::vector<Byte>& bytes = bytes_[request.target.shared->block->slot];
  bytes.resize(request.target.size);
  if (request.kind != AccessKind::kStore) read_ |= name;
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    for (unsigned i = 0; i < request.shape->bytes; ++i) {
      Byte& byte = bytes[request.offset_of(lane) + i];
      if (request.kind != AccessKind::kStore && name != 0 && byte.last != 0 && byte.last != name) {
        note_foreign_read(request, lane, name, byte);
      }
      if (request.kind == AccessKind::kLoad) continue;
      byte = {static_cast<Names>(name != 0 ? byte.writers | name : 0), name, place};
    }
  }
}

void DynamicArrays::note_foreign_read(const Request& request, unsigned lane, Names name,
                                      const Byte& byte) {
  if ((byte.writers & name) == 0) {
    known_as_one_.insert(name | byte.last);
  } else if (clashes_.count({name, byte.last}) == 0) {
    clashes_[{name, byte.last}] = {watch_.place_of(*request.warp.frame, request.instruction),
                                   byte.place, watch_.thread_name(request.warp, lane)};
  }
}

void DynamicArrays::finish() {
  std::set<Names> settled = known_as_one_;
  for (const auto& [pair, clash] : clashes_) {
    const auto [reader, overwriter] = pair;
    // What is never read through its own name was meant for the other.
    if ((read_ & overwriter) == 0 || !settled.insert(reader | overwriter).second) continue;
    Fault* fault = watch_.faults.add("misuse", watch_.place(clash.read_at), 0, nullptr);
    if (fault == nullptr) continue;
    fault->message = "the extern __shared__ arrays " + name_of(reader) + " and " +
                     name_of(overwriter) + " are the same memory";
    fault->note = clash.thread + " reads " + name_of(reader) + ", and gets an element of " +
                  name_of(overwriter);
    fault->related = {{watch_.place(clash.overwritten_at).line, "overwrites it"}};
    fault->remedy =
        "Every extern __shared__ array starts at the same address. Declare one, and point the "
        "others into it, as in `float* second = first + n;`.";
  }
}

}  // namespace warpsim
