#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/physics/packed_physics.hpp"
#include "sim/enthalpy/capacity_laws.hpp"
#include "sim/extremes.hpp"

namespace surfheat {

/// How each row's heat depends on its temperature. Temperatures and states are as stored.
class Enthalpy {
 public:
  /// The laws' capacities were frozen at `temperature`, where a solid row's state is its
  /// temperature. Nothing is colder than `coldest`. A wall's layers all take the first one's
  /// shares.
  Enthalpy(const std::vector<CapacityLaw>& laws, double temperature, double coldest,
           const StoredScale& scale, std::span<const Index> node_of_row);

  const std::shared_ptr<PackedEnthalpy>& packed() const { return packed_; }
  const EnthalpyView& view() const { return view_; }

  /// A bound, of 1 at most, on every row's capacity at these temperatures. Throws ValueOutOfRange
  /// if a formula gives none there.
  double least_capacity(const Extremes& temperatures) const;

  /// The row's latent heat, in states, and the share of that which it holds. Both are 0 if it has
  /// none.
  double latent_heat(Index row) const;
  double melt_fraction(double temperature, Index row) const;

 private:
  struct Melt {
    Index law = 0;
    double solidus = 0;
    double width = 0;
    double heat = 0;
  };
  /// Where a formula first fails on one side, as the temperature itself.
  struct Limit {
    double temperature = 0;
    std::string key;
  };

  std::vector<double> find_knots(const std::vector<CapacityLaw>& laws, double temperature,
                                 double coldest);
  void fill_pieces(const CapacityLaw& law, Index index, const std::vector<double>& knots,
                   double temperature);

  StoredScale scale_;
  std::shared_ptr<PackedEnthalpy> packed_ = std::make_shared<PackedEnthalpy>();
  EnthalpyView view_;
  std::vector<Melt> melts_;
  /// By law.
  std::vector<bool> is_sensible_;
  Limit lower_{-HUGE_VAL};
  Limit upper_{HUGE_VAL};
};

}  // namespace surfheat
