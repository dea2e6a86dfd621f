#include "observers/checks/printing.h"

#include <string>

namespace warpsim {
namespace {

void check_format(Watch& watch, const event::Print& print) {
  const std::string& field = print.formatted.unknown_field;
  if (field.empty() && print.formatted.arguments <= Formatted::kMaxArguments) return;
  const auto& [warp, instruction, lane] = print.issuer;
  Fault* fault = watch.report("misuse", warp, instruction);
  if (fault == nullptr) return;
  fault->note = watch.thread_name(warp, lane) + " prints it";
  if (field.empty()) {
    fault->message = "a kernel's printf takes at most 32 values";
    fault->remedy = "A GPU prints garbage for the others. Split the call in two.";
  } else {
    fault->message = "a kernel's printf does not know " + field;
    fault->remedy =
        "A GPU prints it as it stands, or garbage if another field follows. The only sizes are h, "
        "l and ll, so a size_t needs %lu. A precision must be a number.";
  }
}

void check_room(Watch& watch, const event::Print& print, std::uint64_t number) {
  constexpr std::size_t kBytesPerCall = 256;
  const std::uint64_t capacity = watch.request.printf_bytes / kBytesPerCall;
  if (number != capacity + 1) return;
  const auto& [warp, instruction, lane] = print.issuer;
  Fault* fault = watch.report("misuse", warp, instruction, &watch.request);
  if (fault == nullptr) return;
  fault->message = "a launch calls printf more often than the " + std::to_string(capacity) +
                   " times that its buffer holds";
  fault->note = watch.thread_name(warp, lane) + " overflows it";
  fault->related = {{{}, "launches it"}};
  fault->remedy =
      "A GPU loses lines with no error. Print from a few threads, as in `if (i == 0)`, or call "
      "cudaDeviceSetLimit(cudaLimitPrintfFifoSize, bytes) before the first launch.";
}

}  // namespace

void check_print(Watch& watch, const event::Print& print, std::uint64_t number) {
  check_format(watch, print);
  check_room(watch, print, number);
}

}  // namespace warpsim
