// Builds a Recording from what the host issues and waits for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/host_lines.h"
#include "warpsim/warpsim.h"

namespace warpsim {

using WorkId = std::uint64_t;  // counts up from 1 as the host issues work
using WorkIds = std::vector<WorkId>;

class Timeline {
 public:
  // Work that is no operation, such as the end of a graph, only passes its order on.
  void add(WorkId id, std::optional<Operation> operation, const WorkIds& after, const Trace& trace);
  void add_host_wait(Operation wait, const WorkIds& after, const Trace& trace);
  void add_launch(WorkId id, Launch launch);
  void add_call(const char* name) { ++calls_[name]; }
  void leave_out(std::string work) { recording_.unestimated.push_back(std::move(work)); }
  void add_output(const std::string& text) { recording_.device_output += text; }

  Recording finish(std::vector<Fault> faults);

 private:
  using Indices = std::vector<std::size_t>;

  [[nodiscard]] Indices indices_of(const WorkIds& ids) const;
  std::size_t append(Operation operation, const WorkIds& after, const Trace& trace);

  Recording recording_;
  std::vector<Trace> traces_;  // one for each operation
  std::map<WorkId, Indices> stands_for_;
  std::optional<std::size_t> last_host_wait_;
  std::map<std::string, std::uint64_t> calls_;
};

}  // namespace warpsim
