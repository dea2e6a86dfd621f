#include "machine/isa/matrix/fragment.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

namespace warpsim::matrix {
namespace {

constexpr unsigned kTileLines = 8;
constexpr unsigned kLanesPerLine = 4;

// The last three are for single bits, so their k counts words.
constexpr std::array<std::pair<std::string_view, Shape>, 15> kShapes = {{
    {"m16n16k16", {16, 16, 16}},
    {"m32n8k16", {32, 8, 16}},
    {"m8n32k16", {8, 32, 16}},
    {"m16n16k8", {16, 16, 8}},
    {"m8n8k4", {8, 8, 4}},
    {"m8n8k16", {8, 8, 16}},
    {"m8n8k32", {8, 8, 32}},
    {"m16n8k4", {16, 8, 4}},
    {"m16n8k8", {16, 8, 8}},
    {"m16n8k16", {16, 8, 16}},
    {"m16n8k32", {16, 8, 32}},
    {"m16n8k64", {16, 8, 64}},
    {"m8n8k128", {8, 8, 4}},
    {"m16n8k128", {16, 8, 4}},
    {"m16n8k256", {16, 8, 8}},
}};

}  // namespace

unsigned bits_of(Element element) {
  constexpr std::array<unsigned, 11> kBits = {16, 16, 32, 32, 64, 32, 8, 8, 4, 4, 32};
  return kBits[static_cast<unsigned>(element)];
}

Element take_element(Decoder& decoder) {
  const auto index = decoder.take_one_of(
      {"f16", "bf16", "tf32", "f32", "f64", "s32", "s8", "u8", "s4", "u4", "b1"});
  if (!index) decoder.unsupported();
  return static_cast<Element>(*index);
}

unsigned take_shape(Decoder& decoder) {
  for (unsigned index = 0; index < kShapes.size(); ++index) {
    if (decoder.take(kShapes[index].first)) return index;
  }
  decoder.unsupported();
}

Shape shape_at(unsigned index) { return kShapes[index].second; }

Fragment::Fragment(Shape shape, Use use, Element element)
    : rows_(use == Use::kB ? shape.k : shape.m),
      columns_(use == Use::kA ? shape.k : shape.n),
      bits_(bits_of(element)),
      run_(use == Use::kAccumulator ? 2 : per_register()) {
  // The hardware's m is 16, so m8n32k16 is computed transposed, with A and B in each other's role.
  const bool transposed = shape.n == 32;
  const bool by_column = use == Use::kB || (use == Use::kAccumulator && transposed);
  lines_ = by_column ? columns_ : rows_;
  line_length_ = by_column ? rows_ : columns_;
  line_stride_ = by_column ? 1 : columns_;
  element_stride_ = by_column ? columns_ : 1;
  const bool second_factor = use == (transposed ? Use::kA : Use::kB);
  stacked_ = second_factor || lines_ == kTileLines ? 1 : 2;
}

unsigned Fragment::register_count() const { return rows_ * columns_ / kWarpSize / per_register(); }

bool Fragment::is_valid() const {
  return line_length_ % (kLanesPerLine * run_) == 0 && run_ % per_register() == 0 &&
         rows_ * columns_ <= std::tuple_size_v<Dense>;
}

unsigned Fragment::element_offset(unsigned element) const {
  const unsigned tile_length = kLanesPerLine * run_;
  const unsigned across = line_length_ / tile_length;
  const unsigned tile = element / run_;
  const unsigned tile_row = tile / (stacked_ * across) * stacked_ + tile % stacked_;
  const unsigned tile_column = tile / stacked_ % across;
  return tile_row * kTileLines % lines_ * line_stride_ +
         (tile_column * tile_length + element % run_) * element_stride_;
}

Lanes<unsigned> Fragment::lane_offsets() const {
  Lanes<unsigned> offsets;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    offsets[lane] =
        lane / kLanesPerLine * line_stride_ + lane % kLanesPerLine * run_ * element_stride_;
  }
  return offsets;
}

void Fragment::gather(const Registers& registers, const Slot* slots, Dense& matrix) const {
  const Lanes<unsigned> offsets = lane_offsets();
  const unsigned packed = per_register();
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits_);
  for (unsigned element = 0; element < register_count() * packed; ++element) {
    std::uint64_t* origin = &matrix[element_offset(element)];
    const Slot slot = slots[element / packed];
    const unsigned shift = element % packed * bits_;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      origin[offsets[lane]] = bits_ == 64
                                  ? registers.at<std::uint64_t>(slot)[lane]
                                  : (registers.at<std::uint32_t>(slot)[lane] >> shift) & mask;
    }
  }
}

void Fragment::scatter(const Dense& matrix, const Registers& registers, const Slot* slots,
                       std::size_t count) const {
  const Lanes<unsigned> offsets = lane_offsets();
  const unsigned packed = per_register();
  for (unsigned index = 0; index < count; ++index) {
    Lanes<std::uint64_t> words{};
    for (unsigned part = 0; part < packed; ++part) {
      const std::uint64_t* origin = &matrix[element_offset(index * packed + part)];
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        words[lane] |= origin[offsets[lane]] << (part * bits_);
      }
    }
    if (bits_ == 64) {
      registers.at<std::uint64_t>(slots[index]) = words;
    } else {
      std::copy(words.begin(), words.end(), registers.at<std::uint32_t>(slots[index]).begin());
    }
  }
}

}  // namespace warpsim::matrix
