#include "observers/timing/sharing.h"

#include <algorithm>
#include <utility>

namespace warpsim::timing {
namespace {

// DRAM gives two sectors at a time: the default of cudaLimitMaxL2FetchGranularity is 64 bytes.
unsigned in_pairs(unsigned sectors) {
  return sectors | (sectors & 0x5) << 1 | (sectors & 0xA) >> 1;
}

// A sector that was asked for no more than this many requests ago is still on its way.
constexpr std::uint32_t kRequestsInFlight = 2;

// With fewer of their bytes stored, sectors are taken to be written in part.
constexpr double kWhollyWritten = 0.75;

double ratio(double part, double whole, double otherwise) {
  return whole > 0 ? part / whole : otherwise;
}

}  // namespace

Sharing::Sharing(const Constants& constants, BufferNumbers& buffers, const Plan& plan)
    : constants_(constants),
      buffers_(buffers),
      plan_(plan),
      capacity_(constants["l2_bytes"] / kLineBytes),
      counts_(BufferNumbers::kMost) {}

void Sharing::on_block_start(const Block& block) {
  if (started_++ % plan_.wave == 0) play_wave();
  for (const Warp& warp : block.warps) requests_[warp.slot] = 0;
}

void Sharing::on_request(const Request& request) {
  if (!is_global_traffic(request)) return;
  const unsigned buffer = buffers_[request.target.allocation];
  const bool late = started_ > (plan_.blocks + 1) / 2;
  const auto place = static_cast<std::uint16_t>((started_ - 1) % plan_.wave);
  const std::uint32_t time = ++requests_[request.warp.slot];
  lines_.clear();
  add_lines(lines_, 0, request, buffer);
  for (const Line line : lines_) {
    Held& held = pages_[line.number / kPageLines][line.number % kPageLines];
    if (std::exchange(held.block, started_) != started_) held.loaded = held.stored = 0;
    const auto touch = [&](std::uint8_t& earlier, unsigned known, bool stores) {
      const unsigned sectors = line.sectors & ~known;
      if (sectors != 0)
        touches_.push_back({{line.number, sectors, buffer}, time, place, stores, late});
      earlier |= sectors;
    };
    if (request.kind != AccessKind::kStore) touch(held.loaded, held.loaded | held.stored, false);
    if (request.kind != AccessKind::kLoad) touch(held.stored, held.stored, true);
  }
  if (request.kind != AccessKind::kLoad) {
    counts_[buffer][late ? 1 : 0].stored_bytes +=
        lane_count(request.shape->leaders) * request.shape->bytes;
  }
}

void Sharing::play_wave() {
  // Only the first wave starts together. Later blocks start as others end, all through a wave.
  if (++waves_ > 2 && !touches_.empty()) {
    const auto sooner = [](const Touch& a, const Touch& b) { return a.time < b.time; };
    const double length =
        std::max_element(touches_.begin(), touches_.end(), sooner)->time / plan_.of_each;
    for (Touch& touch : touches_) {
      touch.time +=
          static_cast<std::uint32_t>(length * touch.place / static_cast<double>(plan_.wave));
    }
  }
  std::stable_sort(touches_.begin(), touches_.end(),
                   [](const Touch& a, const Touch& b) { return a.time < b.time; });
  for (const Touch& touch : touches_) {
    (touch.stores ? store : load)(find(touch.line.number), touch,
                                  counts_[touch.line.buffer][touch.late ? 1 : 0]);
  }
  touches_.clear();
}

Sharing::Held& Sharing::find(std::uint64_t line) {
  Page& page = pages_[line / kPageLines];
  Held& held = page[line % kPageLines];
  // From one wave to the next, the parts of the blocks that were cut off pass through too.
  const double room = held.wave == waves_ ? capacity_ : capacity_ * plan_.of_each;
  if (held.wave != waves_) held.awaited = 0;
  if (held.wave == 0 || fills_ - held.used > room) {
    const auto is_recent = [&](std::uint64_t other) {
      const Held& neighbour = page[other % kPageLines];
      return neighbour.wave != 0 && fills_ - neighbour.used < plan_.wave * kWarpSize;
    };
    held.present = held.dirty = held.awaited = 0;
    held.lone = !is_recent(line - 1) && !is_recent(line + 1);
    ++fills_;
  }
  held.wave = waves_;
  held.used = fills_;
  return held;
}

void Sharing::load(Held& held, const Touch& touch, Counts& counts) {
  const unsigned sectors = touch.line.sectors;
  const unsigned missing = in_pairs(sectors & ~held.present) & ~held.present;
  if (touch.time - held.asked > kRequestsInFlight) held.awaited = 0;
  if (missing != 0) held.asked = touch.time;
  held.awaited |= sectors & missing;
  // The other sector of a pair is in time for the warp's next request, but not for a neighbour's.
  if (touch.time == held.asked) held.awaited |= sectors & in_pairs(held.awaited);
  counts.loads += lane_count(sectors);
  counts.cold += lane_count(sectors & held.awaited);
  counts.fetched += lane_count(missing);
  if (missing != 0 && held.lone && held.present == 0) ++counts.lone_fetches;
  held.present |= missing;
}

void Sharing::store(Held& held, const Touch& touch, Counts& counts) {
  const unsigned sectors = touch.line.sectors;
  const unsigned dirtied = sectors & ~held.dirty;
  counts.stores += lane_count(sectors);
  counts.dirtied += lane_count(dirtied);
  counts.unfetched += lane_count(dirtied & ~held.present);
  if (dirtied != 0 && held.lone && held.dirty == 0) ++counts.lone_dirtied;
  held.dirty |= sectors;
  held.present |= sectors;
}

// The rest of the launch is taken to go as the second half of the blocks did, which found the cache
// warm. But a buffer that fits in the L2 comes from DRAM only once.
Sharing::Counts Sharing::whole_launch(unsigned buffer) const {
  const auto& [early, late] = counts_[buffer];
  const double repeats = 1 + 2 * (1 / plan_.of_launch - 1);
  Counts all;
  for (const auto count :
       {&Counts::loads, &Counts::cold, &Counts::fetched, &Counts::lone_fetches, &Counts::stores,
        &Counts::dirtied, &Counts::lone_dirtied, &Counts::unfetched, &Counts::stored_bytes}) {
    all.*count = (early.*count + late.*count * repeats) / plan_.of_each;
  }
  const Allocation* allocation = buffers_.all()[buffer];
  if (allocation == nullptr || static_cast<double>(allocation->size) > constants_["l2_bytes"])
    return all;
  const double sectors = static_cast<double>(allocation->size) / kSectorBytes;
  const double fetched = std::min(ratio(sectors, all.fetched, 1), 1.0);
  const double dirtied = std::min(ratio(sectors, all.dirtied, 1), 1.0);
  for (const auto count : {&Counts::cold, &Counts::fetched, &Counts::lone_fetches})
    all.*count *= fetched;
  for (const auto count : {&Counts::dirtied, &Counts::lone_dirtied, &Counts::unfetched})
    all.*count *= dirtied;
  return all;
}

std::vector<SectorCost> Sharing::costs() {
  play_wave();
  std::vector<Counts> buffers;
  double fetched = 0, dirtied = 0;
  for (unsigned buffer = 0; buffer < buffers_.all().size(); ++buffer) {
    fetched += buffers.emplace_back(whole_launch(buffer)).fetched;
    dirtied += buffers.back().dirtied;
  }
  const auto each = [&](const char* rate) { return constants_.cycles_each(rate); };
  const double read = kSectorBytes * each("dram_read_gbs");
  // A write among reads also costs the bus a turn.
  const double write_alone = kSectorBytes * each("dram_write_gbs");
  const double write_among_reads = 2 * kSectorBytes * each("dram_copy_gbs") - read;
  const double write =
      write_alone + (write_among_reads - write_alone) * std::min(ratio(fetched, dirtied, 1), 1.0);

  std::vector<SectorCost> costs;
  for (const Counts& counts : buffers) {
    const double partial =
        counts.stored_bytes < kWhollyWritten * kSectorBytes * counts.dirtied ? counts.unfetched : 0;
    const double lone_write = each(partial > 0 ? "dram_random_partial_writes_per_ns"
                                               : "dram_random_sector_writes_per_ns");
    const double load_cycles =
        std::max(counts.fetched * read, counts.lone_fetches * each("dram_random_reads_per_ns"));
    const double store_cycles =
        std::max(counts.dirtied * write + partial * read, counts.lone_dirtied * lone_write);
    costs.push_back({ratio(counts.cold, counts.loads, 1), ratio(load_cycles, counts.loads, read),
                     ratio(counts.fetched, counts.loads, 1) * kSectorBytes,
                     ratio(store_cycles, counts.stores, write),
                     ratio(counts.dirtied + partial, counts.stores, 1) * kSectorBytes});
  }
  return costs;
}

}  // namespace warpsim::timing
