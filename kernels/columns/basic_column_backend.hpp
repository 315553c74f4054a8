#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "kernels/columns/column_backend.hpp"
#include "kernels/columns/interleaved_stage.hpp"
#include "kernels/packed_operator.hpp"
#include "kernels/parallel.hpp"

namespace surfheat {

/// `Processor` has an `Array`, `run(InterleavedStage)`, `wait()`, and `row_bytes`: the length of a
/// full batch's row.
template <class Processor, class Real>
class BasicColumnBackend final : public ColumnBackend {
 public:
  explicit BasicColumnBackend(const PackedOperator& packed)
      : BasicColumnBackend(packed, row_starts_of(packed)) {}

  int batch_columns() const override { return Processor::row_bytes / sizeof(Real); }

  void upload(const Columns& columns) override {
    width_ = column_group<Real>;
    while (width_ < count_of(columns)) {
      width_ *= 2;
    }
    staged_.resize(static_cast<std::size_t>(rows_) * width_);
    if (staged_.size() > field_size_) {
      field_size_ = staged_.size();
      for (std::optional<Array<Real>>& field : fields_) {
        field.emplace(field_size_);
      }
    }
    for_each_block([&](std::size_t begin, std::size_t end) {
      for (int column = 0; column < width_; ++column) {
        const double* values = column < count_of(columns) ? columns[column].data() : nullptr;
        for (std::size_t row = begin; row < end; ++row) {
          staged_[row * width_ + column] = values != nullptr ? static_cast<Real>(values[row]) : 0;
        }
      }
    });
    field(start).write(staged_);
    restart();
  }

  void run_stages(const std::vector<Stage>& stages) override {
    for (const Stage& stage : stages) {
      const int next = latest_ == 1 ? 2 : 1;
      Processor::run(InterleavedStage<Real>{stage.as<Real>(), rows_, width_, row_starts_.data(),
                                            links_.data(), field(latest_).data(),
                                            field(start).data(), field(next).data()});
      latest_ = next;
    }
  }

  void download(Columns& columns) override {
    const Real* values = field(latest_).on_host(staged_.size(), staged_);
    for_each_block([&](std::size_t begin, std::size_t end) {
      for (std::size_t column = 0; column < columns.size(); ++column) {
        for (std::size_t row = begin; row < end; ++row) {
          columns[column][row] = values[row * width_ + column];
        }
      }
    });
  }

  void restart() override { latest_ = start; }
  void wait() override { Processor::wait(); }

 private:
  template <class T>
  using Array = typename Processor::template Array<T>;
  /// The field that holds what was uploaded. The terms take turns in the other two.
  static constexpr int start = 0;

  static std::vector<Index> row_starts_of(const PackedOperator& packed) {
    std::vector<Index> starts(packed.rows() + 1);
    parallel_for(packed.rows(),
                 [&](Index row) { packed.for_each_entry(row, [&](Index) { ++starts[row + 1]; }); });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  BasicColumnBackend(const PackedOperator& packed, const std::vector<Index>& row_starts)
      : rows_(packed.rows()), row_starts_(row_starts.size()), links_(row_starts.back() + 1) {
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

  Array<Real>& field(int which) { return fields_[which].value(); }

  /// Calls `body(begin, end)` in parallel, on runs of rows that are short enough to transpose
  /// within the first cache.
  template <class Body>
  void for_each_block(const Body& body) const {
    constexpr std::size_t block_rows = 128;
    parallel_chunks(rows_, default_chunk_size, [&](std::size_t begin, std::size_t end) {
      for (; begin < end; begin += block_rows) {
        body(begin, std::min(begin + block_rows, end));
      }
    });
  }

  Index rows_;
  Array<Index> row_starts_;
  Array<Link<Real>> links_;
  int width_ = 0;
  RawVector<Real> staged_;
  std::size_t field_size_ = 0;
  std::array<std::optional<Array<Real>>, 3> fields_;
  int latest_ = start;
};

}  // namespace surfheat
