// What the machine shows an observer, and how it runs a launch that nobody watches.
#include <doctest/doctest.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "machine/observer.h"
#include "trial.h"

namespace warpsim::test {
namespace {

using Outcome = LaunchResult::Outcome;

// Long enough for a launch to take on more host threads.
const std::string kDelay = R"(
    mov.u32 %r1, 0;
    again: add.u32 %r1, %r1, 1; setp.lt.u32 %p, %r1, 1000; @%p bra again;
)";

struct Recorder : Observer {
  void on_block_start(const Block& block) override { started.push_back(block.index[0]); }
  void on_block_end(const Block& block) override { left_running.push_back(block.live_threads); }
  void on_instruction(const Step& step) override {
    ++instructions[step.warp.index];
    if (step.warp.index != 0 || step.instruction.ptx_line < Trial::kFirstLine) return;
    steps.push_back({step.instruction.ptx_line - Trial::kFirstLine, step.path, step.lanes});
  }
  void on_request(const Request& request) override {
    for (const unsigned lane : EachLane(request.shape->lanes)) {
      addresses.insert(request.address_of(lane));
    }
  }

  std::vector<unsigned> started, left_running;
  std::map<unsigned, unsigned> instructions;        // by warp
  std::vector<std::array<std::uint32_t, 3>> steps;  // of warp 0: the body's line, and the lanes
  std::set<std::uint64_t> addresses;
};

TEST_CASE("an observer sees each instruction with its line and lanes, and each address") {
  Trial trial(R"(setp.lt.u32 %p, %t, 4;
                 @%p bra over;
                 @%p st.global.u32 [%own], 1;
                 over: @%p st.global.u32 [%own+4], 2;
                 ret;)",
              1);
  Recorder recorder;
  CHECK(trial.run({&recorder}).outcome == Outcome::kCompleted);
  CHECK(recorder.steps == decltype(recorder.steps){{0, kAllLanes, kAllLanes},
                                                   {1, kAllLanes, 0xF},
                                                   {2, ~0xFU, 0},
                                                   {3, kAllLanes, 0xF},
                                                   {4, kAllLanes, kAllLanes}});
  const std::uint64_t base = trial.buffer().address;
  CHECK(recorder.addresses == std::set{base + 4, base + 8, base + 12, base + 16});
}

TEST_CASE("a sample runs the chosen blocks, where they are in the whole grid") {
  Trial trial("mov.u32 %r1, %nctaid.x; st.global.u32 [%own], %r1;", 100);
  trial.request.sample.clusters = {70, 3};
  Recorder recorder;
  CHECK(trial.run({&recorder}).outcome == Outcome::kCompleted);
  CHECK(recorder.started == std::vector<unsigned>{70, 3});
  CHECK(recorder.addresses.size() == 2 * Trial::kThreads);
  CHECK(trial.words()[70 * Trial::kThreads] == 100);
}

TEST_CASE("a sample's block is abandoned, with no fault") {
  std::string body;
  Sample sample;
  SUBCASE("when its warps have spent their instructions") {
    body = kDelay;
    sample.warp_instructions = 100;
  }
  SUBCASE("when it waits for a block that is left out") {
    body = "wait: ld.volatile.global.u32 %r1, [%buffer]; setp.eq.u32 %p, %r1, 0; @%p bra wait;";
    sample.clusters = {1, 2, 3};
  }
  Trial trial(body, sample.clusters.empty() ? 3 : 4);
  trial.request.sample = sample;
  Recorder recorder;
  CHECK(trial.run({&recorder}).outcome == Outcome::kCompleted);
  CHECK(recorder.left_running == std::vector<unsigned>(3, Trial::kThreads));
  for (const unsigned warp : {0, 1}) {
    CHECK(recorder.instructions[warp] >= 3 * std::max<std::uint64_t>(sample.warp_instructions, 1));
    CHECK(recorder.instructions[warp] < 3 * 110);
  }
}

TEST_CASE("a launch gives the same results on any number of host threads") {
  // Both show the order of the warps, and the second that of the blocks too.
  for (const std::string counter :
       {"shared.add.u32 %r2, [cell]", "global.add.u32 %r2, [%buffer]"}) {
    const std::string body =
        kDelay + "atom." + counter + ", 1; setp.ne.u32 %p, %r0, 0; @%p st.global.u32 [%own], %r2;";
    Trial alone(body, 64);
    Trial spread(body, 64);
    CHECK(spread.request.kernel->independent_blocks == (counter[0] == 's'));
    alone.request.seed = spread.request.seed = 5;
    spread.request.host_threads = 4;
    Recorder recorder;
    CHECK(alone.run({&recorder}).instructions == spread.run().instructions);
    CHECK(alone.words() == spread.words());
    const std::size_t size = alone.buffer().size;
    CHECK(spread.buffer().written.count(4, size - 4) == size - 4);
  }
}

TEST_CASE("on several host threads, the first block that goes wrong is the one that is named") {
  Trial trial(kDelay + "setp.ge.u32 %p, %b, 40; @%p st.global.u32 [%own+1], 0;", 64);
  trial.request.host_threads = 4;
  const LaunchResult result = trial.run();
  CHECK(result.outcome == Outcome::kMisalignedAddress);
  CHECK(result.cause.note.rfind("thread 0 of block 40 writes", 0) == 0);
}

TEST_CASE("the limit on instructions is for all host threads together") {
  Trial trial(kDelay, 1000);
  trial.request.host_threads = 4;
  trial.request.instruction_limit = 4'000'000;  // of 8 million
  CHECK(trial.run().outcome == Outcome::kLimit);
}

}  // namespace
}  // namespace warpsim::test
