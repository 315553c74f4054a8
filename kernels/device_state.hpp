#pragma once

#include <type_traits>
#include <vector>

#include "core/parallel.hpp"
#include "kernels/backend.hpp"
#include "kernels/backend_options.hpp"
#include "kernels/field_functors.hpp"
#include "kernels/packed_operator.hpp"
#include "kernels/sliced_view.hpp"

namespace surfheat {

template <class Real>
std::vector<double> as_doubles(std::vector<Real> values) {
  if constexpr (std::is_same_v<Real, double>) {
    return values;
  } else {
    std::vector<double> result(values.size());
    parallel_for(values.size(), [&](std::size_t i) { result[i] = values[i]; });
    return result;
  }
}

/// Copies `values` into a processor's array, in that array's precision.
template <class From, class Allocator, class Array>
void write_as(const std::vector<From, Allocator>& values, Array& target) {
  using To = std::remove_pointer_t<decltype(target.data())>;
  if constexpr (std::is_same_v<To, From>) {
    target.write(values);
  } else {
    target.write(
        tabulate(values.size(), [&](std::size_t i) { return static_cast<To>(values[i]); }));
  }
}

/// A new array on the processor.
template <class Array, class From, class Allocator>
Array stored_as(const std::vector<From, Allocator>& values) {
  Array result(values.size());
  write_as(values, result);
  return result;
}

namespace functors {

template <class To, class From>
struct Convert {
  const From* from;
  To* to;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const { to[i] = static_cast<To>(from[i]); }
};

}  // namespace functors

/// The same, without a trip through the host for values that are on that processor already.
template <class Array, class Executor, class From>
Array stored_as(const Executor& executor, const Mirrored<From>& values) {
  if (!values.is_on_gpu() || !Executor::processor().is_gpu()) {
    return stored_as<Array>(values.host());
  }
  Array result(values.size());
  using To = std::remove_pointer_t<decltype(result.data())>;
  executor.for_each(count_of(values),
                    functors::Convert<To, From>{values.on(Executor::processor()), result.data()});
  return result;
}

/// What a back end keeps on its processor, and shares with its physics and its linear solver. An
/// Executor supplies:
///
/// - `Array<T>`: zeroed memory on the processor, with `data()`, `write(values)`, `read(count)`,
///   and `on_host(count, copy)`, which fills the vector `copy` only if the host cannot see it;
/// - `Buffer<T>`: the same, for what no stage reads, and so need not be a texture;
/// - `for_each(count, functor)`, and `reduce(count, functor)` in a fixed order;
/// - `Reducer`: the same in two steps, `start(count, functor)` and `finish<Functor>()`, which
/// waits;
/// - `run_stage(matrix, stage, fields)`, the one kernel that is written for each processor;
/// - `processor()`, `kernel_name()` and `wait()`.
template <class Executor, class Real>
struct DeviceState {
  template <class T>
  using Array = typename Executor::template Array<T>;

  struct Storage final : FieldStorage {
    explicit Storage(Index size) : values(size) {}
    Array<Real> values;
  };

  DeviceState(const PackedOperator& packed, StepKernel kernel)
      : rows(packed.rows()),
        entries(count_of(packed.neighbours)),
        may_use_patches(packed.fills_a_volume ? kernel == StepKernel::patches
                                              : allows_patches(kernel)),
        voxels(packed.voxels),
        matrix{packed.padded_rows(),
               stored_as<Array<Index>>(packed.slice_starts),
               stored_as<Array<Index>>(executor, packed.neighbours),
               stored_as<Array<Real>>(executor, packed.conductances),
               Array<Real>(packed.padded_rows()),
               Array<Real>(whole_tiles(rows))},
        area(stored_as<Array<double>>(executor, packed.area)),
        capacity(whole_tiles(rows)) {
    capacity.write(packed.capacity);
    Real* const inverse = matrix.inverse_capacity.data();
    executor.for_each(rows, functors::Invert<Real>{capacity.data(), inverse});
    if (!packed.fixed_rows.empty()) {
      const auto fixed = stored_as<typename Executor::template Buffer<Index>>(packed.fixed_rows);
      executor.for_each(count_of(packed.fixed_rows),
                        functors::ClearRows<Real>{fixed.data(), inverse});
    }
  }

  Field make_field() const { return std::make_unique<Storage>(whole_tiles(rows)); }
  static Array<Real>& array(const Field& field) { return static_cast<Storage&>(*field).values; }

  SlicedView<Real> conductances() const {
    return {matrix.slice_starts.data(), matrix.neighbours.data(), matrix.conductances.data()};
  }

  Executor executor;
  Index rows;
  Index entries;
  bool may_use_patches;
  /// The operator's, which may be null.
  std::shared_ptr<const VoxelRows> voxels;
  StageMatrix<Array<Index>, Array<Real>> matrix;
  Array<double> area;
  /// Zero beyond the rows, to the end of the last tile.
  Array<double> capacity;
};

}  // namespace surfheat
