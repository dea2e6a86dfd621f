#include "stage4_projects/cnn/app/digit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/files/files.h"
#include "stage4_projects/cnn/network.cuh"

namespace warpwise {
namespace {

constexpr int kBox = 20;              // MNIST's digits fit a square of this side
constexpr int kFine = 4;              // we work at this many times MNIST's resolution
constexpr double kLeastStroke = 2;    // the width of a thin pen's line in MNIST
constexpr float kLeastContrast = 24;  // of 255
constexpr float kShade = 0.35f;       // paper may be this much of the way to the ink's brightness
constexpr double kSpeck = 0.01;       // a stray mark has less than this share of the ink

struct Plane {
  int width, height;
  std::vector<float> values = std::vector<float>(static_cast<std::size_t>(width) * height);

  float& at(int x, int y) { return values[y * width + x]; }
  [[nodiscard]] float get(int x, int y) const {
    return x >= 0 && x < width && y >= 0 && y < height ? values[y * width + x] : 0;
  }
};

struct Span {
  int first, size;
};

// The paper is what the rim of the picture mostly shows, and the ink is what differs most from it.
Plane ink_of(const Picture& picture, const std::string& name) {
  Plane plane{picture.width, picture.height};
  std::vector<float> rim;
  const unsigned char* rgb = picture.pixels.data();
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x, rgb += picture.channels) {
      plane.at(x, y) = 0.299f * rgb[0] + 0.587f * rgb[1] + 0.114f * rgb[2];
      const bool on_rim = x == 0 || y == 0 || x == plane.width - 1 || y == plane.height - 1;
      if (on_rim) rim.push_back(plane.at(x, y));
    }
  }
  std::sort(rim.begin(), rim.end());
  const float paper = rim[rim.size() / 2];
  const auto [darkest, lightest] = std::minmax_element(plane.values.begin(), plane.values.end());
  const float contrast = (paper - *darkest > *lightest - paper ? *darkest : *lightest) - paper;
  if (std::fabs(contrast) < kLeastContrast) throw UserError(name + " is blank: it shows no digit");
  for (float& value : plane.values) {
    const float ink = (value - paper) / contrast;
    value = ink < kShade ? 0 : std::min(1.0f, ink / (1 - kShade));
  }
  return plane;
}

// The rows or columns that the digit covers, from the ink in each. Stray marks are left out.
Span covered(const std::vector<double>& ink) {
  const double speck = kSpeck * std::accumulate(ink.begin(), ink.end(), 0.0);
  const int count = static_cast<int>(ink.size());
  int first = 0, last = count - 1;
  for (double passed = ink[first]; passed < speck;) passed += ink[++first];
  for (double passed = ink[last]; passed < speck;) passed += ink[--last];
  while (first > 0 && ink[first - 1] > 0) --first;
  while (last < count - 1 && ink[last + 1] > 0) ++last;
  return {first, last - first + 1};
}

// The digit alone, scaled to fit the box, with a margin. Each pixel takes the most ink among those
// that it covers, so that no thin line is lost.
Plane fitted(const Plane& ink) {
  std::vector<double> by_column(ink.width), by_row(ink.height);
  for (int y = 0; y < ink.height; ++y) {
    for (int x = 0; x < ink.width; ++x) by_column[x] += ink.get(x, y), by_row[y] += ink.get(x, y);
  }
  const Span across = covered(by_column), down = covered(by_row);
  const int longest = std::max(across.size, down.size);
  const auto source = [&](Span span, int i) {
    constexpr int kSize = kBox * kFine;
    const int first = i * longest / kSize, end = std::max(first + 1, (i + 1) * longest / kSize);
    return Span{span.first + first, std::min(end, span.size) - first};
  };
  constexpr int kMargin = (kSide - kBox) / 2 * kFine;
  Plane fine{kSide * kFine, kSide * kFine};
  for (int y = 0; y < kBox * kFine; ++y) {
    for (int x = 0; x < kBox * kFine; ++x) {
      const Span columns = source(across, x), rows = source(down, y);
      float& most = fine.at(kMargin + x, kMargin + y);
      for (int i = 0; i < rows.size; ++i) {
        for (int j = 0; j < columns.size; ++j) {
          most = std::max(most, ink.get(columns.first + j, rows.first + i));
        }
      }
    }
  }
  return fine;
}

// A long stroke's width is its area over half of its outline.
double stroke_width(const Plane& ink) {
  double area = 0, outline = 0;
  for (int y = 0; y < ink.height; ++y) {
    for (int x = 0; x < ink.width; ++x) {
      area += ink.get(x, y);
      outline += std::hypot(ink.get(x + 1, y) - ink.get(x, y), ink.get(x, y + 1) - ink.get(x, y));
    }
  }
  return 2 * area / outline;
}

Plane thickened(const Plane& ink) {
  Plane thick = ink;
  for (int y = 0; y < ink.height; ++y) {
    for (int x = 0; x < ink.width; ++x) {
      thick.at(x, y) = std::max({ink.get(x, y), ink.get(x - 1, y), ink.get(x + 1, y),
                                 ink.get(x, y - 1), ink.get(x, y + 1)});
    }
  }
  return thick;
}

// At MNIST's resolution, with the centre of mass on pixel (14, 14).
std::vector<float> centred(const Plane& fine) {
  double mass = 0, sum_x = 0, sum_y = 0;
  for (int y = 0; y < fine.height; ++y) {
    for (int x = 0; x < fine.width; ++x) {
      const double ink = fine.get(x, y);
      mass += ink, sum_x += ink * x, sum_y += ink * y;
    }
  }
  constexpr int kMiddle = (kSide + 1) * kFine / 2;
  const int left = static_cast<int>(std::ceil(sum_x / mass)) - kMiddle;
  const int top = static_cast<int>(std::ceil(sum_y / mass)) - kMiddle;
  Plane image{kSide, kSide};
  for (int y = 0; y < fine.height; ++y) {
    for (int x = 0; x < fine.width; ++x) {
      image.at(x / kFine, y / kFine) += fine.get(left + x, top + y) / (kFine * kFine);
    }
  }
  return image.values;
}

}  // namespace

std::vector<float> digit_in(const Picture& picture, const std::string& name) {
  Plane fine = fitted(ink_of(picture, name));
  if (!(stroke_width(fine) > 0)) throw UserError(name + " shows only specks, and no digit");
  for (int round = 0; round < kFine && stroke_width(fine) < kLeastStroke * kFine; ++round) {
    fine = thickened(fine);
  }
  return centred(fine);
}

}  // namespace warpwise
