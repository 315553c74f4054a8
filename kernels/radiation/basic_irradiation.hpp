#pragma once

#include <cfloat>
#include <deque>
#include <optional>
#include <utility>

#include "kernels/radiation/patch_exchange.hpp"
#include "kernels/radiation/site_functors.hpp"

namespace surfheat {

/// A PackedBand on a processor.
template <class Processor>
class LoadedBand {
  using Executor = typename Processor::Executor;

 public:
  LoadedBand(PackedBand packed, double tolerance, PackedPhysics& physics)
      : count_(count_of(packed.site_areas)),
        tolerance_(tolerance),
        varies_(packed.has_varying_absorptance),
        sun_(std::move(packed.sun)) {
    load_sites(packed, physics);
    if (sun_) {
      normals_ = lists_.copy(sun_->normals);
      if (sun_->tree) {
        shadows_.emplace(*sun_);
      }
      sun_ = PackedSun{sun_->flux, sun_->direction, sun_->direction_key, {}, {}, {}, {}, 0};
    }
    fine_.emplace(packed.fine, count_, sites_.absorptance);
    if (packed.rough.views) {
      rough_.emplace(packed.rough, count_, sites_.absorptance);
    }
  }

  void update(const TimeLevel& time_level, const TimeLevelView& now, const AnyField& field,
              const TilesView& tiles, bool linearises) {
    const bool is_stale = varies_ || !fine_->has_optics;
    if (sun_ && !aim(time_level, is_stale)) {
      return;
    }
    if (!sun_ || is_stale) {
      const ValueFault fault =
          executor_.reduce(count_, functors::EvaluateSites{sites_, tiles, now, field, linearises});
      report_fault(fault, values_[fault.index][fault.culprit == ValueFault::value ? 0 : 1]);
      base_ = functors::EvaluateSites::fourth_power(tiles.scale.reference + tiles.kelvin_offset);
    }
    irradiate(*fine_);
    executor_.for_each(count_, functors::WriteColumns{sites_, tiles});
    written_direction_ = direction_;
  }

  void add_response(const AnyField& change, double factor, const TilesView& tiles,
                    const AnySum& rate) {
    if (sun_) {
      return;
    }
    executor_.for_each(count_, functors::ChangeEmission{sites_, change, changed_});
    // Newton's method needs only half the digits.
    fine_->patches.emit(changed_, 0, true, std::sqrt(tolerance_));
    for (const functors::BandTerm& term : terms_) {
      executor_.for_each(term.sites,
                         functors::AddResponse{sites_, term.first_site, fine_->patches.view(),
                                               tiles.capacity, factor, rate});
    }
  }

  void read(Fineness fineness, std::vector<SiteIrradiation>& by_condition) {
    // The last irradiation may have been the other's, or a response.
    if (!sun_ || flux_ > 0) {
      irradiate(fineness == Fineness::rough && rough_ ? *rough_ : *fine_);
    }
    const std::vector<double> all = results_->read(2 * std::size_t{1} * count_);
    const double factor = sun_ ? flux_ : 1;
    for (const functors::BandTerm& term : terms_) {
      const auto part = [&](Index first) {
        return tabulate(term.sites,
                        [&](Index i) { return factor * all[first + term.first_site + i]; });
      };
      by_condition[term.term] = {part(0), part(count_)};
    }
  }

 private:
  struct Exchange {
    Exchange(const PackedExchange& packed, Index sites, const double* absorptance)
        : patches(packed, sites, absorptance),
          has_links(!packed.views->links.empty()),
          beam_count(packed.corners.empty() ? 0 : count_of(packed.exposures)),
          corner_starts(lists.copy(packed.corner_starts)),
          corners(lists.copy(packed.corners)),
          beam(lists.template zeros<double>(beam_count + 1)) {}

    ProcessorLists<Executor> lists;
    PatchExchange<Processor> patches;
    bool has_links;
    bool has_optics = false;
    Index beam_count;
    const Index* corner_starts;
    const CornerShare* corners;
    double* beam;
  };

  void load_sites(const PackedBand& packed, PackedPhysics& physics) {
    std::vector<Index> term_of_site;
    std::vector<Index> rows;
    std::vector<double> weights;
    for (const Index index : packed.terms) {
      PackedTerm& term = physics.conditions[index];
      term_of_site.insert(term_of_site.end(), term.rows.size(), count_of(terms_));
      terms_.push_back({index, count_of(rows), count_of(term.rows), lists_.copy(term.value),
                        lists_.copy(term.value.joined_columns()), lists_.copy(term.ambient),
                        lists_.copy(term.ambient.joined_columns()), count_of(term.value.columns)});
      rows.insert(rows.end(), term.rows.begin(), term.rows.end());
      weights.insert(weights.end(), term.weights.begin(), term.weights.end());
      values_.push_back({PackedValue::constant(0, term.value.range, term.value.key),
                         PackedValue::constant(0, term.ambient.range, term.ambient.key)});
      values_.back()[0].uses_temperature = term.value.uses_temperature;
      add_column(term);
    }
    const auto by_site = [&] { return lists_.template zeros<double>(count_); };
    results_.emplace(2 * std::size_t{1} * count_);
    changed_ = by_site();
    sites_ = {lists_.copy(terms_),
              lists_.copy(term_of_site),
              lists_.copy(rows),
              lists_.copy(weights),
              lists_.copy(packed.site_areas),
              by_site(),
              by_site(),
              by_site(),
              by_site(),
              results_->data(),
              results_->data() + count_};
  }

  void add_column(PackedTerm& term) const {
    constexpr ValueRange finite{-DBL_MAX, DBL_MAX, "a finite number"};
    PackedValue& value = sun_ ? term.value : term.ambient;
    if (sun_) {
      Operation flux = sun_->flux.code.front();
      flux.opcode = Opcode::multiply;
      value.code.push_back({Opcode::multiply, Operand::column, false, count_of(value.columns), 0});
      value.code.push_back(flux);
      value.range = finite;
    } else {
      value = {
          {{Opcode::variable, Operand::column, false, 0, 0}}, {}, {}, false, finite, value.key};
    }
    value.columns.push_back(filled(term.rows.size(), 0.0));
  }

  static double number_of(const PackedValue& value, const TimeLevel& time_level) {
    const double number = time_level.number_of(value.code.front());
    if (!value.range.holds(number)) {
      report_fault({ValueFault::value, 0, number, 0, time_level.time}, value);
    }
    return number;
  }

  /// Returns whether the column must change. It is for a flux of 1, so in the dark any will do.
  bool aim(const TimeLevel& time_level, bool is_stale) {
    flux_ = number_of(sun_->flux, time_level);
    if (flux_ == 0) {
      return false;
    }
    const auto& [x, y, z] = sun_->direction;
    direction_ =
        normalized({number_of(x, time_level), number_of(y, time_level), number_of(z, time_level)});
    if (direction_ == Vec3{}) {
      report_fault(
          {ValueFault::value, 0, 0, 0, time_level.time},
          PackedValue::constant(0, {0, 0, "a direction of some length"}, sun_->direction_key));
    }
    return is_stale || !(direction_ == written_direction_);
  }

  void irradiate(Exchange& exchange) {
    if (exchange.has_links && (varies_ || !exchange.has_optics)) {
      exchange.patches.set_optics(!sun_, varies_ ? tolerance_ : 1e-13);
    }
    exchange.has_optics = true;
    if (!sun_) {
      exchange.patches.emit(sites_.black, base_, false, tolerance_);
    } else {
      executor_.for_each(
          exchange.beam_count,
          functors::FindBeam{
              exchange.patches.view().exposures, exchange.corner_starts, exchange.corners, normals_,
              direction_, shadows_ ? shadows_->towards(direction_) : LitShares(), exchange.beam});
      if (exchange.has_links) {
        exchange.patches.reflect(exchange.beam, tolerance_);
      }
    }
    executor_.for_each(count_, functors::IrradiateSites{sites_, exchange.patches.view(),
                                                        sun_ ? exchange.beam : nullptr});
  }

  Executor executor_;
  ProcessorLists<Executor> lists_;
  Index count_;
  double tolerance_;
  bool varies_;
  std::vector<functors::BandTerm> terms_;
  /// For messages: each term's absorptance and ambient.
  std::vector<std::array<PackedValue, 2>> values_;
  functors::BandSites sites_{};
  std::optional<typename Executor::template Buffer<double>> results_;
  double* changed_ = nullptr;
  std::optional<Exchange> fine_;
  std::optional<Exchange> rough_;
  /// What a black face would emit at the reference temperature.
  double base_ = 0;

  std::optional<PackedSun> sun_;
  const Vec3* normals_ = nullptr;
  std::optional<Shadows<Processor>> shadows_;
  double flux_ = 0;
  Vec3 direction_;
  Vec3 written_direction_;
};

/// Irradiation, written once for both processors.
template <class Processor>
class BasicIrradiation final : public Irradiation {
 public:
  explicit BasicIrradiation(PackedPhysics& physics) : conditions_(physics.conditions.size()) {
    const std::shared_ptr<PackedRadiation> packed = std::move(physics.radiation);
    for (PackedBand& band : packed->bands) {
      bands_.emplace_back(std::move(band), packed->tolerance, physics);
    }
  }

  void update(const TimeLevel& time_level, const TimeLevelView& now, const AnyField& field,
              const TilesView& tiles, bool linearises) override {
    for (LoadedBand<Processor>& band : bands_) {
      band.update(time_level, now, field, tiles, linearises);
    }
  }

  void add_response(const AnyField& change, double factor, const TilesView& tiles,
                    const AnySum& rate) override {
    for (LoadedBand<Processor>& band : bands_) {
      band.add_response(change, factor, tiles, rate);
    }
  }

  std::vector<SiteIrradiation> read(Fineness fineness) override {
    std::vector<SiteIrradiation> by_condition(conditions_);
    for (LoadedBand<Processor>& band : bands_) {
      band.read(fineness, by_condition);
    }
    return by_condition;
  }

 private:
  std::size_t conditions_;
  std::deque<LoadedBand<Processor>> bands_;
};

}  // namespace surfheat
