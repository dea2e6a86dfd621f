#include "stage4_projects/kmeans/app/clustering.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace {

const float* row_of(const std::vector<float>& rows, std::size_t row, int d) {
  return &rows[row * d];
}

double squared_distance(const float* a, const float* b, int d) {
  double sum = 0;
  for (int j = 0; j < d; ++j) sum += (double{a[j]} - b[j]) * (double{a[j]} - b[j]);
  return sum;
}

void lower_errors(std::vector<double>& errors, const std::vector<float>& points,
                  const float* new_centre, int d) {
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = std::min(errors[i], squared_distance(row_of(points, i, d), new_centre, d));
  }
}

}  // namespace

std::vector<float> seed_centres(const std::vector<float>& points, Shape shape, std::uint64_t seed) {
  next_random(seed);  // the first numbers of neighbouring seeds are alike
  std::vector<float> centres;
  std::vector<double> errors(shape.n, std::numeric_limits<double>::infinity()), running(shape.n);
  std::iota(running.begin(), running.end(), 1.0);  // at first, all have the same chance
  for (int c = 0; c < shape.k && running.back() > 0; ++c) {
    const double drawn = running.back() * next_random(seed) * 0x1p-32;
    const auto picked = std::upper_bound(running.begin(), running.end(), drawn) - running.begin();
    const float* centre = row_of(points, picked, shape.d);
    centres.insert(centres.end(), centre, centre + shape.d);
    lower_errors(errors, points, centre, shape.d);
    std::partial_sum(errors.begin(), errors.end(), running.begin());
  }
  return centres;
}

std::vector<double> squared_errors(const std::vector<float>& points,
                                   const std::vector<float>& centres,
                                   const std::vector<int>& labels, Shape shape) {
  const int d = shape.d;
  std::vector<double> errors(shape.n);
  for (int i = 0; i < shape.n; ++i) {
    errors[i] = squared_distance(row_of(points, i, d), row_of(centres, labels[i], d), d);
  }
  return errors;
}

std::vector<int> cluster_sizes(const std::vector<int>& labels, int k) {
  std::vector<int> sizes(k);
  for (const int label : labels) ++sizes[label];
  return sizes;
}

int revive_empty_clusters(const std::vector<float>& points, std::vector<float>& centres,
                          const std::vector<int>& labels, Shape shape) {
  const std::vector<int> sizes = cluster_sizes(labels, shape.k);
  std::vector<double> errors = squared_errors(points, centres, labels, shape);
  int moved = 0;
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    if (sizes[c] > 0) continue;
    const auto worst = std::max_element(errors.begin(), errors.end());
    if (*worst == 0) break;
    const float* point = row_of(points, worst - errors.begin(), shape.d);
    std::copy_n(point, shape.d, &centres[c * shape.d]);
    lower_errors(errors, points, point, shape.d);
    ++moved;
  }
  return moved;
}
