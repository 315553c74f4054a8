#pragma once

#include "core/host_device.hpp"
#include "kernels/sliced_view.hpp"

namespace surfheat::multigrid {

/// (K + diagonal) x. In differences, so that a diagonal far below K is not rounded away.
template <class Value>
struct Outflow {
  SlicedView<Value> conductances;
  const double* diagonal;
  const double* x;

  SURFHEAT_HOST_DEVICE double operator()(Index row) const {
    const double own = x[row];
    double sum = 0;
    for (Index place = conductances.first(row), end = conductances.last(row); place < end;
         place += slice_rows) {
      sum += conductances.values[place] * (own - x[conductances.columns[place]]);
    }
    return sum + diagonal[row] * own;
  }
};

/// Hands each row's outflow to a functor. `Result` is that of a reduction.
template <class Value, class Functor>
struct WithOutflow : Functor {
  Outflow<Value> outflow;

  SURFHEAT_HOST_DEVICE auto operator()(Index row) const {
    return Functor::operator()(row, outflow(row));
  }
};

/// An executor's loops, for functors that take a row and its outflow. The CPU has its own.
template <class Executor>
struct OutflowLoops {
  template <class Value, class Functor>
  static void for_each(Executor& executor, Index rows, const Outflow<Value>& outflow,
                       const Functor& functor) {
    executor.for_each(rows, WithOutflow<Value, Functor>{functor, outflow});
  }

  template <class Value, class Functor>
  static auto reduce(Executor& executor, Index rows, const Outflow<Value>& outflow,
                     const Functor& functor) {
    return executor.reduce(rows, WithOutflow<Value, Functor>{functor, outflow});
  }
};

}  // namespace surfheat::multigrid
