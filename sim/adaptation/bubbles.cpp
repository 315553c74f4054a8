#include "sim/adaptation/bubbles.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "core/parallel_scan.hpp"
#include "sim/adaptation/scan_bumps.hpp"

namespace surfheat {
namespace {

/// A sample has too few cells to share out in the usual chunks.
constexpr std::size_t cells_in_a_task = 1024;
constexpr int on_a_condition = ErrorModel::on_line | ErrorModel::fixed;

/// The cell's k d, from the identity of the cotangents.
double conductance_of(const ErrorModel::Cell& cell) {
  const auto [a, b, c] = std::array<double, 3>{cell.weights[0], cell.weights[1], cell.weights[2]};
  return 2 * std::sqrt(std::max(a * b + b * c + c * a, 1e-14 * (a * a + b * b + c * c)));
}

/// For a symmetric matrix, by its diagonal and the entries that face it.
Vec3 solution_of(const Vec3& diagonal, const Vec3& off, const Vec3& right) {
  const Vec3 first{diagonal.x, off.z, off.y};
  const Vec3 second{off.z, diagonal.y, off.x};
  const Vec3 third{off.y, off.x, diagonal.z};
  const double determinant = dot(first, cross(second, third));
  return determinant > 0 ? Vec3{dot(right, cross(second, third)), dot(first, cross(right, third)),
                                dot(first, cross(second, right))} /
                               determinant
                         : Vec3{};
}

}  // namespace

Bubbles::Bubbles(const ErrorModel& model, std::span<const Index> row_of_unknown,
                 const std::vector<float>& counts)
    : model_(model) {
  const auto block_of = [&](Index unknown) {
    return row_of_unknown[unknown] / ErrorModel::block_rows;
  };
  // The rows of the blocks come first, in order, and then the vertices around them.
  std::vector<Index> starts(counts.size());
  Index inner = 0;
  for (std::size_t block = 0; block < counts.size(); ++block) {
    starts[block] = inner;
    inner += counts[block] > 0 ? ErrorModel::block_rows : 0;
  }
  unknowns_.assign(inner, 0);
  counts_.assign(inner, 0);
  std::pmr::monotonic_buffer_resource nodes;
  std::pmr::unordered_map<Index, Index> outer(inner / 8, &nodes);
  const auto number = [&](Index unknown) {
    const Index block = block_of(unknown);
    const Index own = counts[block] > 0
                          ? starts[block] + row_of_unknown[unknown] % ErrorModel::block_rows
                          : outer.try_emplace(unknown, inner + count_of(outer)).first->second;
    if (own == count_of(unknowns_)) {
      unknowns_.emplace_back();
      counts_.emplace_back();
    }
    unknowns_[own] = unknown;
    counts_[own] = counts[block];
    return own;
  };
  const std::vector<Index> blocks =
      indices_where(count_of(counts), [&](Index block) { return counts[block] > 0; });
  const Buckets<PickedCell> picked =
      pick_cells(model.cells.processor(), model.cells, model.cells_of_block, blocks);
  cells_.reserve(picked.item_count());
  triangles_.reserve(picked.item_count());
  for (Index i = 0; i < count_of(blocks); ++i) {
    const Index block = blocks[i];
    for (const PickedCell& cell : picked[i]) {
      const Triangle& vertices = cell.vertices;
      if (std::ranges::none_of(vertices, [&](Index each) {
            return block_of(each) < block && counts[block_of(each)] > 0;
          })) {
        cells_.push_back(cell);
        triangles_.push_back({number(vertices[0]), number(vertices[1]), number(vertices[2])});
      }
    }
  }

  for (const Index unknown : unknowns_) {
    roles_.push_back(model.roles[unknown]);
  }
  cell_counts_ = tabulate(size(), [&](Index i) {
    const auto [a, b, c] = triangles_[i];
    return std::min({counts_[a], counts_[b], counts_[c]});
  });
  areas_.resize(unknowns_.size());
  for (Index i = 0; i < size(); ++i) {
    for (const Index vertex : triangles_[i]) {
      areas_[vertex] += cells_[i].area / 3;
    }
  }
  // By area, so that uneven slivers side by side get what their own loads cancel.
  const EdgeRings& rings = rings_.emplace(count_of(unknowns_), triangles_);
  const RawVector<double> claims =
      tabulate(size(), [&](Index i) { return conductance_of(cells_[i]) * cells_[i].area; });
  shares_ = tabulate(rings.side_count(), [&](Index side) {
    double sum = 0;
    rings.around(side, [&](Index each) { sum += claims[each / 3]; });
    return sum > 0 ? claims[side / 3] / sum : 0;
  });
  flows_.resize(shares_.size());
  heights_.resize(shares_.size());
  errors_.resize(cells_.size());
  find_bumps();
}

void Bubbles::find_bumps() {
  if (!model_.bumps) {
    const RawVector<double> angles = tabulate(rings_->side_count(), [&](Index side) {
      const ErrorModel::Cell& cell = cells_[side / 3];
      return std::atan2(conductance_of(cell) / 2, cell.weights[side % 3]);
    });
    bumps_ = scan_bumps(triangles_, *rings_, angles, areas_);
  } else if (!model_.bumps->empty()) {
    for (const Index unknown : unknowns_) {
      bumps_.push_back((*model_.bumps)[unknown]);
    }
  }
}

// A cell answers to its neighbours' flows too, so the greatest drop among those counts.
std::vector<double> Bubbles::roughness() const {
  std::vector<double> kelvins(bumps_.size());
  for (const auto& [a, b, c] : std::span(triangles_).first(bumps_.empty() ? 0 : cells_.size())) {
    const auto [low, high] = std::minmax({values_[a], values_[b], values_[c]});
    for (const Index vertex : {a, b, c}) {
      kelvins[vertex] = std::max(kelvins[vertex], bumps_[vertex] * (high - low));
    }
  }
  return kelvins;
}

Bubbles::CellError Bubbles::CellError::beyond(double roughness) const {
  if (!(roughness > 0)) {
    return *this;
  }
  const double share = std::isinf(kelvins) || kelvins <= roughness ? 0 : 1 - roughness / kelvins;
  return {share > 0 ? share * kelvins : 0, share * share * energy};
}

void Bubbles::find_flows(const Temperatures& temperatures) {
  values_.resize(unknowns_.size());
  parallel_for(values_.size(), [&](std::size_t i) {
    values_[i] = temperatures.scale.unit *
                 temperatures.stored_by_row[temperatures.row_of_unknown[unknowns_[i]]];
  });
  outflows_.assign(unknowns_.size(), 0);
  for (Index i = 0; i < size(); ++i) {
    const std::array<float, 3>& weights = cells_[i].weights;
    const auto [a, b, c] = triangles_[i];
    const double bc = weights[0] * (values_[b] - values_[c]);
    const double ca = weights[1] * (values_[c] - values_[a]);
    const double ab = weights[2] * (values_[a] - values_[b]);
    outflows_[a] += flows_[3 * i + 0] = ab - ca;
    outflows_[b] += flows_[3 * i + 1] = bc - ab;
    outflows_[c] += flows_[3 * i + 2] = ca - bc;
  }
}

// A vertex on a condition takes heat along a line too, so it has the source of its free neighbours.
void Bubbles::find_sources() {
  const auto is_free = [&](Index vertex) {
    return !has(vertex, on_a_condition) && counts_[vertex] > 0 && areas_[vertex] > 0;
  };
  std::vector<double> neighbours(unknowns_.size());
  sources_.resize(unknowns_.size());
  for (Index vertex = 0; vertex < count_of(sources_); ++vertex) {
    sources_[vertex] = is_free(vertex) ? outflows_[vertex] / areas_[vertex] : 0;
  }
  for (const Triangle& triangle : triangles_) {
    if ((roles_[triangle[0]] | roles_[triangle[1]] | roles_[triangle[2]]) == 0) {
      continue;
    }
    for (const Index vertex : triangle) {
      for (const Index other : triangle) {
        if (has(vertex, on_a_condition) && is_free(other)) {
          sources_[vertex] += outflows_[other];
          neighbours[vertex] += areas_[other];
        }
      }
    }
  }
  for (Index vertex = 0; vertex < count_of(sources_); ++vertex) {
    if (has(vertex, on_a_condition)) {
      sources_[vertex] =
          neighbours[vertex] > 0 ? sources_[vertex] / neighbours[vertex] : std::nan("");
    }
  }
}

// The bubble of a side has a third of the area as its integral, and two thirds of the side's length
// along it. The flow out across that side is -2 times what the cell takes from the facing corner.
double Bubbles::solve(Index i) {
  const ErrorModel::Cell& cell = cells_[i];
  const Triangle& vertices = triangles_[i];
  std::array<double, 3> sources{sources_[vertices[0]], sources_[vertices[1]],
                                sources_[vertices[2]]};
  const double* known =
      std::ranges::find_if(sources, [](double each) { return !std::isnan(each); });
  if (known == sources.end()) {
    std::fill_n(&heights_[3 * i + 0], 3, 0);
    return HUGE_VAL;
  }
  std::ranges::replace_if(sources, [](double each) { return std::isnan(each); }, double{*known});

  const double sum = double{cell.weights[0]} + cell.weights[1] + cell.weights[2];
  Vec3 off{-cell.weights[0], -cell.weights[1], -cell.weights[2]};
  Vec3 residuals;
  double lumping = 0;
  for (int k = 0; k < 3; ++k) {
    const Index side = 3 * i + k;
    const int from = (k + 1) % 3;
    const int to = (k + 2) % 3;
    lumping -= cell.area / 12 * (sources[from] - sources[to]) *
               (values_[vertices[from]] - values_[vertices[to]]);
    const auto both_ends = [&](int roles) {
      return has(vertices[from], roles) && has(vertices[to], roles);
    };
    if (both_ends(ErrorModel::fixed)) {
      off[from] = off[to] = 0;
      continue;
    }
    double jump = 0;
    if (!both_ends(on_a_condition)) {
      rings_->around(side, [&](Index each) { jump += flows_[each]; });
    }
    residuals[k] = cell.area / 6 * (sources[from] + sources[to]) + 4.0 / 3 * shares_[side] * jump;
  }
  const Vec3 heights = 3.0 / 8 * solution_of({sum, sum, sum}, off, residuals);
  for (int k = 0; k < 3; ++k) {
    heights_[3 * i + k] = heights[k];
  }
  return model_.scale * (dot(heights, residuals) + std::max(lumping, 0.0));
}

double Bubbles::estimate(const Temperatures& temperatures) {
  find_flows(temperatures);
  find_sources();
  const auto solve_cell = [&](Index i) { errors_[i].energy = count(i) > 0 ? solve(i) : 0; };
  parallel_for(size(), solve_cell, cells_in_a_task);
  const std::vector<double> rough = roughness();
  const auto find_height = [&](Index i) {
    CellError& error = errors_[i];
    error.kelvins = 0;
    for (Index side = 3 * i; side < 3 * i + 3 && count(i) > 0; ++side) {
      double height = 0;
      double share = 0;
      rings_->around(side, [&](Index each) {
        if (count(each / 3) > 0) {
          height += shares_[each] * heights_[each];
          share += shares_[each];
        }
      });
      error.kelvins = std::max(error.kelvins, share > 0 ? std::abs(height) / share : 0);
    }
    if (std::isinf(error.energy)) {
      error = {HUGE_VAL, 0};
    } else if (!rough.empty()) {
      const auto [a, b, c] = triangles_[i];
      error = error.beyond(std::max({rough[a], rough[b], rough[c]}));
    }
  };
  parallel_for(size(), find_height, cells_in_a_task);
  return model_.scale / 2 * parallel_sum(outflows_.size(), [&](std::size_t i) {
           return counts_[i] * std::abs(outflows_[i]);
         });
}

}  // namespace surfheat
