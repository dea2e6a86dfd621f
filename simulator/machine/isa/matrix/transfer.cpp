// wmma.load and wmma.store. The matrix moves between memory and a packed image of it, in requests
// like those that a GPU makes, and between that image and the registers.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "decode/options.h"
#include "decode/windows.h"
#include "machine/access.h"
#include "machine/isa/matrix/fragment.h"
#include "machine/isa/matrix/operations.h"
#include "machine/stops.h"

namespace warpsim::matrix {
namespace {

struct Options {
  std::uint8_t shape;
  Use use;
  Element element;
  bool by_column;
};

constexpr unsigned kMaxImageBytes = 1024;
constexpr unsigned kMaxPieceBytes = 16;

void refuse_local_memory(const Issuer& issuer, std::uint64_t address) {
  if (space_of(address) != ptx::Space::kLocal) return;
  const Grid& grid = *issuer.warp.grid;
  stop_wmma_on_local_array(issuer,
                           grid.place(grid.place_of(*issuer.warp.frame, issuer.instruction)).line);
}

// A matrix as it lies in memory, without the gaps between its lines.
class Image {
 public:
  explicit Image(const Options& options)
      : options_(options),
        fragment_(shape_at(options.shape), options.use, options.element),
        lines_(options.by_column ? fragment_.columns() : fragment_.rows()),
        line_length_(options.by_column ? fragment_.rows() : fragment_.columns()),
        line_bytes_(line_length_ * fragment_.bits() / 8) {}

  [[nodiscard]] const Fragment& fragment() const { return fragment_; }
  [[nodiscard]] bool is_valid() const {
    return fragment_.is_valid() && lines_ * line_bytes_ <= kMaxImageBytes && line_bytes_ >= 4;
  }
  // The stride, in the instruction's elements, of a matrix with no gaps.
  [[nodiscard]] unsigned dense_stride() const { return line_bytes_ * 8 / stride_bits(); }

  void load_from(const WarpContext& context, const Instruction& instruction) {
    each_request(context, instruction, [&](const Request& request) {
      std::array<std::uint8_t, kWarpSize * kMaxPieceBytes> values{};
      load(request.context, instruction, request.addresses, request.bytes, values.data());
      for (const unsigned lane : EachLane(request.context.mask)) {
        std::memcpy(&bytes_[request.offsets[lane]], &values[lane * request.bytes], request.bytes);
      }
    });
  }

  void store_to(const WarpContext& context, const Instruction& instruction) const {
    each_request(context, instruction, [&](const Request& request) {
      std::array<std::uint8_t, kWarpSize * kMaxPieceBytes> values{};
      for (const unsigned lane : EachLane(request.context.mask)) {
        std::memcpy(&values[lane * request.bytes], &bytes_[request.offsets[lane]], request.bytes);
      }
      store(request.context, instruction, request.addresses, request.bytes, values.data());
    });
  }

  void unpack(Dense& matrix) const {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - fragment_.bits());
    each_element([&](unsigned index, unsigned bit) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes_[bit / 8], sizeof word);
      matrix[index] = (word >> (bit % 8)) & mask;
    });
  }

  // Only accumulators are stored, and their elements are whole bytes.
  void pack(const Dense& matrix) {
    each_element([&](unsigned index, unsigned bit) {
      std::memcpy(&bytes_[bit / 8], &matrix[index], sizeof matrix[index]);
    });
  }

 private:
  struct Request {
    WarpContext context;
    unsigned bytes;
    Addresses addresses{};
    Lanes<unsigned> offsets{};  // into bytes_
  };

  [[nodiscard]] unsigned stride_bits() const {
    return options_.element == Element::kB1 ? 1 : fragment_.bits();
  }

  // In the order of memory.
  template <class Visit>
  void each_element(Visit visit) const {
    for (unsigned line = 0; line < lines_; ++line) {
      for (unsigned i = 0; i < line_length_; ++i) {
        visit(options_.by_column ? i * lines_ + line : line * line_length_ + i,
              (line * line_length_ + i) * fragment_.bits());
      }
    }
  }

  // Four lanes share a line, each with a register or two. But 16-bit factors in shared memory are
  // read as ldmatrix reads them: a lane to a line, 16 bytes each.
  template <class Move>
  void each_request(const WarpContext& context, const Instruction& instruction, Move move) const {
    const bool is_factor = options_.use != Use::kAccumulator;
    const bool as_ldmatrix =
        is_factor && fragment_.bits() == 16 && instruction.memory.space == ptx::Space::kShared;
    const unsigned run = is_factor || options_.by_column ? 1 : 2;
    const unsigned bytes = as_ldmatrix ? kMaxPieceBytes : std::max(4U, run * fragment_.bits() / 8);
    const unsigned sharing =
        as_ldmatrix ? 1 : std::min(std::max(4U, kWarpSize / lines_), line_bytes_ / bytes);
    const unsigned pieces = lines_ * line_bytes_ / bytes;
    const Addresses bases = addresses_of(context, instruction);
    refuse_local_memory({context.warp, instruction, 0}, bases[0]);
    const Lanes<std::uint32_t>& strides = context.registers.at<std::uint32_t>(instruction.in[1]);
    for (unsigned first = 0; first < pieces; first += kWarpSize) {
      const LaneMask mask = pieces - first < kWarpSize ? lane_bit(pieces - first) - 1 : kAllLanes;
      Request request{{context.registers, mask, context.warp}, bytes};
      for (const unsigned lane : EachLane(mask)) {
        const unsigned piece = first + lane;
        const unsigned line = piece / sharing % lines_;
        const unsigned along = (piece / (sharing * lines_) * sharing + piece % sharing) * bytes;
        const std::uint64_t pitch = std::uint64_t{strides[lane]} * stride_bits() / 8;
        request.addresses[lane] = bases[lane] + line * pitch + along;
        request.offsets[lane] = line * line_bytes_ + along;
      }
      move(request);
    }
  }

  Options options_;
  Fragment fragment_;
  unsigned lines_, line_length_, line_bytes_;
  // With room to move a whole word at the last element.
  std::array<std::uint8_t, kMaxImageBytes + sizeof(std::uint64_t)> bytes_{};
};

void run_load(const WarpContext& context, const Instruction& instruction) {
  Image image(options_of<Options>({instruction.mode}));
  Dense matrix;
  image.load_from(context, instruction);
  image.unpack(matrix);
  image.fragment().scatter(matrix, context.registers, instruction.out.data(),
                           instruction.out.size());
}

void run_store(const WarpContext& context, const Instruction& instruction) {
  Image image(options_of<Options>({instruction.mode}));
  Dense matrix;
  image.fragment().gather(context.registers, &instruction.in[2], matrix);
  image.pack(matrix);
  image.store_to(context, instruction);
}

// Binds the address and the stride.
Options decode_transfer(Decoder& decoder, Use use, std::size_t address) {
  const Options options{static_cast<std::uint8_t>(take_shape(decoder)), use, take_element(decoder),
                        decoder.take_one_of({"row", "col"}) == 1U};
  const Image image(options);
  require(decoder, image.is_valid());
  set_options(decoder, options);
  decoder.address(address, decoder.take_space());
  if (decoder.operand_count() > 2) {
    decoder.source(2, ptx::Type::kU32);
  } else {
    decoder.literal(image.dense_stride(), ptx::Type::kU32);
  }
  require(decoder, decoder.instruction().in.size() == 2);
  return options;
}

}  // namespace

void decode_fragment_load(Decoder& decoder) {
  const auto use = decoder.take_one_of({"a", "b", "c"});
  if (!use) decoder.unsupported();
  const Options options = decode_transfer(decoder, static_cast<Use>(*use), 1);
  decoder.destination(0, register_type(options.element));
  decoder.instruction().role = Role::kMatrixLoad;
  decoder.instruction().run = run_load;
}

void decode_fragment_store(Decoder& decoder) {
  require(decoder, decoder.take("d"));
  const Options options = decode_transfer(decoder, Use::kAccumulator, 0);
  Instruction& instruction = decoder.instruction();
  decoder.source(1, register_type(options.element));
  require(decoder, instruction.in.size() == 2 + Image(options).fragment().register_count());
  instruction.role = Role::kMatrixStore;
  instruction.run = run_store;
}

}  // namespace warpsim::matrix
