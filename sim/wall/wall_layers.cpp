#include "sim/wall/wall_layers.hpp"

#include <numbers>

#include "core/parallel.hpp"

namespace surfheat {

WallLayers::WallLayers(int count, RowOrder order) : depths_(count), order_(std::move(order)) {
  for (int layer = 0; layer < count; ++layer) {
    depths_[layer] = (1 - std::cos(std::numbers::pi * layer / (count - 1))) / 2;
  }
}

double WallLayers::share(int layer) const {
  return ((layer > 0 ? gap(layer - 1) : 0) + (layer + 1 < count() ? gap(layer) : 0)) / 2;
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

WallError WallLayers::error_of(const Temperatures& sites) const {
  const auto error_at = [&](Index unknown) {
    WallError error{0, unknown};
    const auto slope = [&](int layer) {
      return (sites[site(layer + 1, unknown)] - sites[site(layer, unknown)]) / gap(layer);
    };
    for (int layer = 1; layer + 1 < count(); ++layer) {
      const double widest = std::max(gap(layer - 1), gap(layer));
      const double bend = (slope(layer) - slope(layer - 1)) / share(layer);
      error.kelvins = std::max(error.kelvins, std::abs(bend) * widest * widest / 8);
    }
    return error;
  };
  return parallel_reduce(unknowns(), WallError{}, error_at, [](const auto& a, const auto& b) {
    return b.kelvins > a.kelvins ? b : a;
  });
}

}  // namespace surfheat
