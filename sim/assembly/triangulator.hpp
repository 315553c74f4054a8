#pragma once

#include <memory>
#include <optional>

#include "sim/assembly/cells.hpp"
#include "sim/assembly/constrained_edges.hpp"

namespace surfheat {

/// Makes a domain's cells, unless its SetupMemory has them from a run with the same rules.
class Triangulator {
 public:
  enum class Use { conduction, loads };

  explicit Triangulator(const Domain& domain) : domain_(domain) {}

  /// `rules.is_border` asks `borders`, or is unset if there are none.
  std::shared_ptr<const Cells> cells(Use use, const FlipRules& rules,
                                     const ConstrainedEdges& borders);

  /// Frees what only a further call would need.
  void finish() { rings_.reset(); }

 private:
  std::shared_ptr<const Cells> make(const FlipRules& rules);

  const Domain& domain_;
  std::optional<EdgeRings> rings_;
};

}  // namespace surfheat
