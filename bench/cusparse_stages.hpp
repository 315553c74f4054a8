#pragma once

#include <memory>
#include <vector>

#include "kernels/backend_options.hpp"
#include "kernels/stage.hpp"

namespace surfheat::bench {

/// A square sparse matrix, with its diagonal, in compressed rows.
struct CsrMatrix {
  std::vector<Index> row_starts;
  std::vector<Index> columns;
  std::vector<double> values;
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

/// The baseline: each stage is cuSPARSE's CSR product and one fused update of the vectors, and all
/// are replayed from a CUDA graph.
std::unique_ptr<StageLoop> cusparse_stages(const CsrMatrix& matrix, Precision precision,
                                           const std::vector<Stage>& stages,
                                           const StartFields& start);

}  // namespace surfheat::bench
