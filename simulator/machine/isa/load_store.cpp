// ld, st and fences.
#include <algorithm>
#include <cstring>

#include "decode/function_builder.h"
#include "machine/access.h"
#include "machine/grid.h"
#include "machine/isa/families.h"

namespace warpsim {
namespace {

constexpr unsigned kMaxBytes = 16;

template <class T>
using Buffer = std::array<T, kWarpSize * kMaxBytes / sizeof(T)>;

// Each of these is a template on the type of one element in memory.
struct Load {
  template <class T>
  static void run(const WarpContext& context, const Instruction& instruction) {
    if constexpr (sizeof(T) == sizeof(Stored<T>)) {
      if (load_as_before<T>(context, instruction)) return;
    }
    run_anew<T>(context, instruction);
  }

  template <class T>
  [[gnu::noinline]] static void run_anew(const WarpContext& context,
                                         const Instruction& instruction) {
    const Addresses addresses = addresses_of(context, instruction);
    const std::size_t count = instruction.out.size();
    if (count == 1 && sizeof(T) == sizeof(Stored<T>)) {
      load(context, instruction, addresses, sizeof(T),
           context.registers.at<T>(instruction.out[0]).data());
      return;
    }
    Buffer<T> values;
    load(context, instruction, addresses, count * sizeof(T), values.data());
    for (std::size_t i = 0; i < count; ++i) {
      Lanes<Stored<T>>& out = context.registers.at<T>(instruction.out[i]);
      for (const unsigned lane : EachLane(context.mask)) {
        out[lane] = static_cast<Stored<T>>(values[lane * count + i]);
      }
    }
  }
};

struct Store {
  template <class T>
  static void run(const WarpContext& context, const Instruction& instruction) {
    const Addresses addresses = addresses_of(context, instruction);
    const std::size_t count = instruction.in.size() - 1;
    if (count == 1 && sizeof(T) == sizeof(Stored<T>)) {
      store(context, instruction, addresses, sizeof(T),
            context.registers.at<T>(instruction.in[1]).data());
      return;
    }
    Buffer<T> values;
    for (std::size_t i = 0; i < count; ++i) {
      const Lanes<Stored<T>>& in = context.registers.at<T>(instruction.in[1 + i]);
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        values[lane * count + i] = static_cast<T>(in[lane]);
      }
    }
    store(context, instruction, addresses, count * sizeof(T), values.data());
  }
};

// Of a kernel's parameter, by name: the same for every lane.
struct LoadParameter {
  template <class T>
  static void run(const WarpContext& context, const Instruction& instruction) {
    const std::byte* next =
        context.warp.grid->request.parameters.data() + instruction.memory.offset;
    for (const Slot out : instruction.out) {
      T value;
      std::memcpy(&value, next, sizeof value);
      next += sizeof value;
      Lanes<Stored<T>> values;
      values.fill(static_cast<Stored<T>>(value));
      context.registers.write<T>(out, values, context.mask);
    }
  }
};

template <class Operation>
Handler for_element(ptx::Type type) {
  const bool extend = ptx::is_signed(type);
  switch (ptx::size_of(type)) {
    case 1:
      return extend ? Operation::template run<std::int8_t> : Operation::template run<std::uint8_t>;
    case 2:
      return extend ? Operation::template run<std::int16_t>
                    : Operation::template run<std::uint16_t>;
    case 4:
      return Operation::template run<std::uint32_t>;
    default:
      return Operation::template run<std::uint64_t>;
  }
}

ptx::Type take_access(Decoder& decoder, const ptx::Operand& data) {
  // PTX ISA, "Cache Operators": they are hints, and make nothing atomic. But versions of CUB that
  // are older than the memory model publish flags with those that bypass L1.
  const bool uncached =
      decoder.take_one_of({"cg", "cv", "wt"}).has_value() && decoder.builder().place().in_algorithm;
  decoder.instruction().memory.read_only = decoder.take("nc");
  take_ordering(decoder, uncached ? Ordering::kVolatile : Ordering::kWeak);
  take_cache_hints(decoder);
  const auto vector = decoder.take_one_of({"v2", "v4"});
  const std::size_t count = vector ? 2U << *vector : 1;
  const ptx::Type type = decoder.take_type();
  if (count != std::max<std::size_t>(data.items.size(), 1) ||
      count * ptx::size_of(type) > kMaxBytes) {
    decoder.unsupported();
  }
  return type;
}

void decode_load(Decoder& decoder) {
  const ptx::Space space = decoder.take_space();
  const ptx::Type type = take_access(decoder, decoder.operand(0));
  decoder.destination(0, type);
  Instruction& instruction = decoder.instruction();
  const ptx::Operand& address = decoder.operand(1);
  const auto parameter = decoder.builder().find_kernel_parameter(address.name);
  const std::size_t bytes = instruction.out.size() * std::min(ptx::size_of(type), 8U);
  if (parameter && address.offset >= 0 && address.offset + bytes <= parameter->bytes) {
    instruction.run = for_element<LoadParameter>(type);
    instruction.memory.space = ptx::Space::kParam;
    instruction.memory.offset = static_cast<std::int64_t>(parameter->offset) + address.offset;
    return;
  }
  decoder.address(1, space);
  instruction.run = for_element<Load>(type);
  instruction.role = Role::kLoad;
}

void decode_store(Decoder& decoder) {
  decoder.address(0, decoder.take_space());
  const ptx::Type type = take_access(decoder, decoder.operand(1));
  decoder.source(1, type);
  decoder.instruction().run = for_element<Store>(type);
  decoder.instruction().role = Role::kStore;
}

// A proxy fence orders nothing between threads.
void decode_proxy_fence(Decoder& decoder) {
  const bool async = decoder.take_one_of({"async", "async::generic"}).has_value();
  decoder.instruction().memory.space = decoder.take_space();
  decoder.take_all_starting("");
  decoder.instruction().role = Role::kFence;
  decoder.instruction().op = async ? Op::kProxyFence : Op::kOtherProxyFence;
  decoder.instruction().run = do_nothing;
}

// Memory is always up to date here, so only observers have a use for a fence.
void decode_fence(Decoder& decoder) {
  if (decoder.take("proxy")) return decode_proxy_fence(decoder);
  decoder.take("mbarrier_init");
  decoder.take_all_starting("sync_restrict::");
  decoder.take_one_of({"gl", "sc"});
  take_ordering(decoder, Ordering::kAcqRel);
  decoder.instruction().run = do_nothing;
  decoder.instruction().role = Role::kFence;
}

void decode_advice(Decoder& decoder) {
  decoder.take_all_starting("");
  decoder.instruction().run = do_nothing;
}

// It takes no time, but lets other warps run.
void decode_nanosleep(Decoder& decoder) {
  decoder.take_type();
  decoder.instruction().run = [](const WarpContext& context, const Instruction& /*instruction*/) {
    context.warp.napped = true;
  };
}

}  // namespace

void take_ordering(Decoder& decoder, Ordering otherwise) {
  MemoryOperand& memory = decoder.instruction().memory;
  const auto ordering =
      decoder.take_one_of({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
  memory.ordering = ordering ? static_cast<Ordering>(*ordering) : otherwise;
  const auto scope = decoder.take_one_of({"cta", "gpu", "sys", "cluster"});
  memory.scope = scope == 0U ? Scope::kBlock : scope == 3U ? Scope::kCluster : Scope::kGrid;
  memory.system_scope = scope == 2U;
  decoder.take("mmio");
}

void take_cache_hints(Decoder& decoder) {
  while (decoder.take_one_of({"nc", "ca", "cg", "cs", "lu", "wb"})) {
  }
  decoder.take_all_starting("L1::");
  decoder.take_all_starting("L2::");
}

void add_loads_and_stores(OpcodeTable& table) {
  table.insert({{"ld", decode_load},
                {"ldu", decode_load},
                {"st", decode_store},
                {"membar", decode_fence},
                {"fence", decode_fence},
                {"nanosleep", decode_nanosleep}});
  for (const char* advice : {"prefetch", "prefetchu", "applypriority", "createpolicy", "discard",
                             "pmevent", "setmaxnreg"}) {
    table[advice] = decode_advice;
  }
}

}  // namespace warpsim
