#pragma once

#include <cstdint>

#include "kernels/host_device.hpp"
#include "kernels/vec3.hpp"

namespace surfheat {

enum class Variable : std::uint8_t { x, y, z, nx, ny, nz, time, temperature };

/// What an expression is evaluated at.
struct Variables {
  Vec3 position;
  Vec3 normal;
  double time = 0;
  double temperature = 0;
};

enum class Opcode : std::uint8_t { constant, variable };

/// One step of a stack machine.
struct Instruction {
  Opcode opcode = Opcode::constant;
  Variable variable = Variable::x;
  double constant = 0;
};

/// Runs `length` instructions, and returns the value that they leave.
SURFHEAT_HOST_DEVICE inline double interpret(const Instruction* code, int length,
                                             const Variables& variables);

}  // namespace surfheat
