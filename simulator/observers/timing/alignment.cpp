// Each lane follows the edges of the machine code from landmark to landmark. Where an unrolled loop
// offers several blocks, the one that accounts for most of the coming landmarks is taken.
#include "observers/timing/alignment.h"

#include <algorithm>
#include <utility>

namespace warpsim::timing {
namespace {

using Index = Flow::Index;

// A route with more is no route: the warp is taken to jump, at the same cost.
constexpr unsigned kMostContradictions = 2;
// Weak landmarks in a row that a block may lack.
constexpr unsigned kMostPassedOver = 4;

bool fits(const Operation& operation, const Event& event) {
  return operation.local == (event.kind == Event::Kind::kLocal);
}

class Aligner {
 public:
  Aligner(WarpTrace& trace, Code& code)
      : trace_(trace),
        code_(code),
        flow_(code.flow),
        groups_{{kAllLanes, flow_.start(), 0}},
        last_run_(flow_.blocks().size(), 0),
        heads_(code.traced_sites, Flow::kNone),
        following_(trace.events.size()) {
    for (Index event = trace.events.size(); event-- > 0;) {
      following_[event] = std::exchange(heads_[trace.events[event].site], event);
    }
  }

  void run() {
    while (cursor_ < trace_.sightings.size()) advance();
    if (!trace_.whole) return;
    for (const Group& group : groups_) {
      const Flow::Route& route = flow_.way_out(group.at);
      follow(group, route);
      if (route.to != Flow::kNone) emit_unless_shared(group, route.to);
    }
  }

 private:
  // Lanes that were last seen in the same block.
  struct Group {
    LaneMask lanes;
    Index at;
    std::size_t since;  // the length of the path then
  };

  // How well a block accounts for the sightings at the cursor.
  struct Match {
    std::size_t end;  // the cursor after them
    LaneMask lanes = 0;
    int score = 0;
    bool lacks_strong = false;
  };

  Match match(const Flow::Block& block) {
    found_.assign(block.landmarks.size(), 0);
    Match match{cursor_};
    for (std::size_t at = cursor_; at < trace_.sightings.size(); ++at) {
      const Sighting& sighting = trace_.sightings[at];
      std::size_t i = 0;
      while (i < found_.size() && block.landmarks[i].landmark != sighting.landmark) ++i;
      if (i < found_.size() && found_[i] < block.landmarks[i].count) {
        ++found_[i];
        match = {at + 1, match.lanes | sighting.lanes, match.score + 1};
      } else if (!flow_.landmarks()[sighting.landmark].weak || at - match.end >= kMostPassedOver ||
                 !wants_strong(block)) {
        break;
      }
    }
    for (std::size_t i = 0; i < found_.size(); ++i) {
      const Flow::Copies& copies = block.landmarks[i];
      if (found_[i] >= copies.unguarded) continue;
      match.score -= 2 * static_cast<int>(copies.unguarded - found_[i]);
      match.lacks_strong = match.lacks_strong || !flow_.landmarks()[copies.landmark].weak;
    }
    return match;
  }

  [[nodiscard]] bool wants_strong(const Flow::Block& block) const {
    for (std::size_t i = 0; i < found_.size(); ++i) {
      const Flow::Copies& copies = block.landmarks[i];
      if (found_[i] < copies.count && !flow_.landmarks()[copies.landmark].weak) return true;
    }
    return false;
  }

  void advance() {
    const Sighting& sighting = trace_.sightings[cursor_];
    const auto sees = [&](const Group& group) { return (group.lanes & sighting.lanes) != 0; };
    const Index from = std::find_if(groups_.rbegin(), groups_.rend(), sees)->at;
    const std::vector<Flow::Route>& routes = flow_.routes(from, sighting.landmark);

    std::size_t choice = 0;
    Match best{};
    for (std::size_t i = 0; i < routes.size(); ++i) {
      Match each = match(flow_.blocks()[routes[i].to]);
      each.score -= static_cast<int>(std::min(routes[i].contradictions, kMostContradictions + 1));
      if (i == 0 || each.score > best.score) std::tie(choice, best) = std::pair(i, each);
    }
    if (flow_.landmarks()[sighting.landmark].weak &&
        (best.lacks_strong || routes[choice].contradictions > 0)) {
      ++cursor_;
      return;
    }

    for (Group& group : groups_) {
      if ((group.lanes & best.lanes) == 0) continue;
      follow(group,
             group.at == from ? routes[choice] : flow_.routes(group.at, sighting.landmark)[choice]);
      group.lanes &= ~best.lanes;
    }
    const auto moved = [](const Group& group) { return group.lanes == 0; };
    groups_.erase(std::remove_if(groups_.begin(), groups_.end(), moved), groups_.end());
    cursor_ = best.end;
    emit(routes[choice].to);
    groups_.push_back({best.lanes, routes[choice].to, trace_.path.size()});
  }

  void follow(const Group& group, const Flow::Route& route) {
    if (route.contradictions > kMostContradictions) return;
    for (const Index block : route.via) emit_unless_shared(group, block);
  }

  // If other lanes have run the block while these were waiting, all ran it together.
  void emit_unless_shared(const Group& group, Index block) {
    if (last_run_[block] <= group.since) emit(block);
  }

  void emit(Index index) {
    trace_.path.push_back(index);
    last_run_[index] = trace_.path.size();
    const Flow::Block& block = flow_.blocks()[index];
    for (Index pc = block.first; pc < block.end; ++pc) {
      if (code_.operations[pc].is_traced()) trace_.operands.push_back(take_event(pc));
    }
    for (const Index part : block.helper) emit(part);
  }

  // A guarded instruction had no lanes unless its event is due.
  const Event* take_event(Index pc) {
    const Operation& operation = code_.operations[pc];
    Index& head = heads_[code_.site_at(code_.sass[pc].ptx_line).number];
    if (head == Flow::kNone) return nullptr;
    const Event& event = trace_.events[head];
    if (!fits(operation, event) || (operation.guarded && event.sightings > cursor_)) return nullptr;
    head = following_[head];
    return &event;
  }

  WarpTrace& trace_;
  const Code& code_;
  Flow& flow_;
  std::size_t cursor_ = 0;  // the first sighting not yet accounted for
  std::vector<Group> groups_;
  std::vector<std::size_t> last_run_;  // by block: the length of the path after it last ran
  std::vector<Index> heads_;           // by site: its next event
  std::vector<Index> following_;       // by event: the next of the same site
  std::vector<unsigned> found_;
};

}  // namespace

void align(WarpTrace& trace, Code& code) { Aligner(trace, code).run(); }

}  // namespace warpsim::timing
