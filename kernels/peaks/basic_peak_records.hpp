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
  BasicPeakRecords(State& state, const Field& field, std::vector<PeakLevel> levels)
      : state_(state),
        size_((first_level_column + levels.size()) * state.rows),
        columns_(size_),
        first_values_(state.rows),
        levels_(levels.size() + 1),  // A GPU may refuse an empty array.
        view_{columns_.data(), first_values_.data(), levels_.data(), count_of(levels), state.rows} {
    // Rounded as the field is, so that a vertex that is held at a level has reached it.
    for (PeakLevel& level : levels) {
      level.value = level.dose_unit > 0 ? level.value : static_cast<Real>(level.value);
    }
    if (!levels.empty()) {
      levels_.write(levels);
    }
    state_.executor.for_each(state_.rows, functors::StartRecords<Real>{view_, values(field)});
  }

  double cubic_term(const DenseOutput& step) override {
    return state_.executor.reduce(state_.rows, functors::CubicTerm<Real>{view_of(step)});
  }

  void record(const DenseOutput& step, double least_rise) override {
    state_.executor.for_each(state_.rows,
                             functors::RecordStep<Real>{view_, view_of(step), least_rise});
  }

  const double* view_on_host() override { return columns_.on_host(size_, host_copy_); }
  void restore(const std::vector<double>& columns) override { columns_.write(columns); }

 private:
  static const Real* values(const Field& field) {
    return field ? State::array(field).data() : nullptr;
  }

  functors::DenseOutputView<Real> view_of(const DenseOutput& step) const {
    return {step.from,
            step.to,
            values(step.start),
            values(step.end),
            values(step.start_rate),
            values(step.end_rate),
            state_.matrix.inverse_capacity.data()};
  }

  State& state_;
  std::size_t size_;
  Buffer<double> columns_;
  Buffer<double> first_values_;
  Buffer<PeakLevel> levels_;
  functors::RecordsView view_;
  RawVector<double> host_copy_;
};

template <class Executor, class Real>
std::unique_ptr<PeakRecords> make_peak_records(DeviceState<Executor, Real>& state,
                                               const Field& field,
                                               const std::vector<PeakLevel>& levels) {
  return std::make_unique<BasicPeakRecords<Executor, Real>>(state, field, levels);
}

}  // namespace surfheat
