#include "machine/memory/memory.h"

#include <cstdlib>

#include "report/fault_text.h"
#include "report/host_lines.h"
#include "report/source.h"

namespace warpsim {
namespace {

using Kind = Allocation::Kind;

constexpr std::size_t kFreedRecordsKept = 16384;
constexpr std::uint64_t kMargin = std::uint64_t{15} << 20;
constexpr std::uint64_t kHeapMargin = std::uint64_t{32} << 10;  // every thread may allocate

// The program's own memory, and its own pages, are not ours to free.
void free_bytes(Buffer& buffer) {
  if (!buffer.host_visible()) {
    std::free(buffer.data);
  } else if (buffer.origin != Buffer::Origin::kHostRegister) {
    Arena::discard(buffer.address, buffer.size);
  }
  buffer.data = nullptr;
}

std::string name_in_source(const Allocation& allocation) {
  if (!allocation.name.empty()) return allocation.name;
  return allocated_name(source_text(host_line(allocation.allocated_by)));
}

const char* noun(Kind kind) {
  switch (kind) {
    case Kind::kPinned:
      return "pinned buffer";
    case Kind::kManaged:
      return "managed buffer";
    case Kind::kVariable:
      return "__device__ variable";
    case Kind::kConstant:
      return "__constant__ variable";
    default:
      return "device buffer";
  }
}

}  // namespace

std::string label(const Buffer& buffer) {
  const std::string name = name_in_source(buffer);
  if (name.empty()) return std::string("a ") + noun(buffer.kind);
  return noun(buffer.kind) + (" `" + name + "`");
}

std::vector<Fault::Related> history(const Buffer& buffer) {
  std::vector<Fault::Related> places;
  const auto add = [&](const Trace& trace, const std::string& note) {
    if (const SourceLine where = host_line(trace); where.line != 0) places.push_back({where, note});
  };
  add(buffer.allocated_by, counted(buffer.size, "byte") + " allocated");
  add(buffer.freed_by, "freed");
  return places;
}

Memory::~Memory() {
  for (const auto& [serial, buffer] : live_) free_bytes(*buffer);
}

Buffer* Memory::find(std::uint64_t address) {
  auto after = slots_.upper_bound(address);
  if (after == slots_.begin()) return nullptr;
  Buffer& buffer = *(--after)->second;
  return address - buffer.slot.begin < buffer.slot.size ? &buffer : nullptr;
}

Buffer* Memory::allocate(Kind kind, std::size_t size, int device) {
  if (kind == Kind::kManaged && !lent_.empty()) {
    Buffer* shared = lent_.front();
    lent_.pop_front();
    return shared;
  }
  if (size > capacity_ - used_) return nullptr;
  Heap& heap = heaps_[device];
  if (kind == Kind::kHeap && heap.used + size > heap.capacity) return nullptr;
  const auto slot = arena_.take(8 * size + 2 * (kind == Kind::kHeap ? kHeapMargin : kMargin));
  if (!slot) return nullptr;

  // Overruns are mostly forward, and often by a factor such as sizeof(float).
  const std::uint64_t address = page_of(slot->begin + slot->size / 4);
  void* bytes = nullptr;
  if (kind != Kind::kPinned && kind != Kind::kManaged) {
    bytes = std::calloc(std::max<std::size_t>(size, 1), 1);
  } else if (allow_host(HostAccess::kReadWrite, address, address + size)) {
    bytes = pointer_to(address);
  }
  if (bytes == nullptr) {
    arena_.give_back(*slot);
    return nullptr;
  }
  Buffer* buffer = add(kind, size, device, *slot);
  buffer->address = address;
  buffer->data = static_cast<std::byte*>(bytes);
  used_ += size;
  if (kind == Kind::kHeap) heap.used += size;
  return buffer;
}

Buffer* Memory::adopt(void* host, std::size_t size, int device) {
  const std::uint64_t address = address_of(host);
  const auto next = slots_.lower_bound(address);
  if (find(address) != nullptr || (next != slots_.end() && next->first < address + size)) {
    return nullptr;
  }
  Buffer* buffer = add(Kind::kPinned, size, device, {address, size});
  buffer->origin = Buffer::Origin::kHostRegister;
  buffer->may_outlive = true;
  buffer->address = address;
  buffer->data = static_cast<std::byte*>(host);
  return buffer;
}

Buffer* Memory::add(Kind kind, std::size_t size, int device, Arena::Slot slot) {
  Buffer* buffer = (slots_[slot.begin] = std::make_shared<Buffer>()).get();
  buffer->kind = kind;
  buffer->size = size;
  buffer->device = device;
  buffer->slot = slot;
  buffer->serial = next_serial_++;
  buffer->written = ByteSet(size);
  if (buffer->host_visible()) buffer->written.insert(0, size);  // the host's writes go unseen
  live_[buffer->serial] = buffer;
  if (kind == Kind::kManaged) managed_[buffer->serial] = buffer;
  if (kind == Kind::kPinned) ++pinned_count_;
  return buffer;
}

void Memory::release(Allocation& allocation) {
  auto& buffer = static_cast<Buffer&>(allocation);
  if (buffer.freed) return;
  free_bytes(buffer);
  buffer.freed = true;
  buffer.written = ByteSet();
  live_.erase(buffer.serial);
  managed_.erase(buffer.serial);
  if (buffer.kind == Kind::kPinned) --pinned_count_;
  if (buffer.origin == Buffer::Origin::kHostRegister) {
    slots_.erase(buffer.slot.begin);  // it is ordinary host memory again
    return;
  }
  used_ -= buffer.size;
  if (buffer.kind == Kind::kHeap) heaps_[buffer.device].used -= buffer.size;
  if (buffer.pool) buffer.pool->used -= buffer.size;
  freed_.push_back(buffer.slot);
  freed_addresses_ += buffer.slot.size;
}

void Memory::forget_old() {
  // Under `ulimit -v` the arena is small, and the freed must not fill it.
  for (; freed_.size() > kFreedRecordsKept || freed_addresses_ > arena_.size() / 4;
       freed_.pop_front()) {
    freed_addresses_ -= freed_.front().size;
    slots_.erase(freed_.front().begin);
    arena_.give_back(freed_.front());
  }
}

bool Memory::reachable(const Allocation& allocation, int device) const {
  const auto& buffer = static_cast<const Buffer&>(allocation);
  if (buffer.device == device || buffer.host_visible()) return true;
  if (buffer.pool) return (buffer.pool->open_to >> device & 1) != 0;
  return peers_.count({device, buffer.device}) != 0;
}

bool Memory::set_peer_access(int device, int peer, bool enabled) {
  return enabled ? peers_.insert({device, peer}).second : peers_.erase({device, peer}) != 0;
}

Buffers Memory::live_since(std::uint64_t serial) const {
  Buffers buffers;
  for (auto it = live_.lower_bound(serial); it != live_.end(); ++it) {
    buffers.push_back(it->second->shared_from_this());
  }
  return buffers;
}

std::string Memory::name_of(const Allocation& allocation) const {
  return name_in_source(allocation);
}

SourceLine Memory::allocated_at(const Allocation& allocation) const {
  return host_line(allocation.allocated_by);
}

SourceLine Memory::freed_at(const Allocation& allocation) const {
  return host_line(allocation.freed_by);
}

}  // namespace warpsim
