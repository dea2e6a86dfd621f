#include "observers/checks/race/history.h"

#include <algorithm>
#include <utility>

namespace warpsim {
namespace {

// These bound the memory of a long launch, at the price of missing a race between accesses that
// are a million requests apart.
constexpr std::size_t kMaxStamps = std::size_t{1} << 21;
constexpr std::size_t kMaxSharedCells = std::size_t{1} << 18;
constexpr Mark kLastMark = Mark{1} << 31;

constexpr std::array<Mark, Page::kBytes> kNoMarks{};

}  // namespace

Page::Page(std::size_t bytes, unsigned shift) : bytes_(bytes), shift_(shift) {
  views_.fill(kNoMarks.data());
}

void Page::make(Column column) {
  columns_[column].resize(((bytes_ - 1) >> shift_) + 1);
  views_[column] = columns_[column].data();
}

void Page::split_cells(unsigned shift) {
  const unsigned halvings = std::exchange(shift_, shift) - shift;
  for (unsigned index = 0; index < kColumns; ++index) {
    const std::vector<Mark> wide = std::exchange(columns_[index], {});
    if (wide.empty()) continue;
    make(static_cast<Column>(index));
    std::vector<Mark>& narrow = columns_[index];
    for (std::size_t cell = 0; cell < narrow.size(); ++cell) narrow[cell] = wide[cell >> halvings];
  }
}

void Pages::prepare(std::size_t index, unsigned shift) {
  if (index >= pages_.size()) pages_.resize(index + 1);
  if (pages_[index]) {
    pages_[index]->split_cells(shift);
  } else {
    const std::size_t bytes = std::min(Page::kBytes, bytes_ - index * Page::kBytes);
    pages_[index] = std::make_unique<Page>(bytes, shift);
  }
}

Mark History::mark_of(const Stamp& stamp) {
  constexpr std::size_t kRecent = 4;  // a loop takes turns among a few places
  for (std::size_t age = 1; age <= std::min(kRecent, stamps_.size()); ++age) {
    if (stamps_[stamps_.size() - age] == stamp) return next() - age * kMarksPerStamp;
  }
  if (stamps_.size() == kMaxStamps) forget(kMaxStamps / 2);
  stamps_.push_back(stamp);
  return next() - kMarksPerStamp;
}

void History::forget(std::size_t count) {
  stamps_.erase(stamps_.begin(), stamps_.begin() + static_cast<std::ptrdiff_t>(count));
  oldest_ += count * kMarksPerStamp;
  if (oldest_ >= kLastMark) {
    stamps_.clear();
    oldest_ = kMarksPerStamp;
    ++generation_;
  }
  if (stamps_.empty() && !writers_.empty()) writers_.clear();
}

std::vector<History::Writers>& History::writers_of(const std::byte* data) {
  if (writers_.size() > kMaxSharedCells) writers_.clear();
  return writers_[data];
}

}  // namespace warpsim
