#include "libraries/blas_products.h"

#include <algorithm>
#include <map>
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

// Adds terms [first, last) of each element of one column.
void accumulate(Values& sums, const Values& a, const double* b_column, std::size_t first,
                std::size_t last) {
  const std::size_t m = sums.size();
  for (std::size_t p = first; p < last; ++p) {
    for (std::size_t row = 0; row < m; ++row) sums[row] += b_column[p] * a[row + p * m];
  }
}

// Sums in fp16 are rounded as a tensor core's are, after every 16 terms. Wider ones keep only their
// type's range.
void multiply(const Product& product, double alpha, double beta, cudaDataType sum_type,
              const Work& work) {
  const std::size_t m = product.m;
  const std::size_t n = product.n;
  const std::size_t k = product.k;
  const bool in_half = sum_type == CUDA_R_16F;
  const std::size_t run = in_half ? 16 : k;
  Values c = scaled(beta, product.c, m * n, work);
  if (alpha != 0 && !c.empty()) {
    const Values a = arranged(product.a.read(work), product.transpose_a, m, k);
    const Values b = arranged(product.b.read(work), product.transpose_b, k, n);
    for (std::size_t column = 0; column < n && !work.queue->context().interrupted; ++column) {
      Values sums(m);
      for (std::size_t first = 0; first < k; first += run) {
        accumulate(sums, a, &b[column * k], first, std::min(first + run, k));
        for (double& sum : sums) sum = (in_half ? rounded_to : within_range)(sum, sum_type);
      }
      for (std::size_t row = 0; row < m; ++row) c[row + column * m] += alpha * sums[row];
    }
  }
  product.c.write(c);
}

// A GPU computes all of a call's results at once, while it still reads the factors.
void check_apart(Context& context, const std::vector<Product>& products, bool reads_factors) {
  std::map<std::uint64_t, std::uint64_t> results;  // each range's first address, by its end
  const auto overlaps_results = [&](const Matrix& matrix, bool is_result) -> const Buffer* {
    for (const Use& use : matrix.footprint(AccessKind::kLoad)) {
      for (const auto [begin, end] : use.ranges) {
        const std::uint64_t base = use.buffer->address;
        const auto next = results.upper_bound(base + begin);
        if (next != results.end() && next->second < base + end) return use.buffer.get();
        if (is_result) results[base + end] = base + begin;
      }
    }
    return nullptr;
  };
  const auto report = [&](const Buffer& buffer, const std::string& what, const char* remedy) {
    context.report_here(
        host_fault("race", this_thread().call + (" writes " + what) + ", in " + label(buffer),
                   "cuBLAS returns no error, but the result is undefined", remedy));
  };
  for (const Product& product : products) {
    if (const Buffer* buffer = overlaps_results(product.c, true)) {
      return report(*buffer, "two results of the batch over each other",
                    "Give each its own memory: the stride of C is at least ldc * n.");
    }
  }
  if (!reads_factors) return;
  for (const Product& product : products) {
    for (const Matrix* factor : {&product.a, &product.b}) {
      if (const Buffer* buffer = overlaps_results(*factor, false)) {
        return report(*buffer, "its result over a factor",
                      "A product cannot be made in place. Give the result its own buffer.");
      }
    }
  }
}

Effort effort_of(const Blas& blas, const std::vector<Product>& products) {
  Effort effort;
  for (const Product& product : products) {
    effort.amount += 2.0 * product.m * product.n * product.k;
    const bool tf32 = blas.math_mode == CUBLAS_TF32_TENSOR_OP_MATH;
    const char* single = tf32 ? "cublas_tf32_tflops" : "cublas_sgemm_tflops";
    const std::size_t bytes = size_of(product.a.type());
    effort.rate = bytes == 8   ? "cublas_dgemm_tflops"
                  : bytes == 4 ? single
                  : bytes == 2 ? "cublas_half_tflops"
                               : "";
  }
  return effort;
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

void Operand::check(const char* name, int rows, int columns) const {
  require(rows >= 0 && columns >= 0, "a dimension is negative");
  require(static_cast<unsigned>(operation) <= CUBLAS_OP_C, "there is no such cublasOperation_t");
  if (transposed()) std::swap(rows, columns);
  if (leading < std::max(1, rows)) {
    fail(cudaErrorInvalidValue,
         std::string("the leading dimension of ") + name + " is " + std::to_string(leading) +
             ", and its columns have " + counted(rows, "element"),
         "cuBLAS is column-major: the leading dimension is the distance between columns.");
  }
}

Matrix Operand::stored(Memory& memory, const char* name, int rows, int columns) const {
  check(name, rows, columns);
  if (transposed()) std::swap(rows, columns);
  return {memory, name, data, type, rows, columns, leading};
}

void check_product(int m, int n, int k, const Operand& a, const Operand& b, const Operand& c) {
  a.check("A", m, k);
  b.check("B", k, n);
  c.check("C", m, n);
}

Product product_of(Memory& memory, int m, int n, int k, const Operand& a, const Operand& b,
                   const Operand& c) {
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
  if (!blas.rt.settings.estimate_only) check_cost(blas.rt.instruction_limit, products);
  const Scalar alpha(blas, "alpha", factors.alpha, factors.type);
  check_apart(blas.rt, products, !alpha.known_zero());
  std::optional<Scalar> beta;
  std::vector<Matrix> inputs = {alpha.on_device};
  std::vector<Matrix> outputs;
  if (factors.beta != nullptr)
    inputs.push_back(beta.emplace(blas, "beta", factors.beta, factors.type).on_device);
  for (const Product& product : products) {
    inputs.insert(inputs.end(), {product.a, product.b});
    outputs.push_back(product.c);
  }
  blas.submit(
      inputs, outputs,
      [=](const Work& work) {
        for (const Product& product : products)
          multiply(product, alpha.read(work), beta ? beta->read(work) : 1, factors.type, work);
      },
      effort_of(blas, products));
}

void submit_sum(const Blas& blas, int m, int n, const Operand& a, const Operand& b,
                const Operand& c, const Factors& factors) {
  const Scalar alpha(blas, "alpha", factors.alpha, factors.type);
  const Scalar beta(blas, "beta", factors.beta, factors.type);
  a.check("A", m, n);
  b.check("B", m, n);
  Memory& memory = blas.rt.memory;
  const Matrix first = alpha.known_zero() ? Matrix() : a.stored(memory, "A", m, n);
  const Matrix second = beta.known_zero() ? Matrix() : b.stored(memory, "B", m, n);
  const Matrix sum = c.stored(memory, "C", m, n);
  for (const Operand& term : {a, b}) {
    require(term.data != c.data || (!term.transposed() && term.leading == c.leading),
            "in place, a matrix can change neither its transposition nor its leading dimension");
  }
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
