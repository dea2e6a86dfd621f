#include "common/files/app.h"

#include <warpsim/warpsim.h>

#include <iostream>

namespace warpwise {

bool outputs_are_judged() { return true; }
void array_created(const void* pointer, const std::string& name) {
  if (simulated()) warpsim::simulator()->name_allocation(pointer, name);
}
void input_lives(const AnyInput& /*input*/, bool /*alive*/) {}

bool simulated() { return warpsim::simulator() != nullptr; }

void require_no_fault() {
  if (warpsim::Simulator* simulator = warpsim::simulator()) {
    bool clean = true;
    for (const warpsim::Fault& fault : simulator->stop_recording().faults) {
      if (fault.kind == "leak") continue;  // the app's own arrays are still alive
      std::cerr << simulator->describe(fault) << '\n';
      clean = false;
    }
    simulator->start_recording();
    if (!clean) std::exit(EXIT_FAILURE);
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

void save_outputs(const std::vector<OutputFile>& files, const std::vector<std::string>& inputs) {
  require_no_fault();
  write_files(files, inputs);
}

}  // namespace warpwise

// The linker's --wrap=main starts the program here.
extern "C" int __wrap_main(int argc, char** argv) {
  try {
    if (warpwise::simulated()) warpsim::simulator()->start_recording();
    warpwise::app(argc, argv);
    if (warpwise::simulated()) warpwise::require_no_fault();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
