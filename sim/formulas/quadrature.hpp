#pragma once

#include <algorithm>
#include <array>

#include "mesh/measures.hpp"
#include "sim/formulas/scan.hpp"

namespace surfheat {

/// A formula, integrated over a triangle.
struct TriangleIntegral {
  /// Of the formula times each corner's linear weight, over the triangle's area.
  Vec3 moments;
  /// Around what stands out from the bulk of the triangle, and by how much it does.
  Bounds feature;
  double contrast = 0;
  /// The least radius of any outline that it has.
  double bend_radius = HUGE_VAL;

  double mean() const { return moments.x + moments.y + moments.z; }
};

/// Integrates a formula of position over flat triangles, to about 1e-4 of the result. It cuts them
/// along its outlines, and halves them where it bends. It works from enclosures, so no spot or
/// band is too narrow for it. Where the formula is not finite, it counts as 0.
class Quadrature {
 public:
  explicit Quadrature(Bytecode code) : tree_(std::move(code)) {}

  const FormulaTree& tree() const { return tree_; }
  std::span<const Instruction> code() const { return tree_.code_of(tree_.root()); }
  bool uses(VariableSet some) const { return (tree_[tree_.root()].variables & some) != 0; }

  /// `at` gives the other variables. `scale` is about how much the formula varies on the
  /// whole surface. Nothing is halved after `most_pieces`, and only a few more are cut. Corners may
  /// coincide. `whole`, if known, is the integral of the size over the surface, divided by this
  /// triangle's area: it spares the work on a spot's tails.
  TriangleIntegral over(const std::array<Vec3, 3>& corners, const Variables& at, double scale = 1,
                        std::size_t most_pieces = 20'000, double whole = 0) const;

  /// What the formula may be within a box, and whether some switch may turn there.
  struct Outlook {
    Enclosure range;
    bool may_switch = false;
  };
  Outlook within(const VariableBox& box) const;

  /// Unlike `interpret`, it has room for a formula of any depth.
  double operator()(const Variables& at) const;

 private:
  FormulaTree tree_;
};

/// The `most_pieces` for each of so many triangles, so that all take about a second. The more there
/// are, the smaller each is, and the more their errors cancel.
inline std::size_t pieces_for_each(std::size_t triangles) {
  return std::clamp<std::size_t>(400'000 / (triangles + 1), 1, 50'000);
}

/// Around a triangle, with its own normal.
VariableBox box_around(const std::array<Vec3, 3>& corners, const Variables& at);
/// With any normal.
VariableBox box_around(const Bounds& bounds, Enclosure time, double temperature = 0);

}  // namespace surfheat
