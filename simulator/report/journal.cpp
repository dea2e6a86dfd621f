#include "report/journal.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <iostream>
#include <utility>

#include "report/fault_text.h"

namespace warpsim {
namespace {

constexpr std::array kEndings = {"exit", "fault", "crash", "interrupt"};
constexpr std::chrono::milliseconds kFirstProgress{2000}, kNextProgress{250}, kProgressInLog{15000};
constexpr const char* kClearLine = "\r\033[K";

// So that a report comes after what the program printed before it.
void flush_program_output() {
  std::cout.flush();
  std::fflush(stdout);
}

}  // namespace

Journal::Journal(const ReportSettings& settings)
    : settings_(settings), faults_(settings.max_reports), on_terminal_(isatty(STDERR_FILENO) != 0) {
  if (!settings.json_path.empty()) run_file_.emplace(settings.json_path);
  if (settings.profiling()) timeline_.emplace();
  if (settings.estimate_only) {
    std::fputs(
        "warpsim: estimates only. Large launches are not run, so the program's results mean "
        "nothing.\n",
        stderr);
  }
}

void Journal::report(const Fault& fault, bool ends_run) {
  if (recorded_faults_) {
    recorded_faults_->add(fault, ends_run);
  } else if (faults_.add(fault, ends_run)) {
    if (run_file_ && !closed_) run_file_->write_so_far(faults_);
    print_fault(fault);
  }
}

bool Journal::has_faults() const {
  return !std::all_of(current_faults().begin(), current_faults().end(), is_warning);
}

bool Journal::has_fault(const std::string& kind) const {
  const std::vector<Fault>& faults = current_faults();
  return std::any_of(faults.begin(), faults.end(), [&](auto& fault) { return fault.kind == kind; });
}

void Journal::print_fault(const Fault& fault) {
  end_progress();
  flush_program_output();
  const bool names_kind = fault.message.rfind(fault.kind, 0) == 0;
  const std::string kind = names_kind ? "" : fault.kind + ": ";
  std::fprintf(stderr, "%s %s%s\n", is_warning(fault) ? "warning:" : "✗", kind.c_str(),
               fault_text(fault).c_str());
}

bool Journal::print(const std::string& text, bool shown) {
  output_bytes_ += text.size();
  if (output_bytes_ > settings_.max_output) return false;
  if (timeline_) timeline_->add_output(text);
  if (shown && !recording()) {
    end_progress();
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
  return true;
}

void Journal::launch_issued(WorkId id, Launch launch) {
  if (run_file_ || timeline_) launches_[id].launch = std::move(launch);
}

void Journal::launch_ended(WorkId id, const Counters& counters, std::vector<LineProfile> lines,
                           bool repeated) {
  ++launches_ended_;
  const auto pending = launches_.find(id);
  if (pending == launches_.end()) return;
  pending->second.launch.counters = counters;
  pending->second.launch.lines = std::move(lines);
  pending->second.launch.repeated = repeated;
  pending->second.ended = true;
  pass_on_launches(false);
}

void Journal::launch_estimated(WorkId id, const Launch& launch) {
  if (!recording()) estimates_.add(launch);
  if (timeline_ && !launch.estimate) timeline_->leave_out(launch.name + ": " + launch.no_estimate);
  const auto pending = launches_.find(id);
  if (pending == launches_.end()) return;
  pending->second.launch.estimate = launch.estimate;
  pending->second.launch.skipped = launch.skipped;
  pending->second.launch.no_estimate = launch.no_estimate;
}

void Journal::leave_out(const std::string& work, const std::string& reason) {
  if (!recording()) estimates_.leave_out(work, reason);
  if (timeline_) timeline_->leave_out(work + ": " + reason);
}

void Journal::pass_on_launches(bool unfinished_too) {
  while (!launches_.empty() && (unfinished_too || launches_.begin()->second.ended)) {
    auto& [id, pending] = *launches_.begin();
    if (run_file_) run_file_->add(pending.launch);
    if (timeline_) timeline_->add_launch(id, std::move(pending.launch));
    launches_.erase(launches_.begin());
  }
}

void Journal::show_progress(const std::string& kernel, std::uint64_t blocks_done,
                            std::uint64_t blocks) {
  const auto now = std::chrono::steady_clock::now();
  if (!next_progress_) next_progress_ = now + (on_terminal_ ? kFirstProgress : kProgressInLog);
  if (now < *next_progress_ || recording()) return;
  next_progress_ = now + (on_terminal_ ? kNextProgress : kProgressInLog);
  std::fprintf(stderr, "%swarpsim: running %.32s (launch %s), %s of %s done%s",
               on_terminal_ ? kClearLine : "", kernel.c_str(),
               std::to_string(launches_ended_ + 1).c_str(), std::to_string(blocks_done).c_str(),
               counted(blocks, "block").c_str(), on_terminal_ ? "" : "\n");
  progress_shown_ = on_terminal_;
}

void Journal::end_progress() {
  if (std::exchange(progress_shown_, false)) std::fputs(kClearLine, stderr);
}

void Journal::start_recording() {
  recorded_faults_.emplace(settings_.max_reports);
  timeline_.emplace();
  output_bytes_ = 0;
}

Recording Journal::stop_recording() {
  if (!recorded_faults_ || !timeline_) return {};
  Recording recording = timeline_->finish(recorded_faults_->faults());
  recorded_faults_.reset();
  timeline_.reset();
  output_bytes_ = 0;
  if (settings_.profiling()) write_profile(settings_.profile_path, recording);
  return recording;
}

void Journal::close(Ending ending) {
  if (std::exchange(closed_, true)) return;
  end_progress();
  if (const auto unreturned = std::exchange(recorded_faults_, std::nullopt)) {
    for (const Fault& fault : unreturned->faults()) report(fault, true);
  }
  pass_on_launches(true);
  flush_program_output();
  std::fputs(estimates_.text().c_str(), stderr);
  print_summary();
  if (run_file_) run_file_->write(kEndings[static_cast<std::size_t>(ending)], faults_);
  if (timeline_ && settings_.profiling()) {
    write_profile(settings_.profile_path, timeline_->finish(faults_.faults()));
  }
}

void Journal::print_summary() const {
  const std::vector<Fault>& faults = faults_.faults();
  if (faults_.omitted() > 0) {
    std::fprintf(stderr, "warpsim: %s not shown; WARPSIM_MAX_REPORTS raises the limit.\n",
                 counted(faults_.omitted(), "more report").c_str());
  }
  if (std::any_of(faults.begin(), faults.end(), [](auto& f) { return f.where.line == 0; })) {
    std::fputs(
        "warpsim: for source lines, compile with -g -Xcompiler -gdwarf-4 -lineinfo, and "
        "install binutils.\n",
        stderr);
  }
}

void Journal::end_program(Ending ending, int status) {
  flush_program_output();
  close(ending);
  _exit(status);
}

}  // namespace warpsim
