#include "observers/timing/sharing.h"

namespace warpsim::timing {
namespace {

// DRAM gives two sectors at a time: the default of cudaLimitMaxL2FetchGranularity is 64 bytes.
unsigned in_pairs(unsigned sectors) {
  return sectors | (sectors & 0x5) << 1 | (sectors & 0xA) >> 1;
}

// With fewer of their bytes stored, sectors are taken to be written in part.
constexpr double kWhollyWritten = 0.75;

double ratio(double part, double whole, double otherwise) {
  return whole > 0 ? part / whole : otherwise;
}

}  // namespace

// Blocks that are cut short bring in less, so the cache is cut down with them.
Sharing::Sharing(const Constants& constants, BufferNumbers& buffers, const Plan& plan)
    : constants_(constants),
      buffers_(buffers),
      plan_(plan),
      capacity_(constants["l2_bytes"] / kLineBytes * plan.of_each),
      counts_(BufferNumbers::kMost) {}

Sharing::Held& Sharing::find(std::uint64_t line) {
  constexpr std::size_t kLines = std::tuple_size_v<Page>;
  Page& page = pages_[line / kLines];
  Held& held = page[line % kLines];
  // Blocks of one wave run together on a GPU, however far apart they run here.
  const bool together =
      started_ - held.block < plan_.wave && held.block != started_ && plan_.of_each < 1;
  if (held.block == 0 || (fills_ - held.used > capacity_ && !together)) {
    held = {};
    const auto is_recent = [&](const Held& other) {
      return other.block != 0 && fills_ - other.used < plan_.wave * kWarpSize;
    };
    held.lone = !is_recent(page[(line - 1) % kLines]) && !is_recent(page[(line + 1) % kLines]);
    ++fills_;
  }
  if (std::exchange(held.block, started_) != started_) held.loaded = held.stored = 0;
  held.used = fills_;
  return held;
}

void Sharing::load(Held& held, Line line, Counts& counts) const {
  const unsigned touched = line.sectors & ~(held.loaded | held.stored);
  const unsigned missing = in_pairs(touched & ~held.present) & ~held.present;
  // A sector that another block of the wave has just asked for may still be on its way.
  const bool on_its_way = held.filled_by != 0 && held.filled_by != started_ &&
                          (held.filled_by - 1) / plan_.wave == (started_ - 1) / plan_.wave;
  counts.loads += lane_count(touched);
  held.awaited |= touched & missing;
  counts.cold += lane_count(touched & (on_its_way ? held.awaited : missing));
  counts.fetched += lane_count(missing);
  if (missing != 0 && held.lone && held.present == 0) ++counts.lone_fetches;
  if (missing != 0) held.filled_by = started_;
  held.loaded |= touched;
  held.present |= missing;
}

void Sharing::store(Held& held, Line line, Counts& counts) {
  const unsigned dirtied = line.sectors & ~held.dirty;
  counts.stores += lane_count(line.sectors & ~held.stored);
  counts.dirtied += lane_count(dirtied);
  counts.unfetched += lane_count(dirtied & ~held.present);
  if (dirtied != 0 && held.lone && held.dirty == 0) ++counts.lone_dirtied;
  held.stored |= line.sectors;
  held.dirty |= line.sectors;
  held.present |= line.sectors;
}

void Sharing::on_request(const Request& request) {
  if (!is_global_traffic(request)) return;
  const unsigned buffer = buffers_[request.target.allocation];
  Counts& counts = counts_[buffer][started_ > (plan_.blocks + 1) / 2 ? 1 : 0];
  lines_.clear();
  add_lines(lines_, 0, request, buffer);
  for (const Line line : lines_) {
    Held& held = find(line.number);
    if (request.kind != AccessKind::kStore) load(held, line, counts);
    if (request.kind != AccessKind::kLoad) store(held, line, counts);
  }
  if (request.kind != AccessKind::kLoad) {
    counts.stored_bytes += lane_count(request.shape->leaders) * request.shape->bytes;
  }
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

std::vector<SectorCost> Sharing::costs() const {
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
  // A launch ends with its last writes still in the L2.
  const double written_back =
      std::max(1 - ratio(constants_["l2_dirty_bytes"], dirtied * kSectorBytes, 0), 0.0);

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
    costs.push_back(
        {ratio(counts.cold, counts.loads, 1), ratio(load_cycles, counts.loads, read),
         ratio(counts.fetched, counts.loads, 1) * kSectorBytes,
         ratio(store_cycles, counts.stores, write) * written_back,
         ratio(counts.dirtied + partial, counts.stores, 1) * kSectorBytes * written_back});
  }
  return costs;
}

}  // namespace warpsim::timing
