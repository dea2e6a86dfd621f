// The observer that records blocks for the replay.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "machine/observer.h"
#include "observers/beside.h"
#include "observers/timing/code.h"
#include "observers/timing/lines.h"

namespace warpsim::timing {

class Tracer final : public Observer {
 public:
  // Records `count` blocks, after the first `skip` that start.
  Tracer(const Code& code, BufferNumbers& buffers, std::size_t skip, std::size_t count)
      : code_(code), buffers_(buffers), skip_(skip), traces_(count) {}

  void on_block_start(const Block& block) override;
  void on_block_end(const Block& block) override;
  void on_instruction(const Step& step) override;
  void on_request(const Request& request) override;
  void on_event(const MachineEvent& event) override;

  std::vector<BlockTrace> take() { return std::move(traces_); }

 private:
  struct Running {
    BlockTrace* trace = nullptr;
    std::map<std::pair<const std::byte*, std::uint64_t>, std::uint32_t> phases;
  };

  // The last answer for one instruction.
  struct Banks {
    std::uint64_t shape = ~std::uint64_t{0};
    std::uint8_t wavefronts = 0, conflicts = 0;
  };

  WarpTrace* trace_of(const Warp& warp);
  // Null if the warp is not traced, or the machine code has no such instruction.
  Event* add_event(const Warp& warp, const Instruction& instruction, Event::Kind kind);
  void add_request(Event& event, std::vector<Line>& lines, const Request& request);
  void count_wavefronts(Event& event, const Request& request);
  void on_bulk_request(const Request& request);
  void on_mbarrier_change(const event::MbarrierChange& change);
  void on_mbarrier_test(const event::MbarrierTest& test);
  std::uint32_t phase_number(const Block& block, const std::byte* mbarrier, std::uint64_t phase);

  const Code& code_;
  BufferNumbers& buffers_;
  std::size_t skip_, started_ = 0;
  std::vector<BlockTrace> traces_;
  Beside<Running> blocks_;
  Beside<Banks> banks_;
  std::map<const std::byte*, std::uint64_t> completed_phases_;
  Event* open_ = nullptr;  // that the running instruction has made for a bulk copy or an mbarrier
};

}  // namespace warpsim::timing
