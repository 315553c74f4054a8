#include <algorithm>
#include <cmath>

#include "io/mesh/columns/column_formats.hpp"
#include "io/text/csv.hpp"
#include "io/text/csv_output.hpp"
#include "io/text/value_writer.hpp"
#include "kernels/parallel.hpp"

// A row holds a value of every column, so a table is in memory as a whole.

namespace surfheat {
namespace {

/// pandas and R number the rows in a first column that has no name.
bool is_row_numbers(const std::vector<CsvColumn>& columns) {
  const std::vector<double>& values = columns[0].values;
  const auto skips = [](double a, double b) { return b != a + 1; };
  return columns.size() > 1 && columns[0].name.empty() && !columns[1].name.empty() &&
         std::ranges::adjacent_find(values, skips) == values.end();
}

class TextColumnReader : public ColumnReader {
 public:
  explicit TextColumnReader(const std::filesystem::path& file) {
    LabelledCsv table = read_labelled_csv(file, {});
    columns_ = std::move(table.columns);
    ColumnLayout layout{.format = ColumnFormat::text, .rows = columns_.at(0).values.size()};
    if (is_row_numbers(columns_)) {
      columns_.erase(columns_.begin());
      layout.left_out = "its row numbers";
    }
    if (!table.labels.empty()) {
      layout.left_out = "its columns of text";
    }
    for (const CsvColumn& column : columns_) {
      layout.names.push_back(column.name);
      layout.is_named = layout.is_named || !column.name.empty();
    }
    set_layout(file, std::move(layout));
  }

 private:
  void read_values(std::size_t first, std::span<DataArray> columns) override {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i] = {.values = std::move(columns_[first + i].values)};
    }
  }

  std::vector<CsvColumn> columns_;
};

class TextColumnWriter : public ColumnWriter {
 public:
  TextColumnWriter(ByteSink out, const ColumnLayout& layout, char delimiter)
      : out_(std::move(out)), layout_(layout), delimiter_(delimiter) {}

  void write(std::span<DataArray> columns) override {
    for (DataArray& column : columns) {
      columns_.push_back(std::move(column.values));
    }
  }

  void finish() override {
    if (layout_.is_named) {
      out_(header());
    }
    constexpr std::size_t cells_of_a_piece = std::size_t{1} << 14;
    constexpr std::size_t pieces_at_once = 64;
    const std::size_t piece_rows = chunk_count(cells_of_a_piece, columns_.size());
    for (std::size_t first = 0; first < layout_.rows; first += pieces_at_once * piece_rows) {
      const std::size_t rows = std::min(pieces_at_once * piece_rows, layout_.rows - first);
      std::vector<std::string> pieces(chunk_count(rows, piece_rows));
      parallel_chunks(rows, piece_rows, [&](std::size_t begin, std::size_t end) {
        pieces[begin / piece_rows] = text_of_rows(first + begin, first + end);
      });
      std::ranges::for_each(pieces, out_);
    }
  }

 private:
  std::string header() const {
    std::string line;
    for (const std::string& name : layout_.names) {
      const std::string cell = csv_cell(name);
      const bool lacks_quotes = cell == name && name.find(delimiter_) != std::string::npos;
      line += (lacks_quotes ? '"' + cell + '"' : cell) + delimiter_;
    }
    line.back() = '\n';
    return line;
  }

  std::string text_of_rows(std::size_t begin, std::size_t end) const {
    std::string text;
    ValueWriter words(text, std::nullopt);
    for (std::size_t row = begin; row < end; ++row) {
      for (const std::vector<double>& column : columns_) {
        // Not every reader takes "-nan".
        words.put(std::isnan(column[row]) ? std::abs(column[row]) : column[row]);
        text.back() = delimiter_;
      }
      text.back() = '\n';
    }
    return text;
  }

  ByteSink out_;
  const ColumnLayout& layout_;
  char delimiter_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_text_columns(const std::filesystem::path& file) {
  return std::make_unique<TextColumnReader>(file);
}

std::unique_ptr<ColumnWriter> text_column_writer(ByteSink out, const ColumnLayout& layout,
                                                 char delimiter) {
  return std::make_unique<TextColumnWriter>(std::move(out), layout, delimiter);
}

}  // namespace surfheat
