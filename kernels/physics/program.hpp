#pragma once

#include <cstring>

#include "kernels/physics/packed_physics.hpp"

/// For code that loops over a few sites, or over a tile's.
/// GCC inlines it by `flatten` on the kernel, which would stop at a function marked always_inline.
#if defined(__CUDACC__) || defined(__clang__)
#define SURFHEAT_LANES SURFHEAT_INLINE SURFHEAT_HOST_DEVICE
#else
#define SURFHEAT_LANES inline
#endif

/// Runs a PackedValue for several sites at once, so that each instruction is decoded once for all.
namespace surfheat {

/// A PackedValue on a processor.
struct ValueView {
  const Operation* code;
  int length;
  bool uses_temperature;
  CurveView curve;
  ValueRange range;
  std::uint32_t fields_read = 0;
};

/// What a program reads, beside the temperatures.
struct ProgramInputs {
  const double* uniforms;
  /// The first site's number in column c is `columns[c * column_size]`.
  const double* columns;
  std::size_t column_size;
  OtherFields fields{};
};

namespace program {

SURFHEAT_HOST_DEVICE inline double power_of_two(double whole) {
  // Adding 1.5 * 2^52 leaves a whole number in the low bits.
  const double shifted = whole + (0x1.8p52 + 1023);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &shifted, sizeof bits);
  bits <<= 52U;
  double power = 0;
  std::memcpy(&power, &bits, sizeof power);
  return power;
}

/// Within an ulp of exp(x). Unlike the library's, it has no branch, and rounds alike on both
/// processors. Cody and Waite's reduction, and Taylor's series to the 13th power.
SURFHEAT_HOST_DEVICE inline double exponential(double x) {
  constexpr double rounder = 0x1.8p52;
  x = x < -746 ? -746 : x;
  x = x > 710 ? 710 : x;
  const double n = (x * 0x1.71547652b82fep0 + rounder) - rounder;
  const double r = std::fma(n, -0x1.a39ef35793c76p-33, std::fma(n, -0x1.62e42fee00000p-1, x));
  const double r2 = r * r;
  double odd = std::fma(r2, 1.0 / 6227020800, 1.0 / 39916800);
  double even = std::fma(r2, 1.0 / 479001600, 1.0 / 3628800);
  odd = std::fma(r2, std::fma(r2, odd, 1.0 / 362880), 1.0 / 5040);
  even = std::fma(r2, std::fma(r2, even, 1.0 / 40320), 1.0 / 720);
  odd = std::fma(r2, std::fma(r2, odd, 1.0 / 120), 1.0 / 6);
  even = std::fma(r2, std::fma(r2, even, 1.0 / 24), 0.5);
  const double series = 1 + std::fma(r2, std::fma(r, odd, even), r);
  // In two halves, so that the ends of the range overflow and underflow as they should.
  const double half = (n * 0.5 + rounder) - rounder;
  return series * power_of_two(half) * power_of_two(n - half);
}

/// The library's functions are long, and would take a GPU's registers from every other path.
SURFHEAT_OUT_OF_LINE SURFHEAT_HOST_DEVICE inline double apply_rare(Opcode opcode, double a,
                                                                   double b) {
  return opcode < Opcode::add ? bytecode::apply(opcode, a) : bytecode::apply(opcode, a, b);
}

/// Calls `visit(lane, piece)` with the piece that holds each lane's `x`.
template <int lanes, class Visit>
SURFHEAT_LANES void for_each_piece(const CurveView& curve, const double* x, const Visit& visit) {
  Index piece = curve.find(x[0]);
  const auto holds = [&](double value) {
    return (piece == 0 || value >= curve.knots[piece - 1]) &&
           (piece == curve.knot_count || value < curve.knots[piece]);
  };
  if constexpr (lanes > 4) {
    // Neighbours have nearly one temperature, so mostly one piece serves them all.
    const double low = piece > 0 ? curve.knots[piece - 1] : -HUGE_VAL;
    const double high = piece < curve.knot_count ? curve.knots[piece] : HUGE_VAL;
    std::int64_t outside = 0;
    for (int k = 0; k < lanes; ++k) {
      outside += (x[k] < low) | (x[k] >= high);
    }
    if (outside == 0) {
      const CurvePiece only = curve.pieces[piece];
      for (int k = 0; k < lanes; ++k) {
        visit(k, only);
      }
      return;
    }
  }
  for (int k = 0; k < lanes; ++k) {
    if (k > 0 && !holds(x[k])) {
      piece = curve.find(x[k]);
    }
    visit(k, curve.pieces[piece]);
  }
}

/// A function of two numbers, of which it may ignore the second.
template <Opcode opcode>
struct Common {
  static constexpr bool has_order = opcode > Opcode::add&& opcode != Opcode::multiply;

  SURFHEAT_LANES double operator()(double a, double b) const {
    if constexpr (opcode == Opcode::exp) {
      return exponential(a);
    } else if constexpr (operand_count(opcode) == 1) {
      return bytecode::apply(opcode, a);
    } else {
      return bytecode::apply(opcode, a, b);
    }
  }
};

struct Rare {
  static constexpr bool has_order = true;

  Opcode opcode;

  SURFHEAT_LANES double operator()(double a, double b) const { return apply_rare(opcode, a, b); }
};

/// Calls `use(function)`, with the opcode's. The common ones can be inlined, and then vectorised.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <bool has_rare = true, class Use>
SURFHEAT_LANES void with_function(Opcode opcode, const Use& use) {
  // clang-format off
  switch (opcode) {
    case Opcode::add:           return use(Common<Opcode::add>());
    case Opcode::subtract:      return use(Common<Opcode::subtract>());
    case Opcode::multiply:      return use(Common<Opcode::multiply>());
    case Opcode::divide:        return use(Common<Opcode::divide>());
    case Opcode::negate:        return use(Common<Opcode::negate>());
    case Opcode::square:        return use(Common<Opcode::square>());
    case Opcode::abs:           return use(Common<Opcode::abs>());
    case Opcode::sqrt:          return use(Common<Opcode::sqrt>());
    case Opcode::exp:           return use(Common<Opcode::exp>());
    case Opcode::less:          return use(Common<Opcode::less>());
    case Opcode::less_equal:    return use(Common<Opcode::less_equal>());
    case Opcode::greater:       return use(Common<Opcode::greater>());
    case Opcode::greater_equal: return use(Common<Opcode::greater_equal>());
    case Opcode::logical_and:   return use(Common<Opcode::logical_and>());
    case Opcode::logical_or:    return use(Common<Opcode::logical_or>());
    case Opcode::min:           return use(Common<Opcode::min>());
    case Opcode::max:           return use(Common<Opcode::max>());
    default:                    break;
  }
  // clang-format on
  if constexpr (has_rare) {
    use(Rare{opcode});
  }
}

/// Whether the code has an operation that is not a common one.
inline bool has_rare_operation(const PackedValue& value) {
  bool is_rare = false;
  for (const Operation& step : value.code) {
    bool is_common = step.opcode == Opcode::variable || step.opcode == Opcode::select;
    with_function<false>(step.opcode, [&](const auto& /*function*/) { is_common = true; });
    is_rare = is_rare || !is_common;
  }
  return is_rare;
}

template <bool has_fields>
SURFHEAT_LANES double field_at(const ProgramInputs& inputs, const Operation& step, int site) {
  return has_fields ? inputs.fields.of(step)[site] : 0;
}

/// For a few sites, whose values stay in registers. Lane k is `k * stride` after the first site.
template <int lanes, int stride, bool has_rare = true, bool has_fields = true>
SURFHEAT_LANES void run(const ValueView& value, const ProgramInputs& inputs,
                        const double* temperature, double* top) {
  double below[bytecode_stack_size][lanes];
  int depth = 0;
  const auto each = [](const auto& body) {
    for (int k = 0; k < lanes; ++k) {
      body(k);
    }
  };
  const Operation* const first = value.code;
  for (const Operation *next = first, *end = first + value.length; next != end; ++next) {
    const Operation step = *next;
    double other[lanes];
    switch (step.operand) {
      case Operand::column:
        each([&](int k) {
          other[k] = read_once(inputs.columns + step.index * inputs.column_size + k * stride);
        });
        break;
      case Operand::temperature:
        each([&](int k) { other[k] = temperature[k]; });
        break;
      case Operand::field:
      case Operand::held:
        each([&](int k) { other[k] = field_at<has_fields>(inputs, step, k * stride); });
        break;
      case Operand::uniform:
        each([&](int k) { other[k] = inputs.uniforms[step.index]; });
        break;
      case Operand::stack:
        --depth;
        each([&](int k) { other[k] = below[depth][k]; });
        break;
      case Operand::curve:
        each([&](int k) { top[k] = value.curve.value(top[k]); });
        continue;
      default:
        each([&](int k) { other[k] = step.number; });
    }

    if (step.opcode == Opcode::variable) {
      if (next != first) {
        each([&](int k) { below[depth][k] = top[k]; });
        ++depth;
      }
      each([&](int k) { top[k] = other[k]; });
    } else if (step.opcode == Opcode::select) {
      --depth;
      each([&](int k) { top[k] = bytecode::select(below[depth][k], other[k], top[k]); });
    } else {
      with_function<has_rare>(step.opcode, [&](const auto& function) {
        each([&](int k) {
          const bool swaps = function.has_order && step.is_reversed;
          top[k] = function(swaps ? other[k] : top[k], swaps ? top[k] : other[k]);
        });
      });
    }
  }
}

/// At one site.
SURFHEAT_OUT_OF_LINE SURFHEAT_HOST_DEVICE inline double evaluate(const ValueView& value,
                                                                 const ProgramInputs& inputs,
                                                                 double temperature) {
  double result = 0;
  run<1, 1>(value, inputs, &temperature, &result);
  return result;
}

}  // namespace program
}  // namespace surfheat
