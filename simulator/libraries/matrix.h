// An operand of a library call: a column-major matrix in simulated memory.
#pragma once

#include <library_types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "machine/memory/transfer.h"
#include "runtime/streams/streams.h"

namespace warpsim {

// Every type is computed in double.
using Values = std::vector<double>;

std::size_t size_of(cudaDataType type);
double load_value(const void* from, cudaDataType type);
void store_value(void* to, cudaDataType type, double value);

// Infinite if the type cannot hold it; else as it is.
double within_range(double value, cudaDataType type);
double rounded_to(double value, cudaDataType type);

class Matrix {
 public:
  Matrix() = default;
  // Fails with `invalid-pointer` or `out-of-bounds` unless kernels could use all of it. A vector is
  // one row; with a negative step between columns, it runs backwards, as in BLAS.
  Matrix(Memory& memory, const std::string& name, const void* pointer, cudaDataType type,
         std::int64_t rows, std::int64_t columns, std::int64_t step);

  [[nodiscard]] cudaDataType type() const { return type_; }
  // Packed, column by column. An element that was never written is a fault of `work`.
  [[nodiscard]] Values read(const Work& work) const;
  void write(const Values& values) const;
  // The same, with no conversion.
  void read_bytes(void* packed, const Work& work) const;
  void write_bytes(const void* packed) const;
  [[nodiscard]] Footprint footprint(AccessKind kind) const;

 private:
  [[nodiscard]] Region packed_at(const void* data) const;
  [[nodiscard]] std::size_t index_of(std::size_t element, std::size_t count) const;

  std::string name_;
  Region region_;
  Shape shape_;
  cudaDataType type_ = CUDA_R_32F;
  bool backwards_ = false;
};

// How a call is timed. See Operation::rate.
struct Effort {
  std::string rate;
  double amount = 0;
};

// Puts the running library call on a stream. `action` may use only these operands.
WorkPtr submit_call(Streams& streams, cudaStream_t stream, const std::vector<Matrix>& inputs,
                    const std::vector<Matrix>& outputs, std::function<void(const Work&)> action,
                    const Effort& effort);

}  // namespace warpsim
