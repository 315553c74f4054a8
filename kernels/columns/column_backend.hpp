#pragma once

#include <vector>

#include "kernels/columns/column_table.hpp"
#include "kernels/stage.hpp"

namespace surfheat {

/// A PackedOperator without fixed rows, loaded to step a batch of fields for each read of its
/// weights. A NaN is a gap in its own column: it stays, and no heat crosses the edges to it.
/// A column's result does not depend on the others, nor on their number.
class ColumnBackend {
 public:
  virtual ~ColumnBackend() = default;

  /// The most columns in a batch.
  virtual int batch_columns() const = 0;

  /// Starts a recurrence. These columns, in packed order, are both its first term and its forcing.
  virtual void upload(const ColumnTable& columns) = 0;
  /// Goes on with it, and may return before the work is done. The first two stages of a recurrence
  /// have no `previous` part, and none has a `summed` part.
  virtual void run_stages(const std::vector<Stage>& stages) = 0;
  /// The latest term, into as many columns as were uploaded.
  virtual void download(ColumnTable& columns) = 0;

  /// Starts the recurrence again, from the same columns.
  virtual void restart() = 0;
  /// Returns when all work so far is done.
  virtual void wait() = 0;
};

}  // namespace surfheat
