#include "observers/checks/race/inspection.h"

#include <algorithm>
#include <cstring>

namespace warpsim {
namespace {

constexpr std::size_t kMaxWriters = 128;  // remembered for one value: four blocks' warps

// Calls `visit(page, cell, lane, byte)` for each cell; `byte` is its place in the lane's access.
template <class Visit>
[[gnu::always_inline]] inline void each_cell(const AccessShape& shape, std::size_t offset,
                                             Pages& pages, Visit visit) {
  const unsigned shift = __builtin_ctz(shape.bytes);
  for (const unsigned lane : EachLane(shape.lanes)) {
    const std::size_t first = offset + shape.offsets[lane];
    Page& page = pages.at(first, shift);
    std::size_t cell = first % Page::kBytes >> page.shift();
    for (unsigned byte = 0; byte < shape.bytes; byte += 1U << page.shift()) {
      visit(page, cell++, lane, byte);
    }
  }
}

// The first of the two columns keeps its thread until a barrier has made that irrelevant.
[[gnu::always_inline]] inline void add_sharer(Page& page, Column column, std::size_t cell,
                                              Mark mark, const Stamp& stamp,
                                              const History& history) {
  const Mark kept = page.get(column, cell);
  bool replace = !history.remembers(kept);
  if (!replace) {
    const Stamp& old = history[kept];
    const bool same_thread = old.warp == stamp.warp && lane_of(kept) == lane_of(mark);
    replace = old.block == stamp.block && (same_thread || old.epoch != stamp.epoch);
  }
  page.set(replace ? column : static_cast<Column>(column + 1), cell, mark);
}

// For two unordered accesses, at least one of which writes.
bool conflict(const Stamp& one, const Stamp& other) {
  const Strength weaker = std::min(one.strength, other.strength);
  if (weaker == Strength::kPlain) return true;
  if (one.block != other.block && (one.block_scope || other.block_scope)) return true;
  if (weaker == Strength::kStrong) return false;
  if (one.kind == AccessKind::kAtomic || other.kind == AccessKind::kAtomic) return false;
  // A volatile load and store. Within a warp, that is trust in lockstep.
  return weaker == Strength::kVolatile || (one.block == other.block && one.warp == other.warp);
}

class Inspection {
 public:
  explicit Inspection(const Access& access)
      : access_(access), request_(access.request), history_(access.history) {}

  void load(Page& page, std::size_t cell, unsigned lane, unsigned byte) {
    check_writer(page.get(kWriter, cell), lane, byte);
    check_sharers(page, kUpdater, cell, lane);
    add_sharer(page, kReader, cell, access_.mark + lane, access_.stamp, history_);
  }

  void update(Page& page, std::size_t cell, unsigned lane, unsigned byte) {
    check_writer(page.get(kWriter, cell), lane, byte);
    check_sharers(page, kReader, cell, lane);
    check_sharers(page, kUpdater, cell, lane);
    add_sharer(page, kUpdater, cell, access_.mark + lane, access_.stamp, history_);
  }

  void store(Page& page, std::size_t cell, unsigned lane, unsigned byte) {
    const Mark last = page.get(kWriter, cell);
    const Mark rival = history_.remembers(last) ? unordered_writer(last, lane, byte) : 0;
    if (rival != 0 && stores_same_value(last, lane, byte, 1U << page.shift())) {
      add_writer(last, lane, byte);
      page.set(kWriter, cell, access_.mark + lane + kSharedByMany);
      return;
    }
    if (rival != 0) report(rival, lane);
    check_sharers(page, kReader, cell, lane);
    check_sharers(page, kUpdater, cell, lane);
    page.set(kWriter, cell, access_.mark + lane);
  }

 private:
  [[nodiscard]] bool precedes(Mark mark, unsigned lane) const {
    return access_.order.precedes(history_[mark], lane_of(mark), request_.warp, lane);
  }

  void report(Mark earlier, unsigned lane) const {
    access_.reporter.report(request_, access_.stamp, lane, history_, earlier);
  }

  // The first of the threads that stored one value for which `precedes` gives `wanted`, or 0.
  [[nodiscard]] Mark find_writer(unsigned lane, unsigned byte, bool wanted) const {
    const auto& writers = history_.writers_of(request_.data_of(lane) + byte);
    if (writers.empty() && wanted) return access_.mark;  // they are forgotten
    for (auto each = writers.rbegin(); each != writers.rend(); ++each) {
      if (!history_.remembers(each->mark)) return wanted ? each->mark : 0;
      for (const unsigned writer : EachLane(each->lanes)) {
        if (precedes(each->mark + writer, lane) == wanted) return each->mark + writer;
      }
    }
    return 0;
  }

  [[nodiscard]] Mark unordered_writer(Mark last, unsigned lane, unsigned byte) const {
    if (!precedes(last, lane)) return last;
    return (last & kSharedByMany) != 0 ? find_writer(lane, byte, false) : 0;
  }

  // To read a value that many threads stored, it is enough to come after one of them.
  void check_writer(Mark last, unsigned lane, unsigned byte) const {
    if (!history_.remembers(last) || precedes(last, lane)) return;
    const bool reads = request_.kind == AccessKind::kLoad;
    if (reads && (last & kSharedByMany) != 0 && find_writer(lane, byte, true) != 0) return;
    report(last, lane);
  }

  [[gnu::always_inline]] void check_sharers(const Page& page, Column first, std::size_t cell,
                                            unsigned lane) const {
    if (page.has(first)) compare_with_sharers(page, first, cell, lane);
  }

  void compare_with_sharers(const Page& page, Column first, std::size_t cell, unsigned lane) const {
    for (const Column column : {first, static_cast<Column>(first + 1)}) {
      const Mark mark = page.get(column, cell);
      if (history_.remembers(mark) && conflict(history_[mark], access_.stamp) &&
          !precedes(mark, lane) && !(first == kUpdater && has_seen(mark, lane))) {
        return report(mark, lane);
      }
    }
  }

  // A block that has acted on a counter's value comes after the updates that made the value.
  // One that has taken a ticket may have found that it is the last, and may reset the counter.
  [[nodiscard]] bool has_seen(Mark update, unsigned lane) const {
    const auto is_in = [&](const auto& looks) {
      const auto found = looks.find(request_.data_of(lane));
      return found != looks.end() && update < found->second;
    };
    const BlockShadow& block = access_.block;
    const bool resets =
        request_.kind == AccessKind::kStore && history_[update].block != access_.stamp.block;
    return is_in(block.polled) || (resets && is_in(block.drawn));
  }

  [[nodiscard]] bool stores_same_value(Mark last, unsigned lane, unsigned byte,
                                       unsigned size) const {
    const AccessShape& shape = *request_.shape;
    const unsigned other = lane_of(last);
    const bool in_this_request = last - last % kMarksPerStamp == access_.mark && other < lane &&
                                 has_lane(shape.lanes, other) &&
                                 shape.offsets[other] == shape.offsets[lane];
    const std::byte* old = in_this_request ? request_.value_of(other) : request_.data_of(lane);
    return std::memcmp(old + byte, request_.value_of(lane) + byte, size) == 0;
  }

  void add_writer(Mark last, unsigned lane, unsigned byte) {
    auto& writers = history_.writers_of(request_.data_of(lane) + byte);
    if ((last & kSharedByMany) == 0) writers = {{last - lane_of(last), lane_bit(lane_of(last))}};
    if (writers.size() == kMaxWriters)
      writers.erase(writers.begin(), writers.begin() + kMaxWriters / 2);
    if (writers.empty() || writers.back().mark != access_.mark)
      writers.push_back({access_.mark, 0});
    writers.back().lanes |= lane_bit(lane);
  }

  const Access& access_;
  const Request& request_;
  History& history_;
};

// Whether 32 cells of a column are empty, or marked lane for lane by the same warp or before a
// barrier of its block.
bool is_settled(const Mark* row, const Access& access) {
  const Mark first = row[0];
  Mark latest = 0;
  Mark differences = first % kMarksPerStamp;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    latest = std::max(latest, row[lane]);
    differences |= (row[lane] - lane) ^ first;
  }
  if (!access.history.remembers(latest)) return true;
  if (differences != 0) return false;
  const Stamp& old = access.history[first];
  const Stamp& now = access.stamp;
  return old.block == now.block && (old.warp == now.warp || old.epoch != now.epoch);
}

// The usual request, a cell for each lane in order, is settled for the whole warp at once.
bool inspect_row(const Access& access) {
  const AccessShape& shape = *access.request.shape;
  const std::size_t offset = access.request.offset + skew_of(access.request.target);
  if (!shape.contiguous || access.stamp.strength != Strength::kPlain ||
      offset % Page::kBytes + shape.span > Page::kBytes) {
    return false;
  }
  const unsigned shift = __builtin_ctz(shape.bytes);
  Page& page = access.pages.at(offset, shift);
  if (page.shift() != shift) return false;
  const std::size_t cell = offset % Page::kBytes >> shift;
  for (const Column column : {kWriter, kReader, kOtherReader, kUpdater, kOtherUpdater}) {
    if (page.has(column) && !is_settled(page.row(column, cell), access)) return false;
  }
  Mark* row = page.row(access.stamp.kind == AccessKind::kLoad ? kReader : kWriter, cell);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) row[lane] = access.mark + lane;
  return true;
}

template <auto Step>
void inspect_each(const Access& access) {
  Inspection inspection(access);
  const Request& request = access.request;
  each_cell(*request.shape, request.offset + skew_of(request.target), access.pages,
            [&](auto&&... cell) { (inspection.*Step)(cell...); });
}

}  // namespace

void inspect(const Access& access) {
  if (inspect_row(access)) return;
  if (access.stamp.kind == AccessKind::kLoad) {
    inspect_each<&Inspection::load>(access);
  } else if (access.stamp.strength == Strength::kPlain) {
    inspect_each<&Inspection::store>(access);
  } else {
    inspect_each<&Inspection::update>(access);
  }
}

Mark find_rival(const Request& request, const History& history, Pages& pages,
                const HappensBefore& order) {
  const Warp& warp = request.warp;
  const bool whole_warp = request.instruction.role == Role::kMatrix;
  Mark rival = 0;
  Mark ordered = 0;
  const auto visit = [&](Page& page, std::size_t cell, unsigned lane, unsigned /*byte*/) {
    for (const Column column : {kWriter, kUpdater, kOtherUpdater, kReader, kOtherReader}) {
      if (column == kReader && request.kind == AccessKind::kLoad) break;
      const Mark mark = page.get(column, cell);
      if (mark == ordered || !history.remembers(mark)) continue;
      const Stamp& stamp = history[mark];
      const bool own = whole_warp && stamp.block == warp.block->number && stamp.warp == warp.index;
      (own || order.precedes(stamp, lane_of(mark), warp, lane) ? ordered : rival) = mark;
    }
  };
  each_cell(*request.shape, request.offset, pages, visit);
  return rival;
}

void mark_load(const AccessShape& shape, std::size_t offset, Mark mark, const History& history,
               Pages& pages) {
  const Stamp& stamp = history[mark];
  each_cell(shape, offset, pages, [&](Page& page, std::size_t cell, unsigned lane, unsigned) {
    add_sharer(page, kReader, cell, mark + lane, stamp, history);
  });
}

}  // namespace warpsim
