#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "kernels/device_state.hpp"
#include "kernels/physics/functors.hpp"
#include "kernels/physics/loaded_physics.hpp"

namespace surfheat {

/// Throws ValueOutOfRange, about `value`.
[[noreturn]] void report_fault(const ValueFault& fault, const PackedValue& value, double time);

/// Physics, written once for both processors and both precisions. Each call starts all its
/// kernels before it looks at any result, so that it waits for a GPU only once.
template <class Executor, class Real>
class BasicPhysics final : public Physics {
  using State = DeviceState<Executor, Real>;
  template <class T>
  using List = typename LoadedPhysics<Executor>::template List<T>;
  using Condition = typename LoadedPhysics<Executor>::Condition;
  using Conductivity = typename LoadedPhysics<Executor>::Conductivity;

 public:
  BasicPhysics(State& state, const PackedPhysics& packed)
      : state_(state),
        scale_(packed.scale),
        kelvin_offset_(packed.kelvin_offset),
        varying_entries_(packed.varying_entries),
        constant_parts_(packed.constant_parts),
        conditions_(packed.conditions.begin(), packed.conditions.end()),
        conductivities_(packed.conductivities.begin(), packed.conductivities.end()) {}

  std::vector<double> impose(const Moment& moment, Field& field) override {
    start_imposing(moment, field);
    return finish_imposing(moment);
  }

  Exchange rate(const Moment& moment, const Field& field, Field& rate, bool linearise) override {
    start_rate(moment, field, rate, linearise);
    return finish_rate(moment);
  }

  Exchange impose_and_rate(const Moment& moment, Field& field, Field& rate,
                           bool linearise) override {
    start_imposing(moment, field);
    start_rate(moment, field, rate, linearise);
    finish_imposing(moment);
    return finish_rate(moment);
  }

  void scale_loss(double factor) override {
    state_.executor.for_each(state_.rows, functors::ScalePositive<Real>{state_.matrix.loss.data(),
                                                                        static_cast<Real>(factor)});
  }

  void stop_at_zero(const Field& before, Field& after) override {
    if (std::any_of(conditions_.begin(), conditions_.end(), can_gain)) {
      state_.executor.for_each(state_.rows,
                               functors::StopAtLevel<Real>{data(before), data(after),
                                                           static_cast<Real>(scale_.stored(0))});
    }
  }

  std::vector<double> loss() override {
    return converted<double>(state_.matrix.loss.read(state_.rows));
  }

  double fastest_rate(double conduction_bound) override {
    if (conductivities_.empty() && !state_.matrix.has_loss) {
      return conduction_bound;
    }
    return state_.executor.reduce(
        state_.rows, functors::FastestRate<Real>{matrix(), state_.matrix.inverse_capacity.data(),
                                                 state_.matrix.loss.data(),
                                                 conductivities_.empty() ? conduction_bound : -1});
  }

 private:
  static Real* data(const Field& field) { return State::array(field).data(); }

  static bool can_gain(const Condition& condition) {
    return condition.value.facts.uses_temperature;
  }

  static bool can_lose(const Condition& condition) {
    return condition.law == Law::convection || condition.law == Law::radiation ||
           can_gain(condition);
  }

  functors::MatrixView<Real> matrix() {
    return {state_.matrix.slice_starts.data(), state_.matrix.neighbours.data(),
            state_.matrix.conductances.data()};
  }

  functors::ConditionView view(const Condition& condition, const Moment& moment) const {
    return {condition.law,
            condition.rows.data(),
            condition.weights.data(),
            condition.sites.view(moment),
            condition.value.view(moment),
            condition.ambient.view(moment),
            scale_,
            kelvin_offset_,
            state_.capacity.data()};
  }

  void start_imposing(const Moment& moment, Field& field) {
    for (Condition& fixed : conditions_) {
      if (fixed.heat) {
        fixed.heat->start(fixed.rows.size(),
                          functors::Impose<Real>{{}, view(fixed, moment), data(field)});
      }
    }
  }

  std::vector<double> finish_imposing(const Moment& moment) const {
    std::vector<double> heat;
    heat.reserve(conditions_.size());
    for (const Condition& fixed : conditions_) {
      heat.push_back(fixed.heat ? checked_sums(*fixed.heat, fixed, moment).net : 0);
    }
    return heat;
  }

  void start_rate(const Moment& moment, const Field& field, Field& rate, bool linearise) {
    start_conductances(moment, field);
    apply_conduction(field, rate);
    Real* loss = state_.matrix.loss.data();
    if (linearise && std::any_of(conditions_.begin(), conditions_.end(), can_lose)) {
      scale_loss(0);
      state_.matrix.has_loss = true;
    }
    for (Condition& load : conditions_) {
      if (load.law != Law::fixed) {
        load.power.start(
            load.rows.size(),
            functors::ApplyLoad<Real>{
                {}, view(load, moment), data(field), data(rate), linearise ? loss : nullptr});
      }
    }
    for (Condition& fixed : conditions_) {
      if (fixed.law == Law::fixed) {
        fixed.power.start(fixed.rows.size(),
                          functors::HoldFixed<Real>{
                              {}, view(fixed, moment), matrix(), data(field), data(rate), loss});
      }
    }
    // Net growth is left out, so that the linear systems stay positive definite.
    if (linearise && std::any_of(conditions_.begin(), conditions_.end(), can_gain)) {
      scale_loss(1);
    }
  }

  Exchange finish_rate(const Moment& moment) const {
    for (const Conductivity& law : conductivities_) {
      const ValueFault fault = law.fault.template finish<functors::AddConductivity<Real>>();
      if (fault.culprit != ValueFault::none) {
        report_fault(fault, law.value.facts, moment.time);
      }
    }
    Exchange exchange;
    exchange.power.reserve(conditions_.size());
    for (const Condition& condition : conditions_) {
      const functors::ConditionSums sums = checked_sums(condition.power, condition, moment);
      exchange.power.push_back(sums.net);
      exchange.gross_power += sums.gross;
      exchange.lowest_ambient = std::min(exchange.lowest_ambient, sums.lowest_ambient);
      exchange.highest_ambient = std::max(exchange.highest_ambient, sums.highest_ambient);
    }
    return exchange;
  }

  static functors::ConditionSums checked_sums(const typename Executor::Reducer& reducer,
                                              const Condition& condition, const Moment& moment) {
    const functors::ConditionSums sums = reducer.template finish<functors::SummedOverCondition>();
    if (sums.fault.culprit != ValueFault::none) {
      const bool of_value = sums.fault.culprit == ValueFault::value;
      report_fault(sums.fault, (of_value ? condition.value : condition.ambient).facts, moment.time);
    }
    return sums;
  }

  void start_conductances(const Moment& moment, const Field& field) {
    state_.executor.for_each(
        varying_entries_.size(),
        functors::Scatter<Real>{varying_entries_.data(), constant_parts_.data(),
                                state_.matrix.conductances.data()});
    for (Conductivity& law : conductivities_) {
      law.fault.start(law.entries.size(),
                      functors::AddConductivity<Real>{
                          law.value.view(moment), law.sites.view(moment), law.entries.data(),
                          law.rows.data(), law.term_starts.data(), law.term_weights.data(),
                          law.term_sites.data(), scale_, matrix(), data(field)});
    }
  }

  /// rate = A field, without the loss: the loads themselves come next.
  void apply_conduction(const Field& field, Field& rate) {
    const auto& values = State::array(field);
    const bool has_loss = std::exchange(state_.matrix.has_loss, false);
    state_.executor.run_stage(state_.matrix, BasicStage<Real>{0, 0, 1, 0},
                              StageFields<typename State::template Array<Real>>{
                                  values, values, values, State::array(rate)});
    state_.matrix.has_loss = has_loss;
  }

  State& state_;
  StoredScale scale_;
  double kelvin_offset_;
  List<Index> varying_entries_;
  List<double> constant_parts_;
  std::vector<Condition> conditions_;
  std::vector<Conductivity> conductivities_;
};

template <class Executor, class Real>
std::unique_ptr<Physics> make_physics(DeviceState<Executor, Real>& state,
                                      const PackedPhysics& packed) {
  return std::make_unique<BasicPhysics<Executor, Real>>(state, packed);
}

}  // namespace surfheat
