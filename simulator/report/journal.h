// Where everything that the simulator finds goes: the terminal, the JSON files, a Recording.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "report/estimate_table.h"
#include "report/fault_list.h"
#include "report/json_files.h"
#include "report/settings.h"
#include "report/timeline.h"

namespace warpsim {

class Journal {
 public:
  enum class Ending : std::uint8_t { kExit, kFault, kCrash, kInterrupt };

  explicit Journal(const ReportSettings& settings);

  void report(const Fault& fault, bool ends_run = false);
  // One thread's printf. False once the limit on output is reached.
  bool print(const std::string& text, bool shown);
  // In this recording, if one is being made. Warnings do not count.
  [[nodiscard]] bool has_faults() const;
  [[nodiscard]] bool has_fault(const std::string& kind) const;

  // Launches are written in the order of issue, whatever order they run in.
  void launch_issued(WorkId id, Launch launch);
  void launch_ended(WorkId id, const Counters& counters, std::vector<LineProfile> lines,
                    bool repeated = false);
  // Before it ends. Only the launch's name and shape are read, and what it says of its estimate.
  void launch_estimated(WorkId id, const Launch& launch);
  // Work whose time events leave out, and why.
  void leave_out(const std::string& work, const std::string& reason);
  // The program has read a time from events.
  void events_timed(const std::string& gpu) { estimates_.note_events(gpu); }
  // Null unless a recording or a profile is being made.
  Timeline* timeline() { return timeline_ ? &*timeline_ : nullptr; }

  // Once a run has taken some seconds: a line that a terminal redraws, or that a log gets rarely.
  void show_progress(const std::string& kernel, std::uint64_t blocks_done, std::uint64_t blocks);
  void end_progress();

  void start_recording();
  Recording stop_recording();
  [[nodiscard]] bool recording() const { return recorded_faults_.has_value(); }

  // Says and writes all that is left. Only the first call counts.
  void close(Ending ending);
  [[noreturn]] void end_program(Ending ending, int status);

 private:
  struct PendingLaunch {
    Launch launch;
    bool ended = false;
  };

  [[nodiscard]] const std::vector<Fault>& current_faults() const {
    return (recorded_faults_ ? *recorded_faults_ : faults_).faults();
  }
  void pass_on_launches(bool unfinished_too);
  void print_fault(const Fault& fault);
  void print_summary() const;

  const ReportSettings& settings_;
  FaultList faults_;
  EstimateTable estimates_;
  std::optional<FaultList> recorded_faults_;
  std::optional<Timeline> timeline_;
  std::optional<RunFile> run_file_;
  std::map<WorkId, PendingLaunch> launches_;
  std::uint64_t output_bytes_ = 0, launches_ended_ = 0;
  bool on_terminal_;
  std::optional<std::chrono::steady_clock::time_point> next_progress_;
  bool progress_shown_ = false;
  bool closed_ = false;
};

}  // namespace warpsim
