#pragma once

#include <array>
#include <vector>

#include "sim/formulas/enclosure.hpp"
#include "sim/formulas/tree.hpp"

namespace surfheat {

/// At a triangle's corners, the middles of the sides that face them, and its centroid.
using Samples = std::array<double, 7>;

/// The most that the others lie off the plane through the corners.
double bulge_of(const Samples& samples);

/// The branches that a switch may be on: -1 or 0 where it turns on a sign, or a whole number.
struct Branches {
  double first = -HUGE_VAL;
  double last = HUGE_VAL;
};

/// Each part of a formula over one flat triangle: sampled, and enclosed. Parts that are polynomials
/// of position up to the second degree are enclosed by their samples, which is tight at any angle
/// to the axes. A switch that stays on one branch is carried on along it, past any outline.
class PieceValues {
 public:
  struct Part {
    Samples values{};
    Enclosure range;
    /// In position; 3 stands for anything more.
    int degree = 0;
    /// Of a switch: the quantity whose sign, or whole part, picks its branch.
    Samples phase{};
    Enclosure phase_range;
    int phase_degree = 0;
    Branches branches{0, 0};
  };

  explicit PieceValues(const FormulaTree& tree) : tree_(tree), parts_(tree.size()) {}

  /// `at` gives the other variables, and `allowed` has an item for each node.
  void evaluate(const std::array<Vec3, 3>& corners, const Variables& at,
                const std::vector<Branches>& allowed);

  const Part& operator[](int node) const { return parts_[node]; }
  /// The innermost switch that may change its branch and matters, or -1.
  int open_switch() const { return open_switch(tree_.root()); }

 private:
  void evaluate_switch(int node, const Branches& allowed);
  void evaluate_operation(int node);
  int open_switch(int node) const;

  const FormulaTree& tree_;
  std::vector<Part> parts_;
};

}  // namespace surfheat
