// Only the wrapper's layout is published (fatbinary_section.h). The rest is as nvcc 12 and 13
// write it.
#include "runtime/kernels/fat_binary.h"

#include <elf.h>
#include <fatbinary_section.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>

namespace warpsim {
namespace {

struct Header {
  std::uint32_t magic;
  std::uint16_t version, header_bytes;
  std::uint64_t body_bytes;
};

struct EntryHeader {
  std::uint16_t kind, version;
  std::uint32_t header_bytes;
  std::uint64_t body_bytes;
  std::uint32_t compressed_bytes, options_offset, code_version, arch;
};

constexpr std::uint32_t kMagic = 0xba55ed50;
constexpr std::uint16_t kPtx = 1, kCubin = 2;

// A record of a cubin's .nv.info section.
struct Attribute {
  std::uint8_t format, id;
  std::uint16_t bytes;  // that follow, if the format is kSized
};

constexpr std::uint8_t kSized = 4;
// Each is followed by a symbol's index and the number.
constexpr std::uint8_t kRegisterCount = 0x2f, kFrameSize = 0x11;

// Zeros when it lies outside.
template <class T>
T read(std::string_view bytes, std::size_t at) {
  T value{};
  if (at <= bytes.size() && sizeof value <= bytes.size() - at) {
    std::memcpy(&value, bytes.data() + at, sizeof value);
  }
  return value;
}

std::string_view text_at(std::string_view bytes, std::size_t at) {
  if (at > bytes.size()) return {};
  return bytes.substr(at, bytes.find('\0', at) - at);
}

bool suits_better(unsigned candidate, unsigned best, unsigned arch) {
  if ((candidate <= arch) != (best <= arch)) return candidate <= arch;
  return candidate <= arch ? candidate > best : candidate < best;
}

struct Entry {
  EntryHeader header;
  std::string_view head, body;
};

std::optional<Entry> best_entry(const void* fat_binary, std::uint16_t kind, unsigned arch) {
  const auto* start = static_cast<const char*>(fat_binary);
  const auto header = read<Header>({start, sizeof(Header)}, 0);
  if (header.magic != kMagic) return std::nullopt;
  const std::string_view entries(start + header.header_bytes, header.body_bytes);
  std::optional<Entry> best;
  for (std::size_t at = 0; at < entries.size();) {
    const auto entry = read<EntryHeader>(entries, at);
    if (entry.header_bytes == 0 || entry.header_bytes > entries.size() - at) break;
    if (entry.kind == kind && (!best || suits_better(entry.arch, best->header.arch, arch))) {
      best = Entry{entry, entries.substr(at, entry.header_bytes),
                   entries.substr(at + entry.header_bytes, entry.body_bytes)};
    }
    at += entry.header_bytes + entry.body_bytes;
  }
  return best;
}

// The header holds the place of an offset and a length.
std::string_view options_of(const Entry& entry) {
  if (entry.header.options_offset == 0) return {};
  const auto [at, bytes] =
      read<std::array<std::uint32_t, 2>>(entry.head, entry.header.options_offset);
  return text_at(entry.head, at).substr(0, bytes);
}

}  // namespace

std::map<std::string, Resources> resources_in(std::string_view cubin) {
  const auto elf = read<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::size_t index) {
    return read<Elf64_Shdr>(cubin, elf.e_shoff + index * sizeof(Elf64_Shdr));
  };
  std::map<std::string, Resources> resources;
  for (std::size_t i = 0; i < elf.e_shnum; ++i) {
    const Elf64_Shdr info = section(i);
    if (text_at(cubin, section(elf.e_shstrndx).sh_offset + info.sh_name) != ".nv.info") continue;
    const Elf64_Shdr symbols = section(info.sh_link);
    for (std::size_t at = info.sh_offset; at < info.sh_offset + info.sh_size;) {
      const auto attribute = read<Attribute>(cubin, at);
      at += sizeof attribute;
      if (attribute.format != kSized) continue;
      if (attribute.id == kRegisterCount || attribute.id == kFrameSize) {
        const std::size_t index = read<std::uint32_t>(cubin, at);
        const auto symbol = read<Elf64_Sym>(cubin, symbols.sh_offset + index * sizeof(Elf64_Sym));
        const auto name = text_at(cubin, section(symbols.sh_link).sh_offset + symbol.st_name);
        const auto number = read<std::int32_t>(cubin, at + sizeof(std::uint32_t));
        Resources& kernel = resources[std::string(name)];
        if (attribute.id == kRegisterCount) kernel.registers = number;
        if (attribute.id == kFrameSize) kernel.stack_bytes = number;
      }
      at += attribute.bytes;
    }
  }
  return resources;
}

// Without -rdc each kernel has its own copies, named `$kernel$function`.
std::map<std::string, std::size_t> stack_frames_of(
    const std::map<std::string, Resources>& resources, const std::string& kernel) {
  const std::string prefix = "$" + kernel + "$";
  std::map<std::string, std::size_t> frames;
  for (const auto& [name, each] : resources) {
    if (name.rfind(prefix, 0) == 0) frames[name.substr(prefix.size())] = each.stack_bytes;
    if (name.rfind('$', 0) != 0) frames.try_emplace(name, each.stack_bytes);
  }
  return frames;
}

DeviceCode read_fat_binary(const void* wrapper, unsigned arch) {
  const auto& outer = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
  std::vector<const void*> sources = {outer.data};
  if (outer.version == FATBINC_LINK_VERSION) {
    sources.clear();
    const auto* linked = static_cast<const void* const*>(outer.filename_or_fatbins);
    for (; *linked != nullptr; ++linked) sources.push_back(*linked);
  }

  DeviceCode code;
  for (const void* source : sources) {
    const auto ptx = best_entry(source, kPtx, arch);
    if (!ptx) continue;
    if (ptx->header.compressed_bytes != 0) {
      code.has_compressed_ptx = true;
    } else {
      code.ptx.push_back(text_at(ptx->body, 0));
      code.assembler_options = options_of(*ptx);
    }
  }
  const auto cubin = best_entry(outer.data, kCubin, arch);
  if (cubin && cubin->header.compressed_bytes == 0) code.resources = resources_in(cubin->body);
  return code;
}

}  // namespace warpsim
