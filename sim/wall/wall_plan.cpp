#include "sim/wall/wall_plan.hpp"

#include <algorithm>

namespace surfheat {
namespace {

/// The triangles that a region has any of.
BoolArray faces_touched(const Domain& domain, const Condition& condition) {
  const Region& region = *domain.find_region(condition.region);
  return bools_at(domain.mesh().triangles.size(), region.triangles);
}

/// A face meets one fluid and one sky, and a load would do nothing on a face that is held.
bool must_be_opposite(const Domain& domain, const Condition& first, const Condition& second) {
  const bool are_alike = first.type == second.type && has_ambient(first);
  const bool is_held = first.type == ConditionType::fixed && second.type != ConditionType::fixed;
  if (!are_alike && !is_held) {
    return false;
  }
  const BoolArray own = faces_touched(domain, first);
  const BoolArray other = faces_touched(domain, second);
  return any_true(own && other) && (are_alike || !any_true(other && !own));
}

/// Returns the conditions that are on one side of some faces.
std::vector<Index> place_as_named(const Domain& domain, const Problem& problem, WallPlan& plan) {
  std::vector<Index> one_sided;
  for (const Condition& condition : problem.conditions) {
    const bool is_on_faces =
        !acts_inside(condition) && domain.find_region(condition.region)->has_area();
    if (is_on_faces && condition.sides == 1) {
      one_sided.push_back(count_of(plan.places));
    }
    const bool is_clamp = condition.type == ConditionType::fixed && !condition.side;
    plan.places.push_back(!is_on_faces || is_clamp           ? WallPlace::throughout
                          : condition.sides == 2             ? WallPlace::both_faces
                          : condition.side == WallSide::back ? WallPlace::back
                                                             : WallPlace::front);
  }
  return one_sided;
}

// Radiation from a face that is held still warms others, and the exchange has placed it already.
void choose_places(const Domain& domain, const Problem& problem,
                   const std::vector<RawVector<double>>& front_shares, WallPlan& plan) {
  const std::vector<Index> one_sided = place_as_named(domain, problem, plan);
  for (const Index i : one_sided) {
    for (const Index j : one_sided) {
      const Condition& first = problem.conditions[i];
      const Condition& second = problem.conditions[j];
      const bool is_placed = !front_shares[j].empty() &&
                             (!front_shares[i].empty() || first.type == ConditionType::fixed);
      if (i == j || is_placed || (first.side && second.side) ||
          !must_be_opposite(domain, first, second)) {
        continue;
      }
      if (const std::optional<WallSide> named = first.side ? first.side : second.side) {
        plan.places[first.side ? j : i] =
            named == WallSide::front ? WallPlace::back : WallPlace::front;
      } else {
        plan.doubts.push_back({i, j});
      }
    }
  }
}

}  // namespace

WallPlan plan_wall(const Domain& domain, const Problem& problem, const Cells& cells,
                   const TriangleMaterials& materials, const TriangleValues& conductivities,
                   int layers, const std::vector<RawVector<double>>& front_shares) {
  WallPlan plan;
  const bool is_judged = problem.material.is_thermal && !problem.material.wall_layers &&
                         std::ranges::any_of(problem.conditions, [](const Condition& each) {
                           return each.type != ConditionType::fixed && !acts_inside(each);
                         });
  if (layers == 1 && !is_judged) {
    return plan;
  }
  choose_places(domain, problem, front_shares, plan);
  const auto across = [&](Index triangle) {
    const double ratio = materials.stretch.empty() ? 0 : norm(materials.stretch[triangle]);
    return conductivities[triangle] / (ratio > 0 ? ratio : 1) / materials.thickness[triangle];
  };
  const double metres = domain.metres();
  plan.conductances =
      cells.lumped([&](Index triangle) { return metres * metres * across(triangle); }).to_vector();
  return plan;
}

int first_wall_layers(const Problem& problem) {
  const bool holds_a_face = std::ranges::any_of(problem.conditions, [](const Condition& each) {
    return each.type == ConditionType::fixed && each.side;
  });
  return problem.material.wall_layers.value_or(holds_a_face ? fewest_wall_layers : 1);
}

}  // namespace surfheat
