#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "kernels/device_state.hpp"
#include "kernels/field_functors.hpp"
#include "kernels/kinetics/kinetics.hpp"
#include "kernels/kinetics/switches.hpp"
#include "kernels/physics/enthalpy_functors.hpp"
#include "kernels/physics/links.hpp"
#include "kernels/physics/loaded_tiles.hpp"
#include "kernels/radiation/irradiation.hpp"

namespace surfheat {

/// Physics, written once for both processors and both precisions. Beyond what DeviceState asks, an
/// Executor supplies `teams_per_tile`; `run_tiles(count, stage, matrix, conductances, potential)`;
/// `rows_between_pauses`; and `LoadedPatches<Real>`, which takes whole steps, or else is void.
template <class Executor, class Real>
class BasicPhysics final : public Physics {
  using State = DeviceState<Executor, Real>;
  using Values = typename Executor::template Array<Real>;
  using Doubles = typename Executor::template Buffer<double>;
  using Patches = typename Executor::template LoadedPatches<Real>;
  static constexpr bool has_patches = !std::is_void_v<Patches>;
  static constexpr bool is_single = std::is_same_v<Real, float>;

 public:
  BasicPhysics(State& state, PackedPhysics packed)
      : state_(state),
        condition_count_(packed.conditions.size()),
        first_field_terms_(packed.field_stride > 0 ? packed.first_field_terms : condition_count_),
        irradiation_(packed.radiation ? make_irradiation(state.executor, packed) : nullptr),
        terms_(all_terms(packed)),
        stiffness_(std::move(packed.stiffness)),
        fields_(packed.fields),
        tiles_(load_tiles(packed)) {
    if (!stiffness_.empty()) {
      const Index entries = state.entries;
      unit_conductances_.emplace(entries);
      state.executor.for_each(
          entries, functors::Combine<Real>{
                       1, {1}, {state.matrix.conductances.data()}, unit_conductances_->data()});
      load_links(packed.links);
    }
    if (!has_patches || !state.may_use_patches || links_ || irradiation_ || has_values()) {
      forget_sites();
    }
  }

  std::vector<double> impose(const TimeLevel& time_level, Field& field) override {
    std::vector<double> heat(condition_count_);
    if (any_term([](const SlottedTerm& term) { return term.law == Law::fixed; })) {
      upload(&time_level, 1, Law::fixed);
      TileStage<Real> stage = stage_for(TileTask::impose, time_level, 0, field);
      stage.end = data(field);
      run(stage, field);
      tiles_.collect(false);
      const TileTotals totals = checked(tiles_.totals());
      for (std::size_t i = 0; i < heat.size(); ++i) {
        heat[i] = totals.terms[i].net;
      }
    }
    return heat;
  }

  Exchange rate(const TimeLevel& time_level, const Field& field, Field& rate,
                Linearise what) override {
    upload(&time_level, 1);
    TileStage<Real> stage = stage_for(TileTask::potential, time_level, 0, field);
    const bool has_potential = has_conductivities() || has_enthalpy();
    if (has_potential) {
      aim_at(0, stage);
      run(stage, field);
    }
    const Field& values = has_enthalpy() ? values_in(0) : field;
    stage.values = has_values() ? data(values) : nullptr;
    stage.task = TileTask::rate;
    stage.rate = data(rate);
    stage.finds_slopes = what != Linearise::nothing;
    stage.loss = stage.finds_slopes ? loss_to_set() : nullptr;
    const bool refreshes = what == Linearise::all && unit_conductances_;
    if (refreshes) {
      const auto& matrix = state_.matrix;
      state_.executor.for_each(
          state_.rows, functors::RefreshConductances<Real>{
                           tiles_.view(), stage.now.uniforms, matrix.slice_starts.data(),
                           matrix.neighbours.data(), unit_conductances_->data(), data(values),
                           state_.matrix.conductances.data()});
    }
    conduct_links(stage, refreshes);
    irradiate(time_level, stage);
    run(stage, has_potential ? potential_[0] : field);
    if (what == Linearise::all && has_enthalpy()) {
      state_.executor.for_each(state_.rows, functors::FindCapacity<Real>{enthalpy(), data(field),
                                                                         data(work(capacity_))});
    }
    if (what == Linearise::all && kinetics_) {
      kinetics_->linearise(stage.tiles, stage.now, values);
    }
    tiles_.collect(stage.finds_slopes);
    return exchange_of(checked(tiles_.totals(), true));
  }

  std::string prepare_for_steps([[maybe_unused]] PatchCache* cache) override {
    if constexpr (has_patches) {
      if (has_sites_) {
        patches_ = Patches::make(state_, conductances(), terms_, stiffness_, tiles_.view(), cache);
        forget_sites();
      }
    }
    if (patches_) {
      return "patches";
    }
    return state_.may_use_patches ? "fused" : state_.executor.kernel_name();
  }

  void start_step(const LoadedStep& step, const StepFields& fields,
                  const std::function<void()>& pause) override {
    upload(step.time_levels.data(), step.time_levels.size());
    end_uniforms_ = view_of(step.time_levels.back(), step.time_levels.size() - 1).uniforms;
    run_step(step, stages_of(step, fields), pause);
    tiles_of_steps().collect(true);
  }

  StepExchange finish_step() override {
    const TileTotals totals = checked(tiles_of_steps().totals(), true);
    StepExchange exchange{{}, {}, exchange_of(totals)};
    for (std::size_t i = 0; i < condition_count_; ++i) {
      exchange.joules.push_back(totals.terms[i].joules);
      exchange.error_joules.push_back(totals.terms[i].error_joules);
    }
    return exchange;
  }

  void pass_switches([[maybe_unused]] const Switches& switches, [[maybe_unused]] double length,
                     [[maybe_unused]] const StepFields& fields) override {
    if constexpr (!is_single) {
      // A gate's rate reads no uniform, so the others' are taken at the step's end.
      state_.executor.for_each(
          tiles_.view().field_stride,
          kinetics::PassSwitches{tiles_.view(), end_uniforms_, switches, fields_, length,
                                 state_.matrix.inverse_capacity.data(), data(fields.start),
                                 data(fields.start_rate), data(fields.end), data(fields.end_rate),
                                 data(fields.error)});
    }
  }

  // NOLINTBEGIN(bugprone-return-const-ref-from-parameter): fields are never temporaries.
  const Field& values_of(const Field& field) override {
    if (!has_enthalpy()) {
      return field;
    }
    state_.executor.for_each(
        state_.rows, functors::FindValues<Real>{enthalpy(), data(field), data(work(values_[2]))});
    return values_[2];
  }

  const Field& values_at_end(const Field& end) override {
    return has_enthalpy() ? values_in(last_buffer_) : end;
  }
  // NOLINTEND(bugprone-return-const-ref-from-parameter)

  EnthalpyView enthalpy() const override { return tiles_.view().enthalpy; }

  void begin_solve(double shift, double most) override {
    state_.matrix.has_loss = true;
    state_.executor.for_each(state_.rows, functors::AddCapacityToLoss<Real>{
                                              data(capacity_), shift, most,
                                              state_.matrix.loss.data(), data(work(saved_loss_))});
  }

  void end_solve(double most, Field& change) override {
    state_.executor.for_each(
        state_.rows, functors::ToChangeOfState<Real>{data(capacity_), most, data(saved_loss_),
                                                     state_.matrix.loss.data(), data(change)});
  }

  Kinetics& kinetics() override {
    if constexpr (!is_single) {
      if (!kinetics_) {
        kinetics_ = make_kinetics(state_, fields_, tiles_.view().field_stride);
      }
    }
    return *kinetics_;
  }

  void scale_loss(double factor) override {
    loss_factor_ *= factor;
    if (kinetics_) {
      kinetics_->scale(factor);
    }
    Real* loss = state_.matrix.loss.data();
    state_.executor.for_each(state_.rows,
                             functors::Combine<Real>{1, {static_cast<Real>(factor)}, {loss}, loss});
  }

  void find_return(const Field& change, Field& rate) override {
    state_.executor.for_each(state_.rows, functors::Combine<Real>{0, {}, {}, data(rate)});
    if (irradiation_) {
      irradiation_->add_response({data(change), nullptr, is_single}, loss_factor_, tiles_.view(),
                                 {data(rate), is_single});
    }
  }

  std::vector<SiteIrradiation> irradiation(Fineness fineness) override {
    return irradiation_ ? irradiation_->read(fineness) : std::vector<SiteIrradiation>();
  }

  void stop_at_zero(const Field& before, Field& after) override {
    if (any_term([](const SlottedTerm& term) {
          return is_load(term.law) && term.value.uses_temperature;
        })) {
      state_.executor.for_each(state_.rows, functors::StopAtLevel<Real>{
                                                data(before), data(after),
                                                static_cast<Real>(tiles_.view().scale.stored(0))});
    }
  }

  std::vector<double> loss() override { return as_doubles(state_.matrix.loss.read(state_.rows)); }

 private:
  struct Links {
    functors::ConductLinks<Real> functor;
    Index rows;
    Doubles rate;
    Doubles stiffness;
    /// For messages.
    std::vector<PackedValue> values;
    typename Executor::Reducer fault;
  };

  static Real* data(const Field& field) { return State::array(field).data(); }

  bool has_conductivities() const { return terms_.size() > condition_count_; }
  bool has_enthalpy() const { return enthalpy().laws > 0; }
  bool has_values() const { return has_enthalpy() || tiles_.view().field_stride > 0; }

  /// The values that go with that potential, which they are unless a conductivity varies.
  Field& values_in(int buffer) {
    return work(has_conductivities() ? values_[buffer] : potential_[buffer]);
  }

  void aim_at(int buffer, TileStage<Real>& stage) {
    stage.next_potential = data(work(potential_[buffer]));
    stage.next_values = has_values() ? data(values_in(buffer)) : nullptr;
  }

  template <class Test>
  bool any_term(const Test& test) const {
    return std::any_of(terms_.begin(), terms_.end(), test);
  }

  Index slot_for(const PackedValue& value) {
    if (value.code.size() == 1 && value.code[0].operand == Operand::number) {
      constants_.push_back(value.code[0].number);
      return -count_of(constants_);
    }
    const bool is_uniform = value.code.size() == 1 && value.code[0].operand == Operand::uniform;
    return is_uniform ? value.code[0].index : TileEntry::no_slot;
  }

  std::vector<SlottedTerm> all_terms(PackedPhysics& packed) {
    std::vector<SlottedTerm> terms;
    for (std::vector<PackedTerm>* some : {&packed.conditions, &packed.conductivities}) {
      for (PackedTerm& term : *some) {
        const Index value_slot = slot_for(term.value);
        const Index ambient_slot = slot_for(term.ambient);
        terms.push_back({std::move(term), value_slot, ambient_slot});
      }
    }
    return terms;
  }

  LoadedTiles<Executor> load_tiles(const PackedPhysics& packed) {
    TilesView frame{};
    frame.scale = packed.scale;
    if (const PackedEnthalpy* enthalpy = packed.enthalpy.get()) {
      frame.enthalpy = enthalpy->view(lists_.copy(enthalpy->pieces), lists_.copy(enthalpy->shares));
    }
    frame.field_stride = packed.field_stride;
    // A reaction changes about three species, so Gershgorin's discs reach no further.
    frame.loss_factor = std::min(packed.fields, 3);
    frame.inverse_unit = 1 / packed.scale.unit;
    frame.kelvin_offset = packed.kelvin_offset;
    frame.lowest_given = packed.lowest_given;
    frame.highest_given = packed.highest_given;
    frame.has_rare_operation = any_term([](const SlottedTerm& term) {
      return program::has_rare_operation(term.value) || program::has_rare_operation(term.ambient);
    });
    RawVector<double> copy;
    const Index rows = state_.rows;
    return {terms_,
            tabulate(whole_tiles(rows), [&](Index slot) { return slot < rows ? slot : no_index; }),
            [](std::size_t /*slot*/) { return true; },
            state_.capacity.on_host(terms_.empty() ? 0 : rows, copy),
            stiffness_,
            frame,
            state_.capacity.data()};
  }

  void load_links(PackedLinks& packed) {
    if (packed.rows.empty()) {
      return;
    }
    const Index slots = whole_tiles(state_.rows);
    links_.reset(new Links{{}, count_of(packed.rows), Doubles(slots), Doubles(slots), {}, {}});
    std::vector<functors::LinkConductivityView> views;
    for (LinkConductivity& conductivity : packed.conductivities) {
      const PackedValue& value = conductivity.value;
      views.push_back({lists_.copy(value), lists_.copy(value.joined_columns()),
                       value.columns.empty() ? 0 : value.columns.front().size(),
                       lists_.copy(conductivity.factor)});
      conductivity.value.columns.clear();
      links_->values.push_back(std::move(conductivity.value));
    }
    auto& functor = links_->functor;
    functor.conductivities = lists_.copy(views);
    functor.rows = lists_.copy(packed.rows);
    functor.starts = lists_.copy(packed.starts);
    functor.links = lists_.copy(packed.links);
    functor.neighbours = state_.matrix.neighbours.data();
    functor.capacity = state_.capacity.data();
    functor.scale = tiles_.view().scale;
    functor.field_stride = tiles_.view().field_stride;
    functor.rate = links_->rate.data();
  }

  /// Of the terms, only what messages need stays on the host.
  void forget_sites() {
    for (SlottedTerm& term : terms_) {
      // An empty term's values do not matter.
      term.rows = std::vector<Index>(term.rows.empty() ? 0 : 1);
      term.weights = std::vector<double>();
      term.value.columns.clear();
      term.ambient.columns.clear();
    }
    stiffness_ = RawVector<double>();
    has_sites_ = false;
  }

  const Values& conductances() const {
    return unit_conductances_ ? *unit_conductances_ : state_.matrix.conductances;
  }

  Field& work(Field& field) const {
    if (!field) {
      field = state_.make_field();
    }
    return field;
  }

  Real* loss_to_set() {
    loss_factor_ = 1;
    state_.matrix.has_loss = any_term([](const SlottedTerm& term) {
      return is_load(term.law) && (term.law != Law::source || term.value.uses_temperature);
    });
    return state_.matrix.loss.data();
  }

  /// Checks the values that have a slot, of the loads and of the fixed terms, or only of the
  /// second.
  void upload(const TimeLevel* time_levels, std::size_t count, Law first_checked = Law::source) {
    std::vector<double> all;
    time_level_stride_ =
        time_levels[0].uniforms.empty() ? 0 : constants_.size() + time_levels[0].uniforms.size();
    for (std::size_t i = 0; i < (time_level_stride_ > 0 ? count : 1); ++i) {
      all.insert(all.end(), constants_.rbegin(), constants_.rend());
      const std::size_t first = all.size();
      all.insert(all.end(), time_levels[i].uniforms.begin(), time_levels[i].uniforms.end());
      const auto check = [&](Index slot, const PackedValue& value) {
        if (slot != TileEntry::no_slot && !value.range.holds(all[first + slot])) {
          report_fault({ValueFault::value, 0, all[first + slot], 0, time_levels[i].time}, value);
        }
      };
      for (const SlottedTerm& term : terms_) {
        if (term.law >= first_checked && term.law <= Law::fixed && !term.rows.empty()) {
          check(term.value_slot, term.value);
          check(term.ambient_slot, term.ambient);
        }
      }
    }
    if (all.size() > uniform_room_) {
      uniform_room_ = std::max<std::size_t>(2 * all.size(), 1024);
      uniforms_.emplace(uniform_room_);
    }
    if (all != uploaded_) {
      uniforms_->write(all);
      uploaded_ = std::move(all);
    }
  }

  /// `time_level` is the last upload's at `index`.
  TimeLevelView view_of(const TimeLevel& time_level, std::size_t index) const {
    return {
        time_level.time,
        uniforms_ ? uniforms_->data() + index * time_level_stride_ + constants_.size() : nullptr,
        time_level.overshoot, time_level.seed_size};
  }

  TileStage<Real> stage_for(TileTask task, const TimeLevel& time_level, std::size_t index,
                            const Field& start) const {
    TileStage<Real> stage{};
    stage.task = task;
    stage.tiles = tiles_.view();
    stage.now = stage.next = view_of(time_level, index);
    stage.start = data(start);
    return stage;
  }

  /// With the rate at the end as the last, and without the fields that change from stage to stage.
  std::vector<TileStage<Real>> stages_of(const LoadedStep& step, const StepFields& fields) {
    std::vector<TileStage<Real>> stages;
    bool is_first_probe = true;
    for (std::size_t j = 0; j <= step.stages.size(); ++j) {
      const std::size_t before = std::max<std::size_t>(j, 1) - 1;
      TileStage<Real> stage = stage_for(j == 0 ? TileTask::begin : TileTask::stage,
                                        step.time_levels[before], before, fields.start);
      if (j < step.stages.size()) {
        stage.next = view_of(step.time_levels[j], j);
        stage.coefficients = step.stages[j];
        stage.start_rate = data(fields.start_rate);
        if (j > 0 && stage.coefficients.error_weight != 0) {
          stage.error = data(fields.error);
          stage.starts_error = std::exchange(is_first_probe, false);
          stage.start_error_weight = step.stages[0].error_weight;
        }
      } else {
        stage.task = TileTask::rate;
        stage.rate = data(fields.end_rate);
        stage.end = data(fields.end);
        stage.finds_slopes = true;
        stage.error = data(fields.error);
        stage.coefficients.last = step.change_error_weight;
        stage.coefficients.error_weight = step.end_error_weight;
      }
      stage.resting_rate = j == 1 ? step.resting_rate : 0;
      stage.may_rest = j > 1 && step.resting_rate > 0;
      stages.push_back(stage);
    }
    return stages;
  }

  LoadedTiles<Executor>& tiles_of_steps() {
    if constexpr (has_patches) {
      if (patches_) {
        return patches_->tiles();
      }
    }
    return tiles_;
  }

  void run_step(const LoadedStep& step, const std::vector<TileStage<Real>>& stages,
                const std::function<void()>& pause) {
    if constexpr (has_patches) {
      if (patches_) {
        patches_->run(stages, pause);
        return;
      }
    }
    const std::size_t between_pauses = 1 + Executor::rows_between_pauses / state_.rows;
    for (std::size_t j = 0; j < stages.size(); ++j) {
      TileStage<Real> stage = stages[j];
      stage.change = j > 0 ? data(changes_[1 - j % 2]) : nullptr;
      stage.earlier_change = j > 1 ? data(changes_[j % 2]) : nullptr;
      stage.next_change = data(work(changes_[j % 2]));
      last_buffer_ = static_cast<int>(1 - j % 2);
      aim_at(1 - last_buffer_, stage);
      stage.values = has_values() ? data(values_in(last_buffer_)) : nullptr;
      if (j > 0) {
        conduct_links(stage, false);
        irradiate(step.time_levels[j - 1], stage);
      }
      run(stage, work(potential_[1 - j % 2]));
      if ((j + 1) % between_pauses == 0) {
        state_.executor.wait();
        pause();
      }
    }
  }

  void run(const TileStage<Real>& stage, const Field& potential) {
    state_.executor.run_tiles(tiles_.count(), stage, state_.matrix, conductances(),
                              State::array(potential));
  }

  void irradiate(const TimeLevel& time_level, const TileStage<Real>& stage) {
    if (irradiation_) {
      irradiation_->update(time_level, stage.now,
                           stage.values != nullptr ? AnyField{stage.values, nullptr, is_single}
                                                   : AnyField{stage.start, stage.change, is_single},
                           stage.tiles, stage.loss != nullptr);
    }
  }

  /// Within a step, a conductivity out of range shows at its end, or in its error.
  void conduct_links(TileStage<Real>& stage, bool refreshes) {
    if (!links_) {
      return;
    }
    functors::ConductLinks<Real> functor = links_->functor;
    functor.time_level = stage.now;
    functor.start = stage.values != nullptr ? stage.values : stage.start;
    functor.change = stage.values != nullptr ? nullptr : stage.change;
    functor.stiffness = stage.finds_slopes ? links_->stiffness.data() : nullptr;
    functor.conductances = refreshes ? state_.matrix.conductances.data() : nullptr;
    links_->fault.start(links_->rows, functor);
    stage.link_rate = functor.rate;
    stage.link_stiffness = functor.stiffness;
  }

  TileTotals checked(TileTotals totals, bool with_links = false) const {
    for (std::size_t i = terms_.size(); i-- > condition_count_;) {
      report_fault(totals.terms[i].fault, terms_[i].value);
    }
    if (with_links && links_) {
      const ValueFault fault = links_->fault.template finish<functors::ConductLinks<Real>>();
      report_fault(fault, links_->values[fault.index]);
    }
    for (std::size_t i = 0; i < condition_count_; ++i) {
      const ValueFault& fault = totals.terms[i].fault;
      report_fault(fault, fault.culprit == ValueFault::value ? terms_[i].value : terms_[i].ambient);
    }
    return totals;
  }

  Exchange exchange_of(const TileTotals& totals) const {
    Exchange exchange;
    exchange.slopes = totals.slopes;
    for (std::size_t i = 0; i < condition_count_; ++i) {
      const TermSums& sums = totals.terms[i];
      exchange.power.push_back(sums.net);
      exchange.gross_power += i < first_field_terms_ ? sums.gross : 0;
      exchange.lowest_ambient = std::min(exchange.lowest_ambient, -sums.lowest_ambient);
      exchange.highest_ambient = std::max(exchange.highest_ambient, sums.highest_ambient);
    }
    return exchange;
  }

  State& state_;
  std::size_t condition_count_;
  std::size_t first_field_terms_;
  std::unique_ptr<Irradiation> irradiation_;
  /// By which the loss has been scaled since it was set.
  double loss_factor_ = 1;
  /// Those among the terms' values, from slot -1 down.
  std::vector<double> constants_;
  /// The conditions, and then the conductivities.
  std::vector<SlottedTerm> terms_;
  RawVector<double> stiffness_;
  int fields_;
  bool has_sites_ = true;
  ProcessorLists<Executor> lists_;
  LoadedTiles<Executor> tiles_;
  /// As packed, where the back end's own are those of the last linearisation.
  std::optional<Values> unit_conductances_;
  std::unique_ptr<Kinetics> kinetics_;
  std::unique_ptr<Links> links_;
  std::shared_ptr<Patches> patches_;

  std::optional<Doubles> uniforms_;
  std::size_t uniform_room_ = 0;
  /// What they hold, and the numbers from one time level to the next: 0 if all are alike.
  std::vector<double> uploaded_;
  std::size_t time_level_stride_ = 0;
  /// Each is made when it is first needed.
  Field potential_[2];
  Field changes_[2];
  /// For each potential, and for `values_of`.
  Field values_[3];
  /// Which of them the last step ended in.
  const double* end_uniforms_ = nullptr;
  int last_buffer_ = 0;
  Field capacity_;
  Field saved_loss_;
};

template <class Executor, class Real>
std::unique_ptr<Physics> make_physics(DeviceState<Executor, Real>& state, PackedPhysics packed) {
  return std::make_unique<BasicPhysics<Executor, Real>>(state, std::move(packed));
}

}  // namespace surfheat
