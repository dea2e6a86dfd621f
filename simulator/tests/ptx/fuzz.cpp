// Damages PTX files and takes each mutant as far as it goes: it must end in a result or a message.
//
//   ptx_fuzz FIRST_SEED COUNT FILE.ptx...
//
// For a long run, build with WARPSIM_SANITIZE. The mutant at fault is left in mutant.ptx.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "exercise.h"
#include "mutation.h"

namespace {

using warpsim::LaunchResult;
using warpsim::test::Exercise;

// False for a launch that stopped without saying why.
bool tally(const Exercise& result, std::map<std::string, unsigned>& counts) {
  ++counts[result.refusal.empty() ? "mutants loaded" : "mutants refused"];
  for (const LaunchResult& launch : result.launches) {
    if (launch.outcome == LaunchResult::Outcome::kCompleted) {
      ++counts["launches completed"];
    } else if (launch.cause.message.empty()) {
      return false;
    } else {
      ++counts["launches stopped by " + launch.cause.kind];
    }
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace warpsim::test;
  if (argc < 4) {
    std::cerr << "usage: ptx_fuzz FIRST_SEED COUNT FILE.ptx...\n";
    return 2;
  }
  const std::uint64_t first = std::stoull(argv[1]);
  const std::uint64_t count = std::stoull(argv[2]);
  std::vector<std::string> texts;
  for (int i = 3; i < argc; ++i) texts.push_back(read_text(argv[i]));
  std::vector<std::vector<std::string_view>> originals;
  for (const std::string& text : texts) originals.push_back(pieces_of(text));

  std::map<std::string, unsigned> counts;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    Random random(seed);
    const std::string mutant = mutate(originals[seed % originals.size()], random);
    std::ofstream("mutant.ptx") << mutant << "\n// seed " << seed << '\n';
    if (!tally(exercise(mutant), counts)) {
      std::cerr << "seed " << seed << ": a launch stopped with no message\n";
      return 1;
    }
  }
  for (const auto& [what, times] : counts) std::cout << times << ' ' << what << '\n';
  return 0;
}
