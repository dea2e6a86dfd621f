#include "libraries/blas_products.h"

#include <algorithm>
#include <utility>

#include "report/fault_text.h"

namespace warpsim {
namespace {

// op(X), of that shape, from X as it is stored.
Values arranged(Values stored, bool transposed, std::size_t rows, std::size_t columns) {
  if (!transposed) return stored;
  Values result(stored.size());
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < rows; ++row)
      result[row + column * rows] = stored[column + row * columns];
  }
  return result;
}

// A factor of 0 means that the matrix is not read, so it may hold anything.
Values scaled(double factor, const Matrix& matrix, std::size_t count, const Work& work) {
  if (factor == 0) return Values(count);
  Values values = matrix.read(work);
  for (double& value : values) value *= factor;
  return values;
}

void multiply(const Product& product, double alpha, double beta, const Work& work) {
  const std::size_t m = product.m;
  const std::size_t n = product.n;
  const std::size_t k = product.k;
  Values c = scaled(beta, product.c, m * n, work);
  if (alpha != 0 && !c.empty()) {
    const Values a = arranged(product.a.read(work), product.transpose_a, m, k);
    const Values b = arranged(product.b.read(work), product.transpose_b, k, n);
    for (std::size_t column = 0; column < n && !work.queue->context().interrupted; ++column) {
      for (std::size_t p = 0; p < k; ++p) {
        const double factor = alpha * b[p + column * k];
        for (std::size_t row = 0; row < m; ++row) c[row + column * m] += factor * a[row + p * m];
      }
    }
  }
  product.c.write(c);
}

// A warp instruction does 32 multiply-adds.
void check_cost(std::uint64_t limit, const std::vector<Product>& products) {
  double instructions = 0;
  for (const Product& product : products)
    instructions += 1.0 * product.m * product.n * product.k / kThreadsPerWarp;
  if (instructions <= static_cast<double>(limit)) return;
  fail(cudaErrorLaunchTimeout,
       host_fault(
           "limit",
           this_thread().call + (" would take more than " + counted(limit, "warp instruction")), "",
           "Use smaller matrices, or raise WARPSIM_MAX_INSTRUCTIONS."));
}

}  // namespace

Matrix Operand::stored(Memory& memory, const char* name, int rows, int columns) const {
  require(rows >= 0 && columns >= 0, "a dimension is negative");
  require(static_cast<unsigned>(operation) <= CUBLAS_OP_C, "there is no such cublasOperation_t");
  if (transposed()) std::swap(rows, columns);
  if (leading < std::max(1, rows)) {
    fail(cudaErrorInvalidValue,
         std::string("the leading dimension of ") + name + " is " + std::to_string(leading) +
             ", and its columns have " + counted(rows, "element"),
         "cuBLAS is column-major: the leading dimension is the distance between columns.");
  }
  return {memory, name, data, type, rows, columns, leading};
}

Product product_of(Memory& memory, int m, int n, int k, const Operand& a, const Operand& b,
                   const Operand& c) {
  require(m >= 0 && n >= 0 && k >= 0, "a dimension is negative");
  if (m == 0 || n == 0) return {};  // it needs no pointers
  return {m,
          n,
          k,
          a.stored(memory, "A", m, k),
          b.stored(memory, "B", k, n),
          c.stored(memory, "C", m, n),
          a.transposed(),
          b.transposed()};
}

void submit_products(const Blas& blas, const std::vector<Product>& products,
                     const Factors& factors) {
  check_cost(blas.rt.instruction_limit, products);
  const Scalar alpha(blas, "alpha", factors.alpha, factors.type);
  std::optional<Scalar> beta;
  std::vector<Matrix> inputs = {alpha.on_device};
  std::vector<Matrix> outputs;
  if (factors.beta != nullptr)
    inputs.push_back(beta.emplace(blas, "beta", factors.beta, factors.type).on_device);
  for (const Product& product : products) {
    inputs.insert(inputs.end(), {product.a, product.b});
    outputs.push_back(product.c);
  }
  blas.submit(inputs, outputs, [=](const Work& work) {
    for (const Product& product : products)
      multiply(product, alpha.read(work), beta ? beta->read(work) : 1, work);
  });
}

void submit_sum(const Blas& blas, int m, int n, const Operand& a, const Operand& b,
                const Operand& c, const Factors& factors) {
  const Scalar alpha(blas, "alpha", factors.alpha, factors.type);
  const Scalar beta(blas, "beta", factors.beta, factors.type);
  Memory& memory = blas.rt.memory;
  const Matrix first = alpha.known_zero() ? Matrix() : a.stored(memory, "A", m, n);
  const Matrix second = beta.known_zero() ? Matrix() : b.stored(memory, "B", m, n);
  const Matrix sum = c.stored(memory, "C", m, n);
  require(!(a.data == c.data && a.transposed()) && !(b.data == c.data && b.transposed()),
          "a matrix cannot be transposed in place");
  blas.submit({first, second, alpha.on_device, beta.on_device}, {sum}, [=](const Work& work) {
    const std::size_t count = static_cast<std::size_t>(m) * n;
    Values values = arranged(scaled(alpha.read(work), first, count, work), a.transposed(), m, n);
    const Values addends =
        arranged(scaled(beta.read(work), second, count, work), b.transposed(), m, n);
    for (std::size_t i = 0; i < count; ++i) values[i] += addends[i];
    sum.write(values);
  });
}

}  // namespace warpsim
