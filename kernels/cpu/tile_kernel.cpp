#include "kernels/cpu/tile_kernel.hpp"

#include <span>
#include <utility>

#include "kernels/cpu/flush_subnormals.hpp"
#include "kernels/physics/tile_work.hpp"

// This kernel is long to compile, and these two sets gain little over the plainest.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
// Highway includes this file again for each instruction set, and chooses among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tile_kernel.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which sets the instruction set.
#include "kernels/cpu/product_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

template <class Body>
SURFHEAT_LANES void each_lane(const Body& body) {
  SURFHEAT_INDEPENDENT
  HWY_UNROLL(4)
  for (int k = 0; k < tile_rows; ++k) {
    body(k);
  }
}

/// Null unless the operand is a column, another field or the temperatures.
const double* input_of(const Operation& step, const ProgramInputs& inputs,
                       const double* temperature) {
  if (step.operand == Operand::column) {
    return inputs.columns + step.index * inputs.column_size;
  }
  if (step.operand == Operand::field || step.operand == Operand::held) {
    return inputs.fields.of(step);
  }
  return step.operand == Operand::temperature ? temperature : nullptr;
}

/// The step's function of `top` and `other`, or of `top` and `number` if that is null.
void apply(const Operation& step, const double* top, const double* other, double number,
           double* to) {
  program::with_function(step.opcode, [&](const auto& function) {
    if (other != nullptr) {
      const double* left = step.is_reversed ? other : top;
      const double* right = step.is_reversed ? top : other;
      each_lane([&](int k) { to[k] = function(left[k], right[k]); });
    } else if (step.is_reversed) {
      each_lane([&](int k) { to[k] = function(number, top[k]); });
    } else {
      each_lane([&](int k) { to[k] = function(top[k], number); });
    }
  });
}

/// As program::run, for a whole tile. The running value and the stack are pointers, so that a
/// column or the temperatures are read where they lie.
__attribute__((flatten)) HWY_NOINLINE void run_program(const ValueView& value,
                                                       const ProgramInputs& inputs,
                                                       const double* temperature, double* result) {
  alignas(64) double room[bytecode_stack_size][tile_rows];
  const double* stack[bytecode_stack_size + 1];
  int depth = -1;
  for (const Operation& step : std::span(value.code, value.length)) {
    const double number =
        step.operand == Operand::uniform ? inputs.uniforms[step.index] : step.number;
    const double* top = depth >= 0 ? stack[depth] : nullptr;
    const double* other =
        step.operand == Operand::stack ? stack[--depth] : input_of(step, inputs, temperature);
    depth += static_cast<int>(step.opcode == Opcode::variable) -
             static_cast<int>(step.opcode == Opcode::select);
    double* to = depth == 0 ? result : room[depth];
    const double* bottom = std::exchange(stack[depth], to);

    if (step.operand == Operand::curve) {
      program::for_each_piece<tile_rows>(
          value.curve, top, [&](int k, const CurvePiece& piece) { to[k] = piece.value(top[k]); });
    } else if (step.opcode == Opcode::select) {
      each_lane([&](int k) { to[k] = bytecode::select(bottom[k], other[k], top[k]); });
    } else if (step.opcode == Opcode::variable && other != nullptr) {
      stack[depth] = other;
    } else if (step.opcode == Opcode::variable) {
      each_lane([&](int k) { to[k] = number; });
    } else {
      apply(step, top, other, number, to);
    }
  }
  if (stack[0] != result) {
    each_lane([&](int k) { result[k] = stack[0][k]; });
  }
}

/// One thread, with a whole tile.
struct Team {
  static constexpr int lanes = tile_rows;
  static constexpr int stride = 1;
  static constexpr int per_tile = 1;
  static constexpr int offset = 0;
  static constexpr int rank = 0;
  static constexpr bool has_values = true;
  static constexpr std::size_t alignment = 64;

  template <class T>
  struct Lanes {
    alignas(alignment) static constexpr T zeros[lanes] = {};

    explicit Lanes(const T* list) : values(list != nullptr ? list : zeros) {}
    T operator[](int k) const { return values[k]; }

    const T* values;
  };

  static bool is_leader() { return true; }
  static bool is_first(bool flag) { return flag; }
  static void add(double& total, double amount) { total += amount; }

  template <class Test>
  static bool any(const Test& test) {
    return sum([&](int k) { return test(k) ? 1.0 : 0.0; }) > 0;
  }

  /// Into 16 totals side by side, so in the same order at any vector width.
  template <class Term, class Merge>
  static double fold(double nothing, const Term& term, const Merge& merge) {
    constexpr int width = 16;
    alignas(alignment) double totals[width];
    std::fill_n(totals, width, nothing);
    for (int first = 0; first < lanes; first += width) {
      SURFHEAT_INDEPENDENT
      for (int k = 0; k < width; ++k) {
        totals[k] = merge(totals[k], term(first + k));
      }
    }
    double quarters[4];
    for (int k = 0; k < 4; ++k) {
      quarters[k] = merge(merge(totals[k], totals[k + 4]), merge(totals[k + 8], totals[k + 12]));
    }
    return merge(merge(quarters[0], quarters[2]), merge(quarters[1], quarters[3]));
  }

  template <class Term>
  static double sum(const Term& term) {
    return fold(0, term, std::plus<>());
  }
  template <class Term>
  static double greatest(const Term& term) {
    return fold(-HUGE_VAL, term, [](double a, double b) { return greater_of(a, b); });
  }

  static void evaluate(const ValueView& value, const ProgramInputs& inputs,
                       const double* temperature, double* result) {
    run_program(value, inputs, temperature, result);
  }
};

template <Gather method, class Real>
HWY_NOINLINE void conduct(const TileRun<Real>& run, std::size_t first, double* flow) {
  const hn::CappedTag<Real, slice_rows> tag;
  const std::size_t end = std::min<std::size_t>(first + tile_rows, run.end_slot);
  alignas(64) Real narrow[tile_rows];
  Real* flows = narrow;
  if constexpr (std::is_same_v<Real, double>) {
    flows = flow;
  }
  const Real* potential = run.potential;
  if (run.patches != nullptr) {
    const PatchView<Real> view = *run.patches;
    const std::size_t first_slice = run.first_slice;
    for (std::size_t slot = first; slot < end; slot += hn::Lanes(tag)) {
      hn::StoreU(rate_of<method>(tag, view, first_slice + slot / slice_rows, slot % slice_rows,
                                 potential, hn::Load(tag, potential + slot)),
                 tag, flows + (slot - first));
    }
  } else {
    const Index* starts = run.matrix->slice_starts.data();
    const Index* neighbours = run.matrix->neighbours.data();
    const Real* conductances = run.conductances;
    for (std::size_t row = first; row < end; row += hn::Lanes(tag)) {
      hn::StoreU(flow_of<method>(tag, starts, neighbours, conductances, row, potential,
                                 hn::Load(tag, potential + row)),
                 tag, flows + (row - first));
    }
  }
  std::fill(flows + (end - first), flows + tile_rows, 0);
  if constexpr (!std::is_same_v<Real, double>) {
    std::copy_n(flows, tile_rows, flow);
  }
}

template <TileTask kind, class Real>
__attribute__((flatten)) HWY_NOINLINE void work_on(const TileRun<Real>& run,
                                                   const TileStage<Real>& stage) {
  const auto flows = fastest_gather() == Gather::instruction ? conduct<Gather::instruction, Real>
                                                             : conduct<Gather::single_loads, Real>;
  const Team team;
  for (Index tile = 0; tile < run.tiles; ++tile) {
    const Index first = run.first_slot + tile * tile_rows;
    using Work = TileWork<Team, Real, kind>;
    if (kind == TileTask::stage && Work::rests(stage, team, run.first_tile + tile)) {
      continue;
    }
    Work work(stage, team, run.first_tile + tile, first);
    work.run([&](double* rate) {
      flows(run, first, rate);
      if (run.patches == nullptr) {
        const auto capacity = work.capacity();
        each_lane([&](int k) { rate[k] = capacity[k] > 0 ? rate[k] / capacity[k] : 0; });
      }
    });
  }
}

template <class Real>
void work_on(const TileRun<Real>& run, const TileStage<Real>& stage) {
  if (stage.task == TileTask::stage) {
    work_on<TileTask::stage>(run, stage);
  } else if (stage.task == TileTask::rate) {
    work_on<TileTask::rate>(run, stage);
  } else {
    work_on<TileTask::begin>(run, stage);
  }
}

void run_float_tiles(const TileRun<float>& run, const TileStage<float>& stage) {
  work_on(run, stage);
}

void run_double_tiles(const TileRun<double>& run, const TileStage<double>& stage) {
  work_on(run, stage);
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace surfheat::cpu {

HWY_EXPORT(run_float_tiles);
HWY_EXPORT(run_double_tiles);

void run_tiles(const TileRun<float>& run, const TileStage<float>& stage) {
  [[maybe_unused]] const FlushSubnormals flush;
  HWY_DYNAMIC_DISPATCH(run_float_tiles)(run, stage);
}

void run_tiles(const TileRun<double>& run, const TileStage<double>& stage) {
  [[maybe_unused]] const FlushSubnormals flush;
  HWY_DYNAMIC_DISPATCH(run_double_tiles)(run, stage);
}

}  // namespace surfheat::cpu
#endif
