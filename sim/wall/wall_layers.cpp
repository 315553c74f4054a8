#include "sim/wall/wall_layers.hpp"

#include <numbers>
#include <utility>

#include "core/parallel.hpp"

namespace surfheat {

namespace {

/// Point `index` of Gauss's rule of `count` on [0, 1], and its weight, by Newton's method on
/// Legendre's polynomial.
std::pair<double, double> gauss_point(int index, int count) {
  double x = -std::cos(std::numbers::pi * (index + 0.75) / (count + 0.5));
  double slope = 1;
  for (int round = 0; round < 6; ++round) {
    double before = 1;
    double value = x;
    for (int k = 2; k <= count; ++k) {
      before = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * before) / k);
    }
    slope = count * (before - x * value) / (1 - x * x);
    x -= value / slope;
  }
  return {(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

}  // namespace

WallLayers::WallLayers(int count, RowOrder order) : order_(std::move(order)) {
  double reached = 0;
  for (int link = 0; link + 1 < count; ++link) {
    const auto [depth, weight] = gauss_point(link, count - 1);
    shares_.push_back(depth - std::exchange(reached, depth));
    gaps_.push_back(weight);
  }
  shares_.push_back(1 - reached);
}

Temperatures WallLayers::layer_of(const Temperatures& sites, int layer,
                                  RawVector<double>& storage) const {
  storage = tabulate(unknowns(), [&](Index row) {
    return sites.stored_by_row[sites.row_of_unknown[site(layer, order_.vertex_of_row[row])]];
  });
  return {unknowns(), storage.data(), order_.row_of_vertex.data(), sites.scale};
}

Temperatures WallLayers::mean_of(const Temperatures& sites, RawVector<double>& storage) const {
  storage = tabulate(unknowns(), [&](Index row) {
    const auto stored = [&](int layer) {
      return sites.stored_by_row[sites.row_of_unknown[site(layer, order_.vertex_of_row[row])]];
    };
    double sum = 0;
    for (int layer = 1; layer < count(); ++layer) {
      sum += share(layer) * (stored(layer) - stored(0));
    }
    return stored(0) + sum;
  });
  return {unknowns(), storage.data(), order_.row_of_vertex.data(), sites.scale};
}

// An even bend costs only an extreme within the wall anything. The factors are fitted to fluxes,
// pulses, waves and quenches, against 200 layers.
WallError WallLayers::error_of(const Temperatures& sites) const {
  const auto error_at = [&](Index unknown) {
    WallError error{0, unknown};
    const auto slope = [&](int layer) {
      return (sites[site(layer + 1, unknown)] - sites[site(layer, unknown)]) / gap(layer);
    };
    const auto bend = [&](int layer) { return (slope(layer) - slope(layer - 1)) / share(layer); };
    for (int layer = 1; layer + 1 < count(); ++layer) {
      const double sag = std::abs(bend(layer)) * std::pow(std::max(gap(layer - 1), gap(layer)), 2);
      const double change =
          layer > 1 ? std::abs(bend(layer) - bend(layer - 1)) * std::pow(gap(layer - 1), 2) : 0;
      const bool turns = slope(layer - 1) * slope(layer) <= 1e-6 * slope(0) * slope(0);
      error.kelvins = std::max({error.kelvins, change / 8 + sag / 100, turns ? sag / 8 : 0});
    }
    return error;
  };
  return parallel_reduce(unknowns(), WallError{}, error_at, [](const auto& a, const auto& b) {
    return b.kelvins > a.kelvins ? b : a;
  });
}

}  // namespace surfheat
