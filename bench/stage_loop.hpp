#pragma once

#include <vector>

#include "core/index.hpp"

namespace surfheat::bench {

/// A square sparse matrix, with its diagonal, in compressed rows.
struct CsrMatrix {
  std::vector<Index> row_starts;
  std::vector<Index> columns;
  std::vector<double> values;

  double row_times(Index row, const double* field) const {
    double sum = 0;
    for (Index place = row_starts[row]; place < row_starts[row + 1]; ++place) {
      sum += values[place] * field[columns[place]];
    }
    return sum;
  }
};

/// The three fields that a recurrence starts from.
struct StartFields {
  std::vector<double> current;
  std::vector<double> previous;
  std::vector<double> forcing;
};

/// An even number of stages, ready to run again and again on a device.
class StageLoop {
 public:
  virtual ~StageLoop() = default;

  /// Returns when the stages are done.
  virtual void run() = 0;
  /// The latest term.
  virtual std::vector<double> result() = 0;
};

}  // namespace surfheat::bench
