#include "observers/timing/flow.h"

#include <algorithm>
#include <queue>
#include <set>
#include <string>
#include <utility>

namespace warpsim::timing {
namespace {

using Index = Flow::Index;

constexpr std::uint64_t kUnreached = ~std::uint64_t{0};
constexpr std::uint64_t kContradiction = std::uint64_t{1} << 32;
constexpr std::uint64_t kHelperCost = 1000;  // a helper that can be avoided is for rare operands

bool is_one_of(const SassInstruction& instruction, std::initializer_list<const char*> opcodes) {
  return std::find(opcodes.begin(), opcodes.end(), instruction.opcode) != opcodes.end();
}

bool jumps(const SassInstruction& instruction) {
  return is_one_of(instruction, {"BRA", "BRX", "BRXU", "JMP", "JMX"});
}

bool ends_block(const SassInstruction& instruction) {
  return jumps(instruction) || is_one_of(instruction, {"CALL", "RET", "EXIT"});
}

constexpr unsigned kStrongVote = 40;

// How surely an instruction runs just when its line of PTX does. The assembler gives its own moves
// and convergence barriers a neighbour's line, so they have no vote.
unsigned vote_of(const SassInstruction& instruction) {
  if (is_one_of(instruction, {"STG",     "STS",     "ST",     "LDG",  "LD",    "LDGSTS", "ATOM",
                              "ATOMG",   "ATOMS",   "RED",    "REDG", "BAR",   "SHFL",   "SYNCS",
                              "UTMALDG", "UTMASTG", "UBLKCP", "LDSM", "MATCH", "REDUX"})) {
    return 2 * kStrongVote;
  }
  if (is_one_of(instruction, {"FFMA",  "FMUL",  "FADD",  "FMNMX", "DFMA", "DMUL", "DADD",
                              "MUFU",  "HADD2", "HMUL2", "HMMA",  "IMMA", "DMMA", "HGMMA",
                              "IGMMA", "QGMMA", "LDS",   "F2I",   "F2F",  "POPC", "IDP"})) {
    return kStrongVote;
  }
  if (instruction.has("MOV")) return 0;
  if (is_one_of(instruction, {"IMAD", "LOP3", "SHF", "SEL", "FSEL", "FSETP", "VIMNMX", "IMNMX",
                              "PRMT", "HFMA2", "I2F", "I2FP", "F2FP", "VOTE", "FLO", "BREV"})) {
    return kStrongVote / 4;
  }
  return is_one_of(instruction, {"IADD3", "VIADD", "LEA", "ISETP", "BRA", "BRX"}) ? 1 : 0;
}

// The instructions of one opcode that one line of PTX became.
struct Candidate {
  std::vector<Index> instructions;
  unsigned vote = 0;
};

}  // namespace

Flow::Flow(const Sass& code, const std::vector<std::uint32_t>& ptx_blocks) {
  split(code);
  connect(code);
  choose_landmarks(code, ptx_blocks);
}

void Flow::split(const Sass& code) {
  std::set<Index> firsts = {0};
  for (Index i = 0; i < code.size(); ++i) {
    if (!ends_block(code[i])) continue;
    firsts.insert(i + 1);
    firsts.insert(code[i].targets.begin(), code[i].targets.end());
  }
  for (Index i = 0; i < code.size(); ++i) {
    if (firsts.count(i) != 0) blocks_.emplace_back().first = i;
    blocks_.back().end = i + 1;
    block_at_.push_back(blocks_.size() - 1);
  }
  blocks_.emplace_back().next = {0};
}

void Flow::connect(const Sass& code) {
  std::map<Index, std::vector<Index>> return_sites;  // by the function's first block
  std::vector<std::pair<Index, Index>> helper_calls;
  for (Index index = 0; index < start(); ++index) {
    Block& block = blocks_[index];
    const SassInstruction& last = code[block.end - 1];
    bool falls_through = last.guarded || !ends_block(last);
    if (last.opcode == "CALL") {
      const bool known = !last.targets.empty();
      if (known) return_sites[block_at_[last.targets[0]]].push_back(index + 1);
      if (known && last.calls_helper) helper_calls.emplace_back(index, block_at_[last.targets[0]]);
      if (known && !last.calls_helper) block.next = {block_at_[last.targets[0]]};
      falls_through = falls_through || block.next.empty();
    } else if (jumps(last)) {
      // BRA.DIV leads to a copy of the code for a warp that has not converged.
      falls_through = falls_through || (last.opcode == "BRA" && last.operands.size() > 1);
      for (const Index target : last.targets) {
        if (!last.has("DIV")) block.next.push_back(block_at_[target]);
      }
    }
    if (falls_through && index + 1 < start()) block.next.push_back(index + 1);
    block.exits = last.opcode == "EXIT" || last.opcode == "RET";
  }

  for (const auto& [caller, helper] : helper_calls) {
    const Route way = nearest_exit(helper);
    std::vector<Index>& path = blocks_[caller].helper = {helper};
    path.insert(path.end(), way.via.begin(), way.via.end());
    if (way.to != kNone) path.push_back(way.to);
  }
  for (Index index = 0; index < start(); ++index) {
    const auto function = return_sites.upper_bound(index);
    if (code[blocks_[index].end - 1].opcode != "RET" || function == return_sites.begin()) continue;
    blocks_[index].exits = false;
    for (const Index site : std::prev(function)->second) blocks_[index].next.push_back(site);
  }
}

// The instructions of a block of PTX vote, each for the places where it has copies.
void Flow::choose_landmarks(const Sass& code, const std::vector<std::uint32_t>& ptx_blocks) {
  const Paths reach = paths_from(start());
  std::map<std::uint32_t, std::map<std::string, Candidate>> by_line;
  for (Index i = 0; i < code.size(); ++i) {
    const unsigned vote = vote_of(code[i]);
    if (vote == 0 || reach.cost[block_at_[i]] == kUnreached) continue;
    Candidate& candidate = by_line[code[i].ptx_line][code[i].opcode];
    candidate.instructions.push_back(i);
    candidate.vote = vote;
  }

  struct Tally {
    unsigned votes = 0;
    const Candidate* best = nullptr;
  };
  std::map<std::size_t, std::map<std::vector<Index>, Tally>> elections;
  for (const auto& [line, candidates] : by_line) {
    // A line that was expanded speaks through its surest instruction, and of those the rarest.
    const Candidate* speaker = nullptr;
    for (const auto& [opcode, each] : candidates) {
      if (speaker == nullptr || std::pair(each.vote, speaker->instructions.size()) >
                                    std::pair(speaker->vote, each.instructions.size())) {
        speaker = &each;
      }
    }
    std::vector<Index> places;
    for (const Index i : speaker->instructions) places.push_back(block_at_[i]);
    const auto after = std::upper_bound(ptx_blocks.begin(), ptx_blocks.end(), line);
    Tally& tally = elections[after - ptx_blocks.begin()][places];
    tally.votes += speaker->vote;
    if (tally.best == nullptr || speaker->vote > tally.best->vote) tally.best = speaker;
  }

  for (const auto& [ptx_block, tallies] : elections) {
    const auto fewer = [](auto& a, auto& b) { return a.second.votes < b.second.votes; };
    const Candidate& winner = *std::max_element(tallies.begin(), tallies.end(), fewer)->second.best;
    const Index landmark = landmarks_.size();
    landmarks_.push_back({code[winner.instructions[0]].ptx_line, winner.vote < kStrongVote});
    std::vector<Index>& holders = holders_.emplace_back();
    for (const Index i : winner.instructions) {
      std::vector<Copies>& held = blocks_[block_at_[i]].landmarks;
      if (holders.empty() || holders.back() != block_at_[i]) {
        holders.push_back(block_at_[i]);
        held.push_back({landmark});
      }
      ++held.back().count;
      if (!code[i].guarded) ++held.back().unguarded;
    }
  }
}

std::uint64_t Flow::cost_of_passing(const Block& block) const {
  const bool contradicts =
      std::any_of(block.landmarks.begin(), block.landmarks.end(), [&](const Copies& copies) {
        return copies.unguarded > 0 && !landmarks_[copies.landmark].weak;
      });
  return block.end - block.first + (block.helper.empty() ? 0 : kHelperCost) +
         (contradicts ? kContradiction : 0);
}

// Dijkstra's algorithm. `from` itself is reached only by going round a loop.
Flow::Paths Flow::paths_from(Index from) const {
  Paths paths{std::vector(blocks_.size(), kUnreached), std::vector(blocks_.size(), kNone)};
  using Entry = std::pair<std::uint64_t, Index>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  const auto leave = [&](Index block, std::uint64_t cost) {
    for (const Index next : blocks_[block].next) {
      if (next >= start() || cost >= paths.cost[next]) continue;
      paths.cost[next] = cost;
      paths.previous[next] = block;
      open.emplace(cost, next);
    }
  };
  for (leave(from, 0); !open.empty();) {
    const auto [cost, block] = open.top();
    open.pop();
    if (cost == paths.cost[block] && block != from) {
      leave(block, cost + cost_of_passing(blocks_[block]));
    }
  }
  return paths;
}

Flow::Route Flow::route(const Paths& paths, Index from, Index to) {
  if (paths.cost[to] == kUnreached) return {to, kNone, {}};
  Route route{to, static_cast<unsigned>(paths.cost[to] / kContradiction), {}};
  for (Index at = paths.previous[to]; at != from; at = paths.previous[at]) route.via.push_back(at);
  std::reverse(route.via.begin(), route.via.end());
  return route;
}

Flow::Route Flow::nearest_exit(Index from) const {
  if (blocks_[from].exits) return {};
  const Paths paths = paths_from(from);
  Index best = kNone;
  std::uint64_t least = kUnreached;
  for (Index to = 0; to < start(); ++to) {
    if (!blocks_[to].exits || paths.cost[to] == kUnreached) continue;
    const std::uint64_t cost = paths.cost[to] + cost_of_passing(blocks_[to]);
    if (cost < least) std::tie(best, least) = std::pair(to, cost);
  }
  return best == kNone ? Route{} : route(paths, from, best);
}

const std::vector<Flow::Route>& Flow::routes(Index from, Index landmark) {
  const auto [entry, is_new] = routes_.try_emplace(std::uint64_t{from} << 32 | landmark);
  if (is_new) {
    const Paths paths = paths_from(from);
    for (const Index to : holders_[landmark]) entry->second.push_back(route(paths, from, to));
  }
  return entry->second;
}

const Flow::Route& Flow::way_out(Index from) {
  const auto [entry, is_new] = ways_out_.try_emplace(from);
  if (is_new) entry->second = nearest_exit(from);
  return entry->second;
}

}  // namespace warpsim::timing
