#pragma once

#include <memory>

#include "kernels/device_state.hpp"
#include "kernels/kinetics/functors.hpp"

namespace surfheat {

/// Kinetics, written once for both processors. The back end's rows are `fields` times `stride`.
template <class Executor>
class BasicKinetics final : public Kinetics {
  using State = DeviceState<Executor, double>;
  using Doubles = typename Executor::template Buffer<double>;

 public:
  BasicKinetics(State& state, int fields, Index stride)
      : state_(state),
        slopes_(static_cast<std::size_t>(fields) * state.rows),
        loads_loss_(state.rows),
        extra_shift_(state.rows),
        saved_loss_(state.rows),
        system_{slopes_.data(),
                1,
                extra_shift_.data(),
                0,
                {},
                state.conductances(),
                state.matrix.inverse_capacity.data(),
                fields,
                stride} {}

  void linearise(const TilesView& tiles, const TimeLevelView& now, const Field& values) override {
    system_.slope_factor = 1;
    combine(1, loss(), 0, loss(), loads_loss_.data());
    state_.executor.for_each(state_.rows, kinetics::Linearise{tiles, now.uniforms, data(values),
                                                              system_.fields, slopes_.data()});
  }

  void scale(double factor) override {
    system_.slope_factor *= factor;
    combine(factor, loads_loss_.data(), 0, loss(), loads_loss_.data());
  }

  void begin(double shift, const ByField& weights) override {
    system_.shift = shift;
    system_.weights = weights;
    combine(1, loss(), 0, loss(), saved_loss_.data());
    combine(1, loss(), -1, loads_loss_.data(), extra_shift_.data());
    state_.executor.for_each(system_.stride, kinetics::FindLoss{system_, loss()});
  }

  void end() override { combine(1, saved_loss_.data(), 0, saved_loss_.data(), loss()); }

  void residual(const Field& b, const Field& x, Field& result) override {
    state_.executor.for_each(
        state_.rows, kinetics::Residual{system_, b ? data(b) : nullptr, data(x), data(result)});
  }

  void reduce(const Field& b, Field& result) override {
    solve({system_, false, data(b), {}, loss(), data(result)});
  }
  void relax(const Field& residual, Field& x) override {
    solve({system_, true, data(residual), {}, nullptr, data(x)});
  }
  void shift_evenly(const ByField& right, Field& x) override {
    solve({system_, false, nullptr, right, nullptr, data(x)});
  }

 private:
  static double* data(const Field& field) { return State::array(field).data(); }
  double* loss() { return state_.matrix.loss.data(); }

  void combine(double of_x, const double* x, double of_y, const double* y, double* result) {
    state_.executor.for_each(
        state_.rows, functors::Combine<double>{of_y != 0 ? 2 : 1, {of_x, of_y}, {x, y}, result});
  }

  void solve(const kinetics::SolveLocally& functor) {
    state_.executor.for_each(system_.stride, functor);
  }

  State& state_;
  Doubles slopes_;
  /// The back end's loss, as linearised and scaled.
  Doubles loads_loss_;
  Doubles extra_shift_;
  Doubles saved_loss_;
  kinetics::System system_;
};

template <class Executor>
std::unique_ptr<Kinetics> make_kinetics(DeviceState<Executor, double>& state, int fields,
                                        Index stride) {
  return std::make_unique<BasicKinetics<Executor>>(state, fields, stride);
}

}  // namespace surfheat
