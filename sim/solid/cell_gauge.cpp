#include "sim/solid/cell_gauge.hpp"

#include <algorithm>

#include "sim/extremes.hpp"

namespace surfheat {
namespace {

constexpr Index cells_in_a_block = 4096;

/// The kink at a melting front looks like an error of first order. But the front's heat is exact,
/// so its place and the watts are some ten times better, and only this share of that error's energy
/// counts. Its worst place does not, since no mesh holds that where the last of a melt vanishes.
constexpr double front_share = 0.25;

class CellGauge final : public ErrorGauge {
 public:
  CellGauge(const SolidModel& model, std::vector<double> fronts, Scrutiny scrutiny)
      : model_(model),
        fronts_(std::move(fronts)),
        cells_(model.solid.cells()),
        scrutiny_(cells_.are_voxels() ? Scrutiny::sample : scrutiny) {
    if (!cells_.are_voxels()) {
      doubts_ = tabulate(cells_.size(), [&](Index cell) { return hidden_volume(cell); });
      for (const auto& [cell, shares] : model.materials.doubts) {
        doubts_[cell] += cells_.shape(cell).share * shares;
      }
    }
  }

  Reading read(const Temperatures& temperatures, double /*span*/) override {
    const auto end_of = [&](Index block) {
      return std::min((block + 1) * cells_in_a_block, cells_.size());
    };
    const auto spread_of = [&](Index block) {
      Extremes extremes;
      for (Index cell = block * cells_in_a_block; cell < end_of(block); ++cell) {
        extremes.include(temperatures[model_.solid.site_of(cell)]);
      }
      return extremes.highest - extremes.lowest;
    };
    const std::vector<float> counts = choose_blocks(
        static_cast<Index>(chunk_count(cells_.size(), cells_in_a_block)), scrutiny_, spread_of);
    blocks_ = indices_where(count_of(counts), [&](Index block) { return counts[block] > 0; });
    const Index pieces =
        (count_of(blocks_) - 1) * cells_in_a_block +
        (blocks_.empty() ? cells_in_a_block
                         : end_of(blocks_.back()) - blocks_.back() * cells_in_a_block);
    Reading reading{RawVector<Bubbles::CellError>(pieces)};
    const double spent = parallel_sum(pieces, [&](Index piece) {
      const double count = counts[blocks_[piece / cells_in_a_block]];
      const auto [kelvins, energy, own] = judge(cell_of(piece), temperatures);
      reading.errors[piece] = {kelvins, count * energy};
      return count * own;
    });
    const auto [low, high] = extremes_over(
        temperatures.rows, [&](Index row) { return temperatures.stored_by_row[row]; });
    reading.conducted = high > low ? spent / (temperatures.scale.unit * (high - low)) : 0;
    return reading;
  }

  std::array<Vec3, 3> corners_of(Index piece) const override {
    const Index cell = cell_of(piece);
    const Vec3 centre = cells_.centroid(cell);
    const Vec3 reach = cells_.point_in(cell, {0.5, 0.5, 0.5}) - cells_.point_in(cell, {0, 0, 0});
    return {centre, centre - reach, centre + reach};
  }

  int dimensions() const override { return 3; }

  std::vector<double> sizes_for(const RawVector<double>& excess,
                                double least_share) const override {
    std::vector<double> sizes(cells_.keys.size(), HUGE_VAL);
    parallel_for(count_of(excess), [&](Index piece) {
      if (const Index cell = cell_of(piece); excess[piece] > 1) {
        sizes[cell] = cells_.width(cell) * std::max(1 / std::sqrt(excess[piece]), least_share);
      }
    });
    return sizes;
  }

 private:
  Index cell_of(Index piece) const {
    return blocks_[piece / cells_in_a_block] * cells_in_a_block + piece % cells_in_a_block;
  }

  /// Faces see a cell's section only at its two ends. Along each axis, this is the share of the
  /// cube by which a hole or a neck between them belies that.
  Vec3 hidden_volume(Index cell) const {
    const Cuts& cuts = model_.solid.cuts();
    Vec3 rising;
    Vec3 falling;
    Vec3 ends;
    for (const Index i : cuts.facets_of_cell[cell]) {
      for (int axis = 0; axis < 3; ++axis) {
        const double area = cuts.facets[i].area * cuts.facets[i].normal[axis];
        (area > 0 ? rising : falling)[axis] += std::abs(area);
      }
    }
    for (const CellFace& face : cuts.faces[cell]) {
      ends[face.side / 2] += face.area / (2 * cells_.width(cell) * cells_.width(cell));
    }
    Vec3 hidden;
    for (int axis = 0; axis < 3 && !cuts.facets_of_cell[cell].empty(); ++axis) {
      // What the solid lacks between two open ends, as far as it has faces towards both.
      hidden[axis] = std::clamp(ends[axis] - cells_.shape(cell).share, 0.0,
                                std::min(rising[axis], falling[axis]));
    }
    return hidden;
  }

  bool is_plain_voxel(Index cell) const {
    int alike = 0;
    cells_.for_each_neighbour(cell, [&](Index other, int side) {
      const double ratio =
          model_.materials.along(other, side / 2) / model_.materials.along(cell, side / 2);
      alike += ratio > 0.9 && ratio < 1.1 ? 1 : 0;
    });
    return alike == 6;
  }

  /// The greatest error, its energy, and the field's own energy, in W K. A bend u'' leaves the
  /// neighbours h^2 u'' / 2 from the fit, and puts a straight line off by a quarter of that.
  Vec3 judge(Index cell, const Temperatures& temperatures) const {
    const double own = temperatures[model_.solid.site_of(cell)];
    GradientFit fit;
    Vec3 sum;
    double spent = 0;
    double steepest = 0;
    model_.for_each_link(cell,
                         [&](Index site, const Vec3& offset, double width, double conductivity) {
                           const double difference = temperatures[site] - own;
                           steepest = std::max(steepest, std::abs(difference));
                           fit.add(offset, width * conductivity);
                           sum += width * conductivity * difference * offset;
                           spent += width * conductivity * difference * difference *
                                    (site < model_.solid.site_of(0) ? 1 : 0.5);
                         });
    const double metres = model_.solid.domain().metres();
    if (cells_.are_voxels() && !is_plain_voxel(cell)) {
      return {0, 0, metres * spent};
    }
    const Vec3 gradient = fit.solver(thinnest_span)(sum);
    Vec3 misses;
    model_.for_each_link(
        cell, [&](Index site, const Vec3& offset, double width, double conductivity) {
          const double miss = temperatures[site] - own - dot(gradient, offset);
          misses += width * Vec3{1, std::abs(miss), conductivity * miss * miss / 6};
        });
    if (std::ranges::any_of(
            fronts_, [&](double level) { return std::abs(level - own) <= 2.5 * steepest; })) {
      misses = {misses.x, 0, front_share * misses.z};
    }
    for (int axis = 0; axis < 3 && !doubts_.empty(); ++axis) {
      const double drop =
          cells_.keys[cell].size() * dot(gradient, cells_.tree.lattice().axes[axis]);
      misses.z += doubts_[cell][axis] * model_.materials.along(cell, axis) * cells_.width(cell) *
                  drop * drop;
    }
    return {misses.x > 0 ? 0.75 * misses.y / misses.x : 0, metres * misses.z, metres * spent};
  }

  const SolidModel& model_;
  std::vector<double> fronts_;
  const SolidCells& cells_;
  Scrutiny scrutiny_;
  /// By cell and axis: the share of its cube's conductance that is in doubt.
  RawVector<Vec3> doubts_;
  /// Those of the last reading.
  std::vector<Index> blocks_;
};

}  // namespace

std::unique_ptr<ErrorGauge> make_cell_gauge(const SolidModel& model, const Problem& problem,
                                            Scrutiny scrutiny) {
  std::vector<double> fronts;
  for (const MaterialProperties& layer : problem.material.layers) {
    if (layer.latent_heat && !layer.latent_heat->value.is_like(0.0) && !problem.time.steady) {
      fronts.insert(fronts.end(), {layer.latent_heat->solidus, layer.latent_heat->liquidus});
    }
  }
  return std::make_unique<CellGauge>(model, std::move(fronts), scrutiny);
}

}  // namespace surfheat
