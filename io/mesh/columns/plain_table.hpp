#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/csv.hpp"

namespace surfheat {

struct NumberTable {
  std::vector<CsvColumn> columns;
  /// As in `ColumnLayout`.
  std::string left_out;
};

/// A table as programs write it: at most one line of names, and then exactly `rows` lines of
/// equally many cells, with decimal points. None if the text is anything else; `read_labelled_csv`
/// then has its say.
///
/// The known count settles what `read_labelled_csv` must guess at. Here a row or a named column of
/// empty cells is NaN, and names may be whole numbers.
std::optional<NumberTable> parse_plain_table(std::string_view text, std::size_t rows);

}  // namespace surfheat
