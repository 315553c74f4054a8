#include "sim/assembly/exact_formula.hpp"

#include <algorithm>

#include "sim/assembly/moving_load.hpp"
#include "sim/assembly/survey.hpp"
#include "sim/extremes.hpp"
#include "sim/formulas/building.hpp"
#include "sim/formulas/curves.hpp"
#include "sim/model/expression_parser.hpp"

namespace surfheat {
namespace {

/// What depends on these cannot be integrated as a whole, so its factors are taken one by one.
constexpr VariableSet known_at_sites = set_of(Variable::temperature) | set_of(Variable::map);

class Rewriter {
 public:
  Rewriter(const Domain& domain, std::span<const Index> sites, const LoadSites* load,
           Schedule& schedule, const std::string& key, LocalMeans means = {})
      : domain_(domain),
        sites_(sites),
        load_(load),
        schedule_(schedule),
        key_(key),
        means_(std::move(means)) {}

  ExactFormula run(const Bytecode& code) {
    result_.code = load_ != nullptr || means_ ? averaged(code) : over_sheets(code);
    const TimeDependence dependence = dependence_on_time(FormulaTree(result_.code));
    Bytecode full;
    for (const Instruction& step : result_.code) {
      if (step.reads(Variable::time) && step.constant < 0) {
        std::ranges::copy(lookups_[static_cast<std::size_t>(-1 - step.constant)],
                          std::back_inserter(full));
      } else {
        full.push_back(step);
      }
    }
    result_.code = std::move(full);
    if (expression::stack_depth(result_.code) > bytecode_stack_size) {
      return {code};
    }
    if (!lookups_.empty()) {
      result_.curve = curve_of(series_, 1, 0);
      load_->dependence = dependence;
    }
    return std::move(result_);
  }

 private:
  using Code = build::Code;

  Bytecode list(RawVector<double> values) {
    result_.lists.push_back(std::move(values));
    return build::stand_in(Variable::x, count_of(result_.lists) - 1);
  }

  /// For a part that the whole is linear in.
  Bytecode averaged(Code code) {
    const FormulaTree tree({code.begin(), code.end()});
    const auto& [step, operands, first, variables] = tree[tree.root()];
    if ((variables & place_variables) == 0) {
      return {code.begin(), code.end()};
    }
    if ((variables & ~place_variables) == 0) {
      const Quadrature formula({code.begin(), code.end()});
      return list(means_ ? means_(formula) : local_means(formula));
    }
    const bool has_map = (variables & set_of(Variable::map)) != 0;
    if (const Factors factors = factors_of(tree); factors.is_separable && !has_map) {
      const Bytecode others =
          build::apply(Opcode::multiply, {factors.of_time, factors.of_temperature});
      return build::apply(Opcode::multiply, {others, averaged(factors.of_place)});
    }
    if (std::optional<Bytecode> by_parts = averaged_by_parts(tree)) {
      return *std::move(by_parts);
    }
    if (const auto control = std::ranges::find_if(
            code, [](const Instruction& each) { return each.reads(Variable::control); });
        control != code.end()) {
      const auto with_state = [&](double state) {
        Bytecode own(code.begin(), code.end());
        std::ranges::replace(own, *control, Instruction{.constant = state});
        return averaged(own);
      };
      return build::choice({&*control, 1}, with_state(1), with_state(0));
    }
    const bool moves = !means_ && (variables & known_at_sites) == 0;
    return moves ? moving(Quadrature({code.begin(), code.end()})) : over_sheets(code);
  }

  /// None if the last operation is not linear in what depends on place.
  std::optional<Bytecode> averaged_by_parts(const FormulaTree& tree) {
    using enum Opcode;
    const auto& [step, operands, first, variables] = tree[tree.root()];
    const auto part = [&, &nodes = operands](int i) { return tree.code_of(nodes[i]); };
    const auto has = [&, &nodes = operands](int i, VariableSet some) {
      return (tree[nodes[i]].variables & some) != 0;
    };
    const auto has_place = [&](int i) { return has(i, place_variables); };
    const bool must_split = (variables & known_at_sites) != 0;
    const Opcode opcode = step.opcode;
    if (opcode == negate) {
      return build::apply(negate, {averaged(part(0))});
    }
    if (opcode == add || opcode == subtract ||
        (opcode == multiply && (must_split || !has_place(0) || !has_place(1)))) {
      return build::apply(opcode, {averaged(part(0)), averaged(part(1))});
    }
    if (opcode == divide && (must_split || !has_place(1))) {
      return build::apply(divide, {averaged(part(0)), over_sheets(part(1))});
    }
    if (opcode == logical_and && (!has_place(0) || !has_place(1))) {
      const int gate = has_place(0) ? 1 : 0;
      return build::choice(part(gate), averaged(build::truth(part(1 - gate))), build::number(0));
    }
    if (opcode == select && !has_place(1)) {
      return build::apply(select, {averaged(part(0)), part(1), averaged(part(2))});
    }
    if (opcode == select && !has(1, known_at_sites) &&
        (must_split || (!has_place(0) && !has_place(2)))) {
      const Bytecode share = averaged(build::truth(part(1)));
      const Bytecode if_true = weighted(share, part(2));
      return is_zero(part(0))
                 ? if_true
                 : build::apply(
                       add, {weighted(build::apply(subtract, {build::number(1), share}), part(0)),
                             if_true});
    }
    return std::nullopt;
  }

  static bool is_zero(Code code) {
    return code.size() == 1 && code[0].opcode == Opcode::constant && code[0].constant == 0;
  }

  /// A branch need make sense only where it is taken.
  Bytecode weighted(const Bytecode& share, Code branch) {
    const Bytecode product = build::apply(Opcode::multiply, {averaged(branch), share});
    const FormulaTree tree({branch.begin(), branch.end()});
    return tree[tree.root()].variables == 0 ? product
                                            : build::choice(share, product, build::number(0));
  }

  Bytecode over_sheets(Code code) {
    Bytecode sum(code.begin(), code.end());
    if (!region::uses_normal(code)) {
      return sum;
    }
    const region::Normals& normals = domain_.normals();
    const auto sheets_at = [&](std::size_t site) { return normals.sheets_at(sites_[site]); };
    const std::size_t most = parallel_reduce(
        sites_.size(), std::size_t{0}, [&](std::size_t i) { return sheets_at(i).size(); },
        std::ranges::max);
    for (std::size_t k = 0; most > 1 && k < most; ++k) {
      std::array<Bytecode, 3> components;
      for (int axis = 0; axis < 3; ++axis) {
        components[axis] = list(tabulate(sites_.size(), [&](std::size_t i) {
          return sheets_at(i)[k < sheets_at(i).size() ? k : 0].normal[axis];
        }));
      }
      Bytecode term(code.begin(), code.end());
      for (Instruction& step : term) {
        if (region::uses_normal({&step, 1})) {
          step = components[static_cast<int>(step.variable) - static_cast<int>(Variable::nx)][0];
        }
      }
      term = build::apply(Opcode::multiply,
                          {term, list(tabulate(sites_.size(), [&](std::size_t i) {
                             return k < sheets_at(i).size() ? sheets_at(i)[k].share : 0;
                           }))});
      sum = k == 0 ? term : build::apply(Opcode::add, {sum, term});
    }
    return sum;
  }

  /// Of weight times value, and of weight times its size.
  template <class ValueAt>
  Vec3 sums_of(const ValueAt& value_at) const {
    return parallel_sum(load_->weights.size(), [&](std::size_t i) {
      return load_->weights[i] * Vec3{value_at(i), std::abs(value_at(i))};
    });
  }

  RawVector<double> local_means(const Quadrature& formula) {
    Survey found = survey(load_->footprint, formula);
    keep_needed(load_->footprint, formula, found.rough);
    average_rough(load_->footprint, found.rough, found.values);
    std::ranges::copy(unresolved_among(load_->footprint, found.rough),
                      std::back_inserter(load_->unresolved));
    const auto value_at = [&](std::size_t i) {
      return std::clamp(found.values[sites_[i]], found.possible.low, found.possible.high);
    };
    const Vec3 sums = sums_of(value_at);
    // What is left is of second order, and is spread in proportion, unless it is as small as the
    // quadrature's own error.
    const double miss = (found.total - sums.x) / sums.y;
    const double gain = std::isfinite(miss) && std::abs(miss) > 1e-5 ? miss : 0;
    return tabulate(sites_.size(), [&](std::size_t i) {
      return gain == 0 ? value_at(i) : value_at(i) + gain * std::abs(value_at(i));
    });
  }

  /// By its totals at a few times. A formula that shows at none of them is not. An infinite
  /// tolerance accepts any.
  bool is_shown_by_vertices(const Quadrature& formula) {
    if (!formula.uses(position_variables) || std::isinf(load_->mesh_tolerance)) {
      return true;
    }
    int shown = 0;
    for (int sample = 1; sample <= 8 && shown < 6; ++sample) {
      const Survey found =
          survey(load_->footprint, formula, {.time = uneven_time(schedule_.end_time(), sample)});
      const double miss =
          load_->weights.empty()
              ? 0
              : std::abs(sums_of([&](std::size_t i) { return found.values[sites_[i]]; }).x -
                         found.total);
      const double allowed = load_->mesh_tolerance / 5 * found.gross;
      if (miss > allowed || !unresolved_among(load_->footprint, found.rough).empty()) {
        return false;
      }
      // Twice so close is no coincidence, and each sample costs as much as many stages.
      shown += !(allowed > 0) ? 0 : (miss < allowed / 4 ? 3 : 1);
    }
    return shown >= 6;
  }

  Bytecode moving(const Quadrature& formula) {
    if (!has_moving_outline(formula.tree()) && is_shown_by_vertices(formula)) {
      return over_sheets(formula.code());
    }
    const Footprint& footprint = load_->footprint;
    const std::vector<double> measures =
        footprint.measures_at(BoolArray(true, domain_.mesh().points.size()));
    const std::optional<MovingLoad> load =
        follow_load(footprint, formula, measures, schedule_.end_time(), load_->mesh_tolerance);
    if (!load) {
      const Survey found =
          survey(footprint, formula, {.time = uneven_time(schedule_.end_time(), 1)});
      std::ranges::copy(unresolved_among(footprint, found.rough),
                        std::back_inserter(load_->unresolved));
      return over_sheets(formula.code());
    }
    std::ranges::copy(load->unresolved, std::back_inserter(load_->unresolved));
    return as_series(load->snapshots);
  }

  /// For each site, the snapshots in which it is not 0, with its value.
  Buckets<std::pair<Index, double>> by_site(
      const std::vector<MovingLoad::Snapshot>& snapshots) const {
    std::vector<Index> site_of(domain_.mesh().points.size(), no_index);
    parallel_for(count_of(sites_), [&](Index site) { site_of[sites_[site]] = site; });
    return {count_of(sites_), count_of(snapshots), [&](Index k, const auto& put) {
              Vec3 sums;
              for (const auto& [vertex, mean] : snapshots[k].means) {
                if (site_of[vertex] != no_index && !load_->weights.empty()) {
                  sums += load_->weights[site_of[vertex]] * Vec3{mean, std::abs(mean)};
                }
              }
              const double gain = sums.y > 0 ? (snapshots[k].total - sums.x) / sums.y : 0;
              for (const auto& [vertex, mean] : snapshots[k].means) {
                if (site_of[vertex] != no_index) {
                  put(site_of[vertex], std::pair(k, mean + gain * std::abs(mean)));
                }
              }
            }};
  }

  /// The sites' values by snapshot lie end to end in one curve. A table of t counts the snapshots,
  /// so that steps end on each, and a list says where each site's begin.
  Bytecode as_series(const std::vector<MovingLoad::Snapshot>& snapshots) {
    Table count;
    for (const MovingLoad::Snapshot& snapshot : snapshots) {
      count.values.push_back(static_cast<double>(count.knots.size()));
      count.knots.push_back(snapshot.time);
    }
    const double stride = static_cast<double>(snapshots.size()) + 3;
    const Buckets<std::pair<Index, double>> values = by_site(snapshots);
    const auto add_knot = [&](double at, double value) {
      if (series_.knots.empty() || at > series_.knots.back()) {
        series_.knots.push_back(at);
        series_.values.push_back(value);
      }
    };
    add_knot(0, 0);
    RawVector<double> starts(sites_.size());
    RawVector<double> middles(sites_.size());
    RawVector<double> reaches(sites_.size());
    for (Index site = 0; site < count_of(sites_); ++site) {
      const std::span own = values[site];
      starts[site] = own.empty() ? 0 : (next_start_ += stride);
      middles[site] = own.empty() ? 0 : (own.front().first + own.back().first) / 2.0;
      reaches[site] = own.empty() ? 0 : (own.back().first - own.front().first) / 2.0 + 1;
      for (std::size_t i = 0; i < own.size(); ++i) {
        const auto [k, value] = own[i];
        add_knot(starts[site] + k - 1, 0);
        add_knot(starts[site] + k, value);
        if (i + 1 == own.size() || own[i + 1].first > k + 1) {
          add_knot(starts[site] + k + 1, 0);
        }
      }
    }
    next_start_ += stride;
    // Sites that the load is not near all ask for one piece, which spares them the search.
    using enum Opcode;
    const Bytecode now = build::stand_in(Variable::time, schedule_.add(count, 1, key_));
    const Bytecode is_near = build::apply(
        less, {build::apply(abs, {build::apply(subtract, {list(std::move(middles)), now})}),
               list(std::move(reaches))});
    Bytecode lookup = build::curve_at(
        build::apply(multiply, {is_near, build::apply(add, {list(std::move(starts)), now})}));
    if (load_->weights.empty()) {
      // Rounding must not carry a coefficient out of its range.
      const auto [lowest, highest] = std::ranges::minmax(series_.values);
      lookup = build::apply(
          min, {build::apply(max, {lookup, build::number(lowest)}), build::number(highest)});
    }
    lookups_.push_back(std::move(lookup));
    return {{variable, Variable::time, -static_cast<double>(lookups_.size())}};
  }

  const Domain& domain_;
  std::span<const Index> sites_;
  const LoadSites* load_;
  Schedule& schedule_;
  const std::string& key_;
  LocalMeans means_;
  ExactFormula result_;
  Table series_;
  /// Each is straight between breakpoints, and so stands in the code as t, with minus its number as
  /// the constant, until the time dependence of the whole has been taken.
  std::vector<Bytecode> lookups_;
  double next_start_ = 0;
};

}  // namespace

ExactFormula exact_formula(const Bytecode& code, const Domain& domain, std::span<const Index> sites,
                           const LoadSites* load, Schedule& schedule, const std::string& key) {
  return Rewriter(domain, sites, load, schedule, key).run(code);
}

ExactFormula averaged_formula(const Bytecode& code, const Domain& domain, const LocalMeans& means,
                              Schedule& schedule, const std::string& key) {
  return Rewriter(domain, {}, nullptr, schedule, key, means).run(code);
}

}  // namespace surfheat
