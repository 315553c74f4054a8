#pragma once

#include <type_traits>
#include <utility>

#include "kernels/backend.hpp"
#include "kernels/field_functors.hpp"
#include "kernels/packed_operator.hpp"
#include "kernels/parallel.hpp"

namespace surfheat {

/// The back end, written once for both processors and both precisions. An Executor supplies:
///
/// - `Array<T>`: zeroed memory on the processor, with `data()`, `write(values)` and `read(count)`;
/// - `for_each(count, functor)`, and `reduce(count, functor)` in a fixed order;
/// - `run_stage(matrix, stage, fields)`, the one kernel that is written for each processor;
/// - `kernel_name()` and `wait()`.
template <class Executor, class Real>
class BasicBackend final : public Backend {
  template <class T>
  using Array = typename Executor::template Array<T>;

 public:
  explicit BasicBackend(const PackedOperator& packed)
      : rows_(packed.rows()),
        matrix_{packed.padded_rows(), stored<Index>(packed.slice_starts),
                stored<Index>(packed.neighbours), stored<Real>(packed.conductances),
                stored<Real>(inverse_capacity(packed))},
        area_(stored<double>(packed.area)),
        capacity_(stored<double>(packed.capacity)) {}

  Executor& executor() { return executor_; }

  std::string kernel_name() const override { return executor_.kernel_name(); }

  Field make_field() override { return std::make_unique<Storage>(matrix_.padded_rows); }

  void upload(const std::vector<double>& values, Field& field) override {
    write_as(values, array(field));
  }

  std::vector<double> download(const Field& field) override {
    if constexpr (std::is_same_v<Real, double>) {
      return array(field).read(rows_);
    } else {
      return converted<double>(array(field).read(rows_));
    }
  }

  std::vector<double> gather(const Field& field, const std::vector<Index>& rows) override {
    if (rows.empty()) {
      return {};
    }
    const Array<Index> places = stored<Index>(rows);
    Array<double> values(rows.size());
    executor_.for_each(count_of(rows),
                       functors::Gather<Real>{array(field).data(), places.data(), values.data()});
    return values.read(rows.size());
  }

  void apply(const Field& field, Field& rate) override {
    const Array<Real>& values = array(field);
    executor_.run_stage(matrix_, BasicStage<Real>{0, 0, 1, 0},
                        Fields{values, values, values, array(rate)});
  }

  void run_stages(const std::vector<Stage>& stages, Field& current, Field& previous,
                  const Field& forcing) override {
    for (const Stage& stage : stages) {
      executor_.run_stage(matrix_, stage.as<Real>(),
                          Fields{array(current), array(previous),
                                 array(forcing ? forcing : current), array(previous)});
      std::swap(current, previous);
    }
  }

  void combine(double a, const Field& x, double b, const Field& y, Field& result) override {
    executor_.for_each(
        rows_, functors::Combine<Real>{static_cast<Real>(a), array(x).data(), static_cast<Real>(b),
                                       array(y).data(), array(result).data()});
  }

  FieldStatistics statistics(const Field& field) override {
    return executor_.reduce(
        rows_, functors::Statistics<Real>{array(field).data(), area_.data(), capacity_.data()});
  }

  void wait() override { executor_.wait(); }

 private:
  using Fields = StageFields<Array<Real>>;

  struct Storage final : FieldStorage {
    explicit Storage(Index size) : values(size) {}
    Array<Real> values;
  };

  static Array<Real>& array(const Field& field) { return static_cast<Storage&>(*field).values; }

  template <class To, class From>
  static std::vector<To> converted(const std::vector<From>& values) {
    std::vector<To> result(values.size());
    parallel_for(values.size(), [&](std::size_t i) { result[i] = static_cast<To>(values[i]); });
    return result;
  }

  template <class From, class Target>
  static void write_as(const std::vector<From>& values, Target& target) {
    using To = std::remove_pointer_t<decltype(target.data())>;
    if constexpr (std::is_same_v<To, From>) {
      target.write(values);
    } else {
      target.write(converted<To>(values));
    }
  }

  template <class To, class From>
  static Array<To> stored(const std::vector<From>& values) {
    Array<To> result(values.size());
    write_as(values, result);
    return result;
  }

  /// Zero in the rows that fill the last slice, so that they stay zero.
  static std::vector<double> inverse_capacity(const PackedOperator& packed) {
    std::vector<double> inverse(packed.padded_rows());
    parallel_for(packed.rows(), [&](Index row) { inverse[row] = 1 / packed.capacity[row]; });
    return inverse;
  }

  Executor executor_;
  Index rows_;
  StageMatrix<Executor::template Array, Real> matrix_;
  Array<double> area_;
  Array<double> capacity_;
};

}  // namespace surfheat
