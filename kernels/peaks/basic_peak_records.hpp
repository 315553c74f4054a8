#pragma once

#include <memory>
#include <vector>

#include "core/raw_vector.hpp"
#include "kernels/device_state.hpp"
#include "kernels/peaks/functors.hpp"

namespace surfheat {

/// The records, written once for both processors and both precisions.
template <class Executor, class Real>
class BasicPeakRecords final : public PeakRecords {
  using State = DeviceState<Executor, Real>;
  template <class T>
  using Buffer = typename Executor::template Buffer<T>;

 public:
  BasicPeakRecords(State& state, Rows rows, const Field& field, const EnthalpyView& enthalpy,
                   std::vector<PeakLevel> levels)
      : state_(state),
        first_(rows.first),
        size_((first_level_column + levels.size()) * rows.count),
        columns_(size_),
        first_values_(rows.count),
        levels_(levels.size() + 1),  // A GPU may refuse an empty array.
        view_{columns_.data(),  first_values_.data(), levels_.data(),
              count_of(levels), rows.count,           enthalpy} {
    // Rounded as the field is, so that a vertex that is held at a level has reached it.
    for (PeakLevel& level : levels) {
      level.value = level.dose_unit > 0 ? level.value : static_cast<Real>(level.value);
    }
    if (!levels.empty()) {
      levels_.write(levels);
    }
    state_.executor.for_each(view_.rows, functors::StartRecords<Real>{view_, values(field)});
  }

  double cubic_term(const DenseOutput& step) override {
    return state_.executor.reduce(view_.rows, functors::CubicTerm<Real>{view_of(step)});
  }

  void record(const DenseOutput& step, double least_rise) override {
    state_.executor.for_each(view_.rows,
                             functors::RecordStep<Real>{view_, view_of(step), least_rise});
  }

  const double* view_on_host() override { return columns_.on_host(size_, host_copy_); }
  void restore(const std::vector<double>& columns) override { columns_.write(columns); }

 private:
  const Real* values(const Field& field) const {
    return field ? State::array(field).data() + first_ : nullptr;
  }

  functors::DenseOutputView<Real> view_of(const DenseOutput& step) const {
    return {step.from,
            step.to,
            values(step.start),
            values(step.end),
            values(step.start_rate),
            values(step.end_rate),
            state_.matrix.inverse_capacity.data() + first_};
  }

  State& state_;
  Index first_;
  std::size_t size_;
  Buffer<double> columns_;
  Buffer<double> first_values_;
  Buffer<PeakLevel> levels_;
  functors::RecordsView view_;
  RawVector<double> host_copy_;
};

template <class Executor, class Real>
std::unique_ptr<PeakRecords> make_peak_records(DeviceState<Executor, Real>& state, Rows rows,
                                               const Field& field, const EnthalpyView& enthalpy,
                                               const std::vector<PeakLevel>& levels) {
  return std::make_unique<BasicPeakRecords<Executor, Real>>(state, rows, field, enthalpy, levels);
}

}  // namespace surfheat
