#include "sim/formulas/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "sim/formulas/piece_values.hpp"

namespace surfheat {
namespace {

/// An outline is cut as a straight line once its phase bulges by less than this share of its
/// spread. That allows for a quadratic exactly, so any other phase must be straighter.
constexpr double straight = 0.015;
/// A value is summed once it bulges by less than this share of its size.
constexpr double smooth = 0.05;
/// A piece counts as holding at least this share of the whole integral.
constexpr double slight = 0.002;

/// The quadratic through the samples, at a point given by its weights.
double quadratic_at(const Samples& samples, const Vec3& weights) {
  double value = 0;
  for (int k = 0; k < 3; ++k) {
    value += samples[k] * weights[k] * (2 * weights[k] - 1) +
             4 * samples[3 + k] * weights[(k + 1) % 3] * weights[(k + 2) % 3];
  }
  return value;
}

/// The part of a triangle on which a linear function is negative, by the weights of its corners.
std::vector<Vec3> negative_part(const Vec3& at_corners) {
  std::vector<Vec3> polygon;
  for (int k = 0; k < 3; ++k) {
    const int next = (k + 1) % 3;
    Vec3 point;
    if (at_corners[k] < 0) {
      point[k] = 1;
      polygon.push_back(point);
    }
    if ((at_corners[k] < 0) != (at_corners[next] < 0)) {
      point[next] = at_corners[k] / (at_corners[k] - at_corners[next]);
      point[k] = 1 - point[next];
      polygon.push_back(point);
    }
  }
  return polygon;
}

class Integration {
 public:
  Integration(const FormulaTree& tree, const std::array<Vec3, 3>& corners, const Variables& at,
              double scale, double whole)
      : tree_(tree), corners_(corners), at_(at), scale_(scale), whole_(whole), values_(tree) {}

  /// The pieces that may hold most come first, so that the others can be weighed against them.
  TriangleIntegral run(std::size_t most_pieces) {
    pieces_.push({{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}, 1, no_index});
    while (!pieces_.empty()) {
      const Piece piece = pieces_.top();
      pieces_.pop();
      evaluate(piece);
      constexpr double least_share = 1e-15;
      const std::size_t count = pieces_.size() + summed_.size() + 1;
      may_halve_ = count < most_pieces;
      if (count >= 4 * most_pieces - 3 || piece.share < least_share || !divide(piece)) {
        add(piece);
      }
    }
    find_feature();
    return result_;
  }

 private:
  struct Piece {
    /// By the weights of the triangle's.
    std::array<Vec3, 3> corners;
    double share;
    /// The last of `cuts_` that it lies beside.
    Index cut;
    /// A bound on how much its values differ; once it is summed, their mean.
    double value = 0;

    bool operator<(const Piece& other) const { return share * value < other.share * other.value; }

    Vec3 at(const Vec3& weights) const {
      return weights.x * corners[0] + weights.y * corners[1] + weights.z * corners[2];
    }
  };

  struct Cut {
    int node;
    Branches branches;
    Index earlier;
  };

  std::array<Vec3, 3> points_of(const Piece& piece) const {
    std::array<Vec3, 3> points;
    std::ranges::transform(piece.corners, points.begin(), [&](const Vec3& weights) {
      return corners_[0] + weights.y * (corners_[1] - corners_[0]) +
             weights.z * (corners_[2] - corners_[0]);
    });
    return points;
  }

  void evaluate(const Piece& piece) {
    allowed_.assign(tree_.size(), {});
    for (Index i = piece.cut; i != no_index; i = cuts_[i].earlier) {
      Branches& allowed = allowed_[cuts_[i].node];
      allowed = {std::max(allowed.first, cuts_[i].branches.first),
                 std::min(allowed.last, cuts_[i].branches.last)};
    }
    values_.evaluate(points_of(piece), at_, allowed_);
  }

  /// Whether the samples show all there is, and bulge by no more than is allowed.
  static bool is_plain(const Samples& samples, const Enclosure& range, double allowed) {
    const auto [low, high] = std::ranges::minmax(samples);
    return bulge_of(samples) <= allowed && range.high - range.low <= 4 * (high - low) + allowed;
  }

  static bool is_straight(const PieceValues::Part& part) {
    const auto [low, high] = std::ranges::minmax(part.phase);
    const double share = part.phase_degree > 2 ? straight / 6 : straight;
    return is_plain(part.phase, part.phase_range, share * (high - low));
  }

  /// On the flank of a peak, samples that differ much can lie nearly in a plane by chance.
  bool is_smooth(const Piece& piece, const PieceValues::Part& part) const {
    const auto [low, high] = std::ranges::minmax(part.values);
    const double size = std::max({std::min(std::abs(part.values.back()), scale_), (high - low) / 4,
                                  slight * whole_ / piece.share});
    return is_plain(part.values, part.range, smooth * size);
  }

  /// Returns false if the piece can be summed as it is.
  bool divide(const Piece& piece) {
    const PieceValues::Part& whole = values_[tree_.root()];
    spread_ = std::min(whole.range.high - whole.range.low, std::numeric_limits<double>::max());
    if (!(spread_ > 1e-7 * scale_) || whole.degree == 0) {
      return false;
    }
    const int node = values_.open_switch();
    if (node < 0) {
      const bool is_done =
          whole.degree <= 2 || piece.share * spread_ <= 1e-5 * gross_ || is_smooth(piece, whole);
      return !is_done && halve(piece);
    }
    const PieceValues::Part& part = values_[node];
    if ((may_halve_ && !is_straight(part)) ||
        !std::isfinite(part.branches.last - part.branches.first)) {
      return halve(piece);
    }
    cut(piece, node);
    return true;
  }

  /// Across its longest side, so that slivers lose their length.
  bool halve(const Piece& piece) {
    if (!may_halve_) {
      return false;
    }
    const auto points = points_of(piece);
    const int k = std::ranges::max({0, 1, 2}, {}, [&](int side) {
      return squared_norm(points[(side + 1) % 3] - points[(side + 2) % 3]);
    });
    const Vec3 middle = 0.5 * (piece.corners[(k + 1) % 3] + piece.corners[(k + 2) % 3]);
    for (const int step : {1, 2}) {
      pieces_.push({{piece.corners[k], piece.corners[(k + step) % 3], middle},
                    piece.share / 2,
                    piece.cut,
                    spread_});
    }
    return true;
  }

  /// Along a line that leaves as much of the curved outline on one side as on the other.
  void cut(const Piece& piece, int node) {
    const PieceValues::Part& part = values_[node];
    const double level = std::floor((part.branches.first + part.branches.last) / 2) + 1;
    Vec3 line{part.phase[0] - level, part.phase[1] - level, part.phase[2] - level};
    for (int pass = 0; pass < 2; ++pass) {
      std::vector<Vec3> ends = negative_part(line);
      std::erase_if(ends, [](const Vec3& w) { return w.x == 1 || w.y == 1 || w.z == 1; });
      if (ends.size() == 2) {
        const double miss = (quadratic_at(part.phase, ends[0]) + quadratic_at(part.phase, ends[1]) +
                             4 * quadratic_at(part.phase, 0.5 * (ends[0] + ends[1]))) /
                                6 -
                            level;
        line += Vec3{miss, miss, miss};
        note_bend(piece, part.phase, ends);
      }
    }
    for (const bool is_below : {true, false}) {
      cuts_.push_back(
          {node, is_below ? Branches{.last = level - 1} : Branches{.first = level}, piece.cut});
      const std::vector<Vec3> polygon = negative_part(is_below ? line : -line);
      for (std::size_t i = 2; i < polygon.size(); ++i) {
        const double share = std::abs(dot(polygon[0], cross(polygon[i - 1], polygon[i])));
        if (share > 0) {
          pieces_.push({{piece.at(polygon[0]), piece.at(polygon[i - 1]), piece.at(polygon[i])},
                        share * piece.share,
                        count_of(cuts_) - 1,
                        spread_});
        }
      }
    }
  }

  /// From the sag of the outline under its chord.
  void note_bend(const Piece& piece, const Samples& phase, const std::vector<Vec3>& ends) {
    const auto [a, b, c] = points_of(piece);
    const Vec3 along = (ends[1].y - ends[0].y) * (b - a) + (ends[1].z - ends[0].z) * (c - a);
    const double slope = norm((phase[1] - phase[0]) * (c - a) - (phase[2] - phase[0]) * (b - a)) /
                         norm(cross(b - a, c - a));
    const double sag = std::abs(quadratic_at(phase, 0.5 * (ends[0] + ends[1])) -
                                (quadratic_at(phase, ends[0]) + quadratic_at(phase, ends[1])) / 2);
    if (sag > 1e-6 * slope * norm(along)) {
      result_.bend_radius = std::min(result_.bend_radius, squared_norm(along) * slope / (8 * sag));
    }
  }

  /// By the rule of degree 3 on these seven points.
  void add(const Piece& piece) {
    const Samples& samples = values_[tree_.root()].values;
    const auto value = [&](int i) { return std::isfinite(samples[i]) ? samples[i] : 0; };
    const Vec3 total = piece.corners[0] + piece.corners[1] + piece.corners[2];
    Vec3 moments = 9.0 / 60 * value(6) * total;
    for (int k = 0; k < 3; ++k) {
      moments += value(k) / 20 * piece.corners[k] + value(3 + k) / 15 * (total - piece.corners[k]);
    }
    result_.moments += piece.share * moments;
    summed_.push_back(piece);
    summed_.back().value = moments.x + moments.y + moments.z;
    gross_ += piece.share * std::min(std::abs(summed_.back().value), scale_);
  }

  /// The bulk is the median by area.
  void find_feature() {
    std::ranges::sort(summed_, {}, &Piece::value);
    auto median = summed_.begin();
    double below = median->share;
    while (below < 0.5 && median + 1 != summed_.end()) {
      below += (++median)->share;
    }
    const double bulk = median->value;
    result_.contrast = std::max(bulk - summed_.front().value, summed_.back().value - bulk);
    for (const Piece& piece : summed_) {
      if (std::abs(piece.value - bulk) > 0.1 * result_.contrast) {
        for (const Vec3& point : points_of(piece)) {
          result_.feature.include(point);
        }
      }
    }
  }

  const FormulaTree& tree_;
  const std::array<Vec3, 3>& corners_;
  const Variables& at_;
  double scale_;
  double whole_;
  PieceValues values_;
  std::vector<Branches> allowed_;
  std::priority_queue<Piece> pieces_;
  std::vector<Piece> summed_;
  std::vector<Cut> cuts_;
  TriangleIntegral result_;
  /// Of the piece in hand.
  double spread_ = 0;
  bool may_halve_ = true;
  /// The integral of the size so far.
  double gross_ = 0;
};

}  // namespace

TriangleIntegral Quadrature::over(const std::array<Vec3, 3>& corners, const Variables& at,
                                  double scale, std::size_t most_pieces, double whole) const {
  return Integration(tree_, corners, at, scale, whole).run(most_pieces);
}

Quadrature::Outlook Quadrature::within(const VariableBox& box) const {
  thread_local std::vector<Outlook> parts;
  parts.resize(tree_.size());
  for (int node = 0; node < tree_.size(); ++node) {
    const auto& [step, operands, first, variables] = tree_[node];
    if (operand_count(step.opcode) == 0) {
      parts[node] = {enclose_leaf(step, box)};
      continue;
    }
    Operands ranges;
    bool may_switch = false;
    for (int i = 0; i < operand_count(step.opcode); ++i) {
      ranges[i] = parts[operands[i]].range;
      may_switch = may_switch || parts[operands[i]].may_switch;
    }
    const Enclosure range = enclose(step.opcode, ranges);
    parts[node] = {range, !range.is_point() && (may_switch || (is_switch(step.opcode) &&
                                                               !branch_of(step.opcode, ranges)))};
  }
  return parts.back();
}

double Quadrature::operator()(const Variables& at) const {
  thread_local std::vector<double> values;
  values.resize(tree_.size());
  for (int node = 0; node < tree_.size(); ++node) {
    const auto& [step, operands, first, variables] = tree_[node];
    const auto [a, b, c] = operands;
    switch (operand_count(step.opcode)) {
      case 0:
        values[node] = bytecode::load(step, at);
        break;
      case 1:
        values[node] = bytecode::apply(step.opcode, values[a]);
        break;
      case 2:
        values[node] = bytecode::apply(step.opcode, values[a], values[b]);
        break;
      default:
        values[node] = bytecode::select(values[a], values[b], values[c]);
    }
  }
  return values.back();
}

VariableBox box_around(const std::array<Vec3, 3>& corners, const Variables& at) {
  VariableBox box = box_around(bounds_of(corners), {at.time, at.time}, at.temperature);
  for (int axis = 0; axis < 3; ++axis) {
    box[3 + axis] = {at.normal[axis], at.normal[axis]};
  }
  return box;
}

VariableBox box_around(const Bounds& bounds, Enclosure time, double temperature) {
  const auto [low, high] = bounds;
  return {{{low.x, high.x},
           {low.y, high.y},
           {low.z, high.z},
           {-1, 1},
           {-1, 1},
           {-1, 1},
           time,
           {temperature, temperature}}};
}

}  // namespace surfheat
