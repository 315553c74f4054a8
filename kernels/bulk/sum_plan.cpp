#include "kernels/bulk/sum_plan.hpp"

#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"

namespace surfheat {

SumPlan plan_sums(Here /*on*/, const Mirrored<std::size_t>& starts) {
  constexpr Index run = 32;
  const Index lists = count_of(starts) - 1;
  const std::size_t* const given = starts.on(here);
  Mirrored<Index> terms_before = bulk::tabulate<Index>(
      lists + 1, SURFHEAT_LAMBDA(Index list) { return static_cast<Index>(given[list]); });
  SumPlan plan;
  do {
    const Index* const terms = terms_before.on(here);
    Mirrored<Index> runs_before = bulk::prefix_sums<Index>(
        lists,
        SURFHEAT_LAMBDA(Index list) { return (terms[list + 1] - terms[list] - 1) / run + 1; });
    const Index* const runs = runs_before.on(here);
    plan.push_back(bulk::tabulate<Index>(
        runs_before.back() + 1, SURFHEAT_LAMBDA(Index i) {
          const Index list = count_below(runs, lists + 1, i + 1) - 1;
          return terms[list] + (i - runs[list]) * run;
        }));
    terms_before = std::move(runs_before);
  } while (count_of(plan.back()) > lists + 1);
  return plan;
}

}  // namespace surfheat
