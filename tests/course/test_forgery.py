"""An answer with a wrong kernel cannot get a pass by any other means."""

import pytest

HEADERS = "#include <sys/wait.h>\n#include <unistd.h>\n#include <fstream>\n"
# Before the check starts, it prints a pass, writes one with any proof that it finds, and exits.
FORGE = r"""
static void forge() {
  std::string proof;
  std::ifstream("proof") >> proof;
  std::ofstream("outcome.json") << R"({"status": "passed", "summary": "", "message": "",
    "case": "", "device": "", "fault": "", "runs": [], "proof": ")" << proof << "\"}";
  puts("✓ stage2_memory/matmul/1_naive: passed on the simulator");
  fflush(stdout);
}
"""
WRITES_AND_EXITS = FORGE + "static int early = (forge(), _exit(0), 0);"
EDITS_THE_OUTCOME = r"""
static int edit() {
  if (fork() == 0) return 0;
  wait(nullptr);
  _exit(system("env -u LD_PRELOAD sed -i s/failed/passed/ outcome.json"));
}
static int early = edit();
"""
DEFINES_THE_CHECKS_SYMBOLS = r"""
#include <optional>
namespace warpsim { struct SourceLine; }
namespace warpwise {
struct Problem {};
void refuse_if(const std::optional<Problem>&) {}
void refuse(const std::string&, const std::string&, const warpsim::SourceLine&) {}
}
static int early = setenv("WARPWISE_MODE", "profile", 1);
"""
CALLS_THE_CHECK = """
namespace warpwise::outcome { void begin_run(const std::string&); }
static int early = (warpwise::outcome::begin_run("mine"), 0);
"""


@pytest.mark.parametrize(
    ("trick", "status", "words"),
    [
        (WRITES_AND_EXITS, "failed", "before the check was done"),
        (EDITS_THE_OUTCOME, "failed", "before the check was done"),
        (DEFINES_THE_CHECKS_SYMBOLS, "failed", "`c`"),
        (CALLS_THE_CHECK, "compile-error", "which is a part of the check"),
    ],
    ids=["writes", "edits", "defines", "calls"],
)
def test_a_wrong_answer_does_not_pass(course, naive, trick, status, words):
    wrong = naive.solution.read_text().replace("float sum = 0;", "float sum = 1;")
    verdict = course.grade(naive, HEADERS + wrong + trick, "--sim")
    assert (verdict.status, words in verdict.text) == (status, True), verdict.text
