#include "machine/launch_context.h"

#include <algorithm>
#include <sstream>

namespace warpsim {
namespace {

// "7", "(7,1)" or "(7,1,0)": as many coordinates as the extent uses.
std::string coordinates(std::uint64_t linear, const Extent& extent) {
  std::string text = std::to_string(linear % extent.x);
  if (extent.y == 1 && extent.z == 1) return text;
  text += "," + std::to_string(linear / extent.x % extent.y);
  if (extent.z > 1) text += "," + std::to_string(linear / extent.x / extent.y);
  return "(" + text + ")";
}

}  // namespace

std::vector<std::uint64_t> LaunchContext::parameter_words() const {
  std::vector<std::uint64_t> words(request.parameters.size() / sizeof(std::uint64_t));
  std::copy_n(request.parameters.begin(), words.size() * sizeof(std::uint64_t),
              reinterpret_cast<std::byte*>(words.data()));
  return words;
}

std::uint32_t LaunchContext::place_of(const Frame& frame, const Instruction& instruction) const {
  std::uint32_t id = instruction.place;
  for (const Frame* at = &frame; at->caller != nullptr && place(id).line_id == 0; at = at->caller) {
    id = at->call->place;
  }
  return id;
}

std::string LaunchContext::thread_name(std::uint64_t block, unsigned thread,
                                       bool with_block) const {
  std::string name = "thread " + coordinates(thread, request.block);
  if (with_block && request.grid.count() > 1)
    name += " of block " + coordinates(block, request.grid);
  return name;
}

std::string LaunchContext::thread_name(const Warp& warp, unsigned lane) const {
  return thread_name(warp.block->number, warp.index * kWarpSize + lane);
}

std::string LaunchContext::allocation_name(const Allocation& allocation) const {
  const std::string name = memory.name_of(allocation);
  if (!name.empty()) return "`" + name + "`";
  return "(an allocation of " + std::to_string(allocation.size) + " bytes)";
}

std::string LaunchContext::target_name(const Target& target) const {
  using ptx::Space;
  if (target.shared != nullptr) return "shared memory `" + target.shared->variable->name + "`";
  if (target.space == Space::kLocal) return "a local array";
  if (target.space == Space::kParam) return "the kernel's parameters";
  if (target.allocation == nullptr) return "shared memory";
  return (target.space == Space::kConst ? "constant memory " : "global memory ") +
         allocation_name(*target.allocation);
}

std::string hex(std::uint64_t value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

std::string verb_of(AccessKind kind) {
  if (kind == AccessKind::kLoad) return "reads";
  return kind == AccessKind::kStore ? "writes" : "updates";
}

}  // namespace warpsim
