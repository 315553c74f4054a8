#pragma once

#include <cassert>
#include <type_traits>
#include <utility>

#include "core/raw_vector.hpp"
#include "kernels/backend_options.hpp"
#include "kernels/collatz_bound.hpp"
#include "kernels/device_state.hpp"
#include "kernels/field_functors.hpp"
#include "kernels/patches/patched_stages.hpp"
#include "kernels/peaks/peak_records.hpp"

namespace surfheat {

/// Each is defined in a header of its own, and compiled once for each processor and precision.
template <class Executor, class Real>
std::unique_ptr<LinearSolver> make_linear_solver(DeviceState<Executor, Real>& state);
template <class Executor, class Real>
std::unique_ptr<Physics> make_physics(DeviceState<Executor, Real>& state, PackedPhysics packed);
template <class Executor, class Real>
std::unique_ptr<PeakRecords> make_peak_records(DeviceState<Executor, Real>& state, Rows rows,
                                               const Field& field, const EnthalpyView& enthalpy,
                                               const std::vector<PeakLevel>& levels);

/// The back end, written once for both processors and both precisions.
template <class Executor, class Real>
class BasicBackend final : public Backend {
  using State = DeviceState<Executor, Real>;
  template <class T>
  using Array = typename Executor::template Array<T>;
  using Fields = StageFields<Array<Real>>;

 public:
  BasicBackend(const PackedOperator& packed, StepKernel kernel)
      : state_(packed, kernel), may_use_patches_(state_.may_use_patches) {}

  State& state() { return state_; }

  std::string kernel_name() const override {
    return patches_ ? "patches" : state_.executor.kernel_name();
  }

  double conduction_bound() override {
    typename Executor::template Buffer<double> ratios(state_.rows);
    return collatz_bound(state_.executor, state_.rows, state_.conductances(),
                         state_.matrix.inverse_capacity.data(), power_iterations, ratios);
  }

  Field make_field() override { return state_.make_field(); }

  void upload(const std::vector<double>& values, Field& field) override {
    write_as(values, array(field));
  }

  std::vector<double> download(const Field& field) override {
    return as_doubles(array(field).read(state_.rows));
  }

  void copy_in(const Mirrored<double>& values, Field& field) override {
    state_.executor.for_each(
        state_.rows,
        functors::Convert<Real, double>{values.on(Executor::processor()), array(field).data()});
  }

  Mirrored<double> copy_out(const Field& field) override {
    Mirrored<double> values(Executor::processor(), state_.rows);
    state_.executor.for_each(
        state_.rows, functors::Convert<double, Real>{array(field).data(),
                                                     values.edit_on(Executor::processor())});
    return values;
  }

  const double* view_on_host(const Field& field) override {
    const Real* values = array(field).on_host(state_.rows, host_copy_);
    if constexpr (std::is_same_v<Real, double>) {
      return values;
    } else {
      widened_.resize(state_.rows);
      parallel_for(state_.rows, [&](Index row) { widened_[row] = values[row]; });
      return widened_.data();
    }
  }

  std::optional<PatchStatistics> prepare_for_lists(PatchCache* kept) override {
    if (std::exchange(may_use_patches_, false)) {
      patches_ = PatchedStages<Executor, Real>::make(state_, kept);
    }
    return patches_ ? std::optional(patches_->facts()) : std::nullopt;
  }

  void run_stages(const std::vector<Stage>& stages, Field& current, Field& previous,
                  const Field& forcing, const Field& sum) override {
    if (patches_) {
      patches_->run(stages, current, previous, forcing, sum);
      return;
    }
    for (const Stage& stage : stages) {
      if (stage.summed != 0) {
        state_.executor.for_each(
            state_.rows, functors::AddMultiple<Real>{static_cast<Real>(stage.summed),
                                                     array(current).data(), array(sum).data()});
      }
      state_.executor.run_stage(state_.matrix, stage.as<Real>(),
                                Fields{array(current), array(previous),
                                       array(forcing ? forcing : current), array(previous)});
      std::swap(current, previous);
    }
  }

  void combine_in(Rows rows, const std::vector<Term>& terms, Field& result) override {
    assert(terms.size() <= max_terms);
    functors::Combine<Real> functor{0, {}, {}, data(result, rows)};
    for (const Term& term : terms) {
      functor.factors[functor.count] = static_cast<Real>(term.factor);
      functor.fields[functor.count++] = data(term.field, rows);
    }
    state_.executor.for_each(rows.count_among(state_.rows), functor);
  }

  FieldStatistics statistics_in(Rows rows, const Field& field) override {
    return state_.executor.reduce(
        rows.count_among(state_.rows),
        functors::Statistics<Real>{data(field, rows), state_.area.data() + rows.first,
                                   state_.capacity.data() + rows.first});
  }

  StepErrors weigh_error(Rows rows, const ErrorAllowance& allowance,
                         const ErrorFields& fields) override {
    return state_.executor.reduce(
        rows.count_among(state_.rows),
        functors::WeighError<Real>{allowance, data(fields.end, rows), data(fields.end_rate, rows),
                                   data(fields.drift, rows), data(fields.doubt, rows),
                                   data(fields.error, rows), data(fields.next_doubt, rows)});
  }

  void keep_where(Rows rows, const Field& by, double low, double high, Field& field) override {
    state_.executor.for_each(
        rows.count_among(state_.rows),
        functors::KeepWhere<Real>{data(by, rows), low, high, data(field, rows)});
  }

  double dot(const Field& x, const Field& y) override {
    return state_.executor.reduce(state_.rows,
                                  functors::Dot<Real>{array(x).data(), array(y).data()});
  }

  void wait() override { state_.executor.wait(); }

  std::unique_ptr<Physics> load_physics(PackedPhysics packed) override {
    if (packed.has_varying_conduction()) {
      may_use_patches_ = false;
      patches_.reset();
    }
    return make_physics(state_, std::move(packed));
  }

  std::unique_ptr<LinearSolver> make_solver() override { return make_linear_solver(state_); }

  std::unique_ptr<PeakRecords> make_peak_records(Rows rows, const Field& field,
                                                 const EnthalpyView& enthalpy,
                                                 const std::vector<PeakLevel>& levels) override {
    return surfheat::make_peak_records(state_, rows, field, enthalpy, levels);
  }

 private:
  static Array<Real>& array(const Field& field) { return State::array(field); }

  static Real* data(const Field& field, Rows rows) { return array(field).data() + rows.first; }

  State state_;
  bool may_use_patches_;
  std::unique_ptr<PatchedStages<Executor, Real>> patches_;
  RawVector<Real> host_copy_;
  RawVector<double> widened_;
};

}  // namespace surfheat
