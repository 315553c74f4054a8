#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/words.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/columns/plain_table.hpp"
#include "io/text/csv.hpp"
#include "io/text/encoding.hpp"
#include "io/text/value_writer.hpp"

// A row holds a value of every column, so a table is in memory as a whole.

namespace surfheat {
namespace {

/// Moves the unit of a column's cells, or of the row under the header, into its name.
void name_the_unit(const std::filesystem::path& file, CsvColumn& column) {
  std::erase(column.cell_units, "");
  if (!column.cell_units.empty()) {
    if (std::ranges::count(column.cell_units, column.cell_units[0]) !=
        std::ssize(column.cell_units)) {
      throw BadInput(
          file, fmt::format("the cells of the column \"{}\" have several units; write all in one",
                            column.name));
    }
    column.unit = column.cell_units[0];
  }
  column.name = trimmed(column.heading());
}

NumberTable read_table(const std::filesystem::path& file, std::optional<std::size_t> vertices) {
  const std::string text = read_text(file);
  if (auto plain = vertices ? parse_plain_table(text, *vertices) : std::nullopt) {
    return std::move(*plain);
  }
  LabelledCsv table = read_labelled_csv(file, {});
  for (CsvColumn& column : table.columns) {
    name_the_unit(file, column);
  }
  std::string left_out;
  if (!table.others.empty()) {
    left_out = table.labels.empty() ? "its empty columns" : "its columns of text";
  }
  return {std::move(table.columns), left_out};
}

/// pandas and R leave the name of their index empty, and pandas reads that as "Unnamed: 0".
bool names_an_index(const std::string& name) {
  constexpr std::string_view names[] = {"", "unnamed: 0", "index", "id", "node"};
  const std::string lower = lower_case(name);
  return lower.starts_with("vertex") || std::ranges::count(names, lower) > 0;
}

bool counts_up(const std::vector<double>& values) {
  const auto skips = [](double a, double b) { return b != a + 1; };
  return std::ranges::adjacent_find(values, skips) == values.end();
}

/// Throws BadInput if the numbers show the rows to be out of order.
bool starts_with_row_numbers(const std::filesystem::path& file,
                             const std::vector<CsvColumn>& columns) {
  const auto is_nan = [](double value) { return std::isnan(value); };
  if (columns.size() < 2 || columns[1].name.empty() || !names_an_index(columns[0].name) ||
      std::ranges::any_of(columns[0].values, is_nan)) {
    return false;
  }
  std::vector<double> sorted = columns[0].values;
  std::ranges::sort(sorted);
  if (counts_up(sorted) && sorted != columns[0].values) {
    throw BadInput(
        file, "its first column numbers the vertices, and is out of order; sort the rows by it");
  }
  return counts_up(sorted);
}

class TextColumnReader : public ColumnReader {
 public:
  TextColumnReader(const std::filesystem::path& file, std::optional<std::size_t> vertices) {
    NumberTable table = read_table(file, vertices);
    columns_ = std::move(table.columns);
    if (columns_.size() == 1 && !table.left_out.empty() && !columns_[0].name.empty() &&
        names_an_index(columns_[0].name) && counts_up(columns_[0].values)) {
      throw BadInput(file, fmt::format("its only column of numbers, \"{}\", counts the rows",
                                       columns_[0].name));
    }
    ColumnLayout layout{.format = ColumnFormat::text, .rows = columns_.at(0).values.size()};
    if (starts_with_row_numbers(file, columns_)) {
      layout.row_numbers = {columns_[0].name, std::move(columns_[0].values)};
      columns_.erase(columns_.begin());
    }
    layout.left_out = table.left_out;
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
      : out_(std::move(out)), layout_(layout), delimiter_(delimiter) {
    if (layout.row_numbers) {
      names_.push_back(layout.row_numbers->name);
      columns_.push_back(layout.row_numbers->values);
    }
  }

  void write(std::span<DataArray> columns) override {
    for (DataArray& column : columns) {
      names_.push_back(column.name);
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
    for (const std::string& name : names_) {
      const std::string cell = csv_cell(name);
      const bool needs_quotes =
          name.empty() ? delimiter_ == ' ' : name.find(delimiter_) != std::string::npos;
      const bool lacks_quotes = needs_quotes && !cell.starts_with('"');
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
  std::vector<std::string> names_;
  std::vector<std::vector<double>> columns_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_text_columns(const std::filesystem::path& file,
                                                std::optional<std::size_t> vertices) {
  return std::make_unique<TextColumnReader>(file, vertices);
}

std::unique_ptr<ColumnWriter> text_column_writer(ByteSink out, const ColumnLayout& layout,
                                                 char delimiter) {
  return std::make_unique<TextColumnWriter>(std::move(out), layout, delimiter);
}

}  // namespace surfheat
