#include "bench/solves/cholesky.hpp"

#include <cholmod.h>
#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <stdexcept>

namespace surfheat::bench {
namespace {

/// The program's operator new gives large blocks as huge pages, touched on all threads, and CHOLMOD
/// must have that gain too. They come from malloc, so it may free them as its own.
void share_allocator() {
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  const auto allocate = [](std::size_t size) { return operator new(size, std::nothrow); };
#if SUITESPARSE_MAIN_VERSION >= 7
  SuiteSparse_config_malloc_func_set(allocate);
#else
  SuiteSparse_config.malloc_func = allocate;
#endif
#endif
}

}  // namespace

struct Cholesky::State {
  State() {
    share_allocator();
    cholmod_start(&common);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    for (cholmod_dense** dense : {&solution, &work, &more_work}) {
      cholmod_free_dense(dense, &common);
    }
    cholmod_free_factor(&factor, &common);
    cholmod_finish(&common);
  }

  void check(const char* task) const {
    if (common.status != CHOLMOD_OK) {
      throw std::runtime_error(fmt::format("CHOLMOD failed to {}: status {}", task, common.status));
    }
  }

  cholmod_common common{};
  /// A view.
  cholmod_sparse matrix{};
  cholmod_factor* factor = nullptr;
  /// These are kept from one solve to the next.
  cholmod_dense* solution = nullptr;
  cholmod_dense* work = nullptr;
  cholmod_dense* more_work = nullptr;
};

Cholesky::Cholesky(const SymmetricMatrix& matrix, const std::string& ordering)
    : state_(std::make_unique<State>()) {
  cholmod_sparse& view = state_->matrix;
  view.nrow = view.ncol = matrix.column_starts.size() - 1;
  view.nzmax = matrix.rows.size();
  // CHOLMOD only reads them.
  view.p = const_cast<Index*>(matrix.column_starts.data());
  view.i = const_cast<Index*>(matrix.rows.data());
  view.x = const_cast<double*>(matrix.values.data());
  view.stype = 1;
  view.itype = CHOLMOD_INT;
  view.xtype = CHOLMOD_REAL;
  view.dtype = CHOLMOD_DOUBLE;
  view.sorted = view.packed = 1;

  cholmod_common& common = state_->common;
  common.print = 0;
  common.supernodal = CHOLMOD_SUPERNODAL;
  common.nmethods = 1;
  common.method[0].ordering = ordering == "amd"     ? CHOLMOD_AMD
                              : ordering == "metis" ? CHOLMOD_METIS
                                                    : CHOLMOD_NESDIS;
  state_->factor = cholmod_analyze(&view, &common);
  state_->check("analyse");
}

Cholesky::~Cholesky() = default;

double Cholesky::flops() const {
  return state_->common.fl;
}

double Cholesky::entries() const {
  return state_->common.lnz;
}

void Cholesky::factorise() {
  cholmod_factorize(&state_->matrix, state_->factor, &state_->common);
  state_->check("factorise");
}

void Cholesky::forget_factor() {
  if (state_->factor->xtype == CHOLMOD_PATTERN) {
    return;
  }
  constexpr int yes = 1;
  cholmod_change_factor(CHOLMOD_PATTERN, /*to_ll=*/yes, /*to_super=*/yes, /*to_packed=*/yes,
                        /*to_monotonic=*/yes, state_->factor, &state_->common);
  state_->check("free its factor");
}

void Cholesky::solve(std::vector<double>& values) {
  cholmod_dense view{};
  view.nrow = view.nzmax = view.d = values.size();
  view.ncol = 1;
  view.x = values.data();
  view.xtype = CHOLMOD_REAL;
  view.dtype = CHOLMOD_DOUBLE;
  cholmod_solve2(CHOLMOD_A, state_->factor, &view, nullptr, &state_->solution, nullptr,
                 &state_->work, &state_->more_work, &state_->common);
  state_->check("solve");
  std::copy_n(static_cast<const double*>(state_->solution->x), values.size(), values.begin());
}

}  // namespace surfheat::bench
