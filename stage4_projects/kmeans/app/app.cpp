// Clusters the rows of a CSV file: ./course app kmeans points.csv -k 8 --labels labels.csv
#include "common/files/app.h"

#include <algorithm>
#include <climits>
#include <numeric>

#include "common/files/csv.h"
#include "stage4_projects/kmeans/app/clustering.h"

namespace warpwise {
namespace {

constexpr int kMostClusters = 4096;
constexpr double kMostSimulatedWork = 1e7, kMostSimulatedPoints = 1e5;
constexpr const char* kUsage = R"(usage: ./course app kmeans POINTS.csv -k K [options]
  -k K               the number of clusters
  --labels OUT       writes each point's cluster, from 0, in the order of the rows
  --centres OUT      writes the centres, a row for each cluster
  --seed N           chooses where the centres start (default 1)
  --start FILE       starts from these centres instead, in the form that --centres writes
  --iterations N     stops after N, even if labels still change (default 300))";

// A float has seven digits, and they should go to what tells the points apart. So the GPU gets
// them with each column's median at 0, and scaled by a power of two to lie within -1 and 1.
class Frame {
 public:
  explicit Frame(const Table& table) {
    double largest = 0;
    std::vector<double> column(table.rows());
    for (std::size_t j = 0; j < table.columns; ++j) {
      for (std::size_t i = 0; i < column.size(); ++i)
        column[i] = table.values[i * table.columns + j];
      const auto middle = column.begin() + static_cast<std::ptrdiff_t>(column.size() / 2);
      std::nth_element(column.begin(), middle, column.end());
      origin_.push_back(*middle);
      for (const double value : column) largest = std::max(largest, std::fabs(value - *middle));
    }
    std::frexp(largest, &exponent_);
  }

  [[nodiscard]] std::vector<float> into(const std::vector<double>& values) const {
    std::vector<float> scaled(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      scaled[at] =
          static_cast<float>(std::ldexp(values[at] - origin_[at % origin_.size()], -exponent_));
    }
    return scaled;
  }

  [[nodiscard]] std::vector<double> out_of(const std::vector<float>& scaled) const {
    std::vector<double> values(scaled.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] = std::ldexp(double{scaled[at]}, exponent_) + origin_[at % origin_.size()];
    }
    return values;
  }

  [[nodiscard]] double squared_out_of(double scaled) const {
    return std::ldexp(scaled, 2 * exponent_);
  }

 private:
  std::vector<double> origin_;
  int exponent_ = 0;
};

struct Clusters {
  std::vector<float> centres;
  std::vector<int> labels = {};
  Ending ending = {};
  int revived = 0;
  double ms = 0;
};

// A start file is written like the points, but without the ignored columns.
Table read_start(const Options& options, const Table& points, CsvFormat csv) {
  csv.ignored.clear();
  const std::string path = options.text("start");
  Table start = read_csv(path, csv);
  if (start.columns != points.columns) {
    throw UserError(format("%s has %zu columns, but the points have %zu", path.c_str(),
                           start.columns, points.columns));
  }
  const int k = static_cast<int>(start.rows());
  if (k > kMostClusters)
    throw UserError(path + " has too many centres: the limit is " + figure(kMostClusters));
  if (options.whole("k", k, 1, kMostClusters) != k) {
    throw UserError(
        format("-k is %s, but %s has %d centres", options.text("k").c_str(), path.c_str(), k));
  }
  return start;
}

void require_feasible(Shape shape, const std::string& path) {
  if (shape.k > shape.n) {
    throw UserError(format("k is %d, but %s has only %d %s", shape.k, path.c_str(), shape.n,
                           shape.n == 1 ? "point" : "points"));
  }
  const double work = 1.0 * shape.n * shape.d * shape.k;
  if (simulated() && (work > kMostSimulatedWork || shape.n > kMostSimulatedPoints)) {
    throw UserError("the simulator takes up to " + figure(kMostSimulatedPoints) + " points, and " +
                    figure(kMostSimulatedWork) + " for points x columns x k. Here they are " +
                    figure(shape.n) + " and " + figure(work) + ". Take a sample, or use a GPU");
  }
}

void require_sound(const Clusters& clusters, Shape shape, Ending ending) {
  const auto is_label = [&](int label) { return label >= 0 && label < shape.k; };
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (ending.iterations > 0 &&
      std::all_of(clusters.labels.begin(), clusters.labels.end(), is_label) &&
      std::all_of(clusters.centres.begin(), clusters.centres.end(), is_finite)) {
    return;
  }
  throw UserError(
      "the step's kmeans() gave a result that cannot be right. Run ./course check kmeans");
}

// The step's loop leaves an empty cluster alone. Here it gets a new centre, and the loop goes on.
Clusters cluster(const std::vector<float>& points, const std::vector<float>& start, Shape shape,
                 int limit) {
  const DeviceArray<float> device_points("points", points);
  DeviceArray<float> centres("centres", start);
  const DeviceArray<int> labels("labels", shape.n);
  const DeviceTotals totals(shape);
  Clusters result = {start};
  for (GpuTimer timer;; centres.upload(result.centres)) {
    timer.start();
    const Ending ending =
        kmeans(device_points, centres, labels, totals, shape, limit - result.ending.iterations);
    result.ms += timer.stop_ms();
    require_no_fault();
    result.ending = {result.ending.iterations + ending.iterations, ending.converged};
    result.centres = centres.download();
    result.labels = labels.download();
    require_sound(result, shape, ending);
    if (result.ending.iterations >= limit) return result;
    const int moved = revive_empty_clusters(points, result.centres, result.labels, shape);
    if (moved == 0) return result;
    result.revived += moved;
  }
}

// Whether two centres are so close, for their distance from 0, that rounding blurs their border.
bool has_blurred_border(const std::vector<float>& centres, Shape shape) {
  for (int a = 0; a < shape.k; ++a) {
    for (int b = 0; b < a; ++b) {
      double apart = 0, from_zero = 0;
      for (int j = 0; j < shape.d; ++j) {
        const double x = centres[a * shape.d + j], y = centres[b * shape.d + j];
        apart += (x - y) * (x - y);
        from_zero += x * x;
      }
      if (apart < std::max(from_zero * 0x1p-17, 0x1p-120)) return true;
    }
  }
  return false;
}

void print_outcome(const Clusters& result, Shape shape, double inertia) {
  const auto [iterations, converged] = result.ending;
  std::printf("stopped   after %d %s, %s\n", iterations,
              iterations == 1 ? "iteration" : "iterations",
              converged ? "when no label changed" : "at the limit, with labels still changing");
  if (result.revived > 0)
    std::printf("restarts  %d, of clusters that were empty\n", result.revived);
  std::printf("inertia   %.7g\nsizes    ", inertia);
  const std::vector<int> sizes = cluster_sizes(result.labels, shape.k);
  for (const int size : sizes) std::printf(" %d", size);
  std::printf("\n");
  if (!simulated()) std::printf("time      %.3f ms in all\n", result.ms);
  if (std::count(sizes.begin(), sizes.end(), 0) > 0) {
    std::fputs("warning: a cluster is empty. Lower k, or raise --iterations.\n", stderr);
  }
  if (has_blurred_border(result.centres, shape)) {
    std::fputs(
        "warning: two centres are too close for floats, given the range of the data, so some "
        "labels may be wrong. Cluster far-apart groups separately.\n",
        stderr);
  }
}

}  // namespace

void app(int argc, char** argv) {
  const Options options =
      options_with_csv(argc, argv, {"k", "labels", "centres", "seed", "start", "iterations"});
  const std::string usage = std::string(kUsage) + kCsvUsage;
  if (options.has("help")) return void(std::puts(usage.c_str()));
  if (options.operands().size() != 1) throw UserError("name one CSV file\n" + usage);
  if (!options.has("k") && !options.has("start"))
    throw UserError("give the number of clusters, as in -k 3");
  const int wanted = options.whole("k", 1, 1, kMostClusters);
  const int seed = options.whole("seed", 1, 0, INT_MAX);
  const int limit = options.whole("iterations", 300, 1, 1000000);
  const CsvFormat csv = csv_format(options);

  std::vector<std::string> inputs = options.operands();
  const Table table = read_csv(inputs[0], csv);
  const Table given = options.has("start") ? read_start(options, table, csv) : Table();
  if (options.has("start")) inputs.push_back(options.text("start"));
  const Shape shape = {static_cast<int>(table.rows()), static_cast<int>(table.columns),
                       options.has("start") ? static_cast<int>(given.rows()) : wanted};
  require_feasible(shape, inputs[0]);

  const Frame frame(table);
  const std::vector<float> points = frame.into(table.values);
  const std::vector<float> start =
      options.has("start") ? frame.into(given.values) : seed_centres(points, shape, seed);
  if (const int found = static_cast<int>(start.size()) / shape.d; found < shape.k) {
    throw UserError(format("k is %d, but only %d of the points in %s can be told apart", shape.k,
                           found, inputs[0].c_str()));
  }
  if (std::any_of(start.begin(), start.end(),
                  [](float value) { return std::fabs(value) > 1e12F; })) {
    throw UserError(inputs.back() + " has a centre that is nowhere near the points");
  }
  const Clusters result = cluster(points, start, shape, limit);

  std::vector<OutputFile> files;
  if (options.has("labels")) {
    const Table labels = {1, {"cluster"}, {result.labels.begin(), result.labels.end()}, {}};
    files.push_back({options.text("labels"), to_csv(labels, csv)});
  }
  if (options.has("centres")) {
    const Table centres = {table.columns, table.names, frame.out_of(result.centres), {}};
    files.push_back({options.text("centres"), to_csv(centres, csv)});
  }
  save_outputs(files, inputs);

  std::printf("points    n = %d, d = %d, %s\n", shape.n, shape.d,
              table.names.empty() ? "with no header" : "under a header");
  const std::vector<double> errors = squared_errors(points, result.centres, result.labels, shape);
  print_outcome(result, shape,
                frame.squared_out_of(std::accumulate(errors.begin(), errors.end(), 0.0)));
}

}  // namespace warpwise
