// Asks the runtime and its libraries about their corners. `answers NAME` asks what NAME.cuh has,
// and NAME.txt is what it printed on an H200, less cuBLAS's own complaints.
#include <map>

#include "blas.cuh"
#include "broken.cuh"
#include "capture.cuh"
#include "copies.cuh"
#include "graphs.cuh"
#include "others.cuh"
#include "rand.cuh"
#include "settings.cuh"

int main(int, char** argv) {
  const std::map<std::string, void (*)()> parts = {
      {"blas", blas_calls::ask},       {"broken", broken_calls::ask},
      {"capture", capture_calls::ask}, {"copies", copies_calls::ask},
      {"graphs", graphs_calls::ask},   {"others", others_calls::ask},
      {"rand", rand_calls::ask},       {"settings", settings_calls::ask}};
  setvbuf(stdout, nullptr, _IONBF, 0);
  parts.at(argv[1])();
}
