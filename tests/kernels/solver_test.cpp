#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/call_scope.hpp"
#include "kernels/basic_backend.hpp"
#include "kernels/cpu/cpu_executor.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/mask/phantoms.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using test::max_difference;
using test::random_values;
using Values = std::vector<double>;

constexpr SolveTolerance tight{.relative = 1e-8};
/// The counts that docs/multigrid.md gives are below this. Jacobi alone would take hundreds.
constexpr int few_iterations = 25;

double largest(const Values& values) {
  return max_difference(values, Values(values.size()));
}

/// Equations as a list of links, with a serial reference that knows nothing of the solver.
struct System {
  struct Link {
    Index a;
    Index b;
    double conductance;
  };

  System() = default;
  explicit System(const CotangentOperator& part) { add(part); }

  /// Adds a separate part, with its conductances and capacities times `scale`.
  void add(const CotangentOperator& part, double scale = 1) {
    const Index first = rows();
    for (Index a = 0; a < count_of(part.area); ++a) {
      capacity.push_back(scale * part.area[a]);
      for (const auto& [b, weight] : part.neighbours[a]) {
        if (a < b) {
          links.push_back({first + a, first + b, scale * weight});
        }
      }
    }
  }

  Index rows() const { return count_of(capacity); }

  PackedOperator packed() const {
    const Buckets<Neighbour> neighbours(rows(), [&](const auto& put) {
      for (const Link& link : links) {
        put(link.a, Neighbour{link.b, link.conductance});
        put(link.b, Neighbour{link.a, link.conductance});
      }
    });
    std::vector<Index> order(rows());
    std::iota(order.begin(), order.end(), 0);
    PackedOperator result = pack(neighbours, capacity, capacity, RowOrder(order));
    result.fixed_rows = fixed;
    return result;
  }

  Values without_fixed(Values values) const {
    for (const Index row : fixed) {
      values[row] = 0;
    }
    return values;
  }

  /// (shift - J) x, and zero on fixed rows.
  Values apply(double shift, const Values& x) const {
    std::vector<long double> outflow(x.size());
    for (const auto& [a, b, conductance] : links) {
      const long double flow = conductance * (static_cast<long double>(x[a]) - x[b]);
      outflow[a] += flow;
      outflow[b] -= flow;
    }
    Values result(x.size());
    for (Index row = 0; row < rows(); ++row) {
      const double rate = shift + (loss.empty() ? 0 : loss[row]);
      result[row] = static_cast<double>(outflow[row] / capacity[row] + rate * x[row]);
    }
    return without_fixed(result);
  }

  /// A solution with every wavelength in it.
  Values rough_field() const {
    Values x = random_values(rows(), 1);
    for (Index row = 0; row < rows(); ++row) {
      x[row] += 1 + std::sin(5.0 * row / rows());
    }
    return without_fixed(x);
  }

  std::vector<Link> links;
  Values capacity;
  Values loss;
  std::vector<Index> fixed;
};

System sphere(int subdivisions) {
  return System(cotangent_operator(make_sphere(subdivisions)));
}

/// The unit square in right triangles, whose long sides conduct nothing.
System square(int cells) {
  return System(cotangent_operator(make_rectangle(1, 1, cells, cells)));
}

System gyroid(int size) {
  test::RecordedNotices notices;
  const Mask mask = select_voxels(make_gyroid_phantom(size, 16), {}, notices);
  return System(delaunay_operator(extract_surface(mask, {.largest_part = true}).mesh));
}

struct Solution {
  Values x;
  SolveReport report;
};

struct Loaded {
  explicit Loaded(std::unique_ptr<Backend> loaded)
      : backend(std::move(loaded)), solver(backend->make_solver()) {}

  /// In place, which the solver allows.
  Solution solve(double shift, const Values& b, const SolveTolerance& goal = tight) const {
    Field field = backend->make_field();
    backend->upload(b, field);
    const SolveReport report = solver->solve(shift, field, field, goal);
    return {backend->download(field), report};
  }

  /// Expects a known solution back, to the goal, and returns the iterations.
  int recover(const System& system, double shift) const {
    return recover(system, shift, system.rough_field());
  }

  int recover(const System& system, double shift, const Values& exact) const {
    const auto [x, report] = solve(shift, system.apply(shift, exact));
    EXPECT_TRUE(report.converged) << "shift " << shift;
    EXPECT_LE(max_difference(x, exact), tight.relative * largest(exact)) << "shift " << shift;
    return report.iterations;
  }

  std::unique_ptr<Backend> backend;
  std::unique_ptr<LinearSolver> solver;
};

class Solver : public test::OnEachPath {
 protected:
  Loaded load(const System& system, Precision precision = Precision::float64) const {
    return Loaded(device().load(system.packed(), precision, kernel()));
  }
};
INSTANTIATE_ON_EACH_PATH(Solver);

// Second differences of a parabola are exact, so this is the discrete solution too.
TEST_P(Solver, HeatedPlateBetweenColdEdgesIsAParabola) {
  constexpr int cells = 64;
  System plate = square(cells);
  Values b(plate.rows(), 2);
  Values exact;
  for (Index row = 0; row < plate.rows(); ++row) {
    const double x = static_cast<double>(row % (cells + 1)) / cells;
    exact.push_back(x * (1 - x));
    if (exact.back() == 0) {
      plate.fixed.push_back(row);
      b[row] = std::numeric_limits<double>::quiet_NaN();
    }
  }
  for (const double goal : {1e-2, 1e-5, 1e-11}) {
    const auto [x, report] = load(plate).solve(0, b, {.absolute = goal});
    EXPECT_TRUE(report.converged);
    EXPECT_LE(max_difference(x, exact), goal);
  }
  // The conductances are exact in float32, so only the result is rounded.
  EXPECT_LE(max_difference(load(plate, Precision::float32).solve(0, b).x, exact), 0x1p-24);
}

TEST_P(Solver, OneSolverServesShiftsOfEverySize) {
  const System system = gyroid(24);
  const Loaded loaded = load(system);
  for (const double shift : {1e6, 1e-4, 10.0, 1e-2, 1e12, 1.0, 1e-4}) {
    EXPECT_LE(loaded.recover(system, shift), 2 * few_iterations) << shift;
  }
}

TEST_P(Solver, CubesOfVoxelsNeedFewIterationsAtAnySize) {
  for (const Index side : {2, 15, 48}) {
    System block;
    VoxelRows voxels;
    const Values random = random_values(side * side * side, 5);
    for (Index row = 0; row < count_of(random); ++row) {
      int colour = 0;
      for (Index axis = 0, stride = 1; axis < 3; ++axis, stride *= side) {
        const Index at = row / stride % side;
        colour += (at / 2 % 2 + at / 4 % 2 * 8) << axis;
        if (at > 0) {
          block.links.push_back(
              {row, row - stride, std::pow(4, random[row] + random[row - stride])});
        }
      }
      voxels.colours.push_back(static_cast<std::uint8_t>(colour));
    }
    // One corner is held, through a row of its own.
    block.fixed = {count_of(random)};
    block.links.push_back({0, block.fixed.front(), 2});
    voxels.colours.push_back(0);
    block.capacity.assign(voxels.colours.size(), 1);
    voxels.lowest_rows.assign(voxels.colours.size(), 0);
    PackedOperator packed = block.packed();
    packed.voxels = std::make_shared<VoxelRows>(voxels);
    const Loaded loaded(device().load(packed, Precision::float64, kernel()));
    for (const double shift : {0.0, 1e-2}) {
      EXPECT_LE(loaded.recover(block, shift), 2 * few_iterations) << side << ", " << shift;
    }
  }
}

TEST_P(Solver, TinyShiftOnAClosedSurfaceStillSetsTheLevel) {
  const System system = sphere(4);
  const Loaded loaded = load(system);
  const Values b = random_values(system.rows(), 2);
  const double mean = std::inner_product(b.begin(), b.end(), system.capacity.begin(), 0.0) /
                      std::reduce(system.capacity.begin(), system.capacity.end());
  for (const double shift : {1e-9, 1e-13, 1e-18}) {
    const auto [x, report] = loaded.solve(shift, b);
    EXPECT_TRUE(report.converged);
    EXPECT_LE(report.iterations, few_iterations);
    // The rest of the solution is below one: the unit sphere's least eigenvalue is two.
    EXPECT_LE(max_difference(x, Values(x.size(), mean / shift)), 1 + tight.relative / shift);
  }
}

TEST_P(Solver, LooseSolveNeitherMakesNorLosesHeatInAnyPart) {
  System system = sphere(5);
  const Index second = system.rows();
  system.add(cotangent_operator(make_sphere(3)));
  system.fixed = {5, 700};
  const Loaded loaded = load(system);
  const Values b = system.without_fixed(random_values(system.rows(), 3));
  for (const double shift : {1.0, 30.0, 1e4}) {
    const Values applied = system.apply(shift, loaded.solve(shift, b, {.relative = 0.1}).x);
    for (const auto& [begin, end] : {std::pair{0, second}, std::pair{second, system.rows()}}) {
      double net = 0;
      double gross = 0;
      for (Index row = begin; row < end; ++row) {
        net += system.capacity[row] * (b[row] - applied[row]);
        gross += system.capacity[row] * std::abs(b[row] - applied[row]);
      }
      EXPECT_GT(gross, 1e-5) << shift;
      // Each part's source sums to about 6, and this is some hundred roundings of that.
      EXPECT_LE(std::abs(net), 2e-13) << shift;
    }
  }
}

TEST_P(Solver, IterationsBarelyGrowWithTheMesh) {
  const auto steady_iterations = [&](System system) {
    system.fixed = {0};
    return load(system).recover(system, 0);
  };
  for (const auto& [small, large] :
       {std::pair{steady_iterations(sphere(3)), steady_iterations(sphere(6))},
        std::pair{steady_iterations(gyroid(16)), steady_iterations(gyroid(44))}}) {
    EXPECT_LE(large, few_iterations);
    EXPECT_LE(large, 1.5 * small);
  }
}

TEST_P(Solver, SolvesThousandsOfPartsOfVeryDifferentWeight) {
  System system = sphere(4);
  const std::vector parts{cotangent_operator(make_sphere(0)), cotangent_operator(make_sphere(1)),
                          cotangent_operator(make_rectangle(1, 1, 1, 1))};
  for (int part = 0; part < 2000; ++part) {
    system.add(parts[part % 3], std::pow(0.1, part % 13));
  }
  system.capacity.push_back(1);
  EXPECT_LE(load(system).recover(system, 1e-4), 2 * few_iterations);
}

TEST_P(Solver, SolvesIslandsThatConductAMillionTimesBetter) {
  constexpr int cells = 90;
  System system = square(cells);
  const auto on_island = [](Index row) {
    return row % (cells + 1) % 17 > 5 && row / (cells + 1) % 13 > 3;
  };
  for (System::Link& link : system.links) {
    link.conductance *= on_island(link.a) && on_island(link.b) ? 1e6 : 1;
  }
  system.fixed = {0};
  // Were the islands as rough as the rest, the rounding of their flows would alone use up the goal.
  Values exact = system.rough_field();
  for (Index row = 0; row < system.rows(); ++row) {
    const Index island = row % (cells + 1) / 17 + 6 * (row / (cells + 1) / 13);
    exact[row] = on_island(row) ? 2 + std::sin(island) + 1e-3 * exact[row] : exact[row];
  }
  EXPECT_LE(load(system).recover(system, 0, exact), few_iterations);
}

TEST_P(Solver, SolvesAnisotropyWithNegativeConductances) {
  TriangleMesh mesh = make_rectangle(1, 1, 70, 70);
  for (Vec3& point : mesh.points) {
    point = {0.8 * point.x + 0.6 * point.y, 10 * (0.8 * point.y - 0.6 * point.x), 0};
  }
  for (const double shear : {0.0, 1.0}) {
    for (Vec3& point : mesh.points) {
      point.x += shear * point.y;
    }
    System system(cotangent_operator(mesh));
    ASSERT_TRUE(std::ranges::any_of(system.links,
                                    [](const auto& link) { return link.conductance < -0.1; }));
    system.fixed = {0, 1, 2, 2000};
    EXPECT_LE(load(system).recover(system, 0), 4 * few_iterations) << shear;
  }
}

TEST_P(Solver, SolvesSliversAndHubs) {
  System system = sphere(5);
  for (std::size_t i = 0; i < system.links.size(); i += 97) {
    system.links[i].conductance *= 1e7;
    system.capacity[system.links[i].a] *= 1e-7;
  }
  for (Index row = 1; row < system.rows(); row += 2) {
    system.links.push_back({0, row, row % 3 == 0 ? 1 : 1e-3});
  }
  const Loaded loaded = load(system);
  for (const double shift : {10.0, 1e5}) {
    EXPECT_LE(loaded.recover(system, shift), few_iterations);
  }
}

TEST_P(Solver, SolvesOneToThreeRowsWithAnyOfThemFixed) {
  for (Index rows = 1; rows <= 3; ++rows) {
    System chain;
    chain.capacity = random_values(rows, 4, 1, 2);
    for (Index row = 1; row < rows; ++row) {
      chain.links.push_back({row - 1, row, 0.7 * row});
    }
    for (Index row = 0; row <= rows; ++row) {
      const Loaded loaded = load(chain);
      for (const double shift : {row == 0 ? 1e-5 : 0.0, 1.0}) {
        loaded.recover(chain, shift);
        EXPECT_TRUE(loaded.solve(shift, Values(rows, 1), {}).report.converged);
      }
      chain.fixed.push_back(row);
    }
  }
}

// Powers of two scale without rounding.
TEST_P(Solver, UnitsDoNotMatter) {
  const System usual = sphere(3);
  System tiny;
  tiny.add(cotangent_operator(make_sphere(3)), 0x1p-60);
  const auto scaled = [](Values values, double factor) {
    std::ranges::for_each(values, [&](double& value) { value *= factor; });
    return values;
  };
  const Values b = random_values(usual.rows(), 5);
  const Values x = load(usual).solve(1, b).x;
  for (const double factor : {0x1p-700, 0x1p700}) {
    EXPECT_EQ(load(tiny).solve(1, scaled(b, factor)).x, scaled(x, factor));
  }
}

TEST_P(Solver, FailsOnBadSystemsAndRecovers) {
  System system = sphere(3);
  const Loaded loaded = load(system);
  Values b(system.rows(), 1);
  EXPECT_FALSE(loaded.solve(0, b).report.converged) << "Nothing sets the level.";
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_FALSE(loaded.solve(bad, b).report.converged);
    Values spoilt = b;
    spoilt[9] = bad;
    EXPECT_FALSE(loaded.solve(1, spoilt).report.converged);
    System broken = system;
    broken.links[9].conductance = bad;
    EXPECT_FALSE(load(broken).solve(1, b).report.converged);
  }
  loaded.recover(system, 1);

  const auto [x, report] = loaded.solve(1, Values(system.rows()));
  EXPECT_TRUE(report.converged);
  EXPECT_EQ(largest(x), 0);
}

/// A solver on the CPU, whose operator a test can change between solves.
struct Live {
  explicit Live(const System& system)
      : loaded(std::make_unique<BasicBackend<CpuExecutor, double>>(system.packed(),
                                                                   StepKernel::plain)) {}

  int recover(const System& system, double shift) const {
    auto& matrix = static_cast<BasicBackend<CpuExecutor, double>&>(*loaded.backend).state().matrix;
    matrix.conductances.write(system.packed().conductances.host());
    matrix.loss.write(system.loss);
    matrix.has_loss = true;
    return loaded.recover(system, shift);
  }

  Loaded loaded;
};

TEST(LiveSolver, FollowsALossThatIsWeakOrStrongOnOneEdge) {
  constexpr int cells = 100;
  System system = square(cells);
  const Live live(system);
  system.loss.assign(system.rows(), 1e-3);
  EXPECT_LE(live.recover(system, 0), few_iterations);
  for (const double strength : {1.0, 1e12, 1e4}) {
    system.loss.assign(system.rows(), 0);
    std::fill_n(system.loss.begin(), cells + 1, strength);
    EXPECT_LE(live.recover(system, 0), few_iterations) << strength;
  }
}

TEST(LiveSolver, SetsItselfUpAgainWhenConductancesDrift) {
  System system = square(80);
  system.fixed = {0};
  const Live live(system);
  live.recover(system, 0);
  for (const double factor : {10.0, 1e-3, 0.2}) {
    for (System::Link& link : system.links) {
      link.conductance *= link.a < system.rows() / 2 ? factor : 1;
    }
    int iterations = 0;
    for (int solve = 0; solve < 8; ++solve) {
      iterations = live.recover(system, 0);
      EXPECT_LE(iterations, 4 * few_iterations) << factor;
    }
    EXPECT_EQ(iterations, Live(system).recover(system, 0)) << factor;
  }
}

TEST(LiveSolver, ThreadCountChangesNoBit) {
  const System system = sphere(5);
  const auto solve_on = [&](int threads) {
    const CallScope scope(threads);
    return Live(system).loaded.solve(0.1, system.rough_field()).x;
  };
  EXPECT_EQ(solve_on(1), solve_on(7));
}

}  // namespace
}  // namespace surfheat
