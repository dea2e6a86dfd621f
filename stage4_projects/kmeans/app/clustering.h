// What goes around the loop, on the host: where the centres start, and what to do with empty ones.
#pragma once

#include <cstdint>
#include <vector>

#include "stage4_projects/kmeans/kmeans.cuh"

// Picks k of the points by k-means++ (Arthur and Vassilvitskii, 2007): each with a chance in
// proportion to its squared distance from those already picked. Returns fewer rows when there
// are not k different points.
std::vector<float> seed_centres(const std::vector<float>& points, Shape shape, std::uint64_t seed);

// Each point's squared distance from its centre. Their sum is the inertia, which k-means lowers.
std::vector<double> squared_errors(const std::vector<float>& points,
                                   const std::vector<float>& centres,
                                   const std::vector<int>& labels, Shape shape);

std::vector<int> cluster_sizes(const std::vector<int>& labels, int k);

// Moves each centre that has no points onto the point that is then worst served, and returns how
// many it moved.
int revive_empty_clusters(const std::vector<float>& points, std::vector<float>& centres,
                          const std::vector<int>& labels, Shape shape);
