#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "kernels/device_state.hpp"
#include "kernels/physics/functors.hpp"
#include "kernels/physics/physics.hpp"

namespace surfheat {

/// Throws ValueOutOfRange, about `value`.
[[noreturn]] void report_fault(const ValueFault& fault, const PackedValue& value, double time);

/// Physics, written once for both processors and both precisions.
template <class Executor, class Real>
class BasicPhysics final : public Physics {
  using State = DeviceState<Executor, Real>;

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
    std::vector<double> heat(conditions_.size());
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      const Condition& fixed = conditions_[i];
      if (fixed.law == Law::fixed) {
        heat[i] =
            sum(fixed, moment, functors::Impose<Real>{{}, view(fixed, moment), data(field)}).net;
      }
    }
    return heat;
  }

  Exchange rate(const Moment& moment, const Field& field, Field& rate, bool linearise) override {
    update_conductances(moment, field);
    apply_conduction(field, rate);
    Real* loss = state_.matrix.loss.data();
    if (linearise && std::any_of(conditions_.begin(), conditions_.end(), can_lose)) {
      scale_loss(0);
      state_.matrix.has_loss = true;
    }

    Exchange exchange{std::vector<double>(conditions_.size())};
    const auto record = [&](std::size_t i, const auto& functor) {
      const functors::ConditionSums sums = sum(conditions_[i], moment, functor);
      exchange.power[i] = sums.net;
      exchange.gross_power += sums.gross;
      exchange.lowest_ambient = std::min(exchange.lowest_ambient, sums.lowest_ambient);
      exchange.highest_ambient = std::max(exchange.highest_ambient, sums.highest_ambient);
    };
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      if (conditions_[i].law != Law::fixed) {
        record(i, functors::ApplyLoad<Real>{{},
                                            view(conditions_[i], moment),
                                            data(field),
                                            data(rate),
                                            linearise ? loss : nullptr});
      }
    }
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      if (conditions_[i].law == Law::fixed) {
        record(i, functors::HoldFixed<Real>{
                      {}, view(conditions_[i], moment), matrix(), data(field), data(rate), loss});
      }
    }
    // Net growth is left out, so that the linear systems stay positive definite.
    if (linearise && std::any_of(conditions_.begin(), conditions_.end(), can_gain)) {
      scale_loss(1);
    }
    return exchange;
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
    return state_.executor.reduce(
        state_.rows, functors::FastestRate<Real>{matrix(), state_.matrix.inverse_capacity.data(),
                                                 state_.matrix.loss.data(),
                                                 conductivities_.empty() ? conduction_bound : -1});
  }

 private:
  /// A copy on the processor, which takes no memory if the list is empty.
  template <class T>
  class List {
    using Array = typename Executor::template Buffer<T>;

   public:
    explicit List(const std::vector<T>& values) : size_(count_of(values)) {
      if (size_ > 0) {
        array_.emplace(stored_as<Array>(values));
      }
    }
    Index size() const { return size_; }
    const T* data() const { return array_ ? array_->data() : nullptr; }

   private:
    Index size_;
    std::optional<Array> array_;
  };

  struct Quantity {
    explicit Quantity(PackedValue packed)
        : numbers(std::exchange(packed.numbers, {})),
          knots(packed.knots),
          code(packed.code),
          facts(std::move(packed)) {}

    ValueView view(const Moment& moment) const {
      return view_of(facts, moment.uniforms, numbers.data(), knots.data(), code.data());
    }

    List<double> numbers;
    List<double> knots;
    List<Instruction> code;
    PackedValue facts;
  };

  struct Places {
    explicit Places(const Sites& sites) : positions(sites.positions), normals(sites.normals) {}

    SitesView view(const Moment& moment) const {
      return {positions.data(), normals.data(), moment.time};
    }

    List<Vec3> positions;
    List<Vec3> normals;
  };

  struct Condition {
    explicit Condition(const PackedCondition& packed)
        : law(packed.law),
          rows(packed.rows),
          weights(packed.weights),
          sites(packed.sites),
          value(packed.value),
          ambient(packed.ambient) {}

    Law law;
    List<Index> rows;
    List<double> weights;
    Places sites;
    Quantity value;
    Quantity ambient;
  };

  struct Conductivity {
    explicit Conductivity(const PackedConductivity& packed)
        : value(packed.value),
          sites(packed.sites),
          entries(packed.entries),
          rows(packed.rows),
          term_starts(packed.term_starts),
          term_weights(packed.term_weights),
          term_sites(packed.term_sites) {}

    Quantity value;
    Places sites;
    List<Index> entries;
    List<Index> rows;
    List<Index> term_starts;
    List<double> term_weights;
    List<Index> term_sites;
  };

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

  template <class Functor>
  functors::ConditionSums sum(const Condition& condition, const Moment& moment,
                              const Functor& functor) {
    const functors::ConditionSums sums = state_.executor.reduce(condition.rows.size(), functor);
    if (sums.fault.culprit != ValueFault::none) {
      const bool of_value = sums.fault.culprit == ValueFault::value;
      report_fault(sums.fault, (of_value ? condition.value : condition.ambient).facts, moment.time);
    }
    return sums;
  }

  void update_conductances(const Moment& moment, const Field& field) {
    state_.executor.for_each(
        varying_entries_.size(),
        functors::Scatter<Real>{varying_entries_.data(), constant_parts_.data(),
                                state_.matrix.conductances.data()});
    for (const Conductivity& law : conductivities_) {
      const ValueFault fault = state_.executor.reduce(
          law.entries.size(),
          functors::AddConductivity<Real>{law.value.view(moment), law.sites.view(moment),
                                          law.entries.data(), law.rows.data(),
                                          law.term_starts.data(), law.term_weights.data(),
                                          law.term_sites.data(), scale_, matrix(), data(field)});
      if (fault.culprit != ValueFault::none) {
        report_fault(fault, law.value.facts, moment.time);
      }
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
