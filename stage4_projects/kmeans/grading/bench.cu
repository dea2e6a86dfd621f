// Times the k-means steps beside the CPU, and records one run for the report to draw.
#include <mutex>

#include "common/bench/bench.h"
#include "stage4_projects/kmeans/app/clustering.h"

namespace warpwise {
namespace {

constexpr Shape kShape = {1 << 22, 32, 64};
constexpr double kShare = 1.0 / 16;  // of the host's points, which one core is timed on
constexpr double kTolerance = 1e-4;

// Well-separated clusters, so that rounding cannot change a label.
struct Data {
  Shape on_host;
  std::vector<float> start = random_floats(kShape.k * kShape.d, 1);
  Input<float> points{"points", points_around(start, on_host, 0.5F, 2),
                      static_cast<std::size_t>(kShape.n) * kShape.d};
  std::vector<int> owners =
      random_integers<int>(on_host.n, 2, 0, kShape.k - 1);  // as points_around
  DeviceArray<float> centres{"centres", start};
  Output<int> labels{"labels", static_cast<std::size_t>(kShape.n)};
  DeviceTotals totals{kShape};

  explicit Data(int host_points) : on_host{host_points, kShape.d, kShape.k} {}

  Shape on_one_core() const { return {static_cast<int>(kShare * on_host.n), on_host.d, on_host.k}; }
  const float* host_points() const { return points.host().data(); }
};

// Each core adds up its own points, and the parts are then put together.
void iterate_on_all_cores(const float* points, std::vector<float>& centres, int* labels,
                          Shape shape) {
  const int d = shape.d;
  std::vector<double> sums(centres.size()), counts(shape.k);
  std::mutex mutex;
  in_parallel(shape.n, [&](int first, int last) {
    assign_cpu(points, centres.data(), labels, shape, first, last);
    std::vector<double> own_sums(sums.size()), own_counts(counts.size());
    for (int i = first; i < last; ++i) {
      ++own_counts[labels[i]];
      for (int j = 0; j < d; ++j) own_sums[labels[i] * d + j] += points[i * d + j];
    }
    const std::lock_guard<std::mutex> lock(mutex);
    for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += own_sums[at];
    for (std::size_t c = 0; c < counts.size(); ++c) counts[c] += own_counts[c];
  });
  for (std::size_t at = 0; at < sums.size(); ++at) centres[at] = sums[at] / counts[at / d];
}

// A run in two dimensions, with a sample of its points and where the centres went.
Details record_run(decltype(iterate)* step, int n) {
  const Shape flat = {n, 2, 9};
  constexpr int kSample = 3000, kLimit = 300;
  constexpr float kScale = 1000;
  std::vector<float> points = points_around(random_floats(flat.k * 2, 23), flat, 0.15F, 2);
  for (const int seed : {4, 5}) {  // three even spreads add up to a round cloud
    const std::vector<float> noise = random_floats(points.size(), seed, -0.15F, 0.15F);
    for (std::size_t at = 0; at < points.size(); ++at) points[at] += noise[at];
  }
  const DeviceArray<float> device_points("points", points);
  const DeviceArray<float> centres("centres", seed_centres(points, flat, 1));
  const DeviceArray<int> labels("labels", std::vector<int>(flat.n, -1));
  const DeviceTotals totals(flat);

  std::vector<double> trail, changed, sample;
  const auto note_centres = [&] {
    for (const float value : centres.download()) trail.push_back(std::round(kScale * value));
  };
  note_centres();
  while (changed.size() < kLimit && (changed.empty() || changed.back() > 0)) {
    step(device_points, centres, labels, totals, flat);
    changed.push_back(totals.changed.to_host()[0]);
    note_centres();
  }
  for (int at = 0; at < 2 * kSample; ++at) sample.push_back(std::round(kScale * points[at]));
  const std::vector<int> found = labels.download();
  return {{"points", {1.0 * flat.n}},
          {"sample", sample},
          {"labels", {found.begin(), found.begin() + kSample}},
          {"trail", trail},
          {"changed", changed}};
}

}  // namespace

void benchmark(Bench& bench) {
  std::optional<Data> data;
  const auto begin = [&](const char* name, Work work) {
    if (!bench.begin_case(name, work)) return false;
    const int part = bench.host_part(kShape.n, kShape.d);
    if (!data) data.emplace(part);
    bench.items(kShape.n);
    return true;
  };
  std::vector<int> scratch(static_cast<std::size_t>(kShare * kShape.n));

  if (begin("assign", assign_work(kShape))) {
    bench.cpu(
        [&] {
          assign_cpu(data->host_points(), data->start.data(), scratch.data(), kShape, 0,
                     data->on_one_core().n);
        },
        kShare);
    bench.verify([&] { data->labels.poison(); },
                 [&] { return compare(data->labels, data->owners); });
    bench.steps(STEP_FUNCTION(assign),
                [&](auto* step) { step(data->points, data->centres, data->labels, kShape); });
  }

  if (begin("update", update_work(kShape))) {
    std::vector<float> centres = data->start;
    bench.cpu([&] {
      update_cpu(data->host_points(), data->owners.data(), centres.data(), data->on_host);
    });
    data->labels.upload(data->owners);
    data->labels.repeat(data->owners.size());
    bench.verify([&] { data->centres.upload(data->start); },
                 [&] { return compare(data->centres, centres, kTolerance); });
    bench.steps(STEP_FUNCTION(update), [&](auto* step) {
      step(data->points, data->labels, data->centres, data->totals, kShape);
    });
  }

  if (begin("iteration", kmeans_work(kShape, 1))) {
    std::vector<float> centres = data->start;
    bench.cpu(
        [&] {
          kmeans_cpu(data->host_points(), centres.data(), scratch.data(), data->on_one_core(), 1);
        },
        kShare);
    std::vector<int> labels(data->on_host.n);
    bench.cpu_all_cores([&] {
      centres = data->start;
      iterate_on_all_cores(data->host_points(), centres, labels.data(), data->on_host);
    });
    // Every label is out of date at every call, as in a first iteration, the costliest.
    bench.before_each([&] { CUDA_CHECK(cudaMemset(data->labels, 0xff, data->labels.bytes())); });
    bench.verify([&] { data->centres.upload(data->start); },
                 [&] {
                   const std::optional<Problem> problem = compare(data->labels, labels);
                   return problem ? problem : compare(data->centres, centres, kTolerance);
                 });
    bench.steps(STEP_FUNCTION(iterate), [&](auto* step) {
      step(data->points, data->centres, data->labels, data->totals, kShape);
    });
    bench.details(STEP_FUNCTION(iterate), [&](auto* step) {
      return record_run(step, bench.is_simulated() ? 1 << 14 : 1 << 20);
    });
  }
}

}  // namespace warpwise
