#include "exercise.h"

#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>
#include <new>
#include <stdexcept>

#include "heap_memory.h"
#include "observers/checks/checks.h"
#include "observers/counters/counting.h"
#include "ptx/parser.h"

namespace warpsim::test {
namespace {

constexpr std::size_t kBufferBytes = 4096;
constexpr std::size_t kMaxParameterBytes = 32764;  // the runtime refuses a launch past these two
constexpr std::size_t kMaxSharedBytes = 48 << 10;
constexpr std::uint64_t kMaxInstructions = 20'000;

LaunchResult launch(const Kernel& kernel, HeapMemory& memory, std::string& printed, bool observed) {
  Allocation& buffer = *memory.allocate(Allocation::Kind::kDevice, kBufferBytes, 0);
  buffer.written.insert(0, kBufferBytes);
  LaunchRequest request;
  request.kernel = &kernel;
  request.grid = {1, 1, 1};
  request.block = {64, 1, 1};
  request.dynamic_shared_bytes = kBufferBytes;
  request.instruction_limit = kMaxInstructions;
  request.parameters.resize(kernel.parameter_bytes);
  for (std::size_t at = 0; at + 8 <= kernel.parameter_bytes; at += 8) {
    std::memcpy(&request.parameters[at], &buffer.address, 8);
  }
  request.print = [&](const std::string& text) {
    printed += text;
    return printed.size() < kBufferBytes;
  };
  if (!observed) return run_launch(request, memory);
  const auto checks = Checks::make(request, memory);
  Counting counting(request, memory);
  LaunchResult result = run_launch(request, memory, {checks.get(), &counting});
  static_cast<void>(counting.finish(true));
  const std::vector<Fault> faults = checks->finish(result).faults;
  result.cause = faults.empty() ? Fault{} : faults.back();
  return result;
}

}  // namespace

Exercise exercise(std::string_view text) {
  Exercise result;
  try {
    const auto module = std::make_shared<const ptx::Module>(ptx::parse(text));
    HeapMemory memory;
    Program program({module}, memory, 0);
    for (const ptx::Function& function : module->functions) {
      const Kernel* kernel = program.kernel(function.name);
      if (kernel != nullptr && kernel->parameter_bytes <= kMaxParameterBytes &&
          kernel->static_shared_bytes <= kMaxSharedBytes) {
        result.launches.push_back(launch(*kernel, memory, result.printed, true));
        std::string printed;
        result.launches.push_back(launch(*kernel, memory, printed, false));
      }
    }
  } catch (const ptx::ParseError& error) {
    result.refusal = error.what();
  } catch (const std::bad_alloc&) {
    result.refusal = "the variables do not fit";
  }
  return result;
}

std::string read_text(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace warpsim::test
