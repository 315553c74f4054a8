#include "sim/enthalpy/enthalpy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "kernels/packed_operator.hpp"
#include "kernels/physics/physics.hpp"
#include "sim/formulas/curves.hpp"

namespace surfheat {
namespace {

/// In kelvin from where the capacities were frozen. Beyond it, they stay as they are there.
constexpr double reach = 2e4;
/// A factor below this counts as having failed.
constexpr double least_factor = 1e-9;
/// 1 / sqrt(12): Gauss's two points lie this share of a stretch from its middle.
constexpr double gauss = 0.28867513459481287;

double factor_at(const Value& factor, double temperature) {
  const auto* table = std::get_if<Table>(&factor.source);
  return factor.scale * (table != nullptr
                             ? table->at(temperature)
                             : std::get<Expression>(factor.source)({.temperature = temperature}));
}

double product_at(const CapacityLaw& law, double temperature) {
  double product = 1;
  for (const Value& factor : law.factors) {
    product *= factor_at(factor, temperature);
  }
  return product;
}

/// A pure substance melts over a range that no result can show.
std::pair<double, double> range_of(const CapacityLaw& law) {
  const auto [solidus, liquidus] = law.melting_range.value();
  return {solidus, std::max(liquidus, solidus + 1e-9 * std::max(std::abs(solidus), 100.0))};
}

/// The first factor that fails there, or null.
const Value* failure_at(const std::vector<CapacityLaw>& laws, double temperature) {
  for (const CapacityLaw& law : laws) {
    for (const Value& factor : law.factors) {
      if (const double found = factor_at(factor, temperature);
          !(found > least_factor && found < HUGE_VAL)) {
        return &factor;
      }
    }
  }
  return nullptr;
}

/// Adds knots after `from`, up to `to`, between which each law is straight to 1e-5.
void subdivide(const std::vector<CapacityLaw>& laws, double from, double to,
               std::vector<double>& knots) {
  const auto bends = [&](const CapacityLaw& law) {
    const auto at = [&](double share) { return product_at(law, std::lerp(from, to, share)); };
    const double middle = at(0.5);
    return std::abs(at(0.01) + at(0.99) - 2 * middle) +
               std::abs(at(0.99) - at(0.01) - 1.96 * (at(0.75) - at(0.25))) >
           2e-5 * middle;
  };
  if (to - from > 1e-6 && std::ranges::any_of(laws, bends)) {
    subdivide(laws, from, (from + to) / 2, knots);
    subdivide(laws, (from + to) / 2, to, knots);
  } else {
    knots.push_back(to);
  }
}

/// Those between which no law has a corner, a jump or a peak, in any order.
std::vector<double> landmarks_of(const std::vector<CapacityLaw>& laws, double temperature) {
  std::vector<double> marks{temperature};
  for (const CapacityLaw& law : laws) {
    if (law.melting_range) {
      marks.insert(marks.end(), {range_of(law).first, range_of(law).second});
    }
    for (const Value& factor : law.factors) {
      if (const auto* table = std::get_if<Table>(&factor.source)) {
        std::ranges::copy(table->knots, std::back_inserter(marks));
        continue;
      }
      for (const double rise :
           knots_of(std::get<Expression>(factor.source).code(), {{}}, {temperature, 16})) {
        marks.push_back(temperature + std::clamp(rise, -reach, reach));
      }
    }
  }
  return marks;
}

}  // namespace

Enthalpy::Enthalpy(const std::vector<CapacityLaw>& laws, double temperature, double coldest,
                   const StoredScale& scale, std::span<const Index> node_of_row)
    : scale_(scale) {
  const std::vector<double> knots = find_knots(laws, temperature, coldest);
  const auto rows = static_cast<Index>(node_of_row.size());
  const Index slots = whole_tiles(rows);
  packed_->laws = count_of(laws);
  packed_->pieces.resize(laws.size() * (knots.size() + 1));
  for (Index law = 0; law < count_of(laws); ++law) {
    fill_pieces(laws[law], law, knots, temperature);
  }
  packed_->shares = tabulate(laws.size() * slots, [&](std::size_t i) {
    const std::vector<double>& shares = laws[i / slots].shares;
    const auto row = static_cast<Index>(i % slots);
    return row < rows ? shares[node_of_row[row] % shares.size()] : 0;
  });
  view_ = packed_->on_host();
}

std::vector<double> Enthalpy::find_knots(const std::vector<CapacityLaw>& laws, double temperature,
                                         double coldest) {
  std::vector<double> marks = landmarks_of(laws, temperature);
  std::ranges::for_each(marks, [&](double& mark) { mark = std::max(mark, coldest); });
  std::ranges::sort(marks);
  const auto find_limit = [&](auto first, const auto& last, Limit& limit) {
    constexpr int looks = 16;
    for (double good = temperature; first != last; good = *first++) {
      for (int look = 1; look <= looks; ++look) {
        double bad = std::lerp(good, *first, static_cast<double>(look) / looks);
        if (const Value* failure = failure_at(laws, bad)) {
          for (int halving = 0; halving < 60; ++halving) {
            const double middle = (good + bad) / 2;
            (failure_at(laws, middle) != nullptr ? bad : good) = middle;
          }
          limit = {good, failure->key};
          return;
        }
      }
    }
  };
  const auto start = std::ranges::lower_bound(marks, temperature);
  find_limit(start, marks.end(), upper_);
  find_limit(std::reverse_iterator(start), marks.rend(), lower_);

  std::vector<double> knots{std::max(marks.front(), lower_.temperature)};
  for (const double mark : marks) {
    if (const double to = std::min(mark, upper_.temperature); to > knots.back()) {
      subdivide(laws, knots.back(), to, knots);
    }
  }
  return knots;
}

// Piece i ends at knot i. A law of a table has its end values beyond the ends, as do the others.
void Enthalpy::fill_pieces(const CapacityLaw& law, Index index, const std::vector<double>& knots,
                           double temperature) {
  is_sensible_.push_back(!law.melting_range);
  std::function<double(double)> excess = [&](double at) { return product_at(law, at) - 1; };
  if (law.melting_range) {
    const auto [solidus, liquidus] = range_of(law);
    const double density = product_at(law, (solidus + liquidus) / 2);
    const double width = scale_.stored(liquidus) - scale_.stored(solidus);
    melts_.push_back({index, scale_.stored(solidus), width, density / scale_.unit});
    excess = [from = solidus, to = liquidus, each = melts_.back().heat / width](double at) {
      return at > from && at < to ? each : 0;
    };
  }
  const auto piece = [&](std::size_t i) -> EnthalpyPiece& {
    return packed_->pieces[i * packed_->laws + index];
  };
  const auto beyond = [&](double end, double limit, double way) {
    return excess(end == limit ? end : std::nextafter(end, way));
  };
  piece(0) = {scale_.stored(knots.front()), 0,
              beyond(knots.front(), lower_.temperature, -HUGE_VAL)};
  double state = 0;
  double at_start = 0;
  for (std::size_t i = 0; i < knots.size(); ++i) {
    EnthalpyPiece& own = piece(i + 1) = {scale_.stored(knots[i]), state};
    at_start = knots[i] <= temperature && !law.melting_range ? state : at_start;
    if (i + 1 == knots.size()) {
      own.capacity = beyond(knots[i], upper_.temperature, HUGE_VAL);
      break;
    }
    const double end = scale_.stored(knots[i + 1]);
    const double low = excess(std::lerp(knots[i], knots[i + 1], 0.5 - gauss));
    const double high = excess(std::lerp(knots[i], knots[i + 1], 0.5 + gauss));
    // Where a formula fails, the line must not cross zero.
    const bool is_level =
        end == own.origin || std::abs(high - low) / (4 * gauss) >= 1 + (low + high) / 2;
    own.slope = is_level ? 0 : (high - low) / (2 * gauss * (end - own.origin));
    own.capacity = (low + high - own.slope * (end - own.origin)) / 2;
    state = own.state_at(end);
  }
  for (std::size_t i = 0; i <= knots.size(); ++i) {
    piece(i).state -= at_start;
  }
}

double Enthalpy::least_capacity(const Extremes& temperatures) const {
  const double lowest = scale_.temperature(temperatures.lowest);
  const double highest = scale_.temperature(temperatures.highest);
  if (lowest < lower_.temperature || highest > upper_.temperature) {
    const Limit& limit = lowest < lower_.temperature ? lower_ : upper_;
    throw ValueOutOfRange(limit.key,
                          fmt::format("expected a positive number, but it is none {} T = {:.6g}",
                                      &limit == &lower_ ? "below" : "above", limit.temperature));
  }
  const auto piece_of = [&](double temperature) {
    return view_.find(&EnthalpyPiece::origin, temperature, 0);
  };
  double least = 0;
  for (Index i = piece_of(temperatures.lowest), last = piece_of(temperatures.highest); i <= last;
       ++i) {
    for (Index law = 0; law < view_.laws; ++law) {
      const EnthalpyPiece& own = view_.pieces[i * view_.laws + law];
      const double end =
          i < last ? view_.pieces[(i + 1) * view_.laws].origin : temperatures.highest;
      for (const double at : {std::max(own.origin, temperatures.lowest), end}) {
        least = is_sensible_[law] ? std::min(least, own.capacity + own.slope * (at - own.origin))
                                  : least;
      }
    }
  }
  return 1 + least;
}

double Enthalpy::latent_heat(Index row) const {
  double heat = 0;
  for (const Melt& melt : melts_) {
    heat += view_.share(melt.law, row) * melt.heat;
  }
  return heat;
}

double Enthalpy::melt_fraction(double temperature, Index row) const {
  double held = 0;
  for (const Melt& melt : melts_) {
    held += view_.share(melt.law, row) * melt.heat *
            std::clamp((temperature - melt.solidus) / melt.width, 0.0, 1.0);
  }
  return held > 0 ? held / latent_heat(row) : 0;
}

}  // namespace surfheat
