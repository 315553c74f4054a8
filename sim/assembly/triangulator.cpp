#include "sim/assembly/triangulator.hpp"

#include <algorithm>

#include "sim/setup_memory.hpp"

namespace surfheat {

/// Cells, with a copy of all that they were made from but the mesh.
struct CellCache {
  std::vector<std::array<double, 3>> lengths;
  ConstrainedEdges borders;
  std::vector<bool> uninsulated;
  std::vector<bool> fixed;
  std::shared_ptr<const Cells> cells;
};

std::shared_ptr<const Cells> Triangulator::cells(Use use, const FlipRules& rules,
                                                 const ConstrainedEdges& borders) {
  // A GPU makes them anew in less time than it would be worth the memory to save.
  if (domain_.memory() == nullptr || processor_.is_gpu()) {
    return make(rules);
  }
  // This stops compiling if there is ever another rule to compare.
  const auto& [lengths, is_border, uninsulated, fixed] = rules;
  std::shared_ptr<const CellCache>& kept = domain_.memory()->cells.at(static_cast<int>(use));
  if (!kept || !std::ranges::equal(kept->lengths, lengths) || kept->borders != borders ||
      kept->uninsulated != uninsulated || kept->fixed != fixed) {
    kept.reset();
    kept = std::make_shared<const CellCache>(
        CellCache{{lengths.begin(), lengths.end()}, borders, uninsulated, fixed, make(rules)});
  }
  return kept->cells;
}

std::shared_ptr<const Cells> Triangulator::make(const FlipRules& rules) const {
  const MeshView& placed = domain_.placed(processor_);
  return std::make_shared<const Cells>(domain_.mesh(), placed, domain_.rings(processor_), rules);
}

}  // namespace surfheat
