#pragma once

#include <vector>

#include "kernels/backend.hpp"
#include "mesh/packing.hpp"

namespace surfheat::test {

/// A symmetric operator with random weights, and a serial reference that knows nothing of packing.
/// Its rates are below 2. Lists are by vertex.
struct Network {
  struct Link {
    Index a;
    Index b;
    double conductance;
  };

  /// Three links a vertex, to anywhere, and `spokes` more that all meet at vertex 0.
  Network(Index size, Index spokes, unsigned seed);
  /// The mesh's edges, in the order that a run gives it.
  Network(const TriangleMesh& mesh, unsigned seed);

  /// Holds every `stride`th vertex still.
  void fix_vertices(Index stride);

  Field upload(Backend& backend, const std::vector<double>& values) const;

  /// J u.
  std::vector<double> apply(const std::vector<double>& u) const;

  /// The last two terms of `stages` on random fields, and their sum: by row, one after the other.
  std::vector<double> run_on(Backend& backend, const std::vector<Stage>& stages) const;
  std::vector<double> run_serially(const std::vector<Stage>& stages) const;

  std::vector<Link> links;
  std::vector<double> capacity;
  std::vector<double> area;
  /// Empty, or what `run_on` gives the back end, in 1/s.
  std::vector<double> loss;
  RowOrder order;
  PackedOperator packed;

 private:
  void pack_in(const RowOrder& rows);
  void set_loss(Backend& backend) const;
};

}  // namespace surfheat::test
