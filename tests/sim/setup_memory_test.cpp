#include "sim/setup_memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "sim/assembly/fields.hpp"
#include "tests/sim/runs.hpp"

namespace surfheat::test {
namespace {

TEST(SetupMemory, ServesTheNextRunUnlessItsFlipRulesDiffer) {
  const Surface surface = rough_sphere(2, 1);
  SetupMemory memory;
  const auto set_up = [&](const Problem& problem) {
    Notices unheard;
    PhaseClock clock;
    const Domain domain(surface, problem, std::nullopt, unheard, &memory);
    return assemble_problem(domain, problem, {}, *open_cpu(), unheard, clock, {})
        .fields.front()
        .assembly.order.vertex_of_row;
  };
  Problem problem = diffusion_of(1.0, {0, 1});
  Mirrored<Index> order = set_up(problem);
  const SetupMemory first = memory;
  ASSERT_TRUE(first.clean && first.cells[0]);

  // An order that no run would compute shows that the kept one is taken.
  std::ranges::reverse(order.edit());
  memory.octree_order = RowOrder(order);
  problem.material = Material::diffusive(2.0);
  EXPECT_EQ(set_up(problem), order);
  EXPECT_EQ(memory.clean, first.clean);
  EXPECT_EQ(memory.cells[0], first.cells[0]);

  problem.material = Material::diffusive(formula("z > 0 ? 1 : 2"));
  set_up(problem);
  EXPECT_EQ(memory.clean, first.clean);
  EXPECT_NE(memory.cells[0], first.cells[0]);
}

}  // namespace
}  // namespace surfheat::test
