#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/resource.h>

#include <cstdint>
#include <memory>
#include <numeric>
#include <random>

#include "core/buckets.hpp"
#include "core/call_scope.hpp"
#include "core/parallel_scan.hpp"
#include "core/parallel_sets.hpp"
#include "core/parallel_sort.hpp"

namespace surfheat {
namespace {

/// Each algorithm against a plain serial one, by thread count and size.
class Parallel : public testing::TestWithParam<std::tuple<int, Index>> {
 protected:
  const CallScope threads{std::get<0>(GetParam())};

  std::vector<Index> random_below(Index limit) {
    std::vector<Index> values(size);
    std::ranges::generate(values, [&] { return static_cast<Index>(random_() % limit); });
    return values;
  }

  const Index size = std::get<1>(GetParam());

 private:
  std::mt19937 random_{5};
};

TEST_P(Parallel, PrefixSumsStartEachRun) {
  const std::vector<Index> sizes = random_below(9);
  std::vector<Index> expected(size + 1);
  std::partial_sum(sizes.begin(), sizes.end(), expected.begin() + 1);
  EXPECT_TRUE(
      std::ranges::equal(prefix_sums<Index>(size, [&](Index i) { return sizes[i]; }), expected));
}

TEST_P(Parallel, SelectionKeepsTheOrder) {
  const std::vector<Index> values = random_below(3);
  std::vector<Index> expected;
  for (Index i = 0; i < size; ++i) {
    if (values[i] == 0) {
      expected.push_back(i);
    }
  }
  EXPECT_EQ(indices_where(size, [&](Index i) { return values[i] == 0; }), expected);
  EXPECT_EQ(parallel_any(size, [&](Index i) { return i == size - 1; }), size > 0);
  EXPECT_FALSE(parallel_any(size, [&](Index i) { return values[i] > 2; }));
}

TEST_P(Parallel, SortIsStable) {
  const auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };
  for (const Index limit : {1, 40, 1'000'000}) {
    std::vector<std::pair<Index, Index>> items;
    for (const Index key : random_below(limit)) {
      items.emplace_back(key, count_of(items));
    }
    std::vector expected = items;
    std::ranges::sort(expected);
    parallel_sort(items, by_key);
    EXPECT_EQ(items, expected);
  }
}

TEST_P(Parallel, BucketsEqualThoseOfOneLoop) {
  for (const Index key_count : {1, 511, 512, 70'001}) {
    const std::vector<Index> keys = random_below(key_count);
    const auto emit = [&](Index source, const auto& put) {
      for (Index k = 0; k < source % 3; ++k) {
        put(keys[source - k], 2 * source - k);
      }
    };
    const Buckets<Index> expected(key_count, [&](const auto& put) {
      for (Index source = 0; source < size; ++source) {
        emit(source, put);
      }
    });
    const Buckets<Index> buckets(key_count, size, emit);
    ASSERT_EQ(buckets.key_count(), key_count);
    for (Index key = 0; key < key_count; ++key) {
      ASSERT_TRUE(std::ranges::equal(buckets[key], expected[key]));
    }
  }
}

TEST_P(Parallel, SetsStandUnderTheirLowestMember) {
  const std::vector<Index> ends = random_below(std::max(size, 1));
  const Index links = size / 2;  // About where one set starts to swallow the rest.
  std::vector<Index> lowest(size);
  std::iota(lowest.begin(), lowest.end(), 0);
  for (bool changed = true; std::exchange(changed, false);) {
    for (Index link = 0; link < links; ++link) {
      Index& a = lowest[ends[2 * link]];
      Index& b = lowest[ends[2 * link + 1]];
      changed = changed || a != b;
      a = b = std::min(a, b);
    }
  }
  ConcurrentSets sets(size);
  parallel_for(links, [&](Index link) { sets.merge(ends[2 * link], ends[2 * link + 1]); }, 64);
  EXPECT_TRUE(std::ranges::equal(tabulate(size, [&](Index i) { return sets.find(i); }), lowest));
}

INSTANTIATE_TEST_SUITE_P(, Parallel,
                         testing::Combine(testing::Values(1, 7), testing::Values(0, 8192, 50'001)));

TEST(Allocator, LargeBlocksKeepTheirAlignmentAndTheirValues) {
  struct alignas(64) Line {
    std::int64_t value = 0;
  };
  const auto lines = tabulate(100'001, [](Index i) { return Line{i}; });
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(lines.data()) % alignof(Line), 0);
  EXPECT_FALSE(parallel_any(count_of(lines), [&](Index i) { return lines[i].value != i; }));
}

TEST(Allocator, AnUnusedReserveTakesLittleMemory) {
  const auto peak_bytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * usage.ru_maxrss;
  };
  mallopt(M_PERTURB, 0);  // The tests' presets have malloc fill each block.
  const std::int64_t before = peak_bytes();
  const RawVector<char> unused(2 * before + (512 << 20));
  const char* volatile kept = unused.data();  // So that the compiler cannot drop the block.
  EXPECT_NE(kept, nullptr);
  EXPECT_LT(peak_bytes(), 2 * before + (256 << 20));
}

}  // namespace
}  // namespace surfheat
