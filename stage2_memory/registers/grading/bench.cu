// Times the tally beside the CPU, and beside the kernel that its skeleton starts with.
#include "common/bench/bench.h"
#include "stage2_memory/registers/registers.cuh"

static __global__ void local_tally_kernel(const int* answers, int* counts, int people,
                                          int questions) {
  const int question = blockIdx.x * blockDim.x + threadIdx.x;
  if (question >= questions) return;
  int count[kChoices] = {};
  for (int person = 0; person < people; ++person) ++count[answers[person * questions + question]];
  for (int choice = 0; choice < kChoices; ++choice) {
    counts[choice * questions + question] = count[choice];
  }
}

void warpwise::benchmark(Bench& bench) {
  constexpr int people = 64;
  constexpr int questions = 1 << 20;
  if (!bench.begin_case("2^20", tally_work(people, questions))) return;
  const int part = bench.host_part(questions, people);
  const Input<int> answers("answers", random_answers(people, part), people * questions);
  Output<int> counts("counts", kChoices, questions);

  std::vector<int> want(kChoices * part);
  bench.cpu([&] { want = tally_cpu(answers.host(), people, part, std::move(want)); });
  bench.verify([&] { counts.poison(); }, [&] { return compare(counts, want); });
  bench.peer("local memory", [&] {
    local_tally_kernel<<<ceil_div(questions, 256), 256>>>(answers, counts, people, questions);
  });
  bench.steps(STEP_FUNCTION(tally), [&](auto* step) { step(answers, counts, people, questions); });
}
