#include "sim/model/value.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"
#include "core/limits.hpp"

namespace surfheat {

Expression as_formula(const Value& value) {
  const auto* table = std::get_if<Table>(&value.source);
  if (table == nullptr) {
    return std::get<Expression>(value.source);
  }
  if (table->of == Variable::time) {
    return Expression(*table);
  }
  if (std::ssize(table->knots) > limits::formula_table_rows) {
    throw BadInput(fmt::format("a table of T may have {} rows here, and this has {}",
                               limits::formula_table_rows, table->knots.size()));
  }
  return Expression(table->as_formula({Opcode::variable, Variable::temperature}));
}

}  // namespace surfheat
