#include "sim/model/instruction.hpp"

#include "sim/model/interpreter.hpp"
#include "sim/model/table.hpp"

namespace surfheat {

double bytecode::load_named(const Instruction& step, const Variables& at) {
  switch (step.variable) {
    case Variable::table:
      return step.table->at(at.time);
    case Variable::control:
      return at.controls >> static_cast<unsigned>(step.index) & 1U;
    case Variable::species:
      return at.species != nullptr ? at.species[step.index] : step.constant;
    case Variable::map:
      return std::nan("");
    default:
      return random_at(at.position, step.constant);
  }
}

double interpret(const Instruction* code, int length, const Variables& variables) {
  return interpret_with(code, length,
                        [&](const Instruction& step) { return bytecode::load(step, variables); });
}

}  // namespace surfheat
