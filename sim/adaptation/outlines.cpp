#include "sim/adaptation/outlines.hpp"

#include <algorithm>

#include "mesh/imprint.hpp"
#include "sim/formulas/building.hpp"
#include "sim/regions/names.hpp"

namespace surfheat {
namespace {

/// Comparisons of position, each once.
class OutlineList {
 public:
  void add_those_in(std::span<const Instruction> code) {
    const FormulaTree tree({code.begin(), code.end()});
    for (int node = 0; node < tree.size(); ++node) {
      const auto& [step, operands, first, variables] = tree[node];
      if (step.opcode < Opcode::less || step.opcode > Opcode::greater_equal || variables == 0 ||
          (variables & ~position_variables) != 0) {
        continue;
      }
      // abs(a) < b has two outlines, so that a band is seen however narrow it is.
      if (const FormulaTree::Node& left = tree[operands[0]]; left.step.opcode == Opcode::abs) {
        const build::Code inner = tree.code_of(left.operands[0]);
        add(build::apply(step.opcode, {inner, tree.code_of(operands[1])}));
        add(build::apply(step.opcode,
                         {build::apply(Opcode::negate, {inner}), tree.code_of(operands[1])}));
      } else {
        add({tree.code_of(node).begin(), tree.code_of(node).end()});
      }
    }
  }

  const std::vector<Bytecode>& all() const { return all_; }

 private:
  void add(Bytecode code) {
    if (std::ranges::none_of(all_,
                             [&](const Bytecode& each) { return is_same_code(each, code); })) {
      all_.push_back(std::move(code));
    }
  }

  std::vector<Bytecode> all_;
};

std::vector<const Region*> regions_with_a_kink(const Domain& domain, const Problem& problem) {
  std::vector<const Region*> regions;
  const Material all = problem.all_materials();
  regions.reserve(all.layers.size());
  for (const MaterialProperties& layer : all.layers) {
    regions.push_back(domain.find_region(layer.region));
  }
  for (const Condition& condition : problem.conditions) {
    if (condition.type == ConditionType::fixed) {
      regions.push_back(domain.find_region(condition.region));
    }
  }
  return regions;
}

OutlineList outlines_in_formulas(const Material& material) {
  OutlineList outlines;
  for (const MaterialProperties& layer : material.layers) {
    for (const Value* value : {layer.conduction ? std::get_if<Value>(&*layer.conduction) : nullptr,
                               layer.thickness ? &*layer.thickness : nullptr}) {
      if (const auto* formula = value != nullptr ? value->formula() : nullptr) {
        outlines.add_those_in(formula->code());
      }
    }
  }
  return outlines;
}

}  // namespace

std::optional<Surface> with_outlines(const Domain& domain, const Problem& problem, Index pinned) {
  const CleanMesh& clean = domain.clean();
  OutlineList outlines = outlines_in_formulas(problem.all_materials());
  const std::size_t of_formulas = outlines.all().size();
  std::vector<Cover> crossed(domain.surface().mesh.triangles.size(), Cover::outside);
  for (const Region* region : regions_with_a_kink(domain, problem)) {
    for (const RegionPart& part : region->parts) {
      outlines.add_those_in(part.condition);
      crossed[clean.source_triangle[part.triangle]] = Cover::crossed;
    }
  }
  // Each takes a pass over the mesh. Without them, the mesh is only refined further.
  constexpr std::size_t most_outlines = 500;
  if (outlines.all().empty() || outlines.all().size() > most_outlines) {
    return std::nullopt;
  }

  // A cut closer to a vertex would leave an edge short enough to set the cost of a run.
  OutlinedSurface outlined{domain.surface(), {std::move(crossed)}, {}, 0.02};
  const TriangleMesh& mesh = outlined.surface.mesh;
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const Index unknown = clean.vertex_of[vertex];
    outlined.pinned.push_back(vertex < pinned || unknown == no_index ||
                              domain.multiplicity(unknown) > 1);
  }
  for (std::size_t i = 0; i < outlines.all().size(); ++i) {
    const Quadrature outline(outlines.all()[i]);
    std::vector<Cover> covers = imprint(
        outlined,
        [&](const Place& place, bool /*exactly*/) {
          return bytecode::is_true(outline({place.position(mesh)}));
        },
        [&](Index triangle) {
          return i < of_formulas || outlined.covers[0][triangle] == Cover::crossed;
        });
    outlined.covers.push_back(std::move(covers));
  }
  return std::move(outlined.surface);
}

std::vector<Unresolved> unresolved_regions(const Domain& domain, const Problem& problem,
                                           double tolerance) {
  const TriangleMesh& mesh = domain.mesh();
  std::vector<Unresolved> unresolved;
  for (const std::string& name : region::names_that_act(problem)) {
    const Region& region = *domain.find_region(name);
    const bool is_fixed = std::ranges::any_of(problem.conditions, [&](const Condition& condition) {
      return condition.region == name && condition.type == ConditionType::fixed;
    });
    // A fixed spot draws heat by the logarithm of its size, so none is too small to matter.
    std::ranges::copy(unresolved_parts(mesh, region, is_fixed), std::back_inserter(unresolved));
    const double allowed = (is_fixed ? tolerance : 0.5) * region.length(mesh);
    for (const RegionEdge& edge : region.edges) {
      const double length = norm(mesh.points[edge.vertices[0]] - mesh.points[edge.vertices[1]]);
      if (!edge.condition.empty() && (edge.shares[0] + edge.shares[1]) * length > allowed) {
        unresolved.push_back({edge.triangle, allowed});
      }
    }
  }
  return unresolved;
}

}  // namespace surfheat
