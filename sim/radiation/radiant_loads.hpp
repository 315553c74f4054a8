#pragma once

#include <deque>
#include <vector>

#include "kernels/physics/physics.hpp"
#include "sim/assembly/values.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// The conditions of radiation and sunlight, for the host to tell what they absorb.
class RadiantLoads {
 public:
  RadiantLoads(const Problem& problem, const PackedPhysics& physics);

  struct Watts {
    std::vector<double> by_row;
    std::vector<double> by_condition;
  };
  enum class Light { all, sunlight };

  /// `irradiation` is as from `Physics::irradiation`.
  Watts absorbed(const Temperatures& temperatures, const TimeLevel& time_level,
                 const std::vector<SiteIrradiation>& irradiation, Light light = Light::all) const;

 private:
  struct Load {
    Load(Index index, PackedTerm packed) : condition(index), term(std::move(packed)) {}

    Index condition;
    PackedTerm term;
    HostValue absorptance{term.value};
    HostValue ambient{term.ambient};
  };

  std::deque<Load> loads_;
  std::size_t conditions_;
  double kelvin_offset_;
};

}  // namespace surfheat
