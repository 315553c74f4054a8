#pragma once

#include <algorithm>
#include <memory>
#include <numeric>

#include "core/parallel.hpp"
#include "kernels/columns/column_backend.hpp"
#include "kernels/columns/interleaved_stage.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

/// The interleaved fields of a recurrence, in a processor's memory.
template <class Array>
struct ColumnTerms {
  explicit ColumnTerms(std::size_t values)
      : size(values), start(values), current(values), previous(values) {}

  const Array& latest() const { return has_begun ? current : start; }

  /// Of each array: at least the rows times `width`.
  std::size_t size;
  int width = 0;
  /// The first term, and the forcing.
  Array start;
  Array current;
  Array previous;
  bool has_begun = false;
};

/// `Kernels` has an `Array` and a `processor`; `batch_groups`, the groups in a full batch's row;
/// `run`, for one stage; `run_passes`, which takes several at once if it can, and says whether it
/// did; and `wait`.
template <class Kernels, class Real>
class BasicColumnBackend final : public ColumnBackend {
 public:
  explicit BasicColumnBackend(const PackedOperator& packed)
      : BasicColumnBackend(packed, row_starts_of(packed)) {}

  int batch_columns() const override { return kernels_.batch_groups() * column_group<Real>; }

  void upload(const ColumnTable& columns) override {
    const std::size_t groups = chunk_count(columns.size(), column_group<Real>);
    const std::size_t width =
        column_group<Real> *
        (groups <= 2 ? groups : chunk_count(groups, aligned_groups) * aligned_groups);
    if (!terms_ || terms_->size < rows_ * width) {
      terms_.reset();
      terms_ = std::make_unique<ColumnTerms<Array<Real>>>(rows_ * width);
    }
    terms_->width = static_cast<int>(width);
    interleave<Real>(Kernels::processor(), columns, terms_->width, {terms_->start.data(), width});
    restart();
  }

  void run_stages(const std::vector<Stage>& stages) override {
    ColumnTerms<Array<Real>>& terms = *terms_;
    if (kernels_.run_passes(stages, terms)) {
      return;
    }
    for (const Stage& stage : stages) {
      Kernels::run(InterleavedStage<Real>{stage.as<Real>(), rows_, terms.width, row_starts_.data(),
                                          links_.data(), terms.latest().data(), terms.start.data(),
                                          terms.previous.data()});
      std::swap(terms.current, terms.previous);
      terms.has_begun = true;
    }
  }

  void download(ColumnTable& columns) override {
    const auto width = static_cast<std::size_t>(terms_->width);
    separate<Real>(Kernels::processor(), {terms_->latest().data(), width}, columns);
  }

  void restart() override { terms_->has_begun = false; }
  void wait() override { Kernels::wait(); }

 private:
  template <class T>
  using Array = typename Kernels::template Array<T>;

  static std::vector<Index> row_starts_of(const PackedOperator& packed) {
    std::vector<Index> starts(packed.rows() + 1);
    parallel_for(packed.rows(),
                 [&](Index row) { packed.for_each_entry(row, [&](Index) { ++starts[row + 1]; }); });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  BasicColumnBackend(const PackedOperator& packed, const std::vector<Index>& row_starts)
      : kernels_(packed),
        rows_(packed.rows()),
        row_starts_(row_starts.size()),
        links_(row_starts.back() + 1) {
    RawVector<Link<Real>> links(row_starts.back());
    parallel_for(rows_, [&](Index row) {
      Index link = row_starts[row];
      packed.for_each_entry(row, [&](Index entry) {
        links[link++] = {packed.neighbours[entry],
                         static_cast<Real>(packed.conductances[entry] / packed.capacity[row])};
      });
    });
    row_starts_.write(row_starts);
    links_.write(links);
  }

  Kernels kernels_;
  Index rows_;
  Array<Index> row_starts_;
  Array<Link<Real>> links_;
  std::unique_ptr<ColumnTerms<Array<Real>>> terms_;
};

}  // namespace surfheat
