#include "runtime/buffers/allocator.h"

#include "report/fault_text.h"

namespace warpsim {
namespace {

using Origin = Buffer::Origin;

[[noreturn]] void refuse_size(const Memory& memory, std::size_t bytes) {
  constexpr std::size_t kMoreThanAnyGpu = std::size_t{1} << 40;
  if (bytes >= kMoreThanAnyGpu) {
    fail(cudaErrorMemoryAllocation, "no GPU has " + counted(bytes, "byte"),
         "Check the size: a negative number, or an int that overflowed, turns into one like this.");
  }
  fail(cudaErrorMemoryAllocation,
       host_fault(
           "limit",
           counted(bytes, "byte") +
               " do not fit in simulated memory: " + std::to_string(memory.used()) + " of " +
               std::to_string(memory.capacity()) + " are in use",
           "",
           "Use a smaller problem, free what is no longer needed, or raise WARPSIM_MAX_MEMORY."));
}

}  // namespace

const char* how_to_free(Origin origin) {
  switch (origin) {
    case Origin::kMalloc:
      return "Free it with cudaFree.";
    case Origin::kHostAlloc:
      return "Free it with cudaFreeHost.";
    case Origin::kHostRegister:
      return "Call cudaHostUnregister, and then free it as it was allocated.";
    default:
      return "Variables are never freed, and what a kernel allocates a kernel frees.";
  }
}

Buffer& allocate(Memory& memory, Allocation::Kind kind, std::size_t bytes) {
  Buffer* buffer = memory.allocate(kind, bytes, this_thread().device);
  if (buffer == nullptr) refuse_size(memory, bytes);
  buffer->origin = kind == Allocation::Kind::kPinned ? Origin::kHostAlloc : Origin::kMalloc;
  buffer->allocated_by = capture_trace();
  return *buffer;
}

Buffer& buffer_to_free(Memory& memory, void* pointer, Origin origin) {
  Buffer* buffer = memory.find(address_of(pointer));
  const auto refuse = [&](const std::string& what, const std::string& remedy) {
    Fault fault =
        host_fault("invalid-pointer", this_thread().call + (" is given " + what), "", remedy);
    if (buffer != nullptr) {
      fault.related = history(*buffer);
      buffer->may_outlive = true;  // one mistake, one report
    }
    const bool unknown = buffer == nullptr && origin == Origin::kHostRegister;
    fail(unknown ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue, fault);
  };
  if (buffer == nullptr) {
    refuse("a pointer that CUDA did not allocate or register",
           "Memory from malloc or new goes back by free or delete. Pass the pointer, not its "
           "address.");
  } else if (buffer->freed || buffer->free_queued) {
    refuse(label(*buffer) + ", which was freed already",
           "Free each allocation once. Is an object that owns it being copied?");
  } else if (buffer->origin != origin) {
    refuse(label(*buffer), how_to_free(buffer->origin));
  } else if (buffer->address != address_of(pointer)) {
    refuse("a pointer into " + label(*buffer) + ", not its start",
           "Free the pointer as it was returned.");
  }
  return *buffer;
}

std::shared_ptr<GraphMemory> return_to_graph(const Graphs& graphs, const Buffer& buffer) {
  std::shared_ptr<GraphMemory> memory = graphs.memory_of(buffer);
  if (!memory) return nullptr;
  if (!memory->allocated()) {
    Fault fault = host_fault("invalid-pointer",
                             this_thread().call + (" is given " + label(buffer)) +
                                 ", which its graph has not allocated now",
                             "", "Free it once after each launch of the graph.");
    fault.related = history(buffer);
    fail(cudaErrorInvalidValue, fault);
  }
  memory->set_allocated(false);
  return memory;
}

void release(Runtime& rt, Buffer& buffer) {
  rt.guard.lift();
  if (buffer.freed_by.empty()) buffer.freed_by = capture_trace();
  rt.memory.release(buffer);
  rt.memory.forget_old();
}

}  // namespace warpsim
