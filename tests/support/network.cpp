#include "tests/support/network.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/fields.hpp"

namespace surfheat::test {
namespace {

using Values = std::vector<double>;

Values joined(std::initializer_list<Values> lists) {
  Values all;
  for (const Values& list : lists) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

}  // namespace

Network::Network(Index size, Index spokes, unsigned seed)
    : capacity(random_values(size, seed, 1, 2)), area(random_values(size, seed + 1, 1, 2)) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> conductance(0.01, 0.1);
  std::uniform_int_distribution<Index> vertex(0, size - 1);
  for (Index i = 0; i < 3 * size + spokes; ++i) {
    links.push_back({i < spokes ? 0 : vertex(random), vertex(random), conductance(random)});
  }
  capacity[0] += spokes;
  std::vector<Index> shuffled(size);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  std::ranges::shuffle(shuffled, random);
  pack_in(RowOrder(shuffled));
}

Network::Network(const TriangleMesh& mesh, unsigned seed)
    : capacity(random_values(mesh.points.size(), seed, 0.5, 1)),
      area(random_values(mesh.points.size(), seed + 1, 1, 2)) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> conductance(0.05, 0.2);
  const CotangentOperator cotangent = cotangent_operator(mesh);
  for (Index a = 0; a < mesh.vertex_count(); ++a) {
    for (const Neighbour& other : cotangent.neighbours[a]) {
      if (other.vertex < a) {
        links.push_back({a, other.vertex, conductance(random)});
        capacity[a] += links.back().conductance;
        capacity[other.vertex] += links.back().conductance;
      }
    }
  }
  pack_in(octree_order(mesh));
}

void Network::pack_in(const RowOrder& rows) {
  const Buckets<Neighbour> neighbours(count_of(capacity), [&](const auto& put) {
    for (const Link& link : links) {
      put(link.a, Neighbour{link.b, link.conductance});
      put(link.b, Neighbour{link.a, link.conductance});
    }
  });
  order = group_by_valence(rows, neighbours);
  packed = pack(neighbours, capacity, area, order);
}

void Network::fix_vertices(Index stride) {
  for (Index vertex = 0; vertex < count_of(capacity); vertex += stride) {
    packed.fixed_rows.push_back(order.row_of_vertex[vertex]);
  }
}

Field Network::upload(Backend& backend, const Values& values) const {
  Field field = backend.make_field();
  backend.upload(order.to_rows(values), field);
  return field;
}

Values Network::apply(const Values& u) const {
  Values rate(u.size());
  for (const auto& [a, b, conductance] : links) {
    rate[a] += conductance * (u[b] - u[a]) / capacity[a];
    rate[b] += conductance * (u[a] - u[b]) / capacity[b];
  }
  for (const Index row : packed.fixed_rows) {
    rate[order.vertex_of_row[row]] = 0;
  }
  for (std::size_t i = 0; i < loss.size(); ++i) {
    rate[i] -= loss[i] * u[i];
  }
  return rate;
}

// The slope of convection is the loss.
void Network::set_loss(Backend& backend) const {
  const PackedValue one = PackedValue::constant(1, {1, 1, "one"});
  PackedTerm convection{.law = Law::convection, .value = one, .ambient = one};
  for (Index row = 0; row < count_of(loss); ++row) {
    if (const Index vertex = order.vertex_of_row[row]; loss[vertex] > 0) {
      convection.rows.push_back(row);
      convection.weights.push_back(loss[vertex] * capacity[vertex]);
    }
  }
  Field rate = backend.make_field();
  backend.load_physics({.conditions = {convection}})
      ->rate({}, backend.make_field(), rate, Linearise::all);
}

Values Network::run_on(Backend& backend, const std::vector<Stage>& stages) const {
  if (!loss.empty()) {
    set_loss(backend);
  }
  Field current = upload(backend, random_values(capacity.size(), 1));
  Field previous = upload(backend, random_values(capacity.size(), 2));
  const Field forcing = upload(backend, random_values(capacity.size(), 3));
  const Field sum = upload(backend, random_values(capacity.size(), 4));
  backend.run_stages(stages, current, previous, forcing, sum);
  return joined({backend.download(current), backend.download(previous), backend.download(sum)});
}

Values Network::run_serially(const std::vector<Stage>& stages) const {
  Values current = random_values(capacity.size(), 1);
  Values previous = random_values(capacity.size(), 2);
  const Values forcing = random_values(capacity.size(), 3);
  Values sum = random_values(capacity.size(), 4);
  for (const Stage& stage : stages) {
    const Values rate = apply(current);
    for (std::size_t i = 0; i < rate.size(); ++i) {
      sum[i] += stage.summed * current[i];
      previous[i] = stage.current * current[i] + stage.previous * previous[i] +
                    stage.applied * rate[i] + stage.forcing * forcing[i];
    }
    std::swap(current, previous);
  }
  return joined({order.to_rows(current), order.to_rows(previous), order.to_rows(sum)});
}

}  // namespace surfheat::test
