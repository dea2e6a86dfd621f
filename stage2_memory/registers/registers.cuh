// Tallying a survey. answers(person, question) is a choice from 0 to kChoices - 1, and
// counts(choice, question) is how many people made that choice. Both are row-major.
// The largest size that the check gives is 67 people and 300,007 questions.
#pragma once

#include <vector>

#include "common/common.cuh"
#include "common/compare_with_cpu.cuh"

constexpr int kChoices = 8;

// What the step defines. The two pointers are device memory.
void tally(const int* answers, int* counts, int people, int questions);

// The CPU baseline, on one core.
// Whoever times this hands in `counts`, so that allocating it is not counted.
inline std::vector<int> tally_cpu(const std::vector<int>& answers, int people, int questions,
                                  std::vector<int> counts = {}) {
  counts.assign(static_cast<std::size_t>(kChoices) * questions, 0);
  for (int person = 0; person < people; ++person) {
    for (int question = 0; question < questions; ++question) {
      ++counts[answers[person * questions + question] * questions + question];
    }
  }
  return counts;
}

inline std::vector<int> random_answers(std::size_t people, std::size_t questions) {
  return random_integers<int>(people * questions, 1, 0, kChoices - 1);
}

// Each answer is read once, and each count written once.
inline Work tally_work(double people, double questions) {
  return {(people + kChoices) * questions * sizeof(int)};
}

// The step's main(): tallies random answers on the GPU and on the CPU, and compares.
inline int run_tally(decltype(tally)* step) {
  constexpr int kPeople = 64;
  constexpr int kQuestions = 1 << 15;
  return compare_with_cpu(
      random_answers(kPeople, kQuestions),
      [&](const std::vector<int>& answers) { return tally_cpu(answers, kPeople, kQuestions); },
      [&](const int* answers, int* counts) { step(answers, counts, kPeople, kQuestions); },
      tally_work(kPeople, kQuestions));
}
