#include "machine/grid.h"

#include <algorithm>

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

std::vector<std::uint64_t> parameter_words(const LaunchRequest& request) {
  std::vector<std::uint64_t> words(request.parameters.size() / sizeof(std::uint64_t));
  std::copy_n(request.parameters.begin(), words.size() * sizeof(std::uint64_t),
              reinterpret_cast<std::byte*>(words.data()));
  return words;
}

std::uint32_t Grid::place_of(const Frame& frame, const Instruction& instruction) const {
  std::uint32_t id = instruction.place;
  for (const Frame* at = &frame; at->caller != nullptr && place(id).line_id == 0; at = at->caller) {
    id = at->call->place;
  }
  return id;
}

std::string Grid::thread_name(std::uint64_t block, unsigned thread, bool with_block) const {
  std::string name = "thread " + coordinates(thread, request.block);
  if (with_block && request.grid.count() > 1)
    name += " of block " + coordinates(block, request.grid);
  return name;
}

std::string Grid::thread_name(const Warp& warp, unsigned lane) const {
  return thread_name(warp.block->number, warp.index * kWarpSize + lane);
}

Fault* Grid::report(const char* kind, const Warp& warp, const Instruction& instruction,
                    const void* object) {
  return faults.add(kind, place(place_of(*warp.frame, instruction)), 0, object);
}

void Grid::stop(LaunchResult::Outcome outcome, const Warp& warp, const Instruction& instruction,
                unsigned lane) const {
  throw Stop{outcome, place(place_of(*warp.frame, instruction)).line, thread_name(warp, lane)};
}

}  // namespace warpsim
