// Grades the registers step.
#include "common/check/check.h"

#include <utility>
#include <vector>

#include "stage2_memory/registers/registers.cuh"

using namespace warpwise;

namespace {

constexpr int kMostPeople = 67, kMostQuestions = 300'007;

Run tally_and_compare(std::vector<int> values, int people, int questions) {
  const Input<int> answers("answers", std::move(values));
  Output<int> counts("counts", kChoices, questions);
  Run result = run(format("people = %d, questions = %d", people, questions),
                   [&] { tally(answers, counts, people, questions); });
  expect_equal(counts, tally_cpu(answers.host(), people, questions));
  expect_gpu_worked_alone(result, answers.bytes(), counts.bytes());
  return result;
}

Run tally_and_compare(int people, int questions) {
  return tally_and_compare(random_answers(people, questions), people, questions);
}

}  // namespace

TEST_CASE("right at awkward sizes") {
  tally_and_compare(16, 256);
  tally_and_compare(1, 1);
  tally_and_compare(31, 33);
  tally_and_compare(5, 521);
}

// Counters that are packed into the bits of one word overflow here.
TEST_CASE("right when a thousand people agree") {
  tally_and_compare(std::vector<int>(std::size_t{1000} * 3, 5), 1000, 3);
}

TEST_CASE("right at full size" * when(on_gpu())) { tally_and_compare(kMostPeople, kMostQuestions); }

TECHNIQUE_CASE("the counters are in registers", true) {
  constexpr int kPeople = 64;
  constexpr int kQuestions = 512;
  const Run result = tally_and_compare(kPeople, kQuestions);
  expect_at_most(
      result, counter::local_load_requests + counter::local_store_requests, 0,
      "An array is in local memory, because one of its indices depends on the data.\n"
      "Index it with constants, or with the counter of a loop that has #pragma unroll\n"
      "before it. Without that, the compiler may turn the loop back into count[answer].");
  expect_at_most(result, counter::shared_store_requests + counter::shared_atomics, 0,
                 "Shared memory would do for a large array, but eight counters fit in registers.");
  expect_at_most(
      result,
      (counter::global_store_bytes + counter::global_atomics).per(kChoices * kQuestions, "count"),
      4, "Count in the thread's own variables, and store each 4-byte count once, at the end.");
  expect_at_most(result, counter::global_load_bytes.per(kPeople * kQuestions, "answer"), 4,
                 "An answer is 4 bytes. Load it once, and compare it with every choice.");
  // Low, since a `switch` on the answer splits a warp eight ways and is still a fair design.
  expect_at_least(result, counter::active_lanes / counter::warp_instructions, 2,
                  "Nearly all lanes are idle. Give each question a thread of its own.");
}

// The step is about registers, so a few blocks that loop will do.
SCALE_CASE(true) {
  tally_and_compare(2, kMostQuestions);
  const DeviceArray<int> answers("answers", std::size_t{kMostPeople} * kMostQuestions);
  const DeviceArray<int> counts("counts", std::size_t{kChoices} * kMostQuestions);
  expect_gpu_filled(dry_run(format("people = %d, questions = %d", kMostPeople, kMostQuestions),
                            [&] { tally(answers, counts, kMostPeople, kMostQuestions); }),
                    4);
}
