#pragma once

#include <memory>

#include "sim/assembly/cells.hpp"
#include "sim/assembly/constrained_edges.hpp"

namespace surfheat {

/// Makes a domain's cells, unless its SetupMemory has them from a run with the same rules.
class Triangulator {
 public:
  enum class Use { conduction, loads };

  Triangulator(const Domain& domain, Processor processor)
      : domain_(domain), processor_(processor) {}

  /// `rules.is_border` asks `borders`, or is unset if there are none.
  std::shared_ptr<const Cells> cells(Use use, const FlipRules& rules,
                                     const ConstrainedEdges& borders);

 private:
  std::shared_ptr<const Cells> make(const FlipRules& rules) const;

  const Domain& domain_;
  Processor processor_;
};

}  // namespace surfheat
