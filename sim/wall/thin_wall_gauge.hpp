#pragma once

#include <array>
#include <deque>
#include <vector>

#include "sim/assembly/values.hpp"
#include "sim/wall/wall_layers.hpp"
#include "sim/wall/wall_plan.hpp"

namespace surfheat {

struct Assembly;

/// Estimates how far the faces of a wall of one layer are from its one temperature. Watts Qf and Qb
/// into the two faces, once they have crossed it, put the front (Qf / 3 - Qb / 6) / G from the
/// mean, where G is the conductance from face to face.
class ThinWallGauge {
 public:
  /// `physics` has the conditions, and `assembly` the order of the rows and the capacities.
  /// `is_at_jumps` is as from `excuse_shadow_edges`. There, a steady state is judged only by what
  /// crosses the wall, since the rest only runs along it across the jump.
  ThinWallGauge(const Problem& problem, const WallPlan& plan, const PackedPhysics& physics,
                const Assembly& assembly, std::vector<bool> is_at_jumps);

  /// At a sample of the loaded rows, and around the hottest and the coldest. `irradiation` is as
  /// from the physics.
  WallError error_of(const Temperatures& temperatures, const TimeLevel& time_level,
                     const std::vector<SiteIrradiation>& irradiation) const;

  /// Whether anything of a load that ends now can be left after so many seconds.
  bool may_remember(double seconds) const { return seconds < slowest_crossing_; }
  /// What is left then of the sources, which have been as at `time_level` for `duration`.
  WallError error_after_pulse(const TimeLevel& time_level, double duration, double seconds) const;

 private:
  struct Load {
    Load(Index index, PackedTerm packed, WallPlace where, RawVector<double> shares, bool in_doubt,
         bool of_sun)
        : condition(index),
          term(std::move(packed)),
          place(where),
          front_shares(std::move(shares)),
          is_in_doubt(in_doubt),
          is_sunlight(of_sun) {}

    Index condition;
    PackedTerm term;
    WallPlace place;
    /// If there are any, they overrule that.
    RawVector<double> front_shares;
    bool is_in_doubt;
    bool is_sunlight;
    HostValue value{term.value};
    HostValue ambient{term.ambient};
  };

  /// Without a temperature, only the sources that need none count.
  double offset_at(Index row, const TimeLevel& time_level, std::optional<double> temperature,
                   const std::vector<SiteIrradiation>& irradiation = {},
                   const OtherFields& fields = {}) const;
  /// Into the front and the back.
  std::array<double, 2> watts_of(const Load& load, Index site, const TimeLevel& time_level,
                                 double temperature,
                                 const std::vector<SiteIrradiation>& irradiation,
                                 const OtherFields& fields) const;

  std::deque<Load> loads_;
  double kelvin_offset_;
  std::vector<Index> unknown_of_row_;
  /// By row: W/K across, and the capacity over that, which is the seconds that heat takes to cross.
  std::vector<double> conductances_;
  std::vector<double> crossings_;
  std::vector<bool> is_at_jumps_;
  double slowest_crossing_ = 0;
  std::vector<Index> sample_;
};

}  // namespace surfheat
