// The reader of nvdisasm's listings, and the way through the code that it gives.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "observers/timing/sass.h"

#include <doctest/doctest.h>

#include <random>

#include "observers/timing/flow.h"

namespace warpsim::timing {
namespace {

// A loop of PTX lines 20 and 21 that was unrolled twice, and one for what is left over.
constexpr std::string_view kListing = R"(
.text.kernel:
	//## File ".nv_debug_ptx_txt", line 10
        /*0000*/      S2R R0, SR_TID.X ;               /* 0x0000000000007919 */
                                                       /* 0x000e2e0000002100 */
.L_x_0:
	//## File ".nv_debug_ptx_txt", line 20
        /*0010*/      FFMA R1, R1, R2, R3 ;            /* 0x0000000201017223 */
                                                       /* 0x001fc80000000003 */
        /*0020*/      FFMA R1, R1, R2, R3 ;
        /*0030*/ @!PT LDS RZ, [RZ] ;
	//## File ".nv_debug_ptx_txt", line 21
        /*0040*/  @P0 BRA `(.L_x_0) ;
.L_x_1:
	//## File ".nv_debug_ptx_txt", line 20
        /*0050*/      FFMA R1, R1, R2, R3 ;
	//## File ".nv_debug_ptx_txt", line 21
        /*0060*/  @P1 BRA `(.L_x_1) ;
	//## File ".nv_debug_ptx_txt", line 30
        /*0070*/      STG.E.64 desc[UR4][R4.64], R6 ;
        /*0080*/      EXIT ;
)";

TEST_CASE("an instruction has its parts, its line, its control bits and its target") {
  const Sass code = read_sass(kListing).at("kernel");
  REQUIRE(code.size() == 9);
  CHECK(code[0].control.stall == 7);
  CHECK(code[0].control.write == 0);
  CHECK(code[1].control.stall == 4);
  CHECK(code[1].control.waits == 1);
  CHECK(code[3].opcode == "NOP");
  CHECK(code[4].guarded);
  CHECK(code[4].targets == std::vector<std::uint32_t>{1});
  CHECK(code[7].ptx_line == 30);
  CHECK(code[7].has("64"));
  CHECK(code[7].operands.size() == 2);
}

TEST_CASE("an unrolled loop has a landmark for each iteration") {
  Flow flow(read_sass(kListing).at("kernel"), {10, 20, 30});
  REQUIRE(flow.landmarks()[0].ptx_line == 20);
  const std::vector<Flow::Route>& routes = flow.routes(flow.start(), 0);
  REQUIRE(routes.size() == 2);
  CHECK(flow.blocks()[routes[0].to].landmarks[0].count == 2);
  CHECK(flow.blocks()[routes[1].to].landmarks[0].count == 1);
  CHECK(routes[0].contradictions == 0);
}

TEST_CASE("a damaged listing gives code whose targets are in it") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(kListing);
    for (int edit = 0; edit < 4; ++edit) {
      const std::string piece = text.substr(random() % text.size(), random() % 40);
      text.replace(random() % text.size(), random() % 20, piece);
    }
    for (const auto& [name, code] : read_sass(text)) {
      for (const SassInstruction& instruction : code) {
        for (const std::uint32_t target : instruction.targets) REQUIRE(target < code.size());
      }
      Flow flow(code, {10, 20, 30});
      REQUIRE(flow.way_out(flow.start()).via.size() < flow.blocks().size());
    }
  }
}

}  // namespace
}  // namespace warpsim::timing
