#include "sim/assembly/survey.hpp"

#include <unordered_map>

#include "mesh/bool_array.hpp"
#include "sim/extremes.hpp"

namespace surfheat {
namespace {

/// Of the formula's spread: how far a triangle's moments may be from those of its corners' values.
constexpr double negligible = 0.01;

enum class Run : std::uint8_t { constant, smooth, suspect };

bool jumps(const Quadrature& formula) {
  return formula.uses(normal_variables) ||
         std::ranges::any_of(formula.code(), is_jump, &Instruction::opcode);
}

class Surveyor {
 public:
  Surveyor(const Footprint& footprint, const Quadrature& formula, const Variables& at,
           bool wants_integrals)
      : wants_integrals_(wants_integrals),
        footprint_(footprint),
        domain_(footprint.domain()),
        mesh_(domain_.mesh()),
        formula_(formula),
        at_(at),
        normals_(formula.uses(normal_variables) ? &domain_.normals() : nullptr) {}

  Survey run(const KnownValues& known = {}) {
    found_.values = tabulate(mesh_.vertex_count(), [&](Index vertex) {
      return known.at_vertices.empty() ? value_at_vertex(domain_, formula_, vertex, at_)
                                       : known.at_vertices[vertex];
    });
    const auto [lowest, highest] =
        extremes_over(mesh_.vertex_count(), [&](Index i) { return found_.values[i]; });
    spread_ = std::max(highest - lowest, 0.0);
    scale_ = std::max(spread_, 1e-300);
    if (!wants_integrals_ && is_noise()) {
      return std::move(found_);
    }
    judge_runs();

    if (known.bulges != nullptr && !known.bulges->empty()) {
      bulges_ = known.bulges->data();
    }
    std::vector<std::uint8_t> is_suspect(footprint_.size());
    const Vec3 sums = parallel_sum(footprint_.size(), [&](Index i) {
      if (!wants_integrals_ && is_surely_plain(i)) {
        return Vec3{};
      }
      const Footprint::Element element = footprint_[i];
      const std::optional<double> mean = element.measure > 0 ? plain_mean(i, element) : 0;
      is_suspect[i] = mean ? 0 : 1;
      return element.measure * Vec3{mean.value_or(0), std::abs(mean.value_or(0))};
    });
    found_.total = sums.x;
    found_.gross = sums.y;
    integrate(indices_where(footprint_.size(), [&](Index i) { return is_suspect[i] != 0; }));
    return std::move(found_);
  }

 private:
  std::span<const Triangle> triangles_of(Index run) const {
    const std::span rest = std::span(mesh_.triangles).subspan(std::size_t{run_of_triangles} * run);
    return rest.first(std::min<std::size_t>(rest.size(), run_of_triangles));
  }

  Quadrature::Outlook outlook_of(Index run) const {
    VariableBox box = box_around(domain_.runs()[run], {at_.time, at_.time}, at_.temperature);
    if (normals_ != nullptr) {
      Bounds directions;
      for (Index i = 0; i < count_of(triangles_of(run)); ++i) {
        directions.include(normals_->of_triangle(run * run_of_triangles + i));
      }
      for (int axis = 0; axis < 3; ++axis) {
        box[3 + axis] = {directions.min[axis], directions.max[axis]};
      }
    }
    return formula_.within(box);
  }

  void judge_runs() {
    const Index count = count_of(domain_.runs());
    RawVector<Quadrature::Outlook> outlooks(count);
    parallel_for(count, [&](Index run) { outlooks[run] = outlook_of(run); }, 64);
    const Extremes possible = extremes_over(2 * count, [&](Index i) {
      return i % 2 == 0 ? outlooks[i / 2].range.low : outlooks[i / 2].range.high;
    });
    scale_ = std::max(possible.highest - possible.lowest, scale_);
    if (std::all_of(outlooks.begin(), outlooks.end(), [](const auto& each) {
          return std::isfinite(each.range.high - each.range.low);
        })) {
      found_.possible = {possible.lowest, possible.highest};
    }
    runs_.resize(count);
    parallel_for(
        count, [&](Index run) { runs_[run] = kind_of(outlooks[run], triangles_of(run)); }, 64);
  }

  /// Triangles are smooth if their vertices show much of what the formula can be there.
  Run kind_of(const Quadrature::Outlook& outlook, std::span<const Triangle> triangles) const {
    const double width = outlook.range.high - outlook.range.low;
    // What changes by less than this cannot be rough, but does count in an integral.
    if (width <= (wants_integrals_ ? 1e-7 : negligible / 4) * spread_ && normals_ == nullptr) {
      return Run::constant;
    }
    Extremes seen;
    for (const Triangle& triangle : triangles) {
      for (const Index vertex : triangle) {
        seen.include(found_.values[vertex]);
      }
    }
    const bool is_shown = width <= 4 * (seen.highest - seen.lowest) + 1e-7 * spread_;
    return is_shown && !outlook.may_switch ? Run::smooth : Run::suspect;
  }

  /// A continuous formula that is rough on most of a large mesh stands for per-vertex noise, and
  /// keeps its values there. A sample shows that for far less than integrating it all would cost.
  bool is_noise() const {
    constexpr Index samples = 500;
    const Index stride = mesh_.triangle_count() / samples;
    if (stride < 20 || jumps(formula_)) {
      return false;
    }
    std::vector<Index> counts(samples);
    const auto judge = [&](Index sample) {
      const Index i = sample * stride;
      const Footprint::Element element = footprint_[i];
      const bool is_noisy =
          element.measure > 0 && element.condition == nullptr && !plain_mean(i, element) &&
          is_rough({i, footprint_.integrate(element, formula_, at_, scale_, 1)}, negligible);
      counts[sample] = is_noisy ? 1 : 0;
    };
    parallel_for(samples, judge, 16);
    return 2 * std::ranges::count(counts, 1) > samples;
  }

  bool is_surely_plain(Index index) const {
    return index < mesh_.triangle_count() && runs_[index / run_of_triangles] == Run::constant &&
           footprint_.is_whole(index) &&
           std::ranges::all_of(
               mesh_.triangles[index],
               [&](Index each) { return std::isfinite(found_.values[each]); });
  }

  /// By the rule of degree 2 on the corners and the centroid, if those agree.
  std::optional<double> plain_mean(Index index, const Footprint::Element& element) const {
    if (index >= mesh_.triangle_count() || element.condition != nullptr) {
      return std::nullopt;
    }
    const auto [a, b, c] = element.corners;
    const double corners = (found_.values[a] + found_.values[b] + found_.values[c]) / 3;
    const Vec3 normal = normals_ != nullptr ? normals_->of_triangle(index) : Vec3{};
    Run run = runs_.empty() ? Run::suspect : runs_[index / run_of_triangles];
    if (run == Run::suspect) {
      run = kind_of(formula_.within(
                        box_around(mesh_.corners(index), {{}, normal, at_.time, at_.temperature})),
                    {&element.corners, 1});
    }
    if (run != Run::smooth) {
      return run == Run::constant && std::isfinite(corners) ? std::optional(corners) : std::nullopt;
    }
    const double excess = bulges_ != nullptr ? bulges_[index]
                                             : formula_({triangle_centroid(mesh_.corners(index)),
                                                         normal, at_.time, at_.temperature}) -
                                                   corners;
    // A face's own normal is not the one that its corners blend.
    const double weight = normals_ != nullptr ? 1 : 0.75;
    return std::abs(excess) <= negligible * spread_ / 4 ? std::optional(corners + weight * excess)
                                                        : std::nullopt;
  }

  void integrate(const std::vector<Index>& suspects) {
    const std::size_t most_pieces = pieces_for_each(suspects.size());
    std::vector<Survey::Rough>& all = found_.rough;
    all.resize(suspects.size());
    // Roughness is judged beside the spread, so where the formula passes zero, its own digits need
    // not be right. They would take thousands of pieces.
    const double least_size = wants_integrals_ ? 0 : spread_ / 10;
    const auto integrate_one = [&](std::size_t i) {
      const Footprint::Element element = footprint_[suspects[i]];
      all[i] = {suspects[i], footprint_.integrate(element, formula_, at_, scale_, most_pieces,
                                                  least_size * element.measure)};
    };
    parallel_for(all.size(), integrate_one, 8);
    for (const auto& [index, integral] : all) {
      const Footprint::Element element = footprint_[index];
      found_.total += element.measure * integral.mean();
      found_.gross += element.measure * std::abs(integral.mean());
      if (element.condition == nullptr) {
        spread_ = std::max(spread_, integral.contrast);
      }
    }
    // The top of a smooth peak that the mesh resolves well is off by a few percent too, and alone
    // it would pass for a narrow one.
    const bool any_counts =
        jumps(formula_) || std::ranges::any_of(all, [&](const Survey::Rough& each) {
          return footprint_[each.element].condition == nullptr && is_rough(each, 4 * negligible);
        });
    std::erase_if(all, [&](const Survey::Rough& each) {
      return !is_rough(each, any_counts ? negligible : 4 * negligible);
    });
  }

  /// The corners of a triangle that the region's outline crosses may lie where the formula is not
  /// meant, so that one always is.
  bool is_rough(const Survey::Rough& each, double share) const {
    const Footprint::Element element = footprint_[each.element];
    const auto [a, b, c] = element.corners;
    const Vec3 corners{found_.values[a], found_.values[b], found_.values[c]};
    const double sum = corners.x + corners.y + corners.z;
    const Vec3 miss = 3 * each.integral.moments - 0.25 * (corners + Vec3{sum, sum, sum});
    const auto [low, high] = std::minmax({corners.x, corners.y, corners.z});
    const double allowed = share * spread_ + 1e-12 * std::abs(sum);
    return element.condition != nullptr || each.integral.contrast > high - low + allowed ||
           !(std::max({std::abs(miss.x), std::abs(miss.y), std::abs(miss.z)}) <= allowed);
  }

  bool wants_integrals_;
  const Footprint& footprint_;
  const Domain& domain_;
  const TriangleMesh& mesh_;
  const Quadrature& formula_;
  const Variables& at_;

  const region::Normals* normals_;
  const float* bulges_ = nullptr;
  Survey found_;
  /// Between the values that have been seen, and between those that may be.
  double spread_ = 0;
  double scale_ = 0;
  std::vector<Run> runs_;
};

}  // namespace

Survey survey(const Footprint& footprint, const Quadrature& formula, const Variables& at) {
  return Surveyor(footprint, formula, at, true).run();
}

std::vector<Survey::Rough> rough_elements(const Footprint& footprint, const Quadrature& formula,
                                          const Variables& at, const KnownValues& known) {
  return Surveyor(footprint, formula, at, false).run(known).rough;
}

void keep_needed(const Footprint& footprint, const Quadrature& formula,
                 std::vector<Survey::Rough>& rough) {
  if (!jumps(formula) && unresolved_among(footprint, rough).empty()) {
    std::erase_if(rough, [&](const Survey::Rough& each) {
      return footprint[each.element].condition == nullptr;
    });
  }
}

void average_rough(const Footprint& footprint, const std::vector<Survey::Rough>& rough,
                   std::span<double> values) {
  if (rough.empty()) {
    return;
  }
  // The integral of the value at each vertex over its rough elements, and their measure.
  std::unordered_map<Index, std::array<double, 2>> sums;
  BoolArray is_rough(values.size());
  for (const auto& [index, integral] : rough) {
    const Footprint::Element element = footprint[index];
    for (int k = 0; k < 3; ++k) {
      auto& [sum, measure] = sums[element.targets[k]];
      sum += element.measure * integral.moments[k];
      measure += element.measure * element.shares[k];
      is_rough[element.targets[k]] = true;
    }
  }
  const std::vector<double> measures = footprint.measures_at(is_rough);
  for (const auto& [vertex, of_rough] : sums) {
    const auto [sum, measure] = of_rough;
    const double rest = measures[vertex] - measure;
    if (measures[vertex] > 0) {
      values[vertex] =
          (sum + (rest > 1e-12 * measure ? rest * values[vertex] : 0)) / measures[vertex];
    }
  }
}

std::vector<Unresolved> unresolved_among(const Footprint& footprint,
                                         const std::vector<Survey::Rough>& rough) {
  double greatest = 0;
  for (const Survey::Rough& each : rough) {
    greatest = std::max(greatest, each.integral.contrast);
  }
  std::vector<Feature> features;
  for (const auto& [index, integral] : rough) {
    const Index triangle = footprint[index].triangle;
    Bounds bounds = integral.feature;
    // One that is rough by its corners alone still tells how far a jump or a peak reaches.
    if (!(integral.contrast > 0.02 * greatest)) {
      if (integral.contrast > 0) {
        continue;
      }
      for (const Vec3& corner : footprint.domain().mesh().corners(triangle)) {
        bounds.include(corner);
      }
    }
    features.push_back({triangle, bounds, integral.contrast > 0 ? integral.contrast : greatest});
  }
  return unresolved_among(footprint.domain().mesh(), features);
}

}  // namespace surfheat
