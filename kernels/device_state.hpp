#pragma once

#include <type_traits>
#include <vector>

#include "core/parallel.hpp"
#include "kernels/backend.hpp"
#include "kernels/backend_options.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  std::vector<To> result(values.size());
  parallel_for(values.size(), [&](std::size_t i) { result[i] = static_cast<To>(values[i]); });
  return result;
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
/// - `kernel_name()` and `wait()`.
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
        may_use_patches(allows_patches(kernel)),
        matrix{packed.padded_rows(),
               stored_as<Array<Index>>(packed.slice_starts),
               stored_as<Array<Index>>(packed.neighbours),
               stored_as<Array<Real>>(packed.conductances),
               stored_as<Array<Real>>(inverse_capacity(packed)),
               Array<Real>(whole_tiles(rows))},
        area(stored_as<Array<double>>(packed.area)),
        capacity(stored_as<Array<double>>(packed.capacity)) {}

  Field make_field() const { return std::make_unique<Storage>(whole_tiles(rows)); }
  static Array<Real>& array(const Field& field) { return static_cast<Storage&>(*field).values; }

  static std::vector<double> inverse_capacity(const PackedOperator& packed) {
    std::vector<double> inverse(packed.padded_rows());
    parallel_for(packed.rows(), [&](Index row) { inverse[row] = 1 / packed.capacity[row]; });
    for (const Index row : packed.fixed_rows) {
      inverse[row] = 0;
    }
    return inverse;
  }

  Executor executor;
  Index rows;
  Index entries;
  bool may_use_patches;
  StageMatrix<Array<Index>, Array<Real>> matrix;
  Array<double> area;
  Array<double> capacity;
};

}  // namespace surfheat
