// A wrong output is described by its pattern, where it has one.
#include "common/support/compare.h"

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace {

constexpr int kRows = 6, kCols = 7, kSize = kRows * kCols;

float wanted(int i) { return std::sin(static_cast<float>(i * i + 1)); }

std::string summary(const std::function<float(int)>& got, std::size_t cols = 0, int size = kSize) {
  warpwise::HostArray<float> out{"out", {}, cols};
  std::vector<float> want;
  for (int i = 0; i < size; ++i) {
    out.values.push_back(got(i));
    want.push_back(wanted(i));
  }
  return warpwise::compare(out, want).value().summary;
}

}  // namespace

TEST_CASE("a constant factor, offset or sign is named") {
  CHECK(summary([](int i) { return 2 * wanted(i); }) == "`out` is wrong by a factor of 2");
  CHECK(summary([](int i) { return wanted(i) / 17; }) == "`out` is wrong by a factor of 1/17");
  CHECK(summary([](int i) { return wanted(i) * 0.7F; }) == "`out` is wrong by a factor of 0.7");
  CHECK(summary([](int i) { return wanted(i) - 3; }) == "`out` is wrong by an offset of -3");
  CHECK(summary([](int i) { return -wanted(i); }) == "`out` is wrong in its sign");
}

TEST_CASE("a shift by one is named, whatever the edge holds") {
  const auto from = [](int distance) {
    return [=](int i) {
      const bool inside = i + distance >= 0 && i + distance < kSize;
      return inside ? wanted(i + distance) : warpwise::poison<float>();
    };
  };
  CHECK(summary(from(-1)) == "`out` is wrong by a shift of one element");
  CHECK(summary(from(1)) == "`out` is wrong by a shift of one element");
  CHECK(summary(from(kCols), kCols) == "`out` is wrong by a shift of one row");
  CHECK(summary([](int i) { return i % kCols == 0 ? 0 : wanted(i - 1); }, kCols) ==
        "`out` is wrong by a shift of one column");
}

TEST_CASE("no pattern is read into what has none, or into too few elements") {
  CHECK(summary([](int i) { return wanted(i) * wanted(i); }) == "`out` is wrong");
  CHECK(summary([](int i) { return wanted(i) * (i == 9 ? 2.0F : 1.0F); }) == "`out` is wrong");
  CHECK(summary([](int i) { return 2 * wanted(i); }, 0, 1) == "`out` is wrong");
}
