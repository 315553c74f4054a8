#include "kernels/multigrid/sparse_rows.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/packed_operator.hpp"
#include "kernels/parallel.hpp"

namespace surfheat::multigrid {

void RowSum::keep_largest_as_shares(std::size_t count) {
  if (entries_.size() > count) {
    std::ranges::stable_sort(entries_, std::greater{}, &Entry::value);
    entries_.resize(count);
  }
  double total = 0;
  for (const Entry& entry : entries_) {
    total += entry.value;
  }
  for (Entry& entry : entries_) {
    entry.value /= total;
  }
}

void RowSum::move_to(std::vector<Entry>& target) {
  std::ranges::copy_if(entries_, std::back_inserter(target),
                       [](const Entry& entry) { return entry.value != 0; });
  entries_.clear();
  places_.assign(first_table_size, no_index);
}

void RowSum::grow() {
  places_.assign(4 * places_.size(), no_index);
  for (Index place = 0; place < count_of(entries_); ++place) {
    place_of(entries_[place].column) = place;
  }
}

SparseRows build_rows(Index rows, const std::function<void(Index, RowSum&)>& fill) {
  constexpr std::size_t chunk_rows = 1024;
  SparseRows matrix;
  matrix.starts.resize(rows + std::size_t{1});
  std::vector<std::vector<Entry>> chunks(rows / chunk_rows + 1);
  parallel_chunks(rows, chunk_rows, [&](std::size_t begin, std::size_t end) {
    RowSum sum;
    std::vector<Entry> entries;
    entries.reserve(8 * (end - begin));
    for (std::size_t row = begin; row < end; ++row) {
      const std::size_t before = entries.size();
      fill(static_cast<Index>(row), sum);
      sum.move_to(entries);
      matrix.starts[row + 1] = entries.size() - before;
    }
    chunks[begin / chunk_rows] = std::move(entries);
  });
  std::partial_sum(matrix.starts.begin(), matrix.starts.end(), matrix.starts.begin());
  matrix.entries.resize(matrix.starts.back());
  parallel_chunks(rows, chunk_rows, [&](std::size_t begin, std::size_t /*end*/) {
    std::ranges::copy(chunks[begin / chunk_rows], matrix.entries.data() + matrix.starts[begin]);
  });
  return matrix;
}

SparseRows transposed(const SparseRows& matrix, Index columns) {
  SparseRows result{std::vector<std::size_t>(columns + std::size_t{1}),
                    std::vector<Entry>(matrix.entries.size())};
  for (const Entry& entry : matrix.entries) {
    ++result.starts[entry.column + 1];
  }
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<std::size_t> next = result.starts;
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (const auto& [column, value] : matrix[row]) {
      result.entries[next[column]++] = {row, value};
    }
  }
  return result;
}

SlicedRows sliced(const SparseRows& matrix) {
  SlicedRows result;
  std::vector<Index>& starts = result.slice_starts;
  starts.resize((matrix.rows() + slice_rows - 1) / slice_rows + 1);
  for (Index row = 0; row < matrix.rows(); ++row) {
    Index& width = starts[row / slice_rows + 1];
    width = std::max(width, matrix[row].size());
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  result.columns.resize(static_cast<std::size_t>(starts.back()) * slice_rows);
  result.values.resize(result.columns.size());
  parallel_for(matrix.rows(), [&](Index row) {
    Index place = starts[row / slice_rows] * slice_rows + row % slice_rows;
    for (const auto& [column, value] : matrix[row]) {
      result.columns[place] = column;
      result.values[place] = value;
      place += slice_rows;
    }
  });
  return result;
}

}  // namespace surfheat::multigrid
