#include <gtest/gtest.h>

#include <cmath>

#include "api/sweep/case_queue.hpp"
#include "core/cores.hpp"

namespace surfheat {
namespace {

using Counts = std::vector<int>;

TEST(CaseQueue, KeepsARankOnItsGeometryAndThenHelpsWhereMostIsLeft) {
  CaseQueue queue({{0, 1}, {10, 11, 12}, {20, 21, 22, 23, 24}, {30}});
  const std::vector<std::pair<int, std::size_t>> turns{{0, 0},  {1, 10}, {2, 20}, {0, 1},
                                                       {0, 30}, {0, 21}, {1, 11}, {0, 22},
                                                       {2, 23}, {2, 24}, {2, 12}};
  for (const auto& [rank, index] : turns) {
    EXPECT_EQ(queue.next(rank), index);
  }
  for (int rank = 0; rank < 4; ++rank) {
    EXPECT_EQ(queue.next(rank), std::nullopt);
  }
  EXPECT_EQ(CaseQueue({}).next(0), std::nullopt);
}

TEST(Cores, AreDealtOnceAmongTheProcessesThatMayUseThem) {
  const std::string all = "11111111";
  EXPECT_EQ(deal_cores({all, all, all}, HUGE_VAL), (Counts{3, 3, 2}));
  EXPECT_EQ(deal_cores({"11110000", "00001111"}, HUGE_VAL), (Counts{4, 4}));
  EXPECT_EQ(deal_cores({"11110000", "00001111", "11110000"}, HUGE_VAL), (Counts{2, 4, 2}));
  EXPECT_EQ(deal_cores({"11", "11", "11"}, HUGE_VAL), (Counts{1, 1, 1}));
  EXPECT_EQ(deal_cores({all, all}, 4), (Counts{2, 2}));
}

}  // namespace
}  // namespace surfheat
