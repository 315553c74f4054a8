#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "core/host_device.hpp"
#include "core/index.hpp"
#include "core/raw_vector.hpp"

/// Where the heat capacity depends on T, a row's state is its heat over a constant capacity, and
/// its temperature is a function of that. So no step can jump over a melt, or make heat. All is in
/// stored units.
namespace surfheat {

/// The state over a stretch of temperatures, in which the capacity is a straight line.
struct EnthalpyPiece {
  /// Where the stretch begins, or for the first where it ends. Then the state, and its first two
  /// derivatives, there.
  double origin = 0;
  double state = 0;
  double capacity = 0;
  double slope = 0;

  SURFHEAT_HOST_DEVICE double state_at(double temperature) const {
    const double rise = temperature - origin;
    return state + rise * (capacity + rise * slope / 2);
  }
  SURFHEAT_HOST_DEVICE double capacity_at_state(double own) const {
    return slope == 0 ? capacity : std::sqrt(capacity * capacity + 2 * slope * (own - state));
  }
  SURFHEAT_HOST_DEVICE double temperature_at(double own) const {
    return origin + 2 * (own - state) / (capacity + capacity_at_state(own));
  }
};

/// A PackedEnthalpy on a processor, or on the host.
struct EnthalpyView {
  const EnthalpyPiece* pieces = nullptr;
  const double* shares = nullptr;
  Index piece_count = 0;
  /// 0 if the state is the temperature.
  Index laws = 0;
  /// Of each law's shares.
  Index rows = 0;

  SURFHEAT_HOST_DEVICE double share(Index law, Index row) const {
    return shares[static_cast<std::size_t>(law) * rows + row];
  }

  SURFHEAT_HOST_DEVICE EnthalpyPiece piece(Index index, Index row) const {
    const EnthalpyPiece* own = pieces + static_cast<std::size_t>(index) * laws;
    EnthalpyPiece sum{own->origin, own->origin, 1, 0};
    for (Index law = 0; law < laws; ++law) {
      const double weight = share(law, row);
      sum.state += weight * own[law].state;
      sum.capacity += weight * own[law].capacity;
      sum.slope += weight * own[law].slope;
    }
    return sum;
  }

  /// The piece that holds `value`, as measured by that member of its start.
  SURFHEAT_HOST_DEVICE Index find(double EnthalpyPiece::* measure, double value, Index row) const {
    Index first = 0;
    for (Index last = piece_count - 1; first < last;) {
      const Index middle = (first + last + 1) / 2;
      const bool is_beyond = piece(middle, row).*measure < value;
      first = is_beyond ? middle : first;
      last = is_beyond ? last : middle - 1;
    }
    return first;
  }

  SURFHEAT_HOST_DEVICE EnthalpyPiece piece_at_state(double state, Index row) const {
    return piece(find(&EnthalpyPiece::state, state, row), row);
  }

  SURFHEAT_HOST_DEVICE double temperature(double state, Index row) const {
    return laws == 0 ? state : piece_at_state(state, row).temperature_at(state);
  }
  SURFHEAT_HOST_DEVICE double state(double temperature, Index row) const {
    return laws == 0
               ? temperature
               : piece(find(&EnthalpyPiece::origin, temperature, row), row).state_at(temperature);
  }
};

/// A row's state is its temperature, plus its share of each law's excess.
struct PackedEnthalpy {
  Index laws = 0;
  /// By piece, and then by law. All laws have the same origins.
  std::vector<EnthalpyPiece> pieces;
  /// By law, and then by row, in whole tiles.
  RawVector<double> shares;

  EnthalpyView view(const EnthalpyPiece* own_pieces, const double* own_shares) const {
    return laws == 0 ? EnthalpyView{}
                     : EnthalpyView{own_pieces, own_shares, count_of(pieces) / laws, laws,
                                    static_cast<Index>(shares.size() / laws)};
  }
  EnthalpyView on_host() const { return view(pieces.data(), shares.data()); }
};

}  // namespace surfheat
