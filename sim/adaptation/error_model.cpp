#include "sim/adaptation/error_model.hpp"

#include <algorithm>

#include "mesh/bool_array.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

bool has_jump(const Value& value) {
  const auto* formula = value.formula();
  return formula != nullptr && std::ranges::any_of(formula->code(), [](const Instruction& step) {
           return is_jump(step.opcode) || step.opcode == Opcode::atan2;
         });
}

bool answers_to_temperature(const Condition& condition) {
  return !is_source(condition) || is_reaction(condition);
}

}  // namespace

void ErrorModel::add_cells(const Domain& domain, const Problem& problem, const Cells& from,
                           const TriangleValues& conductivities, const TriangleValues& thickness) {
  BoolArray is_held;
  for (const Condition& condition : problem.conditions) {
    if (condition.type == ConditionType::fixed) {
      const BoolArray own = domain.find_region(condition.region)->whole_triangles(domain.mesh());
      is_held = is_held.size() > 0 ? BoolArray(is_held || own) : own;
    }
  }
  RawVector<std::uint8_t> held_cells;
  RawVector<std::uint8_t> fixed_vertices;
  if (is_held.size() > 0) {
    held_cells = from.by_cell([&](Index source) -> std::uint8_t { return is_held[source]; });
    fixed_vertices = tabulate(
        roles.size(), [&](std::size_t i) -> std::uint8_t { return (roles[i] & fixed) != 0; });
  }
  // Scaled, since a diffusivity may be too small for a float.
  scale = conductivities[0] * thickness[0];
  const RawVector<double> factors =
      from.by_cell([&](Index source) { return conductivities[source] * thickness[source] / scale; },
                   conductivities.is_uniform() && thickness.is_uniform());
  cells = make_error_cells(from.processor, from.triangles, from.stars.areas, factors, held_cells,
                           fixed_vertices);
}

void ErrorModel::add_conditions(const Domain& domain, const Problem& problem,
                                const std::vector<Index>& fixed_by,
                                const Buckets<Neighbour>& conductances) {
  roles.resize(fixed_by.size());
  std::vector<std::uint8_t> jumps;
  for (const Condition& condition : problem.conditions) {
    jumps.push_back(has_jump(condition.value) ? 1 : 0);
    if (condition.type == ConditionType::fixed || acts_inside(condition)) {
      continue;
    }
    for (const RegionEdge& edge : domain.find_region(condition.region)->edges) {
      roles[edge.vertices[0]] = roles[edge.vertices[1]] = on_line;
    }
  }
  const std::vector<Index> held = indices_where(problem.conditions.empty() ? 0 : count_of(roles),
                                                [&](Index i) { return fixed_by[i] != no_index; });
  Buckets<Neighbour> around = neighbours_of(conductances.items().processor(), conductances, held);
  around.leave_gpu();
  parallel_for(count_of(held), [&](Index i) {
    const Index vertex = held[i];
    const Index own = fixed_by[vertex];
    const Region& region = *domain.find_region(problem.conditions[own].region);
    const auto any_neighbour = [&](const auto& test) {
      return std::ranges::any_of(around[i], [&](const Neighbour& each) {
        return fixed_by[each.vertex] != no_index && test(fixed_by[each.vertex]);
      });
    };
    const bool is_junction =
        jumps[own] != 0 || any_neighbour([&](Index other) { return other != own; });
    const bool is_alone = !region.has_area() && region.edges.empty() &&
                          !any_neighbour([](Index /*other*/) { return true; });
    roles[vertex] =
        static_cast<std::uint8_t>(fixed | (is_junction ? may_jump : 0) | (is_alone ? alone : 0));
  });
  // In a steady state, what goes in by the others leaves by the one.
  const auto answering = std::ranges::count_if(problem.conditions, answers_to_temperature) +
                         std::ssize(problem.contacts);
  powers_matter = answering > (problem.time.steady ? 1 : 0);
}

void ErrorModel::add_contacts(const std::vector<PlacedContact>& contacts) {
  for (const PlacedContact& contact : contacts) {
    for (const Index vertex : contact.on_edges) {
      roles[vertex] |= on_line;
    }
    for (const auto& [difference, conductance, excess] : contact.links) {
      if (excess > 0) {
        terms.push_back({difference, excess, excess * conductance});
      }
    }
  }
}

// Along its layers a blend carries the gradient of the triangle, and across them the flux.
void ErrorModel::add_blends(const TriangleMesh& mesh, const std::vector<Blend>& blends) {
  for (const Blend& blend : blends) {
    const auto corners = mesh.corners(blend.triangle);
    const Vec3 area = area_vector(corners);
    const Vec3 normal = normalized(area);
    const double own = blend.own_conductance;
    const double excess = std::abs(own / blend.series_conductance - 1);
    const auto add = [&](const Vec3& direction, double kelvins, double conductance) {
      Term term{{}, kelvins, conductance};
      term.difference.unknowns.fill(mesh.triangles[blend.triangle][0]);
      // The slope along the direction, times the root of the area.
      for (int k = 0; k < 3; ++k) {
        term.difference.unknowns[k] = mesh.triangles[blend.triangle][k];
        term.difference.weights[k] =
            dot(cross(normal, corners[(k + 2) % 3] - corners[(k + 1) % 3]), direction) /
            (2 * std::sqrt(norm(area)));
      }
      if (conductance > 1e-4 * own && std::isfinite(conductance)) {
        terms.push_back(term);
      }
    };
    add(blend.across, excess, excess * own);
    add(cross(normal, blend.across), 0, std::abs(blend.parallel_conductance - own));
  }
}

// Around a point load the field goes on rising, with the logarithm of the distance.
void ErrorModel::add_unresolved(const TriangleMesh& mesh,
                                const std::vector<Unresolved>& unresolved) {
  for (const auto& [triangle, edge] : unresolved) {
    const double ratio = std::min(longest_side(mesh.corners(triangle)) / edge, 1e6);
    for (const Index vertex : mesh.triangles[triangle]) {
      float& shortfall = shortfalls[vertex];
      shortfall = std::max(shortfall, static_cast<float>(1 + 1.5 * std::log(ratio)));
    }
  }
}

void ErrorModel::sort_into_blocks(const RowOrder& order) {
  cells_of_block = cells_by_block(cells.processor(), cells, order.row_of_vertex, block_rows);
}

}  // namespace surfheat
