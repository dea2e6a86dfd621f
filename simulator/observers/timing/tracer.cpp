#include "observers/timing/tracer.h"

#include "observers/banks.h"

namespace warpsim::timing {
namespace {

using Kind = Event::Kind;
using ptx::Space;

// Arrays lie above the spills, whose offsets come from the machine code.
constexpr std::uint64_t kFirstArrayWord = 4096;

// Local memory interleaves the lanes word by word.
void add_local_lines(std::vector<Line>& lines, const Request& request) {
  constexpr unsigned kWordBytes = 4;
  const std::size_t first = lines.size();
  const std::size_t start =
      request.target.data - request.target.frame->locals.data() + request.offset;
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    for (unsigned at = 0; at < request.shape->bytes; at += kWordBytes) {
      const std::uint64_t word = (start + request.shape->offsets[lane] + at) / kWordBytes;
      add_sectors(lines, first,
                  {kFirstArrayWord + word, 1U << (lane * kWordBytes / kSectorBytes), 0});
    }
  }
}

// The machine makes a request for each machine instruction that such a line becomes.
bool moves_matrix(const Instruction& instruction) {
  return instruction.role == Role::kMatrixLoad || instruction.role == Role::kMatrixStore;
}

bool holds(const Block& block, const std::byte* place) {
  return std::any_of(block.shared.begin(), block.shared.end(), [&](const auto& array) {
    return array && place >= array->data.data() && place < array->data.data() + array->data.size();
  });
}

}  // namespace

void Tracer::on_block_start(const Block& block) {
  const std::size_t index = started_++ - skip_;
  Running& running = blocks_[block.slot] = {};
  if (index >= traces_.size()) return;
  running.trace = &traces_[index];
  running.trace->warps.resize(block.warps.size());
}

void Tracer::on_block_end(const Block& block) {
  for (const Warp& warp : block.warps) {
    if (WarpTrace* trace = trace_of(warp)) trace->whole = warp.live == 0;
  }
}

WarpTrace* Tracer::trace_of(const Warp& warp) {
  BlockTrace* block = blocks_[warp.block->slot].trace;
  return block != nullptr ? &block->warps[warp.index] : nullptr;
}

void Tracer::on_instruction(const Step& step) {
  open_ = nullptr;
  const Instruction& instruction = step.instruction;
  const LineUse& use = code_.site_at(instruction.ptx_line);
  if (use.landmark == Flow::kNone || moves_matrix(instruction)) return;
  // A line may have been decoded into several instructions.
  if (instruction.pc > 0 && (&instruction - 1)->ptx_line == instruction.ptx_line) return;
  // A wmma becomes several smaller products.
  const unsigned copies =
      use.flops != 0 ? std::max(instruction.flops * kWarpSize / use.flops, 1U) : 1;
  if (WarpTrace* trace = trace_of(step.warp))
    trace->sightings.insert(trace->sightings.end(), copies, {use.landmark, step.path});
}

Event* Tracer::add_event(const Warp& warp, const Instruction& instruction, Kind kind) {
  WarpTrace* trace = trace_of(warp);
  const Flow::Index site = code_.site_at(instruction.ptx_line).number;
  if (trace == nullptr || site == Flow::kNone) return nullptr;
  Event& event = trace->events.emplace_back();
  event.kind = kind;
  event.site = site;
  event.sightings = trace->sightings.size();
  event.first_line = trace->lines.size();
  return &event;
}

void Tracer::count_wavefronts(Event& event, const Request& request) {
  Banks& known = banks_[request.site];
  if (known.shape != request.shape->serial) {
    const unsigned bytes =
        std::max<unsigned>(request.shape->bytes, code_.site_at(request.instruction.ptx_line).bytes);
    const unsigned start = (request.target.address + request.offset) % bytes;
    const Wavefronts found = wavefronts_of(request, start, bytes);
    known = {request.shape->serial, static_cast<std::uint8_t>(found.count),
             static_cast<std::uint8_t>(found.count - found.least)};
  }
  event.wavefronts += known.wavefronts;
  event.conflicts += known.conflicts;
}

void Tracer::on_request(const Request& request) {
  const Instruction& instruction = request.instruction;
  if (instruction.memory.async_proxy) return on_bulk_request(request);
  const bool is_mbarrier = open_ != nullptr || instruction.op == Op::kMbarrierTest;
  const bool lands = instruction.role == Role::kAsyncCopy && request.kind == AccessKind::kStore;
  WarpTrace* trace = trace_of(request.warp);
  if (trace == nullptr || is_mbarrier || lands || !request.is_traffic()) return;
  const LineUse& use = code_.site_at(instruction.ptx_line);
  if (use.number == Flow::kNone) return;
  if (!request.continues || trace->events.empty() || trace->events.back().site != use.number) {
    if (use.landmark != Flow::kNone && moves_matrix(instruction))
      trace->sightings.push_back({use.landmark, kAllLanes});
    add_event(request.warp, instruction, Kind::kShared);
  }
  Event& event = trace->events.back();
  add_request(event, trace->lines, request);
  if (request.kind == AccessKind::kAtomic && !use.aggregated) {
    event.collisions = std::max<unsigned>(event.collisions, collisions_in(*request.shape));
  }
}

// An instruction whose lanes reach several objects makes a request for each.
void Tracer::add_request(Event& event, std::vector<Line>& lines, const Request& request) {
  const AccessShape& shape = *request.shape;
  const std::size_t first = lines.size();
  if (request.target.space == Space::kLocal) {
    event.kind = Kind::kLocal;
    event.wavefronts += std::max(shape.bytes / 4, 1U);
    add_local_lines(lines, request);
  } else if (request.target.space == Space::kConst || request.target.space == Space::kParam) {
    event.kind = Kind::kConstant;
    event.wavefronts += lane_count(shape.leaders);
  } else {
    count_wavefronts(event, request);
  }
  if (is_remote(request.warp, request.target)) {
    Lanes<std::uint32_t> sectors;
    event.kind = Kind::kRemoteShared;
    event.sectors += distinct_units(shape, shape.leaders, 0, kSectorBytes, sectors);
  } else if (is_global_traffic(request)) {
    event.kind = Kind::kGlobal;
    add_lines(lines, first, request, buffers_[request.target.allocation]);
  }
  event.lines = lines.size() - event.first_line;
  unsigned sectors = 0;
  for (std::size_t i = first; i < lines.size(); ++i) sectors += lane_count(lines[i].sectors);
  event.partial = lane_count(shape.leaders) * shape.bytes < sectors * kSectorBytes;
}

// The pieces of a bulk copy make one event.
void Tracer::on_bulk_request(const Request& request) {
  if (!is_global_traffic(request)) return;
  if (open_ == nullptr) open_ = add_event(request.warp, request.instruction, Kind::kGlobal);
  if (open_ == nullptr) return;
  std::vector<Line>& lines = trace_of(request.warp)->lines;
  const std::size_t last = open_->lines > 0 ? lines.size() - 1 : lines.size();
  add_lines(lines, last, request, buffers_[request.target.allocation]);
  open_->lines = lines.size() - open_->first_line;
  open_->stores = request.kind != AccessKind::kLoad;
}

std::uint32_t Tracer::phase_number(const Block& block, const std::byte* mbarrier,
                                   std::uint64_t phase) {
  Running& running = blocks_[block.slot];
  const auto [entry, is_new] = running.phases.try_emplace({mbarrier, phase}, running.trace->phases);
  if (is_new) ++running.trace->phases;
  return entry->second;
}

// What other blocks of the cluster add to a phase is taken to come no later than the block's own.
void Tracer::on_mbarrier_change(const event::MbarrierChange& change) {
  const Warp& warp = change.issuer.warp;
  std::uint64_t& completed = completed_phases_[change.mbarrier];
  if (open_ == nullptr) open_ = add_event(warp, change.issuer.instruction, Kind::kArrival);
  if (open_ != nullptr && holds(*warp.block, change.mbarrier)) {
    open_->phase = phase_number(*warp.block, change.mbarrier, completed);
  }
  if (change.starts_phase) ++completed;
}

// A test that fails shows only the order in which the machine runs warps.
void Tracer::on_mbarrier_test(const event::MbarrierTest& test) {
  const Warp& warp = test.issuer.warp;
  WarpTrace* trace = trace_of(warp);
  if (trace == nullptr || open_ != nullptr) return;
  if (test.passed) {
    open_ = add_event(warp, test.issuer.instruction, Kind::kWait);
    if (open_ != nullptr) {
      open_->phase = phase_number(*warp.block, test.mbarrier, completed_phases_[test.mbarrier] - 1);
    }
  } else if (!trace->sightings.empty() &&
             trace->sightings.back().landmark ==
                 code_.site_at(test.issuer.instruction.ptx_line).landmark) {
    trace->sightings.pop_back();
  }
}

void Tracer::on_event(const MachineEvent& event) {
  if (const auto* change = std::get_if<event::MbarrierChange>(&event)) on_mbarrier_change(*change);
  if (const auto* test = std::get_if<event::MbarrierTest>(&event)) on_mbarrier_test(*test);
  const auto* arrival = std::get_if<event::BarrierArrival>(&event);
  if (arrival == nullptr || arrival->number >= Block::kNamedBarriers) return;
  if (Event* added = add_event(arrival->warp, arrival->path.instruction(), Kind::kBarrier)) {
    added->barrier = arrival->number;
    added->warps = arrival->warp.block->barriers[arrival->number].expected / kWarpSize;
  }
}

}  // namespace warpsim::timing
