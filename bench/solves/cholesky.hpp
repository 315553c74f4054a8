#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/index.hpp"

namespace surfheat::bench {

/// The upper triangle of a positive definite matrix, in compressed columns whose rows rise.
struct SymmetricMatrix {
  std::vector<Index> column_starts;
  std::vector<Index> rows;
  std::vector<double> values;
};

/// CHOLMOD's supernodal factorisation. Any failure throws std::runtime_error.
class Cholesky {
 public:
  /// Analyses `matrix`, which must outlive this. `ordering` is "amd", "metis" or "nesdis".
  Cholesky(const SymmetricMatrix& matrix, const std::string& ordering);
  ~Cholesky();

  /// Of the factorisation, by the analysis.
  double flops() const;
  double entries() const;

  void factorise();
  /// Frees the factor and keeps the analysis, so that `factorise` starts as it first did.
  void forget_factor();
  /// Overwrites the right-hand side with the solution.
  void solve(std::vector<double>& values);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace surfheat::bench
