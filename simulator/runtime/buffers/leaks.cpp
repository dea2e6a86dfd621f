#include "runtime/buffers/leaks.h"

#include <map>

#include "report/fault_text.h"

namespace warpsim {

void report_leaks(Context& context, const Buffers& live) {
  for (const Device& device : context.devices) {
    if (device.sticky_error != cudaSuccess) return;  // cudaFree no longer works
  }
  struct Leak {
    const Buffer* first;
    std::uint64_t count, bytes;
  };
  std::vector<Leak> leaks;
  std::map<std::pair<std::string, int>, std::size_t> by_line;
  for (const auto& buffer : live) {
    if (buffer->origin == Buffer::Origin::kDeviceCode || buffer->may_outlive) continue;
    const SourceLine where = host_line(buffer->allocated_by);
    const auto [known, is_new] = by_line.try_emplace({where.file, where.line}, leaks.size());
    if (is_new) leaks.push_back({buffer.get(), 0, 0});
    ++leaks[known->second].count;
    leaks[known->second].bytes += buffer->size;
  }
  for (const auto& [first, count, bytes] : leaks) {
    const char* free = first->origin == Buffer::Origin::kHostAlloc ? "cudaFreeHost" : "cudaFree";
    Fault fault = host_fault("leak", label(*first) + " is never freed",
                             counted(bytes, "byte") + " allocated" + (count > 1 ? " in all" : ""),
                             std::string("Call ") + free + " after its last use.");
    fault.where = host_line(first->allocated_by);
    fault.count = count;
    context.journal.report(fault);
  }
}

}  // namespace warpsim
