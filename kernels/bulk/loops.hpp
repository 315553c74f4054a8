#pragma once

// Set-up that is written once, and runs on either processor.
//
// A source that includes this is compiled twice: as C++, where `here` is the CPU, and as CUDA,
// where it is the GPU. It defines only private helpers and functions that a header declares with
// SURFHEAT_ON_BOTH. Their loops take SURFHEAT_LAMBDAs, which copy what they use, and which nvcc
// allows only in functions that are not constructors, not private, and name their return type.
//
// No result depends on the processor or on the order of its threads.

#include <cstdint>
#include <span>

#include "core/buckets.hpp"
#include "core/mirrored.hpp"
#include "kernels/bulk/sum_plan.hpp"

#ifdef __CUDACC__
#include "kernels/cuda/bulk.cuh"
#else
#include "kernels/cpu/bulk.hpp"
#endif

namespace surfheat::inline SURFHEAT_HERE::bulk {

template <class Number>
struct Sum {
  using Result = Number;
  SURFHEAT_HOST_DEVICE static Result merge(Result a, Result b) { return a + b; }
};

/// Of zero and the terms that are not NaN.
template <class Number>
struct Greatest {
  using Result = Number;
  SURFHEAT_HOST_DEVICE static Result merge(Result a, Result b) { return b > a ? b : a; }
};

template <class Box>
struct Enclose {
  using Result = Box;
  SURFHEAT_HOST_DEVICE static Result merge(Result a, const Result& b) {
    a.include(b);
    return a;
  }
};

/// How many i in [0, count) pass the test.
template <class Test>
Index count_where(Index count, const Test& test) {
  return bulk::reduce<Sum<Index>>(count, test);
}

template <class Item, class Make>
struct Assign {
  Item* items;
  Make make;

  SURFHEAT_FUNCTOR void operator()(Index i) const { items[i] = make(i); }
};

template <class Item>
struct Constant {
  Item item;

  SURFHEAT_FUNCTOR Item operator()(Index /*i*/) const { return item; }
};

struct Identity {
  SURFHEAT_FUNCTOR Index operator()(Index i) const { return i; }
};

/// `make(i)` for each i in [0, count).
template <class Item, class Make>
Mirrored<Item> tabulate(Index count, const Make& make, std::size_t chunk = default_chunk_size) {
  Mirrored<Item> items(here, count);
  for_each(count, Assign<Item, Make>{items.edit_on(here), make}, chunk);
  return items;
}

template <class Item>
Mirrored<Item> filled(Index count, const Item& item) {
  return bulk::tabulate<Item>(count, Constant<Item>{item});
}

template <class Total, class Term>
struct SumRun {
  const Index* starts;
  Term term;

  SURFHEAT_FUNCTOR Total operator()(Index run) const {
    Total total{};
    for (Index place = starts[run]; place < starts[run + 1]; ++place) {
      total += term(place);
    }
    return total;
  }
};

template <class Item>
struct Lookup {
  const Item* items;

  SURFHEAT_FUNCTOR Item operator()(Index i) const { return items[i]; }
};

/// For each list of the plan, the sum of `term(place)` over its places.
template <class Total, class Term>
Mirrored<Total> sum_lists(const SumPlan& plan, const Term& term) {
  constexpr std::size_t runs_in_a_chunk = 128;
  Mirrored<Total> sums = bulk::tabulate<Total>(
      count_of(plan[0]) - 1, SumRun<Total, Term>{plan[0].on(here), term}, runs_in_a_chunk);
  for (std::size_t round = 1; round < plan.size(); ++round) {
    sums =
        bulk::tabulate<Total>(count_of(plan[round]) - 1,
                              SumRun<Total, Lookup<Total>>{plan[round].on(here), {sums.on(here)}});
  }
  return sums;
}

}  // namespace surfheat::inline SURFHEAT_HERE::bulk
