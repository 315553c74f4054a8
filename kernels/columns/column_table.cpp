#include "kernels/columns/column_table.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

/// Calls `visit(row, column)` for all. A thread takes a cache line of a row, and its neighbours the
/// same of the next rows.
template <class Visit>
void for_each_cell(Index rows, Index columns, const Visit visit) {
  constexpr Index line = 16;
  for (Index first = 0; first < columns; first += line) {
    const Index end = std::min(columns, first + line);
    bulk::for_each(
        rows, SURFHEAT_LAMBDA(Index row) {
          for (Index column = first; column < end; ++column) {
            visit(row, column);
          }
        });
  }
}

template <class Number>
struct Interleave {
  const double* values;
  std::size_t rows;
  Index count;
  Interleaved<Number> to;

  SURFHEAT_HOST_DEVICE void operator()(Index row, Index column) const {
    to.first[row * to.width + column] =
        column < count ? static_cast<Number>(values[column * rows + row]) : 0;
  }
};

template <class Number>
struct Separate {
  Interleaved<const Number> from;
  std::size_t rows;
  double* values;

  SURFHEAT_HOST_DEVICE void operator()(Index row, Index column) const {
    values[column * rows + row] = from.first[row * from.width + column];
  }
};

template <class Number>
void interleave_all(const ColumnTable& table, Index count, Interleaved<Number> to) {
  const std::size_t rows = table.rows;
  for_each_cell(table.rows, count,
                Interleave<Number>{table.values.on(here), rows, table.count, to});
}

template <class Number>
void separate_all(Interleaved<const Number> from, ColumnTable& table) {
  const std::size_t rows = table.rows;
  table.values = Mirrored<double>(here, table.values.size());
  for_each_cell(table.rows, table.count, Separate<Number>{from, rows, table.values.edit_on(here)});
}

}  // namespace

void interleave_floats(Here /*on*/, const ColumnTable& table, Index count, Interleaved<float> to) {
  interleave_all(table, count, to);
}

void interleave_doubles(Here /*on*/, const ColumnTable& table, Index count,
                        Interleaved<double> to) {
  interleave_all(table, count, to);
}

void separate_floats(Here /*on*/, Interleaved<const float> from, ColumnTable& table) {
  separate_all(from, table);
}

void separate_doubles(Here /*on*/, Interleaved<const double> from, ColumnTable& table) {
  separate_all(from, table);
}

}  // namespace surfheat
